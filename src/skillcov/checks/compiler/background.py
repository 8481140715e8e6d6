"""What the rest of a skill tells about the names in one of its constraints."""

import re
import sys
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from skillcov import late
from skillcov.checks.compiler.toolbox import LANGUAGES, languages_in
from skillcov.model.skill import Skill

SHELLS = frozenset({"bash", "sh", "shell", "zsh", "console"})
_FENCE = late.pattern(r"[ \t>]*(`{3,}|~{3,})[ \t]*([\w+#-]*)")
_IMPORT = late.pattern(r"^[ \t]*(?:from ([\w.]+) )?import ([\w., ]+)$", re.MULTILINE)
_REQUIRED = late.pattern(r"(?:\brequire\(|\bfrom )['\"]([a-z][\w-]*)['\"]")
_FENCED_AS = {"js": "JavaScript", "ts": "TypeScript", "py": "Python"} | {
    name.lower(): name for name in LANGUAGES if name not in ("Bash", "Markdown", "HTML", "CSS", "SQL", "PowerShell")
}
_CONVENTIONS = late.pattern(r"\b(?:conventions?|standards|style|idiom\w*|best practices|guidelines|formatting)\b", re.I)


class Line(NamedTuple):
    text: str
    fence: str | None
    """The language of the code block that the line is in. None in prose."""
    headings: tuple[str, ...]


class Background(NamedTuple):
    language: str
    """Set for a skill on how to write one language."""
    dialect: str
    """The language other than Python that most of its examples are in."""
    programs: frozenset[str]
    """That its shell examples run, or that it says to run."""
    imported: dict[str, str]
    """Each name that its Python examples import, with the dotted name that it stands for."""
    defined: frozenset[str]
    """Functions and classes of its own examples, which an agent may well name otherwise."""
    files: frozenset[str]
    """Names that it uses as those of files, whatever their ending."""
    documents: frozenset[str]
    """The files of notes or data that it names."""
    libraries: frozenset[str]
    """What its examples import, apart from Python's own modules."""
    scripts: frozenset[str]
    """Those that it brings."""


def background_of(skill: Skill) -> Background:
    return _background(skill.name, skill.description, skill.text)


@lru_cache(maxsize=64)
def lines_of(document: str) -> tuple[Line, ...]:
    lines, opener, language = [], "", ""
    headings: dict[int, str] = {}
    for text in document.split("\n"):
        fence = _FENCE.match(text)
        if fence and (not opener or (fence[1].startswith(opener) and not fence[2])):
            opener, language, text = "" if opener else fence[1], fence[2].lower(), ""
        elif not opener and (heading := re.match(r"(#{1,6}) +(.*)", text)):
            level = len(heading[1])
            headings = {depth: title for depth, title in headings.items() if depth < level} | {level: heading[2]}
        lines.append(Line(text.rstrip("\r"), language if opener else None, tuple(headings.values())))
    return tuple(lines)


@lru_cache(maxsize=64)
def _background(name: str, description: str, text: str) -> Background:
    lines = lines_of(text)
    starts = (re.match(r"\s*(?:\$ )?([a-z][\w-]+) ", line.text) for line in lines if line.fence in SHELLS)
    code = "\n".join(line.text for line in lines if line.fence is not None)
    imported = {}
    for module, names in _IMPORT.findall(code):
        for parts in filter(None, (item.split() for item in names.split(","))):
            imported[parts[-1]] = f"{module}.{parts[0]}".lstrip(".")
    return Background(
        _subject_language(name, description, lines),
        _dialect(lines),
        frozenset(
            [*(start[1] for start in starts if start), *re.findall(r"\b[Rr]un(?:ning)? `([a-z][\w-]+)[ `]", text)]
        )
        - {"if", "for", "then", "do", "while", "else", "elif"},
        imported,
        frozenset(re.findall(r"\b(?:def|class|function|func) (\w+)", code)),
        frozenset(re.findall(r"(?:(?<![:/])/|\(['\"]|=['\"])([\w-]+\.[a-z]{2,5})(?=['\"`\s])", text)),
        frozenset(re.findall(r"`([\w-]+\.(?:md|txt|json|ya?ml|toml|csv))`", text)),
        frozenset([*(name.partition(".")[0] for name in imported.values()), *_REQUIRED.findall(code)])
        - sys.stdlib_module_names
        - {"", "fs", "path"},
        frozenset(re.findall(r"(?:\b(?:scripts|bin)/|\b(?:node|python3?|bash) )([\w-]+\.(?:py|sh|js|mjs|ts))\b", text)),
    )


def _dialect(lines: tuple[Line, ...]) -> str:
    counts = Counter(_FENCED_AS[line.fence] for line in lines if line.fence and line.fence in _FENCED_AS)
    python = counts.pop("Python", 0)
    return next((language for language, count in counts.most_common(1) if count * 2 > python), "")


def _subject_language(name: str, description: str, lines: tuple[Line, ...]) -> str:
    named = [language for language in LANGUAGES if language.lower() == name.lower()]
    title = next((line.headings[-1] for line in lines if line.headings), "")
    if not named and _CONVENTIONS.search(f"{name} {description}"):
        counts = Counter(languages_in(description) + languages_in(title))
        named = [language for language, count in counts.items() if count == 2 and len(counts) == 1]
    return next(iter(named), "")
