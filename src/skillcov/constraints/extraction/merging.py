"""A rule that a skill states twice is one constraint."""

import re
from collections import defaultdict
from typing import NamedTuple

from skillcov import late
from skillcov.constraints.extraction.drafts import Draft
from skillcov.constraints.extraction.sentences import CODE, shielded
from skillcov.constraints.extraction.terms import DECISIVE, QUALITIES, terms

_LIKENESS = 0.75
_MAX_COMPARED = 100
_MAX_PASSAGES = 12
_EXCEPTIONS = frozenset({"only", "unless", "except", "without"})
_TOPIC = "dealing with "
_REASON = late.pattern(
    r" \(| [—–-] |,? (?:so|because|since|e\.g\.|such as|as in) | for (?:better |\w+ility\b|clarity)"
    r"| to (?:avoid|prevent|ensure|improve|reduce|keep|make) | by \w+ing "
)


class _Meaning(NamedTuple):
    draft: Draft
    said: frozenset[str]
    core: frozenset[str]
    """Without reasons and examples."""
    scope: frozenset[str]
    code: frozenset[str]
    decisive: frozenset[str]
    vague: bool


def without_repeats(drafts: list[Draft]) -> list[Draft]:
    """A draft is merged only into one that says all that it does: a lost rule is worse than a repeated one."""
    meanings = [_meaning(draft) for draft in _without_restated_examples(drafts)]
    holding: dict[str, list[int]] = defaultdict(list)
    gone: set[int] = set()
    for place, later in enumerate(meanings):
        rarest = sorted(later.said & holding.keys(), key=lambda term: (len(holding[term]), term))[:3]
        for other in sorted({n for term in rarest for n in holding[term][-_MAX_COMPARED:]} - gone):
            if _restates(later, meanings[other]):
                _absorb(meanings[other].draft, later.draft)
                gone.add(place)
                break
            if _restates(meanings[other], later):
                _absorb(later.draft, meanings[other].draft)
                gone.add(other)
        for term in later.said if place not in gone else ():
            holding[term].append(place)
    kept = [meaning.draft for place, meaning in enumerate(meanings) if place not in gone]
    for draft in kept:
        del draft.passages[_MAX_PASSAGES:]
    return kept


def _meaning(draft: Draft) -> _Meaning:
    reason = _REASON.search(shielded(draft.shall))
    core = draft.shall[: reason.start() if reason else None]
    tokens = re.findall(r"\w+", core.casefold())[1:]
    return _Meaning(
        draft,
        said=terms(draft.shall),
        core=terms(core),
        scope=terms(draft.when),
        code=frozenset(CODE.findall(draft.shall)),
        decisive=frozenset(word for word in tokens if word in DECISIVE or word.isdigit()),
        vague=any(word in QUALITIES for word in tokens) and "`" not in draft.shall,
    )


def _restates(repeat: _Meaning, rule: _Meaning) -> bool:
    """Whether `repeat` asks for nothing that `rule` does not."""
    first, second = rule.draft, repeat.draft
    if first.negative != second.negative or not repeat.code <= rule.code:
        return False
    if (first.stated or second.stated) and first.when.casefold() != second.when.casefold():
        return False
    alike = repeat.said <= rule.said and len(repeat.said) >= _LIKENESS * len(rule.said)
    if alike and (repeat.code, repeat.decisive) == (rule.code, rule.decisive):
        # "Use lower case" under two headings is about two things.
        return len(repeat.said) > 2 or repeat.scope <= rule.scope | rule.said or not rule.scope or first.code
    known = (_prose(first) if first.code else rule.said) | rule.scope
    # A step that is done twice is two steps.
    if (
        second.code
        or not repeat.core <= known
        or len(repeat.core) < 2
        or (first.step and second.step and not second.recap)
    ):
        return False
    if second.recap or repeat.vague:
        limits = rule.decisive if first.negative else rule.decisive & _EXCEPTIONS
        same_act = terms(second.shall.partition(" ")[0]) <= terms(" ".join(first.shall.split()[:2])) or bool(
            repeat.code
        )
        return same_act and limits <= repeat.decisive and len(repeat.core & rule.said) * 3 >= len(rule.core)
    return repeat.decisive == rule.decisive and repeat.scope <= known and rule.core <= repeat.said | repeat.scope


def _absorb(rule: Draft, repeat: Draft) -> None:
    rule.passages += repeat.passages
    if rule.when != repeat.when and not (rule.code or repeat.recap or terms(repeat.when) <= terms(rule.when)):
        topics = all(draft.when.startswith(_TOPIC) and " or " not in draft.when for draft in (rule, repeat))
        rule.when = f"{rule.when} or {repeat.when.removeprefix(_TOPIC)}" if topics else ""


def _without_restated_examples(drafts: list[Draft]) -> list[Draft]:
    """Where a sentence asks for what an example shows, the example becomes part of the sentence's rule."""
    asking: dict[str, Draft] = {}
    for draft in drafts:
        if not draft.negative and not draft.code:
            asking |= dict.fromkeys(_names(draft.shall) - asking.keys(), draft)
    kept = []
    for draft in drafts:
        shown = _shown(draft) if draft.example and not draft.negative else []
        rule = asking.get(shown[-1]) if shown else None
        if rule and len(shown) == 1 and _prose(rule) & _prose(draft):
            rule.passages += draft.passages
        else:
            kept.append(draft)
    return kept


def _names(shall: str) -> set[str]:
    return {call or member for call, member in re.findall(r"`[\w.]*?(\w+)\(\)`|`\.(\w+)`", shall[:400])}


def _shown(draft: Draft) -> list[str]:
    """The calls of an example, or the attribute that it ends in."""
    ending = re.findall(r"\.([a-z_]\w+)`", draft.shall)
    return ending[-1:] or sorted(name for name in draft.calls if not name.endswith("="))


def _prose(draft: Draft) -> frozenset[str]:
    return terms(CODE.sub("", f"{draft.when} {draft.shall}"))
