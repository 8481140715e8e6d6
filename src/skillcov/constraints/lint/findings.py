"""What `skillcov lint` can find. The codes are stable."""

from pathlib import Path
from typing import Literal, Self

from msgspec import Struct

from skillcov.masking import excerpt

Severity = Literal["error", "warning"]

CODES: dict[str, Severity] = {
    "unreadable": "error",
    "no-frontmatter": "error",
    "invalid-frontmatter": "error",
    "missing-name": "error",
    "invalid-name": "error",
    "name-mismatch": "error",
    "missing-description": "error",
    "long-description": "error",
    "invalid-compatibility": "error",
    "unknown-field": "error",
    "dead-reference": "error",
    "client-field": "warning",
    "field-type": "warning",
    "file-name": "warning",
    "empty-body": "warning",
    "long-skill": "warning",
    "doubtful-reference": "warning",
    "unobservable": "warning",
}


class Finding(Struct, frozen=True):
    code: str
    severity: Severity
    file: str
    line: int
    message: str
    """What is wrong, then what to do."""

    @classmethod
    def of(cls, code: str, file: Path | str, line: int, message: str) -> Self:
        return cls(code, CODES[code], str(file), line, excerpt(message, 500))
