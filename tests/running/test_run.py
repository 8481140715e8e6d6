import json
import os
import shlex
from pathlib import Path

import pytest
from llm_server import Reply, Server
from made_up import MadeUp
from manual import blocks
from project import SKILL, command
from stand_in_agent import act

import skillcov
from skillcov import UsageError
from skillcov.cases import read_cases
from skillcov.running.case_files import entry_of, write_entries

BUILD, SYNC = "Build the site.", "Send the site off with rsync."


def unmet(report):
    return {(item.gate, item.state) for item in report.analysis.decision.items if item.state != "held"}


def test_each_run_has_a_new_workspace_with_its_files_and_the_skill_but_not_its_evals(bench):
    bench.project.write("data/a.txt", "a")
    bench.project.write("skills/publish/scripts/links.py", "")
    bench.cases({"prompt": BUILD, "files": ["data"]}, SYNC)
    report = bench.run(install_in="kit")
    assert report.passed
    assert str(report.analysis.coverage) == "100%"
    first, second = bench.calls
    assert first["files"] == ["data/a.txt", "kit/publish/SKILL.md", "kit/publish/scripts/links.py"]
    assert second["files"] == first["files"][1:]
    assert first["cwd"] != second["cwd"]
    assert not Path(first["cwd"]).exists()
    assert skillcov.check(".skillcov/runs", cases="cases.json").passed


def test_a_skill_that_is_the_project_takes_along_no_cases_runs_or_results(bench, monkeypatch):
    bench.cases(BUILD, name="skills/publish/tests.json")
    monkeypatch.chdir("skills/publish")
    agent = bench.agent.replace("agent.py", "../../agent.py")
    for _ in range(2):
        bench.run(agent_command=agent, cases="tests.json", out="out", install_in="kit").write(json="results.json")
    assert [call["files"] for call in bench.calls] == [["kit/publish/SKILL.md"]]


def test_skill_creators_layout_needs_no_option(bench):
    bench.project.write("skills/publish/evals/files/a.txt", "a")
    bench.cases({"prompt": BUILD, "files": ["evals/files/a.txt"]}, name="skills/publish/evals/evals.json")
    assert bench.run(cases=()).passed
    assert "evals/files/a.txt" in bench.calls[0]["files"]


def test_a_prompt_reaches_no_shell(bench):
    prompt = f"Build the site. $(touch {bench.diary}/a) `touch {bench.diary}/b`; 'é\" \n--help"
    bench.cases(prompt)
    assert bench.run().passed
    assert bench.calls[0]["prompt"] == prompt
    assert os.listdir(bench.diary) == ["calls"]  # noqa: PTH208


@pytest.mark.parametrize("name", ["../secret", "/etc/hostname", "a\\..\\..\\secret", "C:/x", "link", "folder", "gone"])
def test_files_cannot_escape_and_nothing_runs(bench, name):
    secret = bench.project.write("secret", "s")
    file = bench.cases(BUILD, {"prompt": SYNC, "files": [name]}, name="suite/cases.json")
    (file.parent / "link").symlink_to(secret)
    (file.parent / "folder").mkdir()
    (file.parent / "folder/deep").symlink_to(secret)
    with pytest.raises(UsageError, match="case 2"):
        bench.run(cases=file)
    assert not bench.calls


@pytest.mark.parametrize(
    "options",
    [
        {"max_violations": 0},
        {"calibration": "missing.json"},
        {"constraints": "missing"},
        {"repeats": 0},
        {"timeout": float("nan")},
        {"install_in": "../x"},
        {"skip_permissions": True},
        {"agent": "codex"},
        {"agent": "nobody", "agent_command": None},
        {"agent_command": "no-such-program"},
        {"agent_command": "'open"},
    ],
)
def test_wrong_usage_shows_before_any_run(bench, options):
    bench.cases(BUILD)
    with pytest.raises(UsageError):
        bench.run(**options)
    assert not bench.calls


@pytest.mark.parametrize("word", ["crash", "silent", "limited"])
@pytest.mark.parametrize("should_trigger", [True, False])
def test_an_agent_that_fails_makes_its_case_incomplete(bench, word, should_trigger):
    bench.cases({"query": f"{BUILD if should_trigger else 'The time?'} {word}", "should_trigger": should_trigger})
    assert unmet(bench.run(repeats=1)) == {("case 1", "incomplete")}


def test_a_trial_without_a_record_or_never_run_counts_against_finished_repeats(bench):
    bench.cases({"query": "The time? second fails", "should_trigger": False})
    assert unmet(bench.run()) == {("case 1", "incomplete")}
    assert bench.run().passed
    assert len(bench.calls) == 4
    assert unmet(bench.run(repeats=5, max_runs=1)) == {("case 1", "incomplete")}
    assert unmet(skillcov.check(".skillcov/runs", cases="cases.json")) == {("case 1", "incomplete")}


