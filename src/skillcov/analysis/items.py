"""The unit that gates are made of."""

from collections.abc import Iterable

from msgspec import Struct

from skillcov.analysis.shares import State


class GateItem(Struct, frozen=True, gc=False):
    """One gate, held against one trace, skill or case."""

    gate: str
    """As typed, such as `require pdf`."""
    subject: str
    state: State
    detail: str
    line: int = 0
    """In the trace, when `subject` is one."""


def worst(states: Iterable[State]) -> State:
    found = set(states)
    return "failed" if "failed" in found else "incomplete" if "incomplete" in found else "held"
