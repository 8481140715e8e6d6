"""A call's arguments as one object, and the signs that the record withholds them."""

from typing import Any

from skillcov.traces.jsontext import nests_deeper, parse

MAX_DEPTH = 100

PLACEHOLDERS = frozenset(
    form.format(spelt)
    for word in ("redacted", "elided", "omitted", "hidden", "masked", "filtered", "scrubbed", "withheld")
    for spelt in (word, word.upper(), word.title())
    for form in ("[{}]", "<{}>", "__{}__", "***{}***")
) | {"REDACTED", "***", "****", "********"}
"""What stands where a text was taken out of the record."""
LONGEST_PLACEHOLDER = max(map(len, PLACEHOLDERS))


def as_arguments(arguments: object) -> dict[str, Any] | None:
    """From an object's JSON or a free-form input. None when they are neither."""
    if not isinstance(arguments, str | list):
        return None
    parsed = parse(arguments or "{}") if isinstance(arguments, str) else None
    return parsed if isinstance(parsed, dict) else {"input": arguments}


def too_deep(value: object) -> bool:
    return isinstance(value, (dict, list)) and nests_deeper(value, MAX_DEPTH)


def withheld(arguments: dict[str, Any]) -> bool:
    """For a tool that can do nothing without arguments."""
    subject = arguments.get("command") or arguments.get("file_path") or arguments.get("cmd") or arguments.get("path")
    values = [subject] if subject else arguments.values()
    return all(type(value) is str and (not value or value in PLACEHOLDERS) for value in values)
