import io
import json
import os
import pickle
import shutil
import sys
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import pytest
from made_up import MadeUp
from traces.reading_help import chat, jsonl, read_all

from skillcov.traces import find, formats, local_logs

RUN = MadeUp("s").user("Go.").finish()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def faults(reading):
    return sorted((Path(problem.file).name, problem.unread, problem.named) for problem in reading.problems)


def test_a_folder_passes_over_what_is_plainly_no_trace(tmp_path):
    RUN.save(tmp_path / "deep/run.data")
    others = {
        "a.md": "# A",
        "b.json": '{"a": 1}',
        "c.json": '{// c\n"a": 1}',
        "d.png": b"\x89\0",
        "e.jsonl": '{"a":1}\n',
    }
    for name, content in others.items():
        put(tmp_path / name, content)
    reading = read_all(tmp_path)
    assert (len(reading.traces), reading.problems, reading.passed_over) == (1, (), 5)
    assert faults(read_all(*(tmp_path / name for name in others))) == [(name, True, True) for name in others]


def test_what_may_be_a_trace_is_named(tmp_path):
    spoilt = {
        "a.jsonl": "",
        "b.jsonl": RUN.text()[:30],
        "c.json": '[{"ro',
        "d.jsonl": b"\0\1",
        "e.jsonl.gz": b"\x1f\x8b",
    }
    for name, content in spoilt.items():
        put(tmp_path / name, content)
    assert faults(read_all(tmp_path)) == [(name, True, False) for name in spoilt]


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and links")
def test_odd_files_are_named_and_cost_nothing_else(tmp_path):
    RUN.save(tmp_path / "run.jsonl")
    os.mkfifo(tmp_path / "pipe.jsonl")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "self.jsonl").symlink_to("self.jsonl")
    reading = read_all(tmp_path, tmp_path / "gone")
    assert len(reading.traces) == 1
    expected = [("gone", True, True), ("loop", False, False), ("pipe.jsonl", True, False), ("self.jsonl", True, False)]
    assert faults(reading) == expected
    assert faults(read_all(tmp_path / "pipe.jsonl")) == [("pipe.jsonl", True, True)]


def test_standard_input_survives_the_way_to_a_worker(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(RUN.text().encode())))
    (source,) = pickle.loads(pickle.dumps(find(["-"]).sources))
    assert source.data == RUN.text().encode()


def test_copies_share_an_id_and_different_runs_do_not(tmp_path):
    RUN.save(tmp_path / "a.jsonl")
    RUN.save(tmp_path / "b/copy.jsonl")
    assert len({trace.id for trace in read_all(tmp_path).traces}) == 1
    runs = [
        MadeUp("s").user("Go.").shell("a", "x"),
        MadeUp("s").user("Go.").shell("a", "y"),
        MadeUp("s").user("Go.").shell("b", "x"),
        MadeUp("s").user("Do.").shell("a", "x"),
        MadeUp("t").user("Go.").shell("a", "x"),
        MadeUp("s", started="2026-09-02T10:00:00Z").user("Go.").shell("a", "x"),
    ]
    assert len({run.trace().id for run in runs}) == len(runs)


def test_alike_files_without_a_session_are_separate_runs_wherever_they_move(tmp_path):
    paths = [put(tmp_path / "x" / name, json.dumps(chat("t", {}, ""))) for name in ("1/a.json", "2/a.json", "b.json")]
    ids = [trace.id for trace in read_all(tmp_path / "x", *paths, tmp_path / "x/1/../b.json").traces]
    assert len(ids) == len(set(ids)) == 3
    assert [trace.id for trace in read_all(shutil.copytree(tmp_path / "x", tmp_path / "y")).traces] == ids


def test_a_format_from_another_package(tmp_path, monkeypatch):
    module = """
from skillcov.traces.builder import Builder
from skillcov.traces.formats import Format
FORMAT = Format("diary", __name__, magic=lambda data: data.startswith(b"DIARY"))
def read(document, source, options):
    for entry in document.data.split(b"\\0")[1:]:
        builder = Builder(options)
        builder.user(1, entry.decode())
        yield builder
"""
    put(tmp_path / "diary_format.py", module)
    put(tmp_path / "diary-1.dist-info/METADATA", "Name: diary\nVersion: 1\n")
    put(tmp_path / "diary-1.dist-info/entry_points.txt", "[skillcov.formats]\ndiary = diary_format:FORMAT\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(formats, "_outside_formats", formats._outside_formats.__wrapped__)
    traces = read_all(put(tmp_path / "run", b"DIARY\0a\0a")).traces
    assert [trace.format for trace in traces] == ["diary", "diary"]
    assert traces[0].id != traces[1].id


def test_local_logs(own_home):
    def logs_of(project):
        cwd, slug = jsonl([{"payload": {"cwd": project}}]), project.replace("/", "-")
        digest = sha256(project.encode()).hexdigest()
        put(own_home / f".openhands/conversations/{digest}/base_state.json", json.dumps({"working_dir": project}))
        put(events := own_home / f".openhands/conversations/{digest}/events/event-0.json", "{}")
        return [
            put(own_home / f".claude/projects/{slug}/{digest}.jsonl", cwd),
            put(own_home / f".codex/sessions/2026/09/01/rollout-{digest}.jsonl", cwd),
            put(own_home / f".gemini/tmp/{digest}/chats/session-1.jsonl", "{}"),
            put(own_home / f".copilot/session-state/{digest}/events.jsonl", cwd),
            put(own_home / f".cursor/projects/{slug[1:]}/agent-transcripts/1/1.jsonl", "{}"),
            put(own_home / f".pi/agent/sessions/-{slug}--/1.jsonl", cwd),
            events.parent,
        ]

    logs_of("/dev-home/app-two")
    mine = logs_of("/dev-home/app")
    below = put(own_home / ".claude/projects/-dev-home-app-two/below.jsonl", '{"cwd": "/dev-home/app/two"}')
    assert local_logs(Path("/dev-home/app"), None) == sorted(map(str, [*mine, below]))
    os.utime(below, (0, 0))
    assert local_logs(Path("/dev-home/app"), datetime(2000, 1, 1, tzinfo=UTC)) == sorted(map(str, mine))
