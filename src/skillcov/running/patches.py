"""Changes to files, byte for byte, as a patch that `git apply` and `patch -p1` take."""

import codecs
import difflib
import os
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

from msgspec import Struct

from skillcov.errors import UsageError
from skillcov.files import write_atomically
from skillcov.masking import mask


class Change(Struct, frozen=True):
    path: Path
    """With links resolved, since `git apply` follows none."""
    old: bytes
    new: bytes


class TextFile:
    """A file's lines with their own line ends, so that a change touches nothing else."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._old = self._path.read_bytes()
        if b"\0" in self._old:
            raise UsageError("a patch can only be made for UTF-8 text", file=path, remedy="Save the file as UTF-8.")
        self._mark = codecs.BOM_UTF8 if self._old.startswith(codecs.BOM_UTF8) else b""
        self._lines = self._old.removeprefix(self._mark).splitlines(keepends=True)
        self._end = b"\r\n" if b"\r\n" in self._old else b"\n"
        self.lines = [line.rstrip(b"\r\n").decode() for line in self._lines]

    def rewritten(self, lines: list[str]) -> Change:
        parts: list[bytes] = []
        for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, self.lines, lines).get_opcodes():
            fresh = (line.encode(errors="replace") + self._end for line in lines[new_start:new_end])
            if kind != "equal" and parts and not parts[-1].endswith((b"\n", b"\r")):
                parts.append(self._end)
            parts += self._lines[start:end] if kind == "equal" else fresh
        return Change(self._path, self._old, self._mark + b"".join(parts))


def base_of(changes: Iterable[Change]) -> Path:
    """Where the patch is applied: the working folder if it holds the files, else the nearest that does."""
    folders, here = [change.path.parent for change in changes], Path.cwd().resolve()
    return here if all(folder.is_relative_to(here) for folder in folders) else Path(os.path.commonpath(folders))


def unified(change: Change, base: Path) -> bytes:
    name = os.fsencode(change.path.relative_to(base).as_posix())
    name += b"\t" * (b" " in name)  # the tab tells both programs where such a name ends
    old, new = (BytesIO(data).readlines() for data in (change.old, change.new))
    # Context cannot be masked, or the patch would not apply. So it shrinks, down to the one line that git needs.
    for context in (3, 2, 1):
        lines = difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name, n=context)
        patch = b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
        if not holds_secret(patch):
            break
    return patch


def holds_secret(patch: bytes) -> bool:
    return mask(text := patch.decode(errors="replace")) != text


def apply(changes: tuple[Change, ...]) -> None:
    for change in changes:
        if not change.path.is_file() or change.path.read_bytes() not in (change.old, change.new):
            raise UsageError("the file was changed meanwhile", file=change.path, remedy="Make the patch again.")
    for change in changes:
        write_atomically(change.path, change.new)
