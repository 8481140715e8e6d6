"""Finding the skills under the paths that a user gives."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from skillcov.errors import UsageError
from skillcov.model.skill import Skill
from skillcov.skills.bundle import TOOL_FOLDERS
from skillcov.skills.names import plain_name
from skillcov.skills.reading import read_skill

REVIEWED_FILE = "evals/constraints.yaml"

_REMEDY = "Give a skill's folder, its SKILL.md, or a folder that holds skills."
_AGENTS = ("agents", "agent", "claude", "codex", "cursor", "gemini", "github", "opencode", "openhands", "pi")
_PROJECT_FOLDERS = (*(f".{agent}/skills" for agent in _AGENTS), ".opencode/skill", "skills")
# Inside a skill, a SKILL.md under one of these is its material and no further skill.
_MATERIAL = frozenset({"assets", "evals", "examples", "fixtures", "references", "scripts", "templates", "tests"})


def find_skills(paths: Sequence[Path]) -> tuple[Skill, ...]:
    """The skills in `paths`, sorted by name. Copies of a skill and links to it count once."""
    skills: dict[str, Skill] = {}
    by_folder: dict[tuple[str, str], str] = {}
    for file in skill_files(paths):
        skill = read_skill(file)
        key = by_folder.setdefault((os.path.realpath(file.parent), file.name), plain_name(skill.name))
        skills[key] = _as_one(skills[key], skill) if key in skills else skill
    return tuple(skills[key] for key in sorted(skills))


def skill_files(paths: Sequence[Path]) -> list[Path]:
    """Each SKILL.md in `paths`, which are skill folders, trees of them or the files themselves."""
    files = []
    for path in (Path(os.path.expanduser(path)) for path in paths):  # noqa: PTH111 (Path's raises on an unknown user)
        if os.path.isdir(path):  # noqa: PTH112 (Path's raises on a name that is too long)
            found = list(_walk(path))
            if not found:
                raise UsageError("no SKILL.md is in this folder or below it", file=path, remedy=_REMEDY)
            files += found
        elif not os.path.isfile(path):  # noqa: PTH113
            raise UsageError("there is no such skill file or folder", file=path, remedy=_REMEDY)
        elif path.suffix.lower() not in (".md", ".markdown"):
            raise UsageError("this is not a Markdown file", file=path, remedy=_REMEDY)
        else:
            files.append(path)
    return list(dict.fromkeys(files))


def project_skills(project: Path) -> list[Path]:
    """The folders where agents keep this project's skills, if they hold any. A skill's own folder is a project too."""
    if any((project / name).is_file() for name in ("SKILL.md", "skill.md")):
        return [project]
    return [folder for name in _PROJECT_FOLDERS if (folder := project / name).is_dir() and any(_walk(folder))]


def _walk(root: Path) -> Iterator[Path]:
    top = Path(os.path.realpath(root))
    entered = set(top.parents)
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        real = Path(os.path.realpath(folder))
        if real in top.parents:
            continue
        try:
            names = sorted(entry.name for entry in folder.iterdir())
        except OSError as error:
            raise UsageError(f"cannot be read: {error.strerror}", file=folder, remedy="Check its rights.") from None
        own = next((name for name in names if name.lower() == "skill.md" and not (folder / name).is_dir()), None)
        if own and not (folder / own).is_file():
            raise UsageError("this is a dead link, or no regular file", file=folder / own, remedy="Restore the file.")
        if own:
            yield folder / own
        if real not in entered:
            entered.add(real)
            passed = TOOL_FOLDERS | _MATERIAL if own else TOOL_FOLDERS
            below = (folder / name for name in reversed(names) if name not in passed)
            waiting += filter(os.path.isdir, below)


def _as_one(first: Skill, second: Skill) -> Skill:
    if first.text.rstrip() != second.text.rstrip():
        raise UsageError(
            f"two different skills are named `{first.name}`: this one and {first.path}",
            file=second.path,
            remedy="Give the folder of only one of them, or rename one.",
        )
    kept = second if REVIEWED_FILE in second.bundled and REVIEWED_FILE not in first.bundled else first
    names = dict.fromkeys((*first.aliases, *second.aliases, first.name, second.name))
    return replace(kept, aliases=tuple(name for name in names if name != kept.name))


def owning_skill(path: Path) -> Path:
    """The SKILL.md of the skill that the file `path` belongs to, as a hook passes changed files. Else `path`."""
    if path.name.lower() != "skill.md" and os.path.isfile(path):  # noqa: PTH113
        for folder in path.parents:
            for name in ("SKILL.md", "skill.md"):
                if (folder / name).is_file():
                    return folder / name
    return path
