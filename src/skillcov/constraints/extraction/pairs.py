"""What to avoid and what to do in its place are one rule."""

import re

from skillcov import late
from skillcov.constraints.extraction.drafts import Draft, Example
from skillcov.constraints.extraction.examples import bare_code
from skillcov.constraints.extraction.grammar import as_activity
from skillcov.constraints.extraction.imperatives import is_imperative
from skillcov.constraints.extraction.lexicon import is_gerund
from skillcov.constraints.extraction.sentences import lowered, shielded
from skillcov.constraints.extraction.terms import terms

_IN_ITS_PLACE = late.pattern(r"(?i)\binstead\b(?! of)|^\W*rather\b")
_MAX_DISTANCE = 12
"""In drafts, between an example and the rule that it illustrates."""


def with_remedies(drafts: list[Draft]) -> list[Draft]:
    """Joins "avoid tabs" and "use spaces instead", from one paragraph."""
    kept: list[Draft] = []
    for draft in drafts:
        ban = kept[-1] if kept and kept[-1].negative and not draft.negative else None
        if ban and (draft.when == ban.when or not draft.stated) and _is_remedy(draft, ban):
            ban.shall += f"; {draft.shall}"
            ban.passages += draft.passages
        else:
            kept.append(draft)
    return kept


def _is_remedy(draft: Draft, ban: Draft) -> bool:
    one_sentence = draft.passages[0] is ban.passages[0]
    return bool(
        _IN_ITS_PLACE.search(shielded(draft.passages[0].text))
        or (one_sentence and re.match(r"(?:use|prefer|let) ", draft.shall))
    )


def paired(drafts: list[Draft]) -> list[Draft]:
    """Joins each wrong example of a section with the right one beside it."""
    joined: set[int] = set()
    gone: set[int] = set()
    for place, wrong in enumerate(drafts):
        if not (wrong.negative and wrong.example) or place in joined:
            continue
        beside = [
            n
            for n in (place + 1, place - 1)
            if 0 <= n < len(drafts) and drafts[n].code and (n in joined or not drafts[n].negative)
        ]
        beside.sort(key=lambda n: (n in joined, not _is_marked(drafts[n])))
        right = drafts[beside[0]] if beside else None
        if not (right and right.example and right.example.marked) or beside[0] in joined:
            _reword_alone(wrong, wrong.example, right)
        else:
            joined.add(beside[0])
            gone.add(place)
            right.passages += wrong.passages
            earlier = drafts[max(place - _MAX_DISTANCE, 0) : place]
            if not _contrast(right, right.example, wrong.example) and (rule := _illustrated(right, wrong, earlier)):
                rule.passages += right.passages
                gone.add(beside[0])
    return [draft for place, draft in enumerate(drafts) if place not in gone]


def _is_marked(draft: Draft) -> bool:
    return bool(draft.example and draft.example.marked)


def _reword_alone(draft: Draft, wrong: Example, right: Draft | None) -> None:
    shown = right.calls if right else frozenset()
    if wrong.calls and wrong.calls <= shown:
        draft.shall = f"avoid {_as_mistake(wrong.remark) or 'what the wrong example does'}"


def _contrast(draft: Draft, right: Example, wrong: Example) -> bool:
    """Rewords `draft` to rule out what only the wrong way does. Says whether the result stands alone."""
    own_words = not re.match(r"(?:use|run) (?:`|the logic)", draft.shall)
    short = len(right.statements) == 1
    if not (own_words or short or right.calls - wrong.calls):
        draft.shall = "follow the right example" + (f" ({lowered(right.remark)})" if right.remark else "")
    shared = set(re.findall(r"[\w-]+", " ".join(right.statements)))
    only_wrong = [name for name in wrong.calls - right.calls if name.rstrip("=") not in shared]
    telling = [line for line in wrong.statements if any(name in line for name in only_wrong)]
    if not wrong.calls and short and len(wrong.statements) == 1 and wrong.statements != right.statements:
        telling = list(wrong.statements)
    # In a longer example the other calls are as likely to set the scene, and its remark says more.
    if len(wrong.statements) > 1 and wrong.remark:
        telling = []
    if telling and not own_words and "`" in draft.shall:
        draft.shall = f"not {draft.shall.partition(' ')[0]} {bare_code(telling[0])}; {draft.shall} instead"
        draft.negative = True
    elif telling:
        draft.shall += f", instead of {bare_code(telling[0])}"
    elif mistake := _as_mistake(wrong.remark):
        draft.shall += f", instead of {mistake}"
    return own_words or bool(telling) or not draft.shall.startswith("follow the right example")


def _as_mistake(remark: str) -> str:
    """The remark on a wrong example, as what can follow "avoid"."""
    first = remark.partition(" ")[0].lower()
    if not remark or is_gerund(first):
        return lowered(remark)
    return as_activity(remark) if is_imperative(remark) else f'the wrong example ("{remark}")'


def _illustrated(right: Draft, wrong: Draft, earlier: list[Draft]) -> Draft | None:
    """The rule that names what sets the two examples apart."""
    first, second = (terms(draft.passages[0].text.replace("`", " ")) for draft in (right, wrong))
    differing = (first ^ second) | terms(right.shall)

    def overlap(rule: Draft) -> tuple[int, int]:
        named = terms(" ".join(re.findall(r"`([^`]+)`", rule.shall)))
        return len(named & differing), len(terms(rule.shall) & differing)

    best = max((rule for rule in earlier if not rule.example), key=overlap, default=None)
    return best if best and overlap(best) >= (0, 2) else None
