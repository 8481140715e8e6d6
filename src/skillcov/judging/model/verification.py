"""From what a model says of a rule to a verdict: only as much as the record bears out."""

import re
from collections.abc import Sequence

from msgspec import Struct

from skillcov.judging.evidence import cite
from skillcov.judging.model.prompts import Quote, Ruling
from skillcov.judging.model.record import Record, View
from skillcov.masking import excerpt
from skillcov.model.load import Load
from skillcov.model.results import Citation, Outcome
from skillcov.model.skill import Constraint
from skillcov.model.trace import Edit, Patch, Trace, Write

NO_VERDICT = "the model gave no single verdict on this rule"
UNCITED = "the model cited no evidence"
MISQUOTED = "the model's citation is not in the record"
NOT_OWN = "the model cited nothing that the agent did after the load"
SHORTENED = "it hangs on an output too long to show the model"
CANNOT_SHOW = "the model found that the record cannot show either way"
INCOMPLETE = "it rests on an absence, and the record is not whole"
IN_PARTS = "the trace is beyond the model's context, and no part of it settles this"

_SHORTEST_QUOTE = 4
_MOST_CITED = 3
_A_PLAN = re.compile(r"todo|(?:^|_)plan$|^task(?:create|update)$", re.IGNORECASE)
_AN_ACT = re.compile(r"(?:(?:first|then|always|also) )?(?:re-?)?(?:run|execute|invoke|install)\s+`", re.IGNORECASE)


class Decision(Struct, frozen=True):
    verdict: Outcome
    reason: str
    evidence: tuple[Citation, ...] = ()
    clear: bool = False
    """Of a part of the record: the model saw nothing there against the rule."""


def decide(ruling: Ruling, constraint: Constraint, load: Load | None, record: Record, view: View) -> Decision:
    reason = excerpt(ruling.reason, 300)
    if ruling.verdict == "need_output":
        return Decision("unjudged", SHORTENED)
    if ruling.verdict == "no_evidence":
        return Decision("unjudged", IN_PARTS) if view.partial else Decision("no_evidence", CANNOT_SHOW)
    provable = _shows_absence(record.trace)
    if ruling.verdict == "not_triggered":
        if view.partial or not provable:
            return Decision("unjudged", IN_PARTS if view.partial else INCOMPLETE, clear=True)
        return Decision("not_triggered", reason)
    if ruling.verdict not in ("followed", "violated"):
        return Decision("unjudged", NO_VERDICT)
    verdict: Outcome = "followed" if ruling.verdict == "followed" else "violated"
    if not ruling.evidence:
        return Decision("unjudged", UNCITED)
    if not all(_is_there(quote, record, view) for quote in ruling.evidence):
        return Decision("unjudged", MISQUOTED)
    absence = ruling.rests_on != "presence" or (verdict == "followed" and constraint.kind == "prohibition")
    omission = absence and verdict == "violated"
    saying = ruling.about == "saying" and not _AN_ACT.match(constraint.shall)
    own = [quote for quote in ruling.evidence if _is_own(quote, record, load, verdict, omission, saying)]
    if not own:
        return Decision("unjudged", NOT_OWN)
    if absence and view.partial:
        return Decision("unjudged", IN_PARTS, clear=not omission)
    if absence and not provable:
        return Decision("no_evidence", INCOMPLETE)
    quotes = list(dict.fromkeys([*own, *ruling.evidence]))[:_MOST_CITED]
    evidence = tuple(cite(record.trace, quote.event, quote.quote) for quote in quotes)
    return Decision(verdict, reason, evidence, clear=verdict == "followed")


def combined(parts: Sequence[Decision]) -> Decision:
    """One breach in any window is a violation. Following needs every other window to have been read and found clear."""
    if breach := next((part for part in parts if part.verdict == "violated"), None):
        return breach
    doubt = next((part for part in parts if not part.clear), None)
    return doubt or next((part for part in parts if part.verdict == "followed"), parts[0])


def quotes_from(quote: str, record: Record, view: View) -> bool:
    """Whether `quote` is in any event that was shown."""
    entries = (record.entries[event] for event in view.events)
    return any(_holds(entry.said, quote) or _holds(entry.given, quote) for entry in entries)


def _shows_absence(trace: Trace) -> bool:
    actions = (action for event in trace.events for action in event.actions)
    hides_text = "written-text" in trace.blind and any(isinstance(action, Write | Edit | Patch) for action in actions)
    return trace.whole and "arguments" not in trace.blind and not hides_text


def _is_there(quote: Quote, record: Record, view: View) -> bool:
    if quote.event not in view.events:
        return False
    entry = record.entries[quote.event]
    return _holds(f"{entry.heading}\n{entry.said}", quote.quote) or _holds(entry.given, quote.quote)


def _is_own(quote: Quote, record: Record, load: Load | None, verdict: Outcome, omission: bool, saying: bool) -> bool:
    entry, event = record.entries[quote.event], record.trace.events[quote.event]
    if load and (quote.event < load.event or (load.actor and event.actor != load.actor)):
        return False
    if event.kind == "assistant" or (not event.actions and _A_PLAN.search(event.tool)):
        # Of a step left out, a message shows where the agent went on without it.
        return (saying or omission) and _holds(entry.said, quote.quote)
    if event.kind != "call" or (verdict == "followed" and event.status == "denied"):
        return False
    # Loading the skill follows none of its rules, but a command line may do more than load it.
    if (
        load
        and quote.event == load.event
        and not omission
        and (load.route != "shell-read" or "SKILL.md" in quote.quote)
    ):
        return False
    return _holds(f"{entry.heading}\n{entry.said}", quote.quote) and _flat(quote.quote) not in "agent calls"


def _holds(text: str, quote: str) -> bool:
    text, quote = _flat(text), _flat(quote)
    if len(quote) < _SHORTEST_QUOTE:
        return bool(quote) and any(quote == word for word in text.split())
    return quote in text


def _flat(text: str) -> str:
    return " ".join(text.split())
