"""From the paths that a user gave to units of work."""

import errno
import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from skillcov.model.trace import Problem
from skillcov.traces import storage
from skillcov.traces.kinship import grouped, relatives_beside
from skillcov.traces.parts import shown_problems, unreadable
from skillcov.traces.source import WITHIN, Found, Source

RUN_FILE = "skillcov-run.json"
RECORD_FOLDERS = ("agent", "trajectory", "trainer", "steps")
"""Where Harbor and BenchFlow keep a trial's records."""
MAX_FOLDER_DEPTH = 100

_NEVER_ENTERED = (".git", ".hg", "node_modules", "__pycache__", ".venv", ".mypy_cache")
_CANDIDATE = re.compile(
    r"\.(?:jsonl?|ndjson|txt|log|out|(?:std)?err|eval|pb|binpb|otlp|db)(?:\.gz|\.zstd?)?$", re.IGNORECASE
)
_PACKED = r"(?i)\.(?:jsonl?|ndjson|eval|otlp)(?:\.\w+)?\.(?:bz2|xz|lzma|lz4?|br|z|sz|snappy|zip|7z|rar|gpg|age|enc)$"
_ARCHIVE = r"(?i)\.(?:zip|tar|tgz|tar\.gz|tar\.zstd?)$"


@storage.remembering_listings()
def find(paths: Sequence[str]) -> Found:
    """The sources among files, folders and standard input (`-`), sorted. Each file is taken once."""
    search = _Search()
    for path in dict.fromkeys(map(str, paths)):
        search.named(path)
    search.walk_folders()
    count: Counter[object] = Counter()
    sources = []
    for source in sorted(grouped(search.files) + search.trials, key=lambda source: source.path):
        key = (storage.name_of(source.path.rstrip("/\\")), source.size)
        sources.append(replace(source, namesake=count[key]) if count[key] else source)
        count[key] += 1
    return Found(tuple(sources), shown_problems(search.problems), search.passed_over)


