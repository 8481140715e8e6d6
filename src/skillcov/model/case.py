"""Test cases: a prompt, and what should happen."""

from msgspec import Struct

from skillcov.model.skill import Constraint


class Case(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    prompt: str
    require: tuple[str, ...] = ()
    """Skills that must load."""
    acceptable: tuple[str, ...] = ()
    """Skills that may load in place of a required one."""
    forbid: tuple[str, ...] = ()
    expect_none: bool = False
    """No skill at all should load."""
    trigger: bool = False
    """From a trigger set: over repeated runs the rate of loading counts, not each run."""
    expectations: tuple[str, ...] = ()
    """Written expectations, judged like constraints."""
    files: tuple[str, ...] = ()
    """Inputs to put in the workspace, relative to the cases file."""

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        """The expectations, each standing on a line of its own."""
        numbered = enumerate(self.expectations, 1)
        return tuple(Constraint(id=f"{self.id}/{n}", shall=text, spans=((n, n),)) for n, text in numbered)