def test_the_agents_complaint_is_shown_and_masked(bench):
    bench.cases(f"{BUILD} silent loudly")
    result = bench.command()
    assert result.exit_code == 3
    assert "ended with status 1: no login" in result.output
    kept = "".join(path.read_text() for path in Path(".skillcov").rglob("*") if path.is_file())
    assert "abcdef123456789" not in result.output + kept


@pytest.mark.parametrize("changed", ["cases.json", "data.txt", "skills/publish/SKILL.md", "agent.py", None])
def test_resuming_reuses_a_trial_only_while_nothing_has_changed(bench, changed):
    bench.project.write("data.txt", "site")
    bench.cases({"prompt": BUILD, "files": ["data.txt"]})
    (first,) = bench.run().results.traces
    kept = {path: path.read_bytes() for path in Path(first.path).rglob("*") if path.is_file()}
    if changed:
        Path(changed).write_text(Path(changed).read_text().replace("the site", "our site") + "\n")
    (second,) = bench.run().results.traces
    assert len(bench.calls) == (2 if changed else 1)
    assert (second.path != first.path) == bool(changed)
    assert {path: path.read_bytes() for path in kept} == kept


def test_fresh_keeps_the_earlier_trial_and_a_baseline_outlives_an_edit(bench):
    bench.cases(SYNC)
    (old,) = bench.run(baseline=True).results.traces[:1]
    bench.project.write("skills/publish/SKILL.md", SKILL + "\nThanks.\n")
    bench.run(baseline=True)
    assert len(bench.calls) == 3
    newest = bench.run(fresh=True).results.traces
    assert Path(old.path).is_dir()
    assert bench.run().results.traces == newest


def test_repeats_and_the_baseline_are_shown_again_from_saved_results(bench):
    bench.cases(SYNC)
    result = bench.command("--repeats", 2, "--baseline", "-j", 4, "--json", "results.json")
    assert result.exit_code == 0
    assert sum(bool(call["files"]) for call in bench.calls) == 2
    shown = command("report", "results.json").output
    assert all(words in shown for words in ("pass^2", "Kept anyway: 1 rule", "Followed more with the skill"))
    assert json.loads(Path("results.json").read_text())["summary"]["baseline"]["runs"] == 2


def test_several_cases_files_and_the_settings(bench):
    bench.cases(BUILD)
    bench.cases(SYNC, name="more.json")
    assert [case.id for case in bench.run(cases=["cases.json", "more.json"]).results.cases] == ["1", "2-1"]
    bench.project.write("skillcov.toml", 'cases = "cases.json"\nmin-coverage = 100\n')
    assert command("run", "--agent-command", bench.agent).exit_code == 1


def test_cases_are_written_as_they_were_read(tmp_path):
    entries = [
        {"id": "007", "query": "a", "should_trigger": False},
        {"query": "b", "should_trigger": True},
        {"prompt": "c", "expected_skill": None},
        {"prompt": "d", "expected_skill": ["x", "y"], "acceptable_skills": ["z"], "assertions": ["e"], "files": ["f"]},
    ]
    write_entries(tmp_path / "a.json", entries)
    cases = read_cases(tmp_path / "a.json", ["publish"])
    write_entries(tmp_path / "b.json", list(map(entry_of, cases)))
    assert read_cases(tmp_path / "b.json") == cases


def function_agent(task):
    assert Path.cwd() == task.workspace
    Path("left.txt").write_text("x")
    if "raise" in task.prompt:
        raise RuntimeError("rate limit")
    if "die" in task.prompt:
        os._exit(9)
    return act(task.prompt, task.skills).finish().records


def test_a_function_as_the_agent(bench):
    bench.cases(SYNC, f"{BUILD} raise", f"{BUILD} die")
    report = skillcov.run(function_agent, cases="cases.json", jobs=3)
    assert unmet(report) == {("case 2", "incomplete"), ("case 3", "incomplete")}
    assert str(report.analysis.coverage) == "100%"
    assert not Path("left.txt").exists()


def test_a_functions_trials_are_reused_only_under_a_version(bench):
    bench.cases(BUILD)
    versions = (None, None, "a", "a", "b")
    found = [skillcov.run(function_agent, cases="cases.json", agent_version=v).results.traces[0].path for v in versions]
    assert found[2] == found[3]
    assert len(set(found)) == 4


