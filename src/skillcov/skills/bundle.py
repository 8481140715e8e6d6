"""The files that come with a skill."""

import os
import posixpath
import re
from pathlib import Path

from skillcov.errors import UsageError
from skillcov.files import read_text
from skillcov.model.skill import Document

MAX_MARKDOWN_BYTES = 2 * 2**20
MAX_BUNDLED_FILES = 50_000
TOOL_FOLDERS = frozenset({".git", ".hg", ".svn", ".tox", ".venv", "venv", "node_modules", "__pycache__", "__MACOSX"})

_PATH = re.compile(r"[\w./\\-]+")
# In prose these names mean the project's files, not the skill's own.
_HOUSEKEEPING = re.compile(r"(?i)(?:readme|changelog|licen[cs]e|contributing|agents|claude)\.md")


def bundled_files(skill_file: Path) -> tuple[str, ...]:
    """A linked folder is entered once, and not when it holds the skill itself."""
    folder = skill_file.parent
    home = Path(os.path.realpath(folder))
    entered, found = {home, *home.parents}, []
    for parent, folders, names in os.walk(folder, followlinks=True):
        kept = []
        for name in sorted(set(folders) - TOOL_FOLDERS):
            real = Path(os.path.realpath(Path(parent, name)))
            if real not in entered and not (Path(parent, name).is_symlink() and real.is_relative_to(home)):
                entered.add(real)
                kept.append(name)
        folders[:] = kept
        prefix = Path(parent).relative_to(folder)
        found += [(prefix / name).as_posix() for name in names if not name.startswith(("._", ".DS_Store"))]
        if len(found) > MAX_BUNDLED_FILES:
            message = f"the skill's folder holds more than {MAX_BUNDLED_FILES:,} files"
            raise UsageError(message, file=skill_file, remedy="Give the skill a folder of its own.")
    return tuple(sorted(set(found) - {skill_file.name}))


def referenced_documents(skill_file: Path, text: str, bundled: tuple[str, ...]) -> tuple[Document, ...]:
    """The bundled Markdown files that the skill names, and those that they name. No link is followed out of it."""
    homes = (os.path.realpath(skill_file.parent), Path(os.path.realpath(skill_file)).parent)
    waiting = [
        file
        for file in bundled
        if file.lower().endswith((".md", ".markdown")) and posixpath.basename(file).lower() != "skill.md"
    ]
    documents = [Document("", text)]
    for document in documents:
        if not waiting:
            break
        named = _named_paths(document)
        for file in [file for file in waiting if _is_named(file, named, document.text)]:
            waiting.remove(file)
            path = skill_file.parent / file
            if path.is_file() and any(path.resolve().is_relative_to(home) for home in homes):
                documents.append(Document(file, read_text(path, MAX_MARKDOWN_BYTES)))
    return tuple(documents[1:])


def _named_paths(document: Document) -> set[str]:
    """Every path in the text with each of its tails, since the skill's own folder is written in many ways."""
    named: set[str] = set()
    for word in set(_PATH.findall(document.text)):
        path = word.replace("\\", "/").rstrip(".").lower()
        if path.endswith((".md", ".markdown", "/")):
            parts = path.split("/")[-12:]
            named.update("/".join(parts[start:]) for start in range(len(parts)))
            named.add(posixpath.normpath(posixpath.join(posixpath.dirname(document.file).lower(), path)))
    return named


def _is_named(file: str, named: set[str], text: str) -> bool:
    if _HOUSEKEEPING.fullmatch(file):
        return f"]({file}" in text or f"./{file}" in text
    if " " in file:
        return file in text or file.replace(" ", "%20") in text
    folder, _, name = file.lower().rpartition("/")
    return file.lower() in named or (folder in ("references", "reference") and bool({name, f"{folder}/"} & named))
