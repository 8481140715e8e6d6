"""What a worker needs to know in order to examine traces."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from skillcov.model.case import Case
from skillcov.model.skill import ConstraintSet, Skill


class Job(Struct, frozen=True, kw_only=True):
    skills: tuple[Skill, ...] = ()
    rules: dict[str, ConstraintSet] = {}
    """By the given skills' names, with their checks compiled."""
    constraint_folders: tuple[Path, ...] = ()
    """For skills that are known only from traces."""
    cases: tuple[Case, ...] = ()
    load_tools: tuple[str, ...] = ()
    loads_only: bool = False
    since: datetime | None = None
    """Runs that are known to have started before this are left out."""
