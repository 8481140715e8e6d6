"""Where the agents on this machine keep their logs of a project."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from skillcov.traces import storage
from skillcov.traces.jsontext import parse
from skillcov.traces.source import WITHIN

HEAD_BYTES = 2**18
"""How far into a log its working folder is looked for."""


def local_logs(project: Path, since: datetime | None = None) -> list[str]:
    """The logs of runs in `project` or a folder below it, that were last written at or after `since`."""
    roots = {project.absolute(), project.resolve()}
    earliest = since.timestamp() if since else float("-inf")
    logs = {log for root in roots for agent in _AGENTS for log in agent(root)}
    stores = [f"{store}{WITHIN}{project.resolve()}" for store in _opencode()]
    return sorted([*stores, *(str(log) for log in logs if _last_written(log) >= earliest)])


def _last_written(log: Path) -> float:
    try:
        return storage.entry(str(log)).modified
    except OSError:  # reading it will name the fault
        return float("inf")


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def _ran_in(project: Path, log: Path, key: bytes = b"cwd|working_dir") -> bool:
    head = storage.peek(str(log), 4096) if log.is_file() else b""
    pattern = b'"(?:' + key + rb')":\s*("(?:[^"\\]++|\\.)*+")'
    match = re.search(pattern, head) or (head and re.search(pattern, storage.peek(str(log), HEAD_BYTES)))
    return bool(match and Path(parse(match[1]) or "").is_relative_to(project))


def _slug(project: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", str(project))


def _claude(project: Path) -> Iterator[Path]:
    # Different folders can share a slug, and long slugs are shortened, so the log itself decides.
    for log in (_home("CLAUDE_CONFIG_DIR", ".claude") / "projects").glob(f"{_slug(project)[:200]}*/*.jsonl"):
        if _ran_in(project, log) or (log.parent.name == _slug(project) and not os.access(log, os.R_OK)):
            yield log


def _codex(project: Path) -> Iterator[Path]:
    for folder in ("sessions", "archived_sessions"):
        logs = (_home("CODEX_HOME", ".codex") / folder).rglob("rollout-*.jsonl*")
        yield from (log for log in logs if _ran_in(project, log))


def _gemini(project: Path) -> Iterator[Path]:
    from hashlib import sha256

    digest = sha256(os.fsencode(project)).hexdigest()
    for folder in (_home("GEMINI_CLI_HOME", "") / ".gemini" / "tmp").glob("*/"):
        root = os.fsdecode(storage.peek(str(folder / ".project_root"))).strip()
        known = folder.name == digest or bool(root and Path(root).is_relative_to(project))
        for log in folder.glob("chats/session-*.json*"):
            if known or digest.encode() in storage.peek(str(log)):
                yield log


def _copilot(project: Path) -> Iterator[Path]:
    logs = _home("COPILOT_HOME", ".copilot").glob("session-state/*/events.jsonl")
    return (log for log in logs if _ran_in(project, log))


def _cursor(project: Path) -> Iterator[Path]:
    # Its transcripts do not name their folder, so only the project's own slug is safe.
    for slug in {_slug(project).strip("-"), re.sub("-+", "-", _slug(project)).strip("-")}:
        folder = Path.home() / ".cursor" / "projects" / slug / "agent-transcripts"
        yield from (*folder.glob("*.jsonl"), *folder.glob("*/*.jsonl"))


def _opencode() -> Iterator[Path]:
    """Every project shares these, so their runs are picked when they are read."""
    return (_home("XDG_DATA_HOME", ".local/share") / "opencode").glob("opencode*.db")


def _openhands(project: Path) -> Iterator[Path]:
    states = (Path.home() / ".openhands" / "conversations").glob("*/base_state.json")
    return (state.parent / "events" for state in states if _ran_in(project, state))


def _pi(project: Path) -> Iterator[Path]:
    logs = _home("PI_CODING_AGENT_DIR", ".pi/agent").glob("sessions/*/*.jsonl")
    return (log for log in logs if _ran_in(project, log))


_AGENTS = (_claude, _codex, _gemini, _copilot, _cursor, _openhands, _pi)
