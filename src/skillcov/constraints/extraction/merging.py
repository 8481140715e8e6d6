"""A rule that a skill states twice is one constraint."""

import re
from collections import defaultdict

from skillcov.constraints.extraction.drafts import Draft
from skillcov.constraints.extraction.lexicon import words
from skillcov.constraints.extraction.sentences import CODE

_LIKENESS = 0.75
_MAX_COMPARED = 300
_MAX_PASSAGES = 8
_EMPTY = words("a an the to of for in on at by with and is are be it its that this your you always use using not never avoid")
_DECISIVE = words("before after only not no never without unless first last")


def without_repeats(drafts: list[Draft]) -> list[Draft]:
    """Two drafts are never merged when they differ in code, numbers, negation, order or a stated condition."""
    kept: list[Draft] = []
    alike: dict[object, list[tuple[Draft, frozenset[str]]]] = defaultdict(list)
    for draft in drafts:
        tokens = re.findall(r"\w+", draft.shall.casefold())
        stems = frozenset(re.sub(r"(?:ing|e?s|ed|e)$", "", word) for word in tokens if word not in _EMPTY)
        literals = frozenset(CODE.findall(draft.shall)) | {word for word in tokens[1:] if word in _DECISIVE or word.isdigit()}
        others = alike[draft.negative, literals]
        same = (other for other, known in others[-_MAX_COMPARED:] if _same(other, known, draft, stems))
        if first := next(same, None):
            first.passages += draft.passages[:1]
            first.when = first.when if first.when == draft.when or first.code else ""
        else:
            others.append((draft, stems))
            kept.append(draft)
    for draft in kept:
        del draft.passages[_MAX_PASSAGES:]
    return kept


def _same(first: Draft, first_stems: frozenset[str], second: Draft, second_stems: frozenset[str]) -> bool:
    if (first.stated or second.stated) and first.when.casefold() != second.when.casefold():
        return False
    # Words on both sides that the other lacks may be opposites.
    nested = first_stems <= second_stems or second_stems <= first_stems
    return nested and len(first_stems & second_stems) >= _LIKENESS * len(first_stems | second_stems)
