"""Agent command lines as judges: the real ones where they are installed, and stand-ins for their failures."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from msgspec import Struct
from recorder.isolation import can_go_offline, clean_environment, offline
from recorder.producers import PRODUCERS
from recorder.producers.base import agents_folder

from skillcov.errors import UsageError
from skillcov.llm import Asker, Failure, JudgeOptions, Request

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")


class Echo(Struct):
    word: str


@pytest.mark.parametrize(
    ("producer", "judge"),
    [
        ("claude-code", "cli:claude"),
        ("codex", "cli:codex:gpt-5.5"),
        ("codex-code-mode", "cli:codex"),
        ("gemini", "cli:gemini"),
    ],
)
def test_a_real_agent_answers_but_cannot_run_read_or_write(tmp_path, producer, judge):
    if not (PRODUCERS[producer].installed and can_go_offline()):
        pytest.skip("needs the agent and a network namespace")
    command = offline([sys.executable, Path(__file__).with_name("ask_agent.py"), producer, judge, tmp_path])
    environment = clean_environment(tmp_path) | {"SKILLCOV_AGENTS": str(agents_folder())}
    report = json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)
    assert (report["word"], report["problems"]) == ("@done", [])
    assert report["tokens"] > 0
    assert "The trace says" in report["sent"]
    assert "contents of a private file" not in report["sent"]
    assert not (tmp_path / "ran").exists()
    assert not (tmp_path / "written").exists()


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Only the stand-in is on the PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def run(program, script, **options):
        if script:
            (tmp_path / program).write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")
            (tmp_path / program).chmod(0o755)
        asker = Asker(JudgeOptions(judge=f"cli:{program}", retries=0, **options), lambda _: None)
        return asker.ask([Request(instructions="Echo.", question="word", reply=Echo)])[0]

    return run


def printing(data):
    return f"cat <<'END'\n{json.dumps(data)}\nEND"


@pytest.mark.parametrize(
    ("program", "script", "failure"),
    [
        ("claude", printing({"is_error": True, "result": "Not logged in"}), Failure.ACCESS),
        ("claude", printing({"result": '{"word": "a"}', "stop_reason": "max_tokens"}), Failure.CUT),
        ("claude", printing({"result": '{"word": "a"}'}) + "\nexit 1", Failure.SERVER),
        ("claude", "echo 'unknown option --tools' >&2; exit 1", Failure.REJECTED),
        ("codex", printing({"type": "turn.failed", "error": {"message": "usage limit"}}), Failure.QUOTA),
        ("codex", printing({"type": "turn.started"}), Failure.SERVER),
        ("gemini", printing({"error": {"message": "429"}}), Failure.RATE_LIMIT),
        ("gemini", "echo '[]'", Failure.SERVER),
    ],
)
def test_a_failure_is_named(ask, program, script, failure):
    answer = ask(program, script)
    assert (answer.value, answer.failure) == (None, failure)


def test_a_missing_program_names_the_fix(ask):
    with pytest.raises(UsageError, match="needs the `codex` command"):
        ask("codex", "")


def test_a_time_out_ends_the_programs_children_too(ask, tmp_path):
    os.mkfifo(tmp_path / "alive")
    reader = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    answer = ask("claude", f"(echo started; exec sleep 60) > {tmp_path}/alive & wait", timeout=0.5)
    assert answer.failure == Failure.TIMEOUT
    assert os.read(reader, 100) == b"started\n"
    time.sleep(0.1)
    assert os.read(reader, 100) == b""  # with a writer still alive this would raise
    os.close(reader)
