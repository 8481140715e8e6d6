"""From text in any language to the terms by which it is compared."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from Stemmer import Stemmer

from skillcov.judging.selection.words import EVERYDAY_PAIRS, EVERYDAY_WORDS, FUNCTION_WORDS

EVERYDAY_WEIGHT = 0.25

_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
_HIRAGANA = "\u3041-\u309f"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # vowel signs, which `\w` leaves out
_WORD = re.compile(rf"[{_UNSPACED}]+|[{_HIRAGANA}]+|(?:[^\W_{_UNSPACED}{_HIRAGANA}]|[{_MARKS}])+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_IS_HIRAGANA = re.compile(f"[{_HIRAGANA}]").match
_LONGEST_WORD = 30
_PREFIX = 6  # of a word in a language that we have no stemmer for

_stem = Stemmer("english", 0).stemWord
_FUNCTION = {language: frozenset(text.split()) for language, text in FUNCTION_WORDS.items()}
_SILENT = frozenset().union(*_FUNCTION.values())
_EVERYDAY = frozenset([*map(_stem, EVERYDAY_WORDS.split()), *EVERYDAY_PAIRS.split()])


def words(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        return _WORD.findall(text.casefold())
    return _ASCII_WORD.findall(text.lower())


@lru_cache(maxsize=2**16)
def terms_of(word: str) -> tuple[str, ...]:
    """A stem, or in a script without spaces each pair of characters. None for a word that carries no topic."""
    if _IS_UNSPACED(word):
        return tuple(word[at : at + 2] for at in range(len(word) - 1))
    if word in _SILENT or not 1 < len(word) <= _LONGEST_WORD or word.isdigit() or _IS_HIRAGANA(word):
        return ()
    return (_stem(word) if word.isascii() else word[:_PREFIX],)


def count_terms(text_words: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word, count in Counter(text_words).items():
        for term in terms_of(word):
            counts[term] = counts.get(term, 0) + count
    return counts


def is_everyday(term: str) -> bool:
    return term in _EVERYDAY


def language(text_words: list[str]) -> str:
    """A rough name for the language, good only for telling whether two texts can share words. Empty if unknown."""
    distinct = set(text_words)
    votes = Counter({name: len(distinct & known) for name, known in _FUNCTION.items() if name != "cyrillic"})
    for word in distinct:
        if not word.isascii():
            script = unicodedata.name(word[0], "LATIN").split()[0]
            if script != "LATIN":
                votes["HIRAGANA" if script == "KATAKANA" else script] += 1 + len(word) // 3
    if votes["HIRAGANA"]:  # Japanese is written in Chinese characters too
        votes["HIRAGANA"] += votes.pop("CJK", 0)
    name, count = votes.most_common(1)[0]
    return name if count else ""
