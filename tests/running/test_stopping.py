"""Time-outs, Ctrl-C and kills, with real processes."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from processes import HEED_CTRL_C, is_gone, wait_for
from stand_in_agent import hang

import skillcov

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="orphans are adopted on Linux only")


def started(bench):
    file = bench.diary / "pids"
    return list(map(int, file.read_text().split())) if file.exists() else []


@pytest.mark.parametrize("function", [False, True])
def test_a_time_out_ends_the_whole_tree(bench, function):
    bench.cases({"query": "The time? hang", "should_trigger": False})
    agent = {"agent": lambda task: hang(bench.diary), "agent_command": None} if function else {}
    report = bench.run(timeout=1.5, repeats=1, **agent)
    assert report.status == 3
    assert [trace.ending for trace in report.results.traces] == ["interrupted"]
    assert started(bench)
    assert all(map(is_gone, started(bench)))


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_kill_in_mid_run_loses_no_finished_trace(bench, how):
    bench.cases("Build the site.", "Build the site and hang.", "Build the site again.")
    arguments = ["run", "--agent-command", bench.agent, "--cases", "cases.json"]
    code = f"{HEED_CTRL_C}from skillcov.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", code, *arguments], stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: len(started(bench)) == 3)
        process.send_signal(getattr(signal, how))
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if how == "SIGINT" else -getattr(signal, how))
    assert all(map(is_gone, started(bench)))
    assert not any(Path(call["cwd"]).exists() for call in bench.calls)

    left = skillcov.check(".skillcov/runs", cases="cases.json")
    assert {t.case: t.ending for t in left.results.traces} == {"1": "finished", "2": "interrupted", "3": "cut"}
    assert left.status == 3

    (bench.diary / "calm").touch()
    assert bench.run().passed
    assert [call["prompt"] for call in bench.calls].count("Build the site.") == 1
    assert skillcov.check(".skillcov/runs", cases="cases.json").passed
