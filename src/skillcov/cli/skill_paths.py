"""The skills that a command works on when it reads no traces."""

from collections.abc import Sequence
from pathlib import Path

from skillcov.api.checking import project_root
from skillcov.errors import UsageError
from skillcov.skills import project_skills
from skillcov.skills.discovery import owning_skill


def skill_paths(given: Sequence[str]) -> list[Path]:
    """Those given, else the project's. A file inside a skill stands for the skill."""
    paths = [owning_skill(Path(path)) for path in given]
    paths = paths or project_skills(Path()) or project_skills(project_root())
    if not paths:
        raise UsageError("no skill was found in this project", remedy="Give a skill's folder, or a folder of skills.")
    return paths
