"""A tool's result that a home-made loop turned into text with `json.dumps` or `str`."""

import re
from typing import Any

from skillcov.traces.jsontext import parse

_OPENING = re.compile(r"""\s*+(?:[{\[]\s*+)*+["']""")
_MAX_PYTHON = 2**20
_MAX_DEPTH = 8


def decoded(text: str) -> Any:
    """The object, list or string that all of `text` spells, or None."""
    if not _OPENING.match(text):
        return None
    if (value := parse(text)) is not None or len(text) > _MAX_PYTHON:
        return value
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text.strip())
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None


def text_within(value: object, depth: int = 0) -> str:
    """The texts of several lines that it holds. Shorter ones are names, paths and states."""
    if depth > _MAX_DEPTH:
        return ""
    if isinstance(value, str):
        if "\n" in value.strip():
            return value
        return text_within(decoded(value), depth + 1) if "\\n" in value else ""
    if isinstance(value, list) and len(value) > 2 and all(isinstance(line, str) for line in value):
        return "\n".join(line.removesuffix("\n") for line in value)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return "\n".join(filter(None, (text_within(part, depth + 1) for part in parts)))


def exit_code(data: dict[str, Any]) -> int | None:
    return next((data[key] for key in ("exit_code", "exitCode", "returncode") if type(data.get(key)) is int), None)


def reports_failure(data: dict[str, Any]) -> bool:
    if (code := exit_code(data)) is not None:
        return bool(code)
    flagged = data.get("error") or data.get("isError") or data.get("is_error")
    denied = data.get("success") is False or data.get("ok") is False
    return bool(flagged) or denied or data.get("status") in ("error", "failed")
