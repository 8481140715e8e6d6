"""Paths as code-review tools want them: from the root of the repository."""

from pathlib import Path

from skillcov.analysis.lines import SKILL_FILE
from skillcov.model.results import SkillResult


def rooted(path: str) -> tuple[Path, str]:
    """A root, and the path from it. Links are followed, because git knows only the file that they lead to."""
    try:
        real = Path(path).resolve()
        root = next((folder for folder in real.parents if (folder / ".git").exists()), Path.cwd())
    except (OSError, ValueError, RuntimeError):  # saved results may name what is no path on this machine
        return Path.cwd(), path
    return root, (real.relative_to(root) if real.is_relative_to(root) else real).as_posix()


def skill_file(skill: SkillResult, name: str) -> tuple[Path, str]:
    """A skill that is known only from traces has no file, so it goes by its name."""
    if not skill.path:
        return Path.cwd(), f"{skill.name}/{name}"
    return rooted(skill.path if name == SKILL_FILE else str(Path(skill.path).parent / name))
