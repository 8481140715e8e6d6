import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from made_up import MadeUp
from project import BAD, GOOD, RULES, SKILL, command, publishing, verdicts

import skillcov
from skillcov.api import fingerprints, orders, rules, store
from skillcov.judging import examiner
from skillcov.traces import find, read
from skillcov.traces.witness import watching

RECORDINGS = Path(__file__).parent.parent / "recordings"


@pytest.fixture(autouse=True, scope="module")
def settled_code():
    """An edit to the source while the tests run would switch the cache off."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(skillcov, "IMPORTED_AT", float("inf"))
        fingerprints.own_code.cache_clear()
        yield


@pytest.fixture
def examined(monkeypatch):
    """The names of the files that were really read, rather than taken from the cache."""
    names = []
    monkeypatch.setattr(examiner, "read", lambda source, how: names.append(Path(source.path).name) or read(source, how))
    return names


def cache_files():
    return sorted(Path.home().glob(".cache/skillcov/reruns/*"))


def edit_unseen(path, old, new):
    """With the size and the time of the file unchanged."""
    before = path.stat()
    assert len(old) == len(new) and old in path.read_text("utf-8")
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def after_change(project, change, **options):
    """The report after `change`, which must differ from the one before and equal one made with no cache."""
    before = project.check(**options).results
    change()
    report = project.check(**options)
    assert before != report.results == project.check(**options, cache=False).results
    return report


def test_a_rerun_reads_only_what_changed(project, examined):
    paths = [project.add(publishing(*GOOD).finish(), name) for name in "abc"]
    first = project.check().results
    examined.clear()
    os.utime(paths[0])
    assert (project.check().results, examined) == (first, [])
    edit_unseen(paths[1], "make site", "make cake")
    paths[2].unlink()
    results = project.check().results
    assert examined == ["b.jsonl"]
    assert results == project.check(cache=False).results


def test_the_cache_can_be_turned_off(project, examined):
    project.add(publishing(*GOOD).finish(), "a")
    command("check", "runs", "--no-cache")
    project.write("skillcov.toml", "cache = false\n")
    command("check", "runs")
    assert (examined, cache_files()) == (["a.jsonl"] * 2, [])


def test_an_edited_skill_is_noticed(project):
    project.add(publishing(*BAD).finish())
    after_change(project, lambda: edit_unseen(project.skills / "publish/SKILL.md", "Never run", "Maybe run"))


def test_edited_constraints_are_noticed(project):
    project.add(publishing(*GOOD).finish())
    file = project.skills / "publish/evals/constraints.yaml"
    assert verdicts(after_change(project, lambda: edit_unseen(file, "make site", "make cake")))["build"] != "followed"


def test_an_edit_to_a_file_that_constraints_point_into_is_noticed(project):
    script = project.write("skills/publish/notes.txt", "Use a dry run.\nNothing else.\n")
    project.write(
        "skills/publish/evals/constraints.yaml", RULES + "  - {file: notes.txt, quote: Use a dry run., shall: a}\n"
    )
    project.add(publishing(*GOOD).finish())
    assert after_change(project, lambda: edit_unseen(script, "a dry run", "something")).results.skills[0].stale


def test_constraints_for_a_skill_that_only_traces_hold_are_noticed(project):
    project.add(MadeUp().user("Go.").load("other", SKILL).shell(BAD[1]).finish())
    file = project.write("reviewed/other.yaml", "constraints:\n  - shall: never run `rsync --delete`\n")
    after_change(project, lambda: edit_unseen(file, "--delete", "--update"), constraints=file.parent)


def test_edited_cases_are_noticed(project):
    project.add(publishing(*GOOD).finish())
    file = project.write("cases.json", '[{"query": "Publish the site.", "should_trigger": true}]')
    assert (
        not after_change(project, lambda: edit_unseen(file, "the site", "the book"), cases=file).results.traces[0].case
    )


def test_options_do_not_share_results(project):
    project.add(MadeUp().user("Go.").call("fetch_guide", {"name": "publish"}, SKILL.split("---")[2][:12]).finish())
    for options in ({}, {"load_tools": "fetch_guide:name"}):
        for function in (skillcov.check, skillcov.check_loads):
            results = function(project.runs, **options).results
            assert bool(results.traces[0].loads) == bool(options)
            assert results == function(project.runs, **options, cache=False).results


def test_a_moving_date_rereads_only_the_runs_that_it_passes(project, examined):
    for month in (1, 5, 9):
        project.add(MadeUp(started=f"2026-0{month}-05T10:00:00Z").user("Hi").finish(), f"month-{month}")
    project.check(since=datetime(2026, 3, 1))
    for month, kept in ((7, 1), (2, 2)):
        examined.clear()
        assert len(project.check(since=datetime(2026, month, 1)).results.traces) == kept
        assert examined == ["month-5.jsonl"]


def test_a_companion_that_appears_is_noticed(project, examined):
    preview = "<persisted-output>\nOutput too large (1MB). Full output saved to: /x/tool-results/big.txt\n"
    project.add(publishing().shell("make site", preview).finish(), "s")
    project.check()
    project.write("runs/s/tool-results/big.txt", "All built.")
    project.check()
    project.write("runs/s/tool-results/big.txt", "Not built.")
    project.check()
    project.check()
    assert examined == ["s.jsonl"] * 3


def test_a_trials_outcome_is_noticed(project):
    project.write("runs/t/agent/run.jsonl", publishing(*GOOD).finish().text())
    file = project.write("runs/t/result.json", '{"task_name": "site", "rewards": {"reward": 1}}')
    assert after_change(project, lambda: edit_unseen(file, "1", "0")).results.traces[0].run.succeeded is False


def test_readers_reach_files_only_through_storage():
    """Or the cache would not notice when such a file changes."""
    opened = None

    def hook(event, arguments):
        if opened is not None and event in ("open", "sqlite3.connect", "os.listdir", "os.scandir"):
            opened.append(str(arguments[0]))

    sys.addaudithook(hook)
    sources = find([str(RECORDINGS)]).sources
    assert len(sources) > 20
    for source in sources:
        opened = []
        with watching() as witness:
            read(source)
        files, opened = {path for path in opened if str(RECORDINGS) in path}, None
        if witness.complete:
            seen = {look.arguments[0] for look in witness.looks if look.question in ("load", "peek", "names")}
            assert files and files <= seen


def test_another_installation_shares_nothing(project, examined, monkeypatch):
    project.add(publishing(*GOOD).finish(), "a")
    project.check()
    monkeypatch.setattr(orders, "installation", lambda: b"a worker with other libraries")
    project.check()
    assert examined == ["a.jsonl"] * 2


def test_the_fingerprint_follows_our_code_and_the_libraries(tmp_path, monkeypatch):
    package = shutil.copytree(skillcov.__path__[0], tmp_path / "skillcov")
    monkeypatch.setattr(skillcov, "__path__", [str(package)])
    monkeypatch.setattr(skillcov, "IMPORTED_AT", time.time() + 60)
    code, installation = fingerprints.own_code.__wrapped__, fingerprints.installation.__wrapped__
    before = code()
    edit_unseen(package / "traces/formats/claude.py", "end_turn", "end_tarn")
    assert b"" != code() != before
    monkeypatch.setattr(skillcov, "IMPORTED_AT", 0)
    assert code() == b""
    monkeypatch.syspath_prepend(tmp_path)
    before = installation()
    (tmp_path / "parser-2.0.dist-info").mkdir()
    assert installation() != before


def test_an_unread_file_is_tried_again(project, examined):
    project.write("runs/a.jsonl", '{"sessionId": "x", "parentUuid": nul')
    assert [project.check().analysis.evaluation.unread for _ in range(2)] == [1, 1]
    assert examined == ["a.jsonl"] * 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"no database" * 999,
        lambda data: data.replace(b"violated", b"followed"),
        lambda data: data.replace(b"kept", b"kep!"),
    ],
)
def test_a_damaged_cache_changes_nothing_and_heals(project, examined, damage):
    project.add(publishing(*BAD).finish())
    first = project.check().results
    for file in cache_files():
        file.write_bytes(damage(file.read_bytes()))
    rules._remembered.clear()
    assert project.check().results == project.check().results == first
    examined.clear()
    assert (project.check().results, examined) == (first, [])


def test_a_cache_that_cannot_be_made_or_is_locked_changes_nothing(project, monkeypatch):
    project.add(publishing(*BAD).finish())
    first = project.check().results
    monkeypatch.setattr(store, "_LOCK_SECONDS", 0.01)
    for file in cache_files():
        with closing(sqlite3.connect(file)) as other:
            other.execute("BEGIN EXCLUSIVE")
            assert project.check().results == first
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.write("a-file", "")))
    assert project.check().results == first


def test_a_read_only_cache_is_still_used(project, examined, monkeypatch):
    project.add(publishing(*BAD).finish(), "a")
    project.check()
    project.add(publishing(*GOOD).finish(), "b")
    connect = sqlite3.connect  # file modes do not bind a superuser
    monkeypatch.setattr(sqlite3, "connect", lambda path, **how: connect(f"{path.as_uri()}?mode=ro", uri=True, **how))
    assert len(project.check().results.traces) == 2
    assert examined == ["a.jsonl", "b.jsonl"]


def test_the_cache_is_bounded_and_private(monkeypatch):
    monkeypatch.setattr(store, "MAX_BYTES", 300_000)
    for name in (b"1", b"2", b"3", b"3", b"3", b"3", b"3"):
        with store.Store(name) as kept:
            kept.put(key := os.urandom(8), bytes(100_000))
        assert sum(file.stat().st_size for file in cache_files()) <= 300_000
    with store.Store(b"3") as kept:  # room was made by dropping what no run had asked for
        kept.put(key, b"new")
    with store.Store(b"3") as kept:
        assert kept.get(key) == b"new"
    assert os.name == "nt" or {file.stat().st_mode & 0o077 for file in cache_files()} == {0}


def test_runs_at_once_and_a_killed_run_leave_a_sound_cache(project):
    for number in range(40):
        project.add(publishing(*(GOOD, BAD)[number % 2]).finish())
    killed = "import os, skillcov.api.store as s; s._PENDING_BYTES = 0; s.Store._close = lambda _: os._exit(9); "
    script = "import skillcov, sys; skillcov.check('runs', skills='skills').write(json=sys.argv[1])"
    runs = [
        subprocess.Popen([sys.executable, "-c", start + script, f"{n}.json"])
        for n, start in enumerate(("", "", killed))
    ]
    assert [run.wait(60) for run in runs] == [0, 0, 9]
    expected = skillcov.check("runs", skills="skills", cache=False).results
    assert skillcov.read_results("0.json").results == skillcov.read_results("1.json").results == expected
    assert skillcov.check("runs", skills="skills").results == expected


@pytest.mark.parametrize("reviewed", [True, False])
def test_a_secret_in_a_skill_stays_out_of_the_cache(project, reviewed):
    rule, file = "run `deploy --token hunter2secret`", project.skills / "publish/evals/constraints.yaml"
    project.write("skills/publish/SKILL.md", f"{SKILL}5. Always {rule}.\n")
    file.write_text(f'{RULES}  - {{id: deploy, spans: [[12, 12]], shall: "{rule}"}}\n')
    if not reviewed:
        file.unlink()
    project.add(publishing("deploy --token hunter2secret", body="").finish())
    first = project.check().results
    rules._remembered.clear()
    assert project.check().results == first == project.check(cache=False).results
    assert cache_files()
    assert not any(b"hunter2secret" in file.read_bytes() for file in cache_files())
