"""Comparing the names of skills."""

import unicodedata
from collections.abc import Collection
from typing import TypeVar

from skillcov.model.results import SkillResult
from skillcov.model.skill import Skill

_Named = TypeVar("_Named", Skill, SkillResult)


def plain_name(name: str) -> str:
    """`name` without its plugin prefix and case-folded: the key by which names are compared."""
    return unicodedata.normalize("NFKC", name).rpartition(":")[2].strip().casefold()


def by_any_name(skills: Collection[_Named]) -> dict[str, _Named]:
    """By plain name and plain alias. A skill's own name wins over another's alias."""
    by_alias = {plain_name(alias): skill for skill in skills for alias in skill.aliases}
    return by_alias | {plain_name(skill.name): skill for skill in skills}
