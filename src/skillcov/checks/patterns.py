"""Patterns in checks: regular expressions on re2, and paths with wildcards and placeholders."""

import re
from functools import lru_cache
from typing import Any

from skillcov import late

_WILDCARD = late.pattern(r"(\*\*/|\*\*|\*|<[^<>/]*>|\$?\{[^{}/]*\}|\$[A-Za-z_]\w*)")


@lru_cache(maxsize=4096)
def regex(pattern: str) -> Any:
    """Raises ValueError on what re2 refuses. `^` and `$` match at each line."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(b"(?m)" + pattern.encode(errors="replace"), options)
    except re2.error as error:
        detail = error.args[0]
        raise ValueError(detail.decode(errors="replace") if isinstance(detail, bytes) else detail) from None


def search(pattern: str, text: str) -> tuple[str, str] | None:
    """The line of the first match, and the first group, or all of `text` where the pattern has no group."""
    # On str, re2 converts offsets a character at a time.
    data = text.encode(errors="replace")
    match = regex(pattern).search(data)
    if match is None:
        return None
    start, end = match.span()
    start += len(match.group()) - len(match.group().lstrip(b"\n"))
    first = max(data.rfind(b"\n", 0, start) + 1, start - 60)
    last = data.find(b"\n", end)
    line = data[first : last if last >= 0 else None].decode(errors="ignore")
    return line, (match.group(1) or b"").decode(errors="ignore") if match.re.groups else text


def literal(text: str) -> str:
    """A pattern for exactly `text`."""
    return re.sub(r"([\\.^$*+?{}\[\]|()])", r"\\\1", text)


def fixed_parts(glob: str) -> list[str]:
    """What is left of `glob` without its wildcards and placeholders."""
    return [part for part in _WILDCARD.split(glob)[::2] if part]


@lru_cache(maxsize=4096)
def _glob_pattern(glob: str) -> str:
    pieces = _WILDCARD.split(glob)
    wild = {"**/": "(?:.*/)?", "**": ".*"}
    return "".join(wild.get(piece, "[^/]*") if n % 2 else literal(piece) for n, piece in enumerate(pieces))


def word_matches(glob: str, word: str) -> bool:
    if _WILDCARD.search(glob) is None:
        return glob == word
    return (
        regex(rf"(?s)\A{_glob_pattern(glob).replace('[^/]', '.')}\z").search(word.encode(errors="replace")) is not None
    )


@lru_cache(maxsize=16384)
def path_matches(glob: str, path: str) -> bool:
    """Whether `path` ends in `glob`, in any letter case. A glob that ends in a slash matches what is in that folder."""
    glob = glob.replace("\\", "/").removeprefix("./").removeprefix("~/").lower()
    glob += "**" if glob.endswith("/") else ""
    path = path.lower()
    if not all(part.strip("/") in path for part in fixed_parts(glob)):
        return False
    pattern = rf"(?:\A|/){_glob_pattern(glob.lstrip('/'))}\z"
    return regex(pattern).search(path.encode(errors="replace")) is not None
