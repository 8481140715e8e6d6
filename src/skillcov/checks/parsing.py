"""From plain data to a check: validation, and the short forms spelt out as rules."""

import re
from difflib import get_close_matches
from typing import Any

import msgspec
from msgspec.structs import fields, replace

from skillcov.checks.commands import command_pattern, family_of
from skillcov.checks.language import (
    COMBINATORS,
    FILTERS,
    ORDERS,
    SUBJECTS,
    Check,
    Rule,
    Shorthand,
    Test,
    as_test,
    names_of,
    subject_of,
)
from skillcov.checks.patterns import regex

Path = tuple[str | int, ...]
MAX_DEPTH = 24
MAX_VALUES = 5000
_FORMS = ("never", "first", "then", "rules")
_PARTS = {"text": ("line", "code", "comment", "prose"), "message": ("line", "subject", "description", "body")}
_CODE_SUBJECTS = ("call", "use", "imports", "value")


class InvalidCheck(ValueError):
    """Data that is no check. `path` leads to the fault through keys and indexes."""

    def __init__(self, message: str, path: Path = ()) -> None:
        super().__init__(message)
        self.path = path


def check_schema() -> dict[str, Any]:
    """The JSON Schema of a check."""
    return msgspec.json.schema(Shorthand)


def parse_check(data: dict[str, Any]) -> Check:
    written = read_shorthand(data)
    when = as_test(written.when) if written.when is not None else None
    if written.never is not None:
        never = as_test(written.never)
        breach = never if when is None else Test(all=(never, when))
        when = when or _same_kind_of_work(never)
        rules = [_rule(breach, "violated"), _rule(Test(all=(when, Test(none=never))), "followed")]
    elif when and written.first is not None:
        first = as_test(written.first)
        rules = [
            _rule(replace(when, not_after=first), "violated"),
            _rule(replace(when, after=first), "followed"),
        ]
    elif when and written.then is not None:
        then = as_test(written.then)
        rules = [
            _rule(replace(when, not_before=then), "violated"),
            _rule(replace(when, before=then), "followed"),
        ]
    elif written.rules is not None:
        rules = list(written.rules)
    else:
        wanted = own_test(written)
        rules = [
            _rule(wanted, "followed"),
            _rule(Test(none=_from_start(wanted)), "violated"),
        ]
    if when is not None:
        rules.insert(0, _rule(Test(none=when), "not_triggered"))
    return Check(tuple(rules), when)


def read_shorthand(data: dict[str, Any]) -> Shorthand:
    """The check as it was written, validated."""
    _limit_size(data)
    try:
        written = msgspec.convert(data, Shorthand)
    except msgspec.ValidationError as error:
        raise _explained(str(error)) from None
    forms = [name for name in _FORMS if getattr(written, name) is not None]
    own = own_test(written)
    if len(forms) + (own != Test()) > 1:
        raise InvalidCheck(
            f"`{forms[-1]}` cannot share a check with another demand; write two constraints", (forms[-1],)
        )
    if not forms:
        _validate(own, ())
    for name in ("when", "never", "first", "then"):
        if (test := getattr(written, name)) is not None:
            _validate(as_test(test), (name,))
    for number, rule in enumerate(written.rules or ()):
        _validate(as_test(rule.test), ("rules", number, "if"))
    if forms and forms[0] in ("first", "then") and (written.when is None or not subject_of(as_test(written.when))):
        raise InvalidCheck(f"`{forms[0]}` needs a `when` with one subject, such as `when: git tag`", (forms[0],))
    return written


def own_test(written: Shorthand) -> Test:
    return Test(**{name: getattr(written, name) for name in Test.__struct_fields__})


def _rule(test: Test, verdict: Any) -> Rule:
    return Rule(test=test, verdict=verdict)


def _from_start(test: Test) -> Test:
    """What was done before the load neither follows a rule nor leaves it out."""
    if test.any or test.all:
        parts = tuple(_from_start(as_test(part)) for part in test.any or test.all or ())
        return Test(any=parts) if test.any else Test(all=parts)
    return test if test.none or test.since or test.mention else replace(test, since="start")


