"""A rule that a skill states twice is one constraint."""

import re
from collections import defaultdict

from skillcov.constraints.extraction.drafts import Draft
from skillcov.constraints.extraction.lexicon import words
from skillcov.constraints.extraction.sentences import CODE

_LIKENESS = 0.75
_MAX_COMPARED = 300
_MAX_PASSAGES = 8
_EMPTY = words(
    "a an the to of for in on at by with and is are be it its that this your you always use using not never avoid"
)
_DECISIVE = words("before after only not no never without unless first last")


def without_repeats(drafts: list[Draft]) -> list[Draft]:
    """Two drafts are never merged when they differ in code, numbers, negation, order or a stated condition."""
    kept: list[Draft] = []
    alike: dict[object, list[tuple[Draft, frozenset[str]]]] = defaultdict(list)
    for draft in drafts:
        tokens = re.findall(r"\w+", draft.shall.casefold())
        stems = _stems(draft.shall)
        literals = frozenset(CODE.findall(draft.shall)) | {
            word for word in tokens[1:] if word in _DECISIVE or word.isdigit()
        }
        others = alike[draft.negative, literals]
        same = (other for other, known in others[-_MAX_COMPARED:] if _same(other, known, draft, stems))
        if first := next(same, None):
            first.passages += draft.passages[:1]
            first.when = first.when if first.when == draft.when or first.code else ""
        else:
            others.append((draft, stems))
            kept.append(draft)
    kept = _without_restated_examples(kept)
    for draft in kept:
        del draft.passages[_MAX_PASSAGES:]
    return kept


def _stems(text: str) -> frozenset[str]:
    tokens = re.findall(r"\w+", text.casefold())
    return frozenset(re.sub(r"(?:ing|e?s|ed|e)$", "", word) for word in tokens if word not in _EMPTY)


def _without_restated_examples(drafts: list[Draft]) -> list[Draft]:
    """Where a sentence asks for the one call that an example shows, the example becomes part of the sentence's rule."""
    asking = {}
    for draft in drafts:
        named = re.findall(r"`[\w.]*?(\w+)\(\)`", draft.shall[:400])
        if len(named) == 1 and not draft.negative and not draft.code:
            asking[named[0]] = draft
    kept = []
    for draft in drafts:
        called = [name for name in draft.calls if not name.endswith("=")]
        rule = asking.get(called[0]) if len(called) == 1 else None
        if rule and _stems(CODE.sub("", rule.shall)) & _stems(CODE.sub("", draft.shall)):
            rule.passages += draft.passages
        else:
            kept.append(draft)
    return kept


def _same(first: Draft, first_stems: frozenset[str], second: Draft, second_stems: frozenset[str]) -> bool:
    if (first.stated or second.stated) and first.when.casefold() != second.when.casefold():
        return False
    # Words on both sides that the other lacks may be opposites.
    nested = first_stems <= second_stems or second_stems <= first_stems
    return nested and len(first_stems & second_stems) >= _LIKENESS * len(first_stems | second_stems)
