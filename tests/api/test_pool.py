import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from processes import HEED_CTRL_C, is_gone, wait_for
from project import BAD, GOOD, SKILL, publishing

import skillcov
from skillcov.api import rules, workers
from skillcov.reports.formats import render

# An outside format whose reader does to its own process what the record says.
TROUBLE = """
import os, pathlib, time
from skillcov.traces.formats import Format

FORMAT = Format("trouble", __name__, signature=lambda record: "trouble" in record)

def read(document, source, options):
    pathlib.Path(f"reading-{os.getpid()}").touch()
    if b"hang" in document.data:
        time.sleep(60)
    os._exit(1)
"""
A_THREAD = "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()\n"
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs process groups")
either_start = pytest.mark.parametrize("start", ["", A_THREAD], ids=["forked", "spawned"])


@pytest.fixture
def runs(project, monkeypatch):
    for number in range(6):
        project.add(publishing(*(GOOD, BAD)[number % 2]).finish())
    project.write("trouble.py", TROUBLE)
    project.write("trouble-1.dist-info/METADATA", "Name: trouble\nVersion: 1\n")
    project.write("trouble-1.dist-info/entry_points.txt", "[skillcov.formats]\ntrouble = trouble:FORMAT\n")
    monkeypatch.setattr(workers, "_BATCH_SOURCES", 2)
    return project


def started(project, start, *arguments):
    """The command, from a script with no `__main__` guard."""
    script = project.write("script.py", f"{HEED_CTRL_C}{start}print('started')\nfrom skillcov.cli import main\nmain()")
    command = [sys.executable, script, "check", "runs", "--workers", "2", "--json", "out.json", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True)


def gone(processes):
    return all(is_gone(process.pid) for process in processes)


@either_start
def test_a_file_that_kills_its_worker_is_unread_and_costs_no_other(runs, start):
    expected = skillcov.check("runs", cache=False).results
    runs.write("runs/fatal.jsonl", '{"trouble": "die"}\n')
    run = started(runs, start, "--require", "publish")
    output, errors = run.communicate(timeout=60)
    assert (run.returncode, errors, output.count("started")) == (3, "", 1)
    results = skillcov.read_results("out.json").results
    assert (results.traces, results.verdicts) == (expected.traces, expected.verdicts)
    assert [(problem.code, problem.unread) for problem in results.problems] == [("worker-died", True)]


def test_a_worker_that_is_killed_changes_no_result(runs):
    expected = runs.check(cache=False, workers=1).results
    killed = []

    def kill_once(done, total):
        for child in [] if killed else set(psutil.Process().children()) - others:
            killed.append(child.kill())

    others = set(psutil.Process().children())
    assert runs.check(workers=2, progress=kill_once).results == expected
    assert killed and set(psutil.Process().children()) == others


@posix_only
@either_start
def test_ctrl_c_ends_every_process_without_a_traceback(runs, start):
    runs.write("runs/slow.jsonl", '{"trouble": "hang"}\n')
    run = started(runs, start)
    wait_for(lambda: any(runs.root.glob("reading-*")))
    children = psutil.Process(run.pid).children()
    os.killpg(run.pid, signal.SIGINT)
    assert (run.communicate(timeout=30)[1], run.returncode) == ("Interrupted.\n", 130)
    assert children and gone(children)


@posix_only
def test_workers_do_not_outlive_a_killed_parent(runs):
    script = (
        "import os, psutil, skillcov\n"
        "def die(*_): print(*(child.pid for child in psutil.Process().children()), flush=True); os._exit(9)\n"
        "skillcov.check('runs', workers=2, progress=die)"
    )
    # The workers hold these pipes too, so this returns only when they have ended.
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=30)
    assert (len(run.stdout.split()), run.stderr) == (2, "")


def test_threads_may_check_at_once(runs):
    expected = runs.check(cache=False, workers=1).results
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda count: runs.check(workers=count).results, (1, 2, 1, 1, 1))) == [expected] * 5


def test_the_work_is_done_here_when_no_process_can_start(runs, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(runs.root / "python-that-is-gone"))
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(runs.check, workers=2).result().results == runs.check(cache=False, workers=1).results


def test_a_usage_error_comes_back_from_a_worker(runs):
    runs.add(publishing().load("other", "Never run `rm`.").finish())
    folder = runs.write("reviewed/other.yaml", "constraints: [").parent
    with pytest.raises(skillcov.UsageError, match=r"other\.yaml"):
        runs.check(workers=2, constraints=folder)


def test_skills_are_prepared_alike_in_a_pool(runs, monkeypatch):
    monkeypatch.setattr(rules, "_TEXT_FOR_A_PROCESS", 1)
    for name in "abc":
        runs.write(f"skills/{name}/SKILL.md", SKILL.replace("publish", name).replace("links", name))
    reports = (runs.check(workers=2), runs.check(workers=2), runs.check(workers=1, cache=False))
    assert len({render("json", report.analysis) for report in reports}) == 1
    for name in "bc":
        runs.write(f"skills/{name}/evals/constraints.yaml", "constraints: [")
    with pytest.raises(skillcov.UsageError, match=r"b.evals"):
        runs.check(workers=2)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_that_is_not_text_is_reported(runs):
    runs.add(publishing(*GOOD).finish(), os.fsdecode(b"caf\xe9"))
    runs.check(workers=2).write(json="out.json")
    assert len(skillcov.read_results("out.json").results.traces) == 7
