"""Paths as traces name them, on any system. None of them is ever opened."""

import posixpath

from skillcov import late

_ROOTED = late.pattern(r"[/~$%]|[A-Za-z]:(?:/|$)|\w+://")
_MOUNTED_DRIVE = late.pattern(r"(?:/mnt|/cygdrive)?/([A-Za-z])(?=/|$)")
_NOT_FILES = {"", "-", "/dev/null", "/dev/stdout", "/dev/stderr", "/dev/stdin", "/dev/tty", "nul", "$null"}
_MAX_PATH = 4096


def resolve(path: str, cwd: str = "") -> str:
    """With forward slashes, joined to `cwd`, and with one spelling for a Windows drive."""
    path = path.replace("\\", "/").removeprefix("file://")
    if not path or "://" in path:
        return path
    if cwd[1:2] == ":" and (drive := _MOUNTED_DRIVE.match(path)):
        path = f"{drive[1]}:{path[drive.end() :]}"
    if cwd and len(cwd) < _MAX_PATH and not _ROOTED.match(path):
        path = f"{cwd.rstrip('/')}/{path}"
    if path[1:2] == ":":
        path = path[0].upper() + path[1:]
    return posixpath.normpath(path)


def is_file(word: str) -> bool:
    """False for devices, standard streams, and the placeholders of `find` and process substitution."""
    return word.lower() not in _NOT_FILES and not word.startswith(("/dev/fd/", "<(", ">(", "{}"))


def base_name(path: str) -> str:
    return path[max(path.rfind("/"), path.rfind("\\")) + 1 :]


def program_name(word: str) -> str:
    name = base_name(word)
    return name[:-4] if name[-4:].lower() == ".exe" else name
