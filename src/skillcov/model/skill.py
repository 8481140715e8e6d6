"""Skills and the constraints that they put on an agent."""

from typing import Any, Literal

from msgspec import Struct

Span = tuple[int, int]
"""First and last line, from 1, inclusive."""

Kind = Literal["obligation", "prohibition", "usage", "workflow", "artifact"]


class Document(Struct, frozen=True):
    """A Markdown file that a skill points to, such as `references/style.md`."""

    file: str
    """Relative to the skill's folder, with forward slashes."""
    text: str


class Skill(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    """The folder's name."""
    text: str
    """The whole of SKILL.md, frontmatter included."""
    body_line: int = 1
    """The first line after the frontmatter."""
    description: str = ""
    aliases: tuple[str, ...] = ()
    path: str = ""
    """Of SKILL.md. Empty when the text was found in a trace."""
    frontmatter: dict[str, Any] = {}
    bundled: tuple[str, ...] = ()
    """The folder's other files, relative, with forward slashes."""
    references: tuple[Document, ...] = ()


class Constraint(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """When `when`, the agent shall `shall`."""

    id: str
    shall: str
    spans: tuple[Span, ...]
    when: str = ""
    kind: Kind = "obligation"
    file: str = ""
    """The file that `spans` are lines of, when it is not SKILL.md."""
    quote: str = ""
    """The source text when the constraint was written, by which it is found again after the skill changes."""
    check: dict[str, Any] | None = None
    """A check that the author or a model wrote. Without one the compiler tries."""
    reviewed: bool = False


class ConstraintSet(Struct, frozen=True, kw_only=True):
    """A skill's constraints: the denominator of its coverage."""

    constraints: tuple[Constraint, ...]
    path: str = ""
    """The file that they were read from. Empty when they were extracted on the spot."""
    stale: tuple[str, ...] = ()
    """Ids whose quote is no longer in the skill."""
