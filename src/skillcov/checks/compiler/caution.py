"""When seeing the named thing is not enough to call a constraint followed."""

import re

from skillcov import late
from skillcov.checks.commands import command_pattern
from skillcov.checks.compiler.background import background_of, lines_of
from skillcov.checks.compiler.names import kind_of
from skillcov.checks.compiler.plans import Condition, Data
from skillcov.checks.compiler.snippets import EVERYDAY_CALLS
from skillcov.checks.compiler.statement import Statement, document_of
from skillcov.checks.compiler.terms import Term, stem
from skillcov.checks.patterns import literal

# The point of such a rule is a time, a limit or an extent that the name alone does not show.
_MORE_THAN_USE = late.pattern(
    r"\b(?:before(?! (?:considering|finishing|continuing|proceeding))|after|until|"
    r"once|twice|first\.?$|only|then|every|always|exactly|in order|at (?:least|most)|"
    r"within|no more|for each|and (?:not|never|wait|ask|check|verify|confirm|fix|report|stop))\b|\d[-–]\d"
)
_MOST_WORDS_AFTER = 6
"""After a command, and apart from its purpose. More words than this add a demand of their own."""
_MEANS = late.pattern(
    r"(?:^|\b(?:run|running|rerun|execute|use|using|call|calling|with|via|through|by|try|apply|pass|"
    r"add|as in|such as|prefer|set|subclass|draw|build|create)"
    r"(?: [\w'-]+){0,3}|^ to):? $",
    re.I,
)
_OTHER_WAY = late.pattern(r"\bor (?!(?:\w+ ){0,2}`)|\b(?:similar|equivalent|usually|typically|default|suggest)\b")
_AFTER_THE_WORK = late.pattern(r" after (?:sav|writ|edit|creat|generat|modify|chang|build)ing\b[^`]*$")
_STEP = late.pattern(r"(?i)step \d")
_IS_SETTING = late.pattern(r" (?:parameter|argument|option|keyword|property)\b")
# With no further argument these are run for many reasons.
_ALL_PURPOSE = late.pattern(
    r"(?:git (?:add|commit -m|log|show)|gh api|curl|rg|grep|jq|python3?|cat|ls|find|sed)(?: (?:\*|<[^>]*>))+"
)


def asks_for_more(statement: Statement, terms: list[Term]) -> bool:
    """The wording demands something beyond the terms, which a run could get wrong while using them."""
    first = terms[0]
    written = first.kind == "file" and "write" in first.loose
    words = statement.words.removeprefix("always ")
    words = _AFTER_THE_WORK.sub("", words) if first.kind == "command" else words
    if not written and _MORE_THAN_USE.search(
        words.partition(" before ")[0] if comes_first(statement, terms) else words
    ):
        return True
    if first.kind == "command":
        if (
            len(re.findall(r"[a-z]+", statement.words.rpartition("`")[2].partition(" to ")[0].partition(" before ")[0]))
            > _MOST_WORDS_AFTER
        ):
            return True
        generalised = "*" in str(first.test.get("run", "")) and "*" not in first.span.text
        if not _MEANS.search(first.span.before) or (generalised and _ALL_PURPOSE.fullmatch(str(first.test.get("run")))):
            return True
    if first.kind == "command" or any(term.span.example for term in terms):
        return False
    used = {term.span for term in terms}
    others = (span for span in statement.wanted if span not in used and not span.example and "(" not in span.before)
    return any(
        kind_of(span, background_of(statement.skill)) in ("other", "snippet") or _IS_SETTING.match(span.after)
        for span in others
    )


def comes_first(statement: Statement, terms: list[Term]) -> Data | None:
    """For "X before" some other work: that X came before every other use of its program and of the skill's scripts."""
    run = terms[0].test.get("run")
    if (
        not isinstance(run, str)
        or len(terms) > 1
        or not statement.says(r"` before (?!considering|finishing)\w+ing[^`]*$")
    ):
        return None
    programs = sorted({command_pattern(run).name, *background_of(statement.skill).scripts})
    others = {"run": programs, "lacking": literal(stem(run)), "since": "load"}
    return (
        {"all": [{"run": run, "not_after": others}, {"none": {"run": run, "ok": False}}]}
        if stem(run) != programs[0] or len(programs) > 1
        else None
    )


def is_sample(statement: Statement) -> bool:
    """A bare line from a code block that is no step of a procedure. It shows one way to do the job."""
    lines = lines_of(document_of(statement.constraint, statement.skill))
    own = [line for first, last in statement.constraint.spans for line in lines[first - 1 : last] if line.text.strip()]
    if statement.constraint.reviewed or not own or any(line.fence is None for line in own):
        return False
    return statement.says(r"^(?:use|run) `(?: and `)*(?:$| \()") and not _STEP.match("".join(own[0].headings[-1:]))


def offers_another_way(statement: Statement, terms: list[Term]) -> bool:
    """One that the terms do not cover."""
    used = {term.span for term in terms}
    others = (span for span in statement.wanted if span not in used and not span.text.startswith("-"))
    choice = any(re.search(r"\bor\b", span.before) for span in statement.wanted)
    return bool(_OTHER_WAY.search(statement.words)) or (choice and any(others))


def is_sole_way(statement: Statement, terms: list[Term]) -> bool:
    """Whether a run that used none of the terms cannot have followed the rule."""
    first = terms[0]
    if first.optional or first.span.example or offers_another_way(statement, terms):
        return False
    return first.kind in ("file", "value") or _MEANS.search(first.span.before) is not None


def each_time(statement: Statement, condition: Condition, terms: list[Term]) -> Data | None:
    """That no occasion was missed, where a rule about a command has more than one."""
    run = terms[0].test.get("run")
    if not isinstance(run, str):
        return None
    if _AFTER_THE_WORK.search(statement.words):
        return {"run": run, "after": {"any": [{"write": "*"}, {"use": "*"}]}}
    if edited := condition.arose and (condition.arose.get("write") or condition.arose.get("text")):
        return {"none": {"write": edited, "not_before": terms[0].loose}}
    flags = command_pattern(run).flags
    repeated = condition.activity or condition.arose or (condition.always and terms[0].span.text.startswith("-"))
    if not flags or len(terms) > 1 or not repeated or run.startswith("*"):
        return None
    lines = lines_of(document_of(statement.constraint, statement.skill))
    shown = [line.text for line in lines if line.fence is not None and stem(run) in line.text]
    if any(flag not in text for text in shown for flag in flags):  # the skill itself runs it in other ways too
        return None
    return {"none": {"run": stem(run), "lacking": literal(flags[-1])}}


def is_ambiguous(statement: Statement, terms: list[Term]) -> bool:
    """Whether the terms are commonplace, or serve in an example of the skill outside this constraint's lines."""
    names = [str(name) for term in terms for key, name in term.test.items() if key in ("run", "call", "use")]
    clues = {clue for name in names for clue in re.findall(r"-*[A-Za-z][\w-]+", re.sub(r"<[^>]*>|^\w+\.", "", name))}
    if clues <= EVERYDAY_CALLS or all("use" in term.test and term.span.text.isalpha() for term in terms):
        return bool(clues)
    lines = lines_of(document_of(statement.constraint, statement.skill))
    own = {number for first, last in statement.constraint.spans for number in range(first - 1, min(last, len(lines)))}
    others = (line.text for number, line in enumerate(lines) if number not in own and line.fence is not None)
    return any(all(clue in text for clue in clues) for text in others)