def test_a_replayed_session_is_not_taken_for_fewer_runs(bench):
    bench.cases(BUILD)
    session = "0b0e6f0c-52f1-4c6e-9d0a-3f5a1c2d7e01"
    records = MadeUp(session).user(BUILD).load("publish", SKILL).finish().records
    replay = [
        record | {"uuid": f"{session[:-2]}{number:02}", "parentUuid": None} for number, record in enumerate(records)
    ]
    report = skillcov.run(lambda task: replay, cases="cases.json", repeats=2)
    assert len(report.results.traces) == 2


def test_until_coverage_writes_and_runs_cases_but_leaves_the_users_alone(bench):
    before = bench.cases(BUILD).read_bytes()
    report = bench.run(until_coverage=100)
    assert report.passed
    assert len(bench.calls) == 2
    assert Path("cases.json").read_bytes() == before
    (written,) = Path(".skillcov/runs").rglob("evals.json")
    assert read_cases(written)[0].prompt == bench.calls[1]["prompt"]


def test_until_coverage_keeps_to_its_budget(bench):
    bench.cases(BUILD)
    result = bench.command("--until-coverage", 100, "--max-runs", 1)
    assert (result.exit_code, len(bench.calls)) == (1, 1)
    assert "budget of 1 run is spent" in result.output


def test_until_coverage_ends_when_new_cases_do_not_help(bench):
    def stubborn(task):
        return act(BUILD if task.prompt == BUILD else "No.", task.skills).finish().records

    bench.cases(BUILD)
    said = []
    report = skillcov.run(stubborn, cases="cases.json", until_coverage=100, notify=said.append)
    assert unmet(report) == {("min-coverage 100", "failed")}
    assert "no further case" in said[-1]


def test_a_folder_of_files_is_given_without_the_tests_in_it(bench):
    bench.cases({"prompt": BUILD, "files": ["."]})
    bench.run(install_in="kit")
    assert "agent.py" in bench.calls[0]["files"]
    assert not [name for name in bench.calls[0]["files"] if "evals" in name or "cases" in name or "skillcov" in name]


def test_a_workspace_that_cannot_be_made_is_incomplete(bench):
    bench.project.write("kit", "a file where the skills should go")
    bench.cases({"prompt": BUILD, "files": ["kit"]})
    result = bench.command("--install-in", "kit")
    assert result.exit_code == 3
    assert "File exists" in result.output


def test_the_agents_git_is_not_pointed_at_the_users_repository(bench, monkeypatch):
    def agent(task):
        assert "GIT_DIR" not in os.environ
        return function_agent(task)

    monkeypatch.setenv("GIT_DIR", str(bench.project.root / ".git"))
    bench.cases(BUILD)
    assert skillcov.run(agent, cases="cases.json").passed


@pytest.mark.parametrize(
    ("name", "switch"),
    [("claude", "--dangerously"), ("codex", "--dangerously"), ("gemini", "yolo"), ("opencode", "--auto")],
)
def test_permission_checks_go_off_only_when_asked(bench, monkeypatch, name, switch):
    program = bench.project.write(f"bin/{name}", f'#!/bin/sh\necho "$@" >> {bench.diary}/arguments\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    bench.cases(BUILD)
    for asked in (False, True):
        assert skillcov.run(name, cases="cases.json", skip_permissions=asked).status == 3
    lines = (bench.diary / "arguments").read_text().splitlines()
    assert [switch in line for line in lines] == [False, True]
    assert BUILD not in lines[0]


def test_until_coverage_with_a_scripted_model_shares_one_budget(bench):
    pytest.importorskip("pydantic_ai")
    case = {"prompt": "Mirror the site with rsync.", "files": [{"path": "site/a.html", "text": "<p>a"}]}
    bench.cases(BUILD)
    with Server(lambda body: Reply(json.dumps(case) if "write one test case" in body else "{}")) as server:
        judge = skillcov.JudgeOptions(judge="ollama:made-up", url=server.url, cache="off", retries=0)
        report = bench.run(until_coverage=100, judge=judge, install_in="kit")
    assert report.passed
    assert bench.calls[1]["prompt"].startswith(case["prompt"])
    assert "evals-files/2/site/a.html" in bench.calls[1]["files"]
    assert [spend.requests for spend in report.results.spend] == [len(server.received)]


def test_the_story_in_the_docs(bench):
    bench.cases(f"{BUILD} Be careless.")
    lines = blocks("docs/running.md", "sh")[0].replace("--agent codex", f"--agent-command {shlex.quote(bench.agent)}")
    assert [command(*shlex.split(line)[1:]).exit_code for line in lines.splitlines()] == [0] * 7
    tallies = [skillcov.read_results(f"{name}.json").analysis.tally for name in ("first", "second", "third")]
    assert [(tally.followed, tally.violated) for tally in tallies] == [(1, 0), (3, 1), (4, 0)]
    assert len(bench.calls) == 4
