"""The pieces from which a check is assembled. Tests are plain data here, as an author would write them."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct, convert

from skillcov.checks.language import Test
from skillcov.checks.wording import phrase

Data = dict[str, Any]


class Demand(Struct, frozen=True, kw_only=True):
    """What a run would show if it followed a constraint, or broke it."""

    mechanism: str
    done: Data | None = None
    done_reason: str = ""
    breach: Data | None = None
    """A violation, provided that the condition arose."""
    breach_reason: str = ""
    lack: Data | None = None
    """A violation by leaving something out. Unlike `breach` it says nothing of the kind of work."""
    trace: Data | None = None
    """Any sign that the run dealt with what the constraint names. With one, the condition may have arisen."""
    needs: Data | None = None
    """Without this the condition cannot have arisen."""
    unused: Data | None = None
    """Set where the rule offers no other way: nothing like the named thing was used, so it was not followed."""
    unused_reason: str = ""
    owed: bool = False
    """`unused` is a violation wherever the condition very likely arose."""
    ambiguous: bool = False
    """The skill uses the same thing in other cases too, so `done` does not tell which case this was."""
    kept: bool = False
    """`done` is only that nothing went wrong, which says little unless the condition arose."""
    specific: bool = False
    """`done` and `breach` happen only under the condition, so they show that it arose."""


class Condition(Struct, frozen=True, kw_only=True):
    always: bool = False
    binding: bool = False
    """Every run owes the behaviour, so leaving it out is a violation."""
    arose: Data | None = None
    """Shows that the condition arose."""
    likely: Data | None = None
    """The run says that it did this kind of work, or the work is what the skill is for."""
    central: bool = False
    """The skill's description names this very work."""
    past: bool = False
    """It tells of a step that has been taken, so that the behaviour is the next step."""
    needs: tuple[tuple[Data, str], ...] = ()
    """It cannot have arisen without each of these. Each has a reason, where the test would read badly."""
    words: tuple[str, ...] = ()
    """The starts of its words that are not general."""
    cases: tuple[str, ...] = ()
    """Those words again, joined for each case of "A, B or C". Empty if a case has none."""
    known: bool = False
    """It is a common situation, whose signs in `needs` are surer than its words."""
    telling: tuple[str, ...] = ()
    """Those of `words` that the skill itself uses for this case."""
    names: tuple[str, ...] = ()
    """What it holds in backticks. A run that names one of these may have met the case."""
    asked: str = ""
    """For a condition on what the user wants: a pattern that such a request would match."""
    by_user: bool = False
    """It says what the user asks for, rather than how the task may be classed."""
    activity: bool = False
    """It names a kind of work, as "loading tables" does."""
    trouble: bool = False
    """Something has failed or is lacking."""
    narrowed: bool = False
    """It leaves some of the work out, as "non-test code" does, so a breach somewhere may be none."""
    incidental: bool = False
    """A state of affairs, such as a failure, rather than a kind of work."""


def any_of(tests: Iterable[Data | None]) -> Data | None:
    return _joined("any", tests)


def all_of(tests: Iterable[Data | None]) -> Data | None:
    return _joined("all", tests)


def absent(test: Data) -> Data:
    """`test` holds nowhere in the run, not even before the load."""
    return test["none"] if "none" in test else {"none": from_start(test)}


def from_start(test: Data) -> Data:
    for key in ("any", "all"):
        if key in test:
            return {key: [from_start(part) for part in test[key]]}
    return test if {"none", "mention", "remark", "request"} & test.keys() else test | {"since": "start"}


def said(test: Data, *, denied: bool = False) -> str:
    return phrase(convert(test, Test), denied=denied)


def one_or_list(names: Iterable[str]) -> str | list[str]:
    unique = list(dict.fromkeys(names))
    return unique[0] if len(unique) == 1 else unique


def _joined(key: str, tests: Iterable[Data | None]) -> Data | None:
    parts: list[Data] = []
    for test in filter(None, tests):
        parts += [part for part in test.get(key, [test]) if part not in parts]
    return {key: parts} if len(parts) > 1 else next(iter(parts), None)
