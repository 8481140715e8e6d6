import sys

import duckdb
from manual import blocks
from project import BAD, GOOD, command, idle, publishing


def query(text):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        return connection.sql(text).fetchall()


def test_duckdb_reads_the_verdicts_with_their_runs(project):
    project.write("runs/t/agent/run.jsonl", publishing(*BAD).finish().text())
    project.write("runs/t/result.json", '{"task_name": "site", "rewards": {"reward": 0}}')
    project.add(publishing(*GOOD).finish())
    command("check", "runs", "--parquet", "v.parquet")
    assert query("SELECT verdict, count(*) FROM 'v.parquet' GROUP BY 1 ORDER BY 1") == [
        ("followed", 4),
        ("violated", 2),
    ]
    columns = "agent, model, task, succeeded, skill, shall, quote"
    assert query(f"SELECT {columns} FROM 'v.parquet' WHERE \"constraint\" = 'keep' AND verdict = 'violated'") == [
        ("claude-code", "made-up-model", "site", False, "publish", "never run `rsync --delete`", BAD[1])
    ]


def test_the_manuals_query(project):
    project.add(publishing(*BAD).finish())
    project.add(idle().finish())
    project.check().write(parquet="verdicts.parquet")
    assert query(*blocks("docs/scale.md", "sql")) == [
        ("made-up-model", "publish", 1, 2, 0),
        ("made-up-model", None, 0, 0, 1),
    ]


def test_what_was_not_judged_has_a_row(project):
    project.add(idle().finish(), "a")
    project.add(publishing(*GOOD).finish(), "b")
    project.write("runs/c.jsonl", "")
    command("loads", "runs", "--parquet", "v.parquet")
    rows = query("SELECT path[-7:], skill, verdict FROM 'v.parquet' ORDER BY 1")
    assert rows == [("a.jsonl", None, "no_load"), ("b.jsonl", "publish", "unjudged"), ("c.jsonl", None, "unread")]


def test_without_the_extra_the_other_reports_are_still_written(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = command("check", project.add(idle().finish()), "--parquet", "v.parquet", "--json", "out.json")
    assert (result.exit_code, "`parquet` extra" in result.output) == (2, True)
    assert (project.root / "out.json").exists()
