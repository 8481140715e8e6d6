"""Which files belong to the run that another file records: subagents and continuations."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from skillcov.traces import storage
from skillcov.traces.folders import gathered
from skillcov.traces.source import Source

MAX_GENERATIONS = 32

_SUBAGENT_FILE = re.compile(r"(.*?)[\\/]subagents[\\/].*\.jsonl(?:\.gz|\.zst)?$")
_SESSION_NAME = re.compile(r"[0-9a-f-]{36}\.jsonl")
_CONTINUATION = re.compile(r"(.*)\.(?:cont-\d+|summarization-[\w-]+)\.json$")


def grouped(files: list[Source]) -> list[Source]:
    """`files`, with each that belongs to another made a part of it."""
    folders, files = gathered(files)
    owners: dict[str, int] = {}
    parents: dict[int, str] = {}
    stored = {index: file.path for index, file in enumerate(files) if file.data is None}
    for index, (keys, parent) in zip(stored, storage.for_each(_kin, list(stored.values())), strict=True):
        parents[index] = parent
        for key in keys:
            owners.setdefault(key, index)
    parts: dict[int, list[Source]] = {}
    roots = []
    for index, file in enumerate(files):
        root = index
        for _ in range(MAX_GENERATIONS):
            if parents.get(root, "") not in owners:
                break
            root = owners[parents[root]]
        else:  # files that claim each other
            root = index
        if root == index:
            roots.append(index)
        else:
            parts.setdefault(root, []).append(file)
    return folders + [_with_parts(files[index], parts.get(index, [])) for index in roots]


def relatives_beside(paths: list[str]) -> Iterator[str]:
    """The files and folders that belong to files which were named without their folder."""
    wanted: dict[str, set[str]] = {}
    for path in paths:
        if storage.is_folder(subagents := storage.join(path.rpartition(".jsonl")[0] or path, "subagents")):
            yield subagents
        own, folder = _kin(path)[0], storage.folder_of(path)
        wanted.setdefault(folder, set()).update(own)
        nested = [key.removeprefix("gemini:") for key in own if re.match(r"gemini:\w", key)]
        nested += ["subagents"] if storage.absolute(folder or ".") in own else []
        yield from filter(storage.is_folder, (storage.join(folder, name) for name in nested))
    for folder, keys in wanted.items():
        try:
            names = [name for name in storage.names(folder) if name.startswith(("rollout-", "agent-", "ses_"))]
        except OSError:
            continue
        for name in names:  # sorted by time, so a parent comes before its children
            own, parent = _kin(path := storage.join(folder, name))
            if parent in keys:
                keys.update(own)
                yield path


def _with_parts(file: Source, parts: list[Source]) -> Source:
    if not parts:
        return file
    ordered = tuple(sorted(parts, key=lambda part: part.path))
    return replace(file, parts=ordered, size=file.size + sum(part.size for part in parts))


def _kin(path: str) -> tuple[list[str], str]:
    """The keys under which others refer to this file, and the key of the file that it belongs to."""
    path = storage.absolute(path)
    stem, folder, name = path.rpartition(".json")[0], storage.folder_of(path), storage.name_of(path)
    keys = [stem or path]
    if name.partition(".")[0] == storage.name_of(folder):  # Cursor keeps a transcript in its subagents' folder
        keys.append(folder)
    if "subagents" in path and (match := _SUBAGENT_FILE.match(path, max(path.rfind("subagents") - 1, 0))):
        return keys, path[: match.end(1)]
    if match := _CONTINUATION.match(name):
        return keys, storage.join(folder, match[1])
    in_chats = storage.name_of(storage.folder_of(folder)) in ("chats", "sessions")
    if ".json" not in name or (_SESSION_NAME.fullmatch(name) and not in_chats) or not storage.is_file(path):
        return keys, ""
    head = storage.peek(path)
    if exported := re.search(rb'\{\s*+"info":\s*+\{\s*+"id":\s*+"(ses_\w+)"', head[:300]):
        parent = _field(b"parentID", head.partition(b'"messages"')[0])
        return [*keys, f"opencode:{exported[1].decode()}"], f"opencode:{parent}" if parent else ""
    if ".jsonl" not in name:
        return keys, ""
    head = head.partition(b"\n")[0]
    if b'"projectHash"' in head[:200]:
        parent = storage.name_of(folder) if _field(b"kind", head) == "subagent" else ""
        return [*keys, f"gemini:{_field(b'sessionId', head)}"], f"gemini:{parent}" if parent else ""
    if b'"session_meta"' in head[:200]:
        thread, parent = _field(b"id", head), _field(b"parent_thread_id", head)
        return [*keys, f"thread:{thread}"], f"thread:{parent}" if parent and parent != thread else ""
    if name.startswith("agent-") and (session := _field(b"sessionId", head)):
        return keys, storage.join(folder, session)
    return keys, ""


def _field(name: bytes, head: bytes) -> str:
    match = re.search(b'"' + name + rb'":\s*"([\w.-]+)"', head)
    return match[1].decode() if match else ""
