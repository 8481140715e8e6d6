"""Advice that does not bind, or that no record could show, is no constraint."""

import re

from skillcov import late
from skillcov.constraints.extraction.drafts import Draft
from skillcov.constraints.extraction.terms import QUALITIES, terms

_OF_THE_MIND = late.pattern(
    r"(?:consider(?!.* (?:as|to be|only|complete|done)\b)|know|understand|think|trust(?= the process)|strive"
    r"|be (?:careful|consistent|mindful|aware|cautious|thoughtful|pragmatic)|(?:focus|concentrate) on"
    r"|follow the (?:principle|spirit|philosophy)|use (?:\w+ ){0,2}(?:judge?ment|common sense))\b"
)
_REFERS_BACK = late.pattern(
    r"(?:ensure|follow|check|verify)\b.*(?:(?:rules|guidelines)(?: \w+)? above|according to the (?:rules|guidelines))$"
)
_ANYTHING = terms("write keep favor favour prefer over handle at level code style things solution design way")


_GOAL = late.pattern(
    r"follow (?:[\w-]+ ){0,3}(?:conventions|best practices)$"
    r"|(?:enable|support|allow) (?:[a-z]+ ){1,2}(?:[a-z]+ing|scenarios|use cases)$"
    r"|(?:implement|include|ensure|use) (?:proper|appropriate) [a-z]+(?:ing|ion)$"
)


def without_advice(drafts: list[Draft]) -> list[Draft]:
    kept = [draft for draft in drafts if not _is_advice(draft)]
    return [
        draft for place, draft in enumerate(kept) if not _is_spelled_out(draft, kept[max(place - 1, 0) : place + 2])
    ]


def _is_spelled_out(draft: Draft, near: list[Draft]) -> bool:
    """A goal such as "ensure proper logging" adds nothing where the rule next to it, on the same topic, says how."""
    line = draft.passages[0].first
    return bool(_GOAL.match(draft.shall) and draft.when and not draft.step) and any(
        other.when == draft.when and abs(other.passages[0].first - line) < 2 and not _GOAL.match(other.shall)
        for other in near
    )


def _is_advice(draft: Draft) -> bool:
    # With code to show how, or a list to go through, even "consider" asks for something.
    if draft.negative or draft.code or re.search(r"[:;]| by ", draft.shall):
        return False
    if _OF_THE_MIND.match(draft.shall) or _REFERS_BACK.match(draft.shall):
        return True
    tokens = re.findall(r"[\w`]+", draft.shall)
    # In "clean Rust code" the name adds nothing that could be checked.
    rest = re.sub(r"\b[A-Z]\w*(?= (?:code|style)\b)", "", draft.shall)
    return any(word in QUALITIES for word in tokens[1:]) and "`" not in rest and terms(rest) <= _ANYTHING