class _Search:
    def __init__(self) -> None:
        self.files: list[Source] = []
        self.trials: list[Source] = []
        self.problems: list[Problem] = []
        self.passed_over = 0
        self._seen: set[object] = set()
        self._folders: list[storage.Entry] = []
        self._named_in_trials: dict[str, list[Source]] = {}

    def named(self, path: str) -> None:
        try:
            if WITHIN in path and not storage.is_file(path):
                store, _, folder = path.partition(WITHIN)
                self.files.append(Source(path=store, size=storage.entry(store).size, within=folder))
                return
            entry = None if path == "-" else storage.entry(path)
            if not entry or entry.kind == "pipe":
                data = storage.drain(path)
                self.files.append(Source(path=path, size=len(data), named=True, data=data))
            elif entry.kind == "folder":
                self._folders.append(entry)
            elif entry.kind == "other":
                raise OSError(errno.EINVAL, "it is not a regular file")
            elif self._is_new(entry):
                source = Source(path=path, size=entry.size, named=True)
                if trial := _trial_around(path):
                    self._named_in_trials.setdefault(trial, []).append(source)
                else:
                    self.files.append(source)
        except OSError as error:
            self.problems.append(unreadable(path, error, named=True))

    def walk_folders(self) -> None:
        """After the named files, so that a file which is also in a named folder still counts as named."""
        for entry in self._folders:
            self._walk(entry, self.files, named=True)
        for trial, records in self._named_in_trials.items():
            self._add_relatives(records)
            self._add_trial(records[0].path, trial, records, named=True)
        self._add_relatives(self.files)

    def _add_relatives(self, files: list[Source]) -> None:
        for path in relatives_beside([file.path for file in files if file.named and file.data is None]):
            self._visit(path, files, (), in_trial=True)

    def _is_new(self, entry: storage.Entry) -> bool:
        new = entry.identity not in self._seen
        self._seen.add(entry.identity)
        return new

    def _walk(
        self,
        folder: storage.Entry,
        files: list[Source],
        above: tuple[object, ...] = (),
        *,
        named: bool = False,
        in_trial: bool = False,
    ) -> None:
        if folder.identity in above:
            message = "this link leads back to a folder above it and was not followed. Remove it."
            self.problems.append(Problem(code="link-loop", file=folder.path, message=message))
        if not self._is_new(folder):
            return
        try:
            if len(above) > MAX_FOLDER_DEPTH:
                raise OSError(errno.ELOOP, f"it is more than {MAX_FOLDER_DEPTH} folders deep")
            names = storage.names(folder.path)
        except OSError as error:
            self.problems.append(unreadable(folder.path, error, named))
            return
        trial = not in_trial and _is_trial(folder.path, names)
        if trial:
            files = self._named_in_trials.pop(storage.absolute(folder.path), [])
            names = [name for name in names if _holds_records(folder.path, name, RUN_FILE in names)]
        for name in names:
            if name not in _NEVER_ENTERED:
                self._visit(storage.join(folder.path, name), files, (*above, folder.identity), in_trial or trial)
        if trial:
            self._add_trial(folder.path, folder.path, files, named)

    def _visit(self, path: str, files: list[Source], above: tuple[object, ...], in_trial: bool) -> None:
        candidate = bool(_CANDIDATE.search(path))
        try:
            entry = storage.entry(path)
            if entry.kind in ("pipe", "other"):
                raise OSError(errno.EINVAL, "it is not a regular file")
        except OSError as error:
            self.problems.append(replace(unreadable(path, error), unread=candidate))
            return
        if entry.kind == "folder":
            # Spilled outputs belong to their session, whatever logs they quote.
            if storage.name_of(path) != "tool-results":
                self._walk(entry, files, above, in_trial=in_trial)
        elif self._is_new(entry) and not re.search(r"agent-[^\\/]*\.meta\.json$", path[-120:]):
            if candidate or re.match(rb'\W{0,8}\{\s*"', storage.peek(path, 256).replace(b"\0", b"")):
                files.append(Source(path=path, size=entry.size))
            elif _holds_packed_traces(path):
                message = "this may hold traces, but is packed in a way that is not read. Unpack it, or move it away."
                self.problems.append(Problem(code="unreadable-trace", file=path, message=message, unread=True))
            elif not in_trial:
                self.passed_over += 1

    def _add_trial(self, path: str, folder: str, files: list[Source], named: bool) -> None:
        size = sum(file.size for file in files)
        self.trials.append(Source(path=path, size=size, named=named, parts=tuple(grouped(files)), trial=folder))


def _holds_packed_traces(path: str) -> bool:
    """By its name, or by the names of an archive's first members."""
    if re.search(_PACKED, path[-40:]):
        return True
    return bool(re.search(_ARCHIVE, path[-40:]) and re.search(rb"\.(?:jsonl|ndjson)", storage.peek(path, 2**16)))


def _is_trial(folder: str, names: list[str]) -> bool:
    if RUN_FILE in names:
        return True
    if not any(name in names for name in RECORD_FOLDERS):
        return False
    facts = b"".join(
        storage.peek(storage.join(folder, name)) for name in ("result.json", "config.json") if name in names
    )
    records = ("agent/trajectory.json", "trajectory/acp_trajectory.jsonl")
    return bool(re.search(rb'"(?:task_name|trial_name|rollout_name)"', facts)) or any(
        storage.is_file(storage.join(folder, record)) for record in records
    )


def _holds_records(folder: str, name: str, own_run: bool) -> bool:
    """The rest of a trial is the task's files and the agent's work, where a log is only data."""
    if own_run and name != RUN_FILE:
        return (
            name in (*RECORD_FOLDERS, "sessions")
            or not storage.is_folder(path := storage.join(folder, name))
            or (storage.is_file(path + ".jsonl"))
        )
    return name in RECORD_FOLDERS


def _trial_around(path: str) -> str:
    """The trial folder of a record that was named by itself."""
    folder = storage.folder_of(storage.absolute(path))
    if storage.is_file(storage.join(folder, RUN_FILE)):
        return folder
    above = storage.folder_of(folder)
    in_records = storage.name_of(folder) in RECORD_FOLDERS and storage.is_file(storage.join(above, "result.json"))
    return above if in_records and _is_trial(above, storage.names(above)) else ""
