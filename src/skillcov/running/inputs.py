"""What goes into a workspace. It is copied once, so that an edit in mid-run cannot reach only some of the trials."""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath

from msgspec import Struct

from skillcov.errors import UsageError
from skillcov.model.case import Case
from skillcov.model.skill import Skill
from skillcov.running.task import digest
from skillcov.traces.storage import peek

MAX_FILES = 50_000
MAX_BYTES = 2 * 2**30
"""For one case's files, and for the skills."""

# A skill's folder is often the project too, so what skillcov wrote about the skill may lie in it.
_OWN_OUTPUT = re.compile(rb'\s*\{\s*"(?:format"\s*:\s*\d+,\s*"version|skill_name|evals)"')
_KEPT_BACK = ("evals", ".skillcov")


class Bundle(Struct, frozen=True):
    folder: Path
    digest: str


def inner_path(name: str) -> PurePosixPath | None:
    """`name` as a path that stays inside a folder on every system; None if it would not."""
    path = PurePosixPath(name.strip().replace("\\", "/"))
    escapes = path.is_absolute() or PureWindowsPath(path).drive or ".." in path.parts or "\0" in name
    return None if escapes or not name.strip() else path


def skill_bundle(skills: Sequence[Skill], withheld: Collection[Path], folder: Path) -> Bundle:
    """The skills without their tests, which would give the behaviour away."""
    files = {}
    for skill in skills:
        home = Path(skill.path).parent
        hidden = [path.resolve() for path in (*withheld, *map(home.joinpath, _KEPT_BACK))]
        hidden = [path for path in hidden if not home.resolve().is_relative_to(path)]
        files[PurePosixPath(skill.name, "SKILL.md")] = Path(skill.path)
        for name in skill.bundled:
            file = home / name
            if (
                file.is_file()
                and name.partition("/")[0].lower() not in _KEPT_BACK
                and not any(map(file.resolve().is_relative_to, hidden))
                and not (file.parent == home and _OWN_OUTPUT.match(peek(str(file))))
            ):
                files[PurePosixPath(skill.name, name)] = file
    return _bundle(files, folder, "the skills")


def case_bundle(case: Case, cases_file: Path, withheld: Collection[Path], folder: Path) -> Bundle:
    """Each file keeps, in the workspace, the path that the case gives."""
    home = cases_file.absolute().parent
    real_home = home.resolve()

    def refuse(name: object, fault: str) -> UsageError:
        remedy = "Give a file or folder inside the folder of the cases file, by its path from there."
        return UsageError(f"case {case.id}: `{name}` {fault}", file=cases_file, remedy=remedy)

    files = {}
    for name in case.files:
        path = inner_path(name)
        if path is None:
            raise refuse(name, "would lie outside the workspace")
        source = home / path
        # skill-creator writes `evals/files/x` in evals/evals.json.
        if not os.path.lexists(source) and path.parts[:1] == (home.name,):
            source = home.parent / path
        if not os.path.exists(source):  # noqa: PTH110 (Path's raises on a name that is too long)
            raise refuse(name, "does not exist")
        # A folder's content is given without the tests in it, unless the case asks for something of theirs by name.
        hidden = [path for path in map(Path.resolve, withheld) if not source.resolve().is_relative_to(path)]
        for entry in _entries(source):
            real, place = Path(os.path.realpath(entry)), path / entry.relative_to(source)
            if not real.is_relative_to(real_home):
                raise refuse(place, "is a link that leads out of the folder")
            if not real.is_file() and (not real.is_dir() or (entry.is_symlink() and entry != source)):
                raise refuse(place, "is neither a regular file nor a folder")
            if not any(map(real.is_relative_to, hidden)):
                files[place] = real
            if len(files) > MAX_FILES:
                raise refuse(name, f"holds more than {MAX_FILES:,} files")
    return _bundle(files, folder, f"the files of case {case.id}")


def _entries(source: Path) -> Iterator[Path]:
    yield source
    for parent, folders, names in os.walk(source):
        yield from (Path(parent, name) for name in (*folders, *names))


def _bundle(files: Mapping[PurePosixPath, Path], folder: Path, what: str) -> Bundle:
    places = sorted(files)
    folder.mkdir(parents=True)
    try:
        if sum(file.stat().st_size for file in files.values()) > MAX_BYTES:
            raise UsageError(
                f"{what} take more than {MAX_BYTES // 2**30} GB", remedy="Each run gets a copy: give less."
            )
        for place in places:
            source, target = files[place], folder / place
            (target if source.is_dir() else target.parent).mkdir(parents=True, exist_ok=True)
            if not source.is_dir():
                shutil.copyfile(source, target)
                target.chmod(0o755 if source.stat().st_mode & 0o100 else 0o644)
    except OSError as error:
        raise UsageError(f"cannot be copied: {error.strerror}", file=error.filename, remedy="Check it.") from None
    modes = [(str(place), (folder / place).stat().st_mode & 0o100) for place in places]
    return Bundle(folder, digest(modes, files=map(folder.joinpath, places)))
