"""Real agents with a scripted model, in a network namespace that has only loopback."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from recorder.isolation import can_go_offline, clean_environment, offline
from recorder.producers import PRODUCERS
from recorder.producers.base import agents_folder


def play(story, name, root):
    installed = find_spec("strands") and find_spec("openai") if name == "strands" else PRODUCERS[name].installed
    if not installed or not can_go_offline():
        pytest.skip(f"needs {name} and a network namespace")
    done = subprocess.run(
        offline([sys.executable, Path(__file__).with_name("real_loop.py"), story, name, root]),
        env=clean_environment(root) | {"SKILLCOV_AGENTS": str(agents_folder())},
        capture_output=True,
        text=True,
        timeout=400,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", ["strands", "codex"])
def test_run_gaps_run_again_and_diff_raise_the_coverage(name, tmp_path):
    play("loop", name, tmp_path)


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini", "opencode"])
def test_a_preset_hides_personal_copies_keeps_its_checks_and_changes_no_setting(name, tmp_path):
    play("safety", name, tmp_path)


@pytest.mark.parametrize("name", ["claude-code", "codex", "opencode"])
def test_a_preset_keeps_the_record_that_shows_a_load_by_name(name, tmp_path):
    play("invoked", name, tmp_path)


def test_a_rate_limit_is_no_pass(tmp_path):
    play("limited", "codex", tmp_path)
