"""SARIF 2.1.0: each rule that is not plainly followed, at its line of the skill, and each unmet gate."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from skillcov.analysis import Analysis, ConstraintFigures, SkillFigures
from skillcov.analysis.lines import SKILL_FILE, marked_files
from skillcov.analysis.written import written_expectations
from skillcov.masking import one_line
from skillcov.reports import words
from skillcov.reports.repository import rooted, skill_file

_Json = dict[str, Any]
_MOST_RUNS = 10
_RULES = {
    "violated": (
        "error",
        "The agent broke this rule of the skill.",
        "Read the cited run, then fix the rule or the agent.",
    ),
    "unjudged": ("warning", "No judge decided this rule.", "Write a check for the rule, or add a model judge."),
    "no-evidence": ("warning", "The record cannot show whether this rule was kept.", "Record more of the run."),
    "not-triggered": ("note", "No run put this rule to the test.", "Add a test case in which its condition arises."),
    "never-loaded": ("note", "No run loaded this skill.", "Add a test case that needs the skill."),
    "gate-failed": ("error", "A gate fails.", "See the message for the gate and what it found."),
    "gate-incomplete": ("error", "A gate could not be decided.", "Supply what the message says is missing."),
}


def render(analysis: Analysis) -> str:
    decision = analysis.decision
    results = [] if analysis.results.loads_only else list(_rule_results(analysis))
    results += _gate_results(analysis)
    # Code scanning refuses a result that has no place, so these are said of the run as a whole.
    notes = [{"level": r["level"], "message": r["message"]} for r in results if not r["locations"]]
    notes += [{"level": "error", "message": _message(decision.misuse)}] if decision.misuse else []
    rules = [
        {
            "id": name,
            "shortDescription": {"text": what},
            "help": {"text": help},
            "defaultConfiguration": {"level": level},
        }
        for name, (level, what, help) in _RULES.items()
    ]
    invocation = {"executionSuccessful": decision.status < 2, "exitCode": decision.status}
    run = {
        "tool": {"driver": {"name": "skillcov", "version": analysis.results.version, "rules": rules}},
        "invocations": [{**invocation, "toolExecutionNotifications": notes}],
        "results": [result for result in results if result["locations"]],
        "properties": {"Outcome": decision.outcome, **{k: str(v) for k, v in words.headline(analysis).items()}},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _rule_results(analysis: Analysis) -> Iterator[_Json]:
    evidence = words.Evidence(analysis.results)
    for skill in analysis.skills:
        name = skill.skill.name
        if not skill.runs or not skill.constraints:
            kind, text = ("unjudged", "No rule is known of") if skill.runs else ("never-loaded", "No run loaded")
            yield _result(kind, f"{text} {name}.", _location(skill_file(skill.skill, SKILL_FILE)[1]), name)
            continue
        places: dict[int, _Json] = {}
        for file in marked_files(skill):
            path = skill_file(skill.skill, file.name)[1]
            for number, positions in file.rules.items():
                for position in positions:
                    places.setdefault(position, _location(path, number))
        for position, rule in enumerate(skill.constraints):
            yield from _rule_result(skill, rule, places[position], evidence)
    for case in written_expectations(analysis):
        for rule in case.constraints:
            yield from _rule_result(case, rule, None, evidence)


def _rule_result(
    skill: SkillFigures, rule: ConstraintFigures, place: _Json | None, evidence: words.Evidence
) -> Iterator[_Json]:
    standing = next(
        (name for name in ("violated", "unjudged", "no_evidence") if getattr(rule.tally, name)), rule.standing
    )
    if standing == "followed":
        return
    verdicts = words.with_verdict(rule, standing)[:_MOST_RUNS]
    runs = [_location(rooted(path)[1], line) for path, line in map(evidence.source, verdicts)]
    first = f" {evidence.of(verdicts[0])}" if verdicts else ""
    text = f"{skill.skill.name}: {words.sentence(rule.constraint)} ({words.counts(rule.tally)}).{first}"
    result = _result(
        standing.replace("_", "-"), text, place or next(iter(runs), None), skill.skill.name, rule.constraint.id
    )
    related = enumerate(zip(runs, verdicts, strict=True))
    yield result | {
        "relatedLocations": [{"id": n, **run, "message": _message(evidence.of(v))} for n, (run, v) in related]
    }


def _gate_results(analysis: Analysis) -> Iterator[_Json]:
    files = {trace.path for trace in analysis.stored.traces} | {problem.file for problem in analysis.stored.problems}
    skills = {skill.name: skill for skill in analysis.results.skills}
    for item in analysis.decision.items:
        if item.state == "held":
            continue
        place = None
        if item.subject in files:
            place = _location(rooted(item.subject)[1], item.line)
        elif item.subject in skills:
            place = _location(skill_file(skills[item.subject], SKILL_FILE)[1])
        yield _result(
            f"gate-{item.state}", f"{item.gate}, for {item.subject}: {item.detail}", place, item.gate, item.subject
        )


def _result(rule: str, text: str, place: _Json | None, *identity: str) -> _Json:
    return {
        "ruleId": rule,
        "level": _RULES[rule][0],
        "message": _message(text),
        "locations": [place] if place else [],
        "partialFingerprints": {"skillcov/v1": hashlib.sha256(json.dumps([rule, *identity]).encode()).hexdigest()},
    }


def _location(path: str, line: int = 0) -> _Json:
    uri = ("file://" if PurePosixPath(path).is_absolute() else "") + quote(path, errors="replace")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": max(line, 1)}}}


def _message(text: str) -> _Json:
    """In SARIF's plain text, square brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", one_line(text)).replace("{", "{{").replace("}", "}}")}
