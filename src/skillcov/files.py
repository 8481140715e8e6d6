"""Reading the files that people type, and writing without ever leaving half a file."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from skillcov.errors import UsageError

MAX_TYPED_BYTES = 16 * 2**20


def read_text(path: Path, limit: int = MAX_TYPED_BYTES) -> str:
    """The text of a skill, constraints, cases, labels or settings file, with `\\n` line ends and no BOM."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise UsageError(f"the file is larger than {limit // 2**20} MB", file=path, remedy="Split it.")
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise UsageError(f"cannot be read: {error.strerror}", file=path, remedy="Check the path.") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise UsageError("this is not UTF-8 text", file=path, line=line, remedy="Save the file as UTF-8.") from None


def write_atomically(path: Path, content: str | bytes | Iterable[bytes]) -> None:
    """Replace `path` in one step, creating its folder if need be."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    pieces = [data] if isinstance(data, bytes) else data
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            _write(path, pieces)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            _write(draft, pieces)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot be written: {error.strerror}", file=path, remedy="Choose another path.") from None


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(pieces)


def cache_folder() -> Path:
    folder = os.environ.get("XDG_CACHE_HOME") or (os.name == "nt" and os.environ.get("LOCALAPPDATA"))
    return Path(folder or Path.home() / ".cache", "skillcov")
