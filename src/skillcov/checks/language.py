"""The check language as typed data."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Name = Annotated[str, Meta(min_length=1, max_length=2000)]
Names = Name | Annotated[tuple[Name, ...], Meta(min_length=1)]
Part = Literal["line", "code", "comment", "prose", "subject", "description", "body"]
Conclusion = Literal["followed", "violated", "not_triggered", "no_evidence", "unjudged"]

SUBJECTS = (
    *("run", "read", "write", "call", "use", "imports", "value", "text", "message"),
    *("tool", "reply", "request", "output", "mention", "remark"),
)
COMBINATORS = ("any", "all", "none")
ORDERS = ("after", "before", "not_after", "not_before")
FILTERS = ("within", "part", "matching", "lacking", "longer_than", "above", "below", "ok", "since", "anew", "at_least")


class Test(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Something that a run may show: one subject with filters, or one of any, all and none. A string means `run`."""

    __test__ = False  # pytest collects classes by this name

    run: Names | None = None
    read: Names | None = None
    write: Names | None = None
    call: Names | None = None
    use: Names | None = None
    imports: Names | None = None
    value: Names | None = None
    text: Names | None = None
    message: Literal["commit", "pull-request"] | None = None
    tool: Names | None = None
    reply: Literal["final", "any"] | None = None
    request: Names | None = None
    output: Names | None = None
    mention: Names | None = None
    remark: Names | None = None

    any: "Annotated[tuple[Test | Name, ...], Meta(min_length=1)] | None" = None
    all: "Annotated[tuple[Test | Name, ...], Meta(min_length=1)] | None" = None
    none: "Test | Name | None" = None

    within: Names | None = field(default=None, name="in")
    part: Part | None = None
    matching: Name | None = None
    lacking: Name | None = None
    longer_than: Annotated[int, Meta(ge=0)] | None = None
    above: float | None = None
    below: float | None = None
    ok: bool | Literal["maybe"] | None = None
    since: Literal["load", "start"] | None = None
    after: "Test | Name | None" = None
    before: "Test | Name | None" = None
    not_after: "Test | Name | None" = None
    not_before: "Test | Name | None" = None
    anew: bool | None = None
    at_least: Annotated[int, Meta(ge=1)] | None = None


class Rule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A verdict, and the test on which it is given."""

    test: Test | Name = field(name="if")
    verdict: Conclusion
    reason: str = ""


class Shorthand(Test, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A skillcov check: a test that must hold, or never, first, then or rules; each with an optional condition."""

    when: Test | Name | None = None
    never: Test | Name | None = None
    first: Test | Name | None = None
    then: Test | Name | None = None
    rules: Annotated[tuple[Rule, ...], Meta(min_length=1)] | None = None


class Check(Struct, frozen=True):
    """Ordered rules: the first whose test holds gives the verdict, and past the last the check abstains."""

    rules: tuple[Rule, ...]
    when: Test | None = None
    """Cited when a verdict rests on an absence, which has no event of its own."""


def as_test(test: Test | str) -> Test:
    return Test(run=test) if isinstance(test, str) else test


def names_of(names: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names or ()


def subject_of(test: Test) -> str:
    """The subject's name. Empty for any, all and none."""
    return next((name for name in SUBJECTS if getattr(test, name) is not None), "")
