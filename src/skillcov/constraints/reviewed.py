"""Where a skill's reviewed file is, and the constraints that hold for the skill."""

from collections.abc import Sequence
from pathlib import Path

from skillcov.constraints.entries import names_of, parse_entries
from skillcov.constraints.grounding import Grounding
from skillcov.errors import UsageError
from skillcov.files import read_text
from skillcov.model.skill import ConstraintSet, Skill
from skillcov.skills import plain_name
from skillcov.skills.discovery import REVIEWED_FILE

_SUFFIXES = (".yaml", ".yml")


def constraints_for(skill: Skill, folders: Sequence[Path] = ()) -> ConstraintSet:
    """From `<skill>.yaml` in `folders`, else from the skill's `evals/constraints.yaml`, else extracted."""
    if path := reviewed_path(skill, folders):
        return Grounding(skill, path).constraint_set(parse_entries(read_text(path), path, skill))
    from skillcov.constraints.extraction import extract_constraints

    return ConstraintSet(constraints=extract_constraints(skill))


def reviewed_path(skill: Skill, folders: Sequence[Path] = ()) -> Path | None:
    """The skill's reviewed file, if it has one."""
    for folder in folders:
        try:
            files = [file for file in sorted(folder.iterdir()) if file.suffix.lower() in _SUFFIXES]
        except OSError as error:
            remedy = "Give a folder that holds `<skill>.yaml` files."
            raise UsageError(f"cannot be read: {error.strerror}", file=folder, remedy=remedy) from None
        for name in names_of(skill):
            if found := _the_one([file for file in files if plain_name(file.stem) == name]):
                return found
    own = {REVIEWED_FILE.removesuffix(".yaml") + suffix for suffix in _SUFFIXES}
    return _the_one([Path(skill.path).parent / file for file in skill.bundled if file.lower() in own])


def new_path(skill: Skill, folders: Sequence[Path] = ()) -> Path:
    """Where the skill's reviewed file goes when it has none."""
    if folders:
        return folders[0] / f"{plain_name(Path(skill.name).name)}.yaml"
    if Path(skill.path).name.lower() != "skill.md":
        remedy = "Name a folder for it with --constraints."
        raise UsageError(f"`{skill.name}` has no folder to keep a constraints file in", remedy=remedy)
    return Path(skill.path).parent / REVIEWED_FILE


def _the_one(files: list[Path]) -> Path | None:
    if len(files) > 1:
        raise UsageError(f"{files[1].name} is for the same skill", file=files[0], remedy="Keep one of the two.")
    return files[0] if files else None
