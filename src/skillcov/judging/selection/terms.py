"""From text in any language to the terms by which it is compared."""

import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import chain

from Stemmer import Stemmer

from skillcov import late
from skillcov.judging.selection.words import EVERYDAY_PAIRS, EVERYDAY_WORDS, FILE_TYPES, FUNCTION_WORDS

_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
_HIRAGANA = "\u3041-\u309f"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # vowel signs, which `\w` leaves out
_PAUSE = r"[\n,;:()|。、]|\.(?= )"
_WORD = late.pattern(rf"[{_UNSPACED}]+|[{_HIRAGANA}]+|(?:[^\W_{_UNSPACED}{_HIRAGANA}]|[{_MARKS}])+|{_PAUSE}")
_ASCII_WORD = late.pattern(rf"[a-z0-9]+|{_PAUSE}")
_EXTENSION = late.pattern(r"\.(?<=[\w*]\.)([A-Za-z][A-Za-z0-9]{1,5})(?![A-Za-z0-9_(/]|\.\w)")
_IS_UNSPACED = late.pattern(f"[{_UNSPACED}]")
_IS_HIRAGANA = late.pattern(f"[{_HIRAGANA}]")
_LONGEST_WORD = 30
_PREFIX = 6  # of a word in a language that we have no stemmer for

_stem = Stemmer("english", 0).stemWord
_FUNCTION = {language: frozenset(text.split()) for language, text in FUNCTION_WORDS.items()}
_SILENT = frozenset().union(*_FUNCTION.values())
_EVERYDAY = frozenset([*map(_stem, EVERYDAY_WORDS.split()), *EVERYDAY_PAIRS.split()])


_FILE_TYPES = {extension: kind for extensions, kind in FILE_TYPES.items() for extension in extensions.split()}


def words(text: str) -> list[str]:
    """In lower case, with the marks that end a phrase."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        return _WORD.findall(text.casefold())
    return _ASCII_WORD.findall(text.lower())


@lru_cache(maxsize=2**16)
def terms_of(word: str) -> tuple[str, ...]:
    """A stem, or in a script without spaces each pair of characters. None for a word that carries no topic."""
    if not word.isascii() and _IS_UNSPACED.match(word):
        return tuple(word[at : at + 2] for at in range(len(word) - 1))
    if word in _SILENT or not 1 < len(word) <= _LONGEST_WORD or word.isdigit():
        return ()
    if not word.isascii() and _IS_HIRAGANA.match(word):
        return ()
    return (_stem(word) if word.isascii() else word[:_PREFIX],)


def count_terms(text_words: list[str]) -> Counter[str]:
    """Single terms, and as phrases each two that stand side by side."""
    terms: list[str] = []
    last = ""
    for found in map(terms_of, text_words):
        terms += found
        term = found[0] if len(found) == 1 else ""
        if last and term and last != term:
            terms.append(f"{last} {term}")
        last = term
    return Counter(terms)


def file_types(text: str) -> set[str]:
    """The extensions of the files that `text` names, and the words that these stand for."""
    extensions = _FILE_TYPES.keys() & map(str.lower, _EXTENSION.findall(text))
    return extensions.union(*(_FILE_TYPES[extension].split() for extension in extensions))


def is_telling(term: str) -> bool:
    """Whether a term is a single one that points to a subject."""
    return term not in _EVERYDAY and " " not in term


def telling_terms(text_words: list[str]) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(terms_of, set(text_words)))) - _EVERYDAY


@lru_cache(maxsize=2**16)
def salience(term: str) -> float:
    """How much a term says about a subject, whatever the skills on offer."""
    parts = term.split()
    if len(parts) > 1:
        return 0.7 if _EVERYDAY.issuperset(parts) else 1.4
    return 0.35 if term in _EVERYDAY else 1.0


def weigh(term: str, count: int) -> float:
    """Repeats count less and less, up to thrice in all, so that no single word carries a match."""
    return salience(term) * 3 * count / (count + 2)


def language(text_words: list[str]) -> str:
    """A rough name for the language, good only for telling whether two texts can share words. Empty if unknown."""
    distinct = set(text_words)
    votes = Counter({name: len(distinct & known) for name, known in _FUNCTION.items() if name != "cyrillic"})
    for word in distinct:
        if not word.isascii() and word[0].isalpha():
            script = unicodedata.name(word[0], "LATIN").split()[0]
            if script != "LATIN":
                votes["HIRAGANA" if script == "KATAKANA" else script] += 1 + len(word) // 3
    if votes["HIRAGANA"]:  # Japanese is written in Chinese characters too
        votes["HIRAGANA"] += votes.pop("CJK", 0)
    name, count = votes.most_common(1)[0]
    return name if count else ""
