"""Small operations on shell words: escapes, braces and options."""

import re
from collections.abc import Collection, Sequence

from skillcov import late
from skillcov.activity.syntax import Word

_ESCAPE = late.pattern(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"', "\n": ""}
_MAX_ALTERNATIVES = 64


def unescape(text: str) -> str:
    """Resolve the backslash escapes that C, Python, `printf` and `$'...'` share."""

    def resolve(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _ESCAPED.get(found[1], found[0])

    return _ESCAPE.sub(resolve, text) if "\\" in text else text


def expand_braces(word: Word) -> list[Word]:
    """`a/{b,c}` as two words. The grammar gives an unquoted brace as a part of its own."""
    start = word.index("{")
    if word[start + 2 : start + 3] != ("}",) or not isinstance(inner := word[start + 1], str):
        return [word]
    if not 0 < inner.count(",") < _MAX_ALTERNATIVES:
        return [word]
    return [(*word[:start], choice, *word[start + 3 :]) for choice in inner.split(",")]


def split_options(words: Sequence[str], valued: Collection[str] = ()) -> tuple[list[tuple[str, str]], list[str]]:
    """Options with their values, and operands, in the manner of getopt. `valued` are the options that take a value."""
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            operands += rest
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            options.append((name, next(rest, "") if name in valued and not equals else value))
        elif word[:1] != "-" or word == "-":
            operands.append(word)
        elif word[1:].isdecimal():
            options.append(("-n", word[1:]))
        else:
            for at, letter in enumerate(word[1:], 2):
                if f"-{letter}" in valued:
                    options.append((f"-{letter}", word[at:] or next(rest, "")))
                    break
                options.append((f"-{letter}", ""))
    return options, operands


def number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 12 else None
