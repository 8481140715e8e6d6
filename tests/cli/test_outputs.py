"""No option that takes an output path costs the user a file."""

import json
from pathlib import Path

import pytest
from project import BAD, command, publishing

INPUTS = {
    "my-cases.json": json.dumps({"evals": [{"id": 1, "prompt": "Publish the site."}]}),
    "triggers.json": json.dumps([{"query": "Publish.", "should_trigger": True}], indent=2),
    "labels.jsonl": '{"format":1,"trace":"a","skill":"publish","constraint":"keep","verdict":"followed"}\n',
    "sheet.csv": "\ufefftrace;constraint;Label\r\na;keep;f\r\n",
    "replies.jsonl": '{"id": "1", "custom_id": "a", "response": {"body": {}}}\n',
    "agent.py": "print()\n",
}
WRITERS = [
    ("check", "runs", "--html"),
    ("check", "runs", "--judge-requests"),
    ("report", "saved.json", "--markdown"),
    ("diff", "saved.json", "saved.json", "--json"),
    ("gaps", "saved.json", "--json"),
    ("gaps", "saved.json", "--write"),
    ("strengthen", "saved.json", "--output"),
    ("calibrate", "saved.json", "--labels", "labels.jsonl", "--json"),
]


@pytest.fixture
def saved(project):
    project.add(publishing(*BAD).finish(), "a")
    project.check().write(json="saved.json")
    project.check().write(json="older.json")
    for name, text in INPUTS.items():
        project.write(name, text)
    return project


@pytest.mark.parametrize("writer", WRITERS, ids=" ".join)
def test_no_input_is_replaced(saved, writer):
    for name in (*INPUTS, "saved.json", "older.json", "runs/a.jsonl", "skills/publish/SKILL.md"):
        before = (saved.root / name).read_bytes()
        assert command(*writer, name).exit_code == 2, name
        assert (saved.root / name).read_bytes() == before, name


@pytest.mark.parametrize(
    "writer",
    [
        *(writer for writer in WRITERS if "--write" not in writer),
        *(("check", "runs", f"--{name}") for name in ("json", "csv", "sarif", "grading", "junit")),
    ],
    ids=" ".join,
)
def test_an_output_replaces_its_earlier_self(saved, writer):
    assert [command(*writer, "out").exit_code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    "arguments",
    [
        ("check", "runs", "--json", "out", "--judge-requests", "out"),
        ("diff", "saved.json", "older.json", "--json", "out", "--markdown", "./out"),
        ("gaps", "saved.json", "--json", "out", "--write", "out"),
        ("gaps", "saved.json", "--write", "-"),
        ("check", "runs", "--judge-requests", "-"),
    ],
)
def test_an_output_that_would_be_lost_is_refused(saved, arguments):
    assert command(*arguments).exit_code == 2
    assert not any((saved.root / name).exists() for name in ("out", "-"))


def test_the_refusal_comes_before_any_run_is_made(saved):
    result = command("run", "--cases", "my-cases.json", "--agent-command", "true", "--json", "labels.jsonl")
    assert result.exit_code == 2
    assert not (saved.root / ".skillcov").exists()


def test_a_report_that_cannot_be_written_leaves_no_claim_of_exit_0(saved):
    result = command("check", "runs", "--html", "skills")
    assert result.exit_code == 2
    assert "(exit 0)" not in result.output


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("combine --json 1.json 2.json 3.json", 2),
        ("report --json 1.json 2.json", 2),
        ("combine --json 1.json 1.json 2.json", 0),
        ("combine --json 1.json copy.json 2.json", 0),
    ],
)
def test_a_shard_is_replaced_only_by_results_that_hold_its_runs(project, arguments, status):
    for name in "123":
        project.check(project.add(publishing(*BAD, f"echo {name}").finish(), name)).write(json=f"{name}.json")
    project.write("copy.json", (project.root / "1.json").read_text("utf-8"))
    assert command(*arguments.split()).exit_code == status
    kept = json.loads((project.root / "1.json").read_bytes())["traces"]
    assert [Path(trace["path"]).stem for trace in kept] == (["1"] if status else ["1", "2"])
