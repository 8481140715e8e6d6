"""Attempts to bring a skill before the agent."""

from typing import Literal

from msgspec import Struct

from skillcov.model.skill import Span
from skillcov.model.trace import LoadStatus, Route


class Choice(Struct, frozen=True, omit_defaults=True):
    """A judgement on choosing: was this load fitting, or was it right to load nothing?"""

    answer: Literal["yes", "no", "unjudged"]
    reason: str = ""
    judge: str = ""


class Load(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One attempt. Further windows on the same file add to it."""

    skill: str
    """The given skill's name when one matches, else the name in the trace without its plugin prefix."""
    status: LoadStatus
    route: Route
    event: int
    line: int
    file: str = ""
    """Set when the attempt is not in the trace's main file."""
    actor: str = ""
    reason: str = ""
    """Why it failed or is unresolved."""
    seen: tuple[Span, ...] | None = None
    """The lines of SKILL.md that reached the agent, when it read only part of the file."""
    body: str = ""
    """The text as delivered, where recorded. Left out of results."""
    selection: Choice | None = None
    """None when nobody asked."""