def _same_kind_of_work(never: Test) -> Test:
    """What a run must have done for a prohibition to have been put to the test."""
    subject = subject_of(never)
    if subject == "run":
        return Test(run=tuple(family_of(name) for name in names_of(never.run)))
    if subject in _CODE_SUBJECTS:
        return Test(use="*", within=never.within)
    if subject in ("read", "write"):
        return Test(read="*") if subject == "read" else Test(write="*")
    if subject in ("text", "message", "reply"):
        return Test(text=never.text, message=never.message, reply=never.reply)
    return Test(tool="*")


def _limit_size(data: object) -> None:
    level, seen = [data], 0
    for _ in range(MAX_DEPTH):
        inner = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        seen += sum(map(len, inner))
        if seen > MAX_VALUES:
            raise InvalidCheck(f"a check may hold at most {MAX_VALUES} values")
        level = [value for values in inner for value in values]
    if level:
        raise InvalidCheck(f"a check may be nested at most {MAX_DEPTH} deep")


def _explained(error: str) -> InvalidCheck:
    message, _, place = error.partition(" - at `$")
    path: Path = tuple(int(index) if index else key for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", place))
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", message, re.DOTALL):
        in_rule = len(path) == 2 and path[0] == "rules"
        known = [f.encode_name for f in fields(Rule if in_rule else Test if path else Shorthand)]
        close = get_close_matches(unknown[1].lower(), known, 1)
        hint = f"did you mean `{close[0]}`?" if close else f"the keys here are {', '.join(known)}"
        return InvalidCheck(f"unknown key `{unknown[1]}`; {hint}", (*path, unknown[1]))
    message = message.replace("`object", "`mapping").replace("array", "list").replace(" | null", "")
    where = f"`{path[-1]}`: " if path and isinstance(path[-1], str) else ""
    return InvalidCheck(where + message[0].lower() + message[1:], path)


def _validate(test: Test, path: Path) -> None:
    heads = [name for name in (*SUBJECTS, *COMBINATORS) if getattr(test, name) is not None]
    if len(heads) != 1:
        found = f"has {' and '.join(heads)}; put them under `all` or `any`" if heads else "has none"
        wanted = ", ".join((*SUBJECTS, *COMBINATORS))
        raise InvalidCheck(f"a test needs exactly one of {wanted}; this {found}", (*path, *heads[1:2]))
    head = heads[0]
    for name in (*FILTERS, *ORDERS):
        if getattr(test, name) is not None and (fault := _misplaced(test, head, name)):
            key = "in" if name == "within" else name
            raise InvalidCheck(f"`{key}` {fault}", (*path, key))
    for name in ("matching", "lacking", "request", "output", "run"):
        for pattern in names_of(getattr(test, name)):
            try:
                command_pattern(pattern) if name == "run" else regex(pattern)
            except ValueError as error:
                raise InvalidCheck(f"`{name}` is no usable pattern: {error}", (*path, name)) from None
    for name in ("none", *ORDERS):
        if (inner := getattr(test, name)) is not None:
            _validate(as_test(inner), (*path, name))
    for number, inner in enumerate(test.any or test.all or ()):
        _validate(as_test(inner), (*path, head, number))


def _misplaced(test: Test, head: str, name: str) -> str:
    if head in COMBINATORS or head == "mention":
        return f"does not apply to `{head}`"
    if name == "within" and head not in _CODE_SUBJECTS:
        return f"applies only to {', '.join(_CODE_SUBJECTS)}"
    if name == "part" and test.part not in _PARTS.get(head, ()):
        return "must be " + "; or ".join(f"one of {', '.join(parts)} for `{key}`" for key, parts in _PARTS.items())
    if name in ("above", "below") and test.matching is None:
        return "needs `matching`, with a group that captures a number"
    if name == "anew" and test.after is None and test.not_after is None:
        return "needs `after` or `not_after`"
    return ""
