"""The words that carry a rule's meaning, by which rules are compared."""

import re
from functools import lru_cache

from skillcov.constraints.extraction.lexicon import words

QUALITIES = words("""
    proper properly appropriate appropriately clear clearly simple idiomatic good clean sensible reasonable suitable
    consistent correct correctly careful carefully clarity simplicity cleverness readable maintainable elegant
    gracefully relevant
""")
"""Praise that no record could confirm or refute."""
DECISIVE = words("before after only not no never without unless except first last")
_EMPTY = QUALITIES | words("""
    a an the to of for in on at by with via and or is are be it its that this these your you always all any as from
    not never avoid use using ensure make sure follow rule holds dealing implement apply include provide add create
    creating have has do been agent when
""")
_SYNONYMS = {"verify": "check", "confirm": "check", "validate": "check", "execute": "run", "compute": "calculate"}


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    tokens = (_SYNONYMS.get(word, word) for word in re.findall(r"\w+", text.casefold()) if word not in _EMPTY)
    return frozenset(map(_stem, tokens))


def _stem(word: str) -> str:
    stem = re.sub(r"(?<=\w{3})(?:(?<=at)ions?|ing|ed|e?s|e)$", "", word)
    return re.sub(r"(?<=\w\w)([a-z])\1$", r"\1", stem)
