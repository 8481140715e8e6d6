"""Telling code from comments and strings, and prose from code, in text that the agent wrote."""

import re
from functools import lru_cache

from skillcov import late
from skillcov.activity.code import facts_of

_DOUBLE = r'""".*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?'
_SINGLE = r"'''.*?(?:'''|\Z)|'(?:[^'\\\n]|\\.)*+'"
_STRINGS = late.pattern(f"{_DOUBLE}|{_SINGLE}", re.DOTALL)
_STRINGS_AND_TEMPLATES = late.pattern(f"{_DOUBLE}|{_SINGLE}|`[^`]*+`?", re.DOTALL)
_FENCED = late.pattern(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1[`~ \t]*$|\Z)|\A---\n.*?(?:^---$|\Z)", re.DOTALL | re.MULTILINE)


def uncommented(text: str, language: str) -> str:
    return facts_of(language, text).text if language else text


@lru_cache(maxsize=256)
def bare(text: str, language: str) -> str:
    """Without comments, and with blank strings. Offsets are those of `uncommented`."""
    if language in ("", "html"):
        return uncommented(text, language)
    strings = _STRINGS_AND_TEMPLATES if language in ("go", "javascript", "typescript") else _STRINGS
    return strings.sub(
        lambda found: '"' + " " * (len(found[0]) - 2) + '"' * (len(found[0]) > 1), uncommented(text, language)
    )


def comments(text: str, language: str) -> str:
    pairs = zip(text.split("\n"), uncommented(text, language).split("\n"), strict=False)
    return "\n".join(line.removeprefix(kept.rstrip()).strip() for line, kept in pairs if line.strip() != kept.strip())


def prose_of(markdown: str) -> str:
    """Without front matter, code blocks and inline code."""
    return re.sub(r"`[^`\n]*`", "``", _FENCED.sub("", markdown))


def line_at(text: str, offset: int) -> str:
    start = max(text.rfind("\n", max(offset - 80, 0), offset) + 1, offset - 80)
    return text[start : offset + 200].partition("\n")[0].strip()
