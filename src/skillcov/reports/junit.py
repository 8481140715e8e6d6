"""JUnit XML: a test for each gate item and for each rule. Nothing undecided is a pass."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement

from skillcov.analysis import Analysis, ConstraintFigures, Decision, SkillFigures
from skillcov.analysis.written import written_expectations
from skillcov.masking import one_line
from skillcov.reports import words
from skillcov.reports.words import place
from skillcov.reports.xml_text import document

_Result = Literal["failure", "error", "skipped", ""]
_STATES: dict[str, _Result] = {"held": "", "failed": "failure", "incomplete": "error"}
_GATES_ON_RULES = ("min-coverage", "min-following", "min-judged", "max-violations")
_MOST_RUNS = 20


class _Test(NamedTuple):
    name: str
    result: _Result
    kind: str
    message: str
    text: str = ""


def render(analysis: Analysis) -> str:
    root = Element("testsuites", name="skillcov")
    figures = {name: str(share) for name, share in words.headline(analysis).items()}
    _suite(root, "gates", list(_gate_tests(analysis.decision)), {"Outcome": analysis.decision.outcome, **figures})
    evidence = words.Evidence(analysis.results)
    if not analysis.results.loads_only:
        for skill in (*analysis.skills, *written_expectations(analysis)):
            tests = list(_rule_tests(skill, analysis.decision, evidence))
            _suite(root, skill.skill.name, tests, {"Skill coverage": str(skill.coverage)})
    for count in ("tests", "failures", "errors", "skipped"):
        root.set(count, str(sum(int(suite.attrib[count]) for suite in root)))
    return document(root)


def _gate_tests(decision: Decision) -> Iterator[_Test]:
    if decision.misuse:
        yield _Test("usage", "error", "misused", decision.misuse)
    if not decision.gated:
        yield _Test("gate", "skipped", "reported", "No gate was set.")
    for item in decision.items:
        where = place(item.subject, item.line)
        yield _Test(f"{item.gate}: {item.subject}", _STATES[item.state], item.state, item.detail, where)


def _rule_tests(skill: SkillFigures, decision: Decision, evidence: words.Evidence) -> Iterator[_Test]:
    # Where gates are set they decide the build, so a rule turns it red only while a gate on rules is unmet.
    required = any(item.state != "held" and item.gate.startswith(_GATES_ON_RULES) for item in decision.items)
    undecided: _Result = "error" if required else "skipped"
    violated: _Result = "failure" if required or not decision.gated else "skipped"
    if not skill.constraints:
        yield _Test("rules", undecided, "unjudged", "unjudged: no rule of this skill is known")
    for rule in skill.constraints:
        name = f"{rule.constraint.id}: {words.sentence(rule.constraint)}"
        tally = words.counts(rule.tally)
        if rule.tally.violated:
            message = tally if violated == "failure" else f"{tally}; the gates allow it"
            yield _Test(name, violated, "violated", message, _runs(rule, evidence, "violated"))
        elif rule.tally.undecided:
            kind = "unjudged" if rule.tally.unjudged else "no_evidence"
            yield _Test(name, undecided, kind, tally, _runs(rule, evidence, "unjudged", "no_evidence"))
        else:
            yield _Test(name, "" if rule.tally.followed else "skipped", rule.standing, tally)


def _runs(rule: ConstraintFigures, evidence: words.Evidence, *outcomes: str) -> str:
    verdicts = words.with_verdict(rule, *outcomes)
    more = [f"and {len(verdicts) - _MOST_RUNS:,} more"] if len(verdicts) > _MOST_RUNS else []
    return "\n".join([*map(evidence.of, verdicts[:_MOST_RUNS]), *more])


def _suite(root: Element, name: str, tests: Sequence[_Test], figures: dict[str, str]) -> None:
    results = Counter(test.result for test in tests)
    counts = {"failures": results["failure"], "errors": results["error"], "skipped": results["skipped"]}
    suite = SubElement(root, "testsuite", {"name": name, "tests": str(len(tests)), "time": "0"})
    suite.attrib.update({key: str(count) for key, count in counts.items()})
    properties = SubElement(suite, "properties")
    for label, value in figures.items():
        SubElement(properties, "property", name=label, value=value)
    seen: Counter[str] = Counter()
    for test in tests:
        title = one_line(test.name)
        seen[title] += 1  # CI servers keep only one of two tests that have the same name
        title += f" ({seen[title]})" if seen[title] > 1 else ""
        case = SubElement(suite, "testcase", classname=f"skillcov.{name}", name=title, time="0")
        if test.result:
            SubElement(case, test.result, type=test.kind, message=test.message).text = test.text
        else:
            SubElement(case, "system-out").text = test.message
