"""Where a skill's reviewed file is, and the constraints that hold for the skill."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from skillcov.constraints.entries import Listing, names_of, parse_listing
from skillcov.constraints.grounding import Grounding
from skillcov.constraints.ids import beside, version_of
from skillcov.errors import UsageError
from skillcov.files import read_text
from skillcov.model.skill import Constraint, ConstraintSet, Skill
from skillcov.skills import plain_name
from skillcov.skills.discovery import REVIEWED_FILE

_SUFFIXES = (".yaml", ".yml")


def constraints_for(skill: Skill, folders: Sequence[Path] = ()) -> ConstraintSet:
    """From `<skill>.yaml` in `folders`, else from the skill's `evals/constraints.yaml`, else extracted."""
    if path := reviewed_path(skill, folders):
        listing, grounding = parse_listing(read_text(path), path, skill), Grounding(skill, path)
        listed = grounding.constraint_set(listing.entries)
        return replace(listed, constraints=listed.constraints + gained_rules(skill, listing, grounding))
    from skillcov.constraints.extraction import extract_constraints

    return ConstraintSet(constraints=extract_constraints(skill))


def gained_rules(skill: Skill, listing: Listing, grounding: Grounding) -> tuple[Constraint, ...]:
    """What `skillcov extract` would add, if the skill has changed since it wrote the file."""
    if listing.extracted_from in ("", version_of(skill)):
        return ()
    from skillcov.constraints.matching import match

    _, unlisted = match(skill, listing.entries, grounding)
    return beside({entry.constraint.id for entry in listing.entries}, unlisted)


def reviewed_path(skill: Skill, folders: Sequence[Path] = ()) -> Path | None:
    """The skill's reviewed file, if it has one."""
    for folder in folders:
        try:
            files = [file for file in sorted(folder.iterdir()) if file.suffix.lower() in _SUFFIXES]
        except OSError as error:
            remedy = "Give a folder that holds `<skill>.yaml` files."
            raise UsageError(f"cannot be read: {error.strerror}", file=folder, remedy=remedy) from None
        for name in names_of(skill):
            if found := _the_one([file for file in files if _hyphenated(plain_name(file.stem)) == _hyphenated(name)]):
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


def _hyphenated(name: str) -> str:
    return name.replace("_", "-").replace(" ", "-")


def _the_one(files: list[Path]) -> Path | None:
    if len(files) > 1:
        raise UsageError(f"{files[1].name} is for the same skill", file=files[0], remedy="Keep one of the two.")
    return files[0] if files else None
