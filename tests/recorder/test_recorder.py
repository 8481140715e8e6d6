import csv
import json
import sqlite3
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import closing

import pytest

from recorder.__main__ import record
from recorder.isolation import can_go_offline, clean_environment, offline
from recorder.producers import PRODUCERS
from recorder.scenarios import RECORDINGS
from recorder.script import Run, Say
from recorder.scrubbing import Scrubber
from recorder.server import ScriptedModel, by_prompt

TOOLBOX = PRODUCERS["claude-code"].toolbox
SCRIPTS = by_prompt({"count": [Run("wc notes"), Say("Counted.")], "list": [Run("ls")]})
ASKED = {"role": "user", "content": "Please count."}

# For each API: its path, the name of its history, a question and a tool result.
APIS = [
    ("/v1/chat/completions", "messages", ASKED, {"role": "tool", "content": "3"}),
    ("/v1/responses", "input", ASKED, {"type": "function_call_output", "output": "3"}),
    ("/v1/messages?beta=true", "messages", ASKED, {"role": "user", "content": [{"type": "tool_result"}]}),
    (
        "/v1beta/models/any:generateContent",
        "contents",
        {"role": "user", "parts": [{"text": "Please count."}]},
        {"role": "user", "parts": [{"functionResponse": {}}]},
    ),
]

needs_namespace = pytest.mark.skipif(not can_go_offline(), reason="cannot make a network namespace here")


def post(url, body):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, json.dumps(body).encode()) as response:
        return response.read().decode()


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("path", "history", "question", "result"), APIS)
def test_the_history_decides_the_next_step(path, history, question, result, stream):
    body = {"tools": [{}], "stream": stream}
    with ScriptedModel(SCRIPTS, TOOLBOX) as model:
        second = post(model.url + path, body | {history: [question, result]})
        first = post(model.url + path, body | {history: [question]})
        housekeeping = post(model.url + path, {history: [question]})
    assert "wc notes" in first
    assert "Counted." in second
    assert "Done." in housekeeping
    assert ("data: " in first) == stream


def test_an_unknown_api_is_not_found():
    with ScriptedModel([], TOOLBOX) as model, pytest.raises(urllib.error.HTTPError, match="404"):
        post(f"{model.url}/v1/embeddings", {})


@needs_namespace
def test_an_isolated_program_has_only_loopback_and_inherits_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "real")
    look = "import os, socket; print(*dict(socket.if_nameindex()).values(), os.environ['OPENAI_API_KEY'])"
    seen = subprocess.check_output(offline([sys.executable, "-c", look]), env=clean_environment(tmp_path), text=True)
    assert seen.split() == ["lo", "dummy"]


def test_scrubbing_cuts_prose_and_keeps_the_catalog(tmp_path):
    ours = "- release-note: Writes notes."
    catalog = f"## Skills\nSome advice.\nMore advice.\n- other: Does things. (file: {tmp_path}/other/SKILL.md)\n{ours}"
    scrubbed = Scrubber(tmp_path).value({"nested": json.dumps({"text": catalog})})
    assert json.loads(scrubbed["nested"])["text"].splitlines() == [
        "## Skills",
        "[cut]",
        "- other: [cut] (file: /home/dev/other/SKILL.md)",
        ours,
    ]


def test_a_scrubbed_database_holds_no_stale_path(tmp_path):
    with closing(sqlite3.connect(tmp_path / "raw.db")) as database, database:
        database.execute("CREATE TABLE session AS SELECT ? AS folder", (f"{tmp_path}/project",))
    Scrubber(tmp_path).copy(tmp_path / "raw.db", tmp_path / "clean.db")
    clean = (tmp_path / "clean.db").read_bytes()
    assert b"/home/dev/project" in clean
    assert str(tmp_path).encode() not in clean


def test_every_recording_has_an_expectation():
    with (RECORDINGS / "expected.tsv").open() as table:
        listed = {row["path"] for row in csv.DictReader(table, delimiter="\t")}
    kept = {f"{name}/{path.name}" for name in PRODUCERS for path in (RECORDINGS / name).iterdir()}
    assert listed == {path for path in kept if not path.endswith(".txt")}


@needs_namespace
@pytest.mark.skipif(not PRODUCERS["codex"].installed, reason="run `python -m recorder install codex` in tests/")
def test_a_real_agent_can_be_recorded_again(tmp_path):
    record(PRODUCERS["codex"], "load", tmp_path)
    assert "/home/dev/project/RELEASE.md" in (tmp_path / "load.rollout.jsonl").read_text()
