import json
import re
from pathlib import Path

import pytest
from project import BAD, GOOD, RULES, SKILL, command, idle, publishing, verdicts
from report_text import report_text

from skillcov.reports.formats import FORMATS

ROOT = Path(__file__).parents[2]


def test_the_example_shows_a_pass_a_violation_a_gap_and_a_skipped_skill(monkeypatch):
    monkeypatch.chdir(ROOT)
    result = command("check", "examples/runs", "--skills", "examples/skills", "--cases", "examples/cases.json")
    assert result.exit_code == 1
    order = ["hotfix was never loaded", "drop-table.jsonl:", "alembic downgrade", "Not judged", "FAILED"]
    assert re.search(".*".join(order), result.output, re.DOTALL)
    assert re.search(r"sales-chart +1 +3 +100% +3 +0", result.output)


def test_a_long_report_fits_a_screen_and_is_plain_when_piped(project):
    for _ in range(60):
        project.add(publishing(*BAD).finish())
        project.add(idle().finish())
    short, full = (command("check", "runs", "--skills", "skills", "--require", "publish", *v) for v in ([], ["-v"]))
    assert len(short.output.splitlines()) < 40 < len(full.output.splitlines())
    assert "\x1b" not in short.output


def test_no_report_holds_a_secret_or_a_terminal_escape(project):
    secret = "ghp_" + "a1B2" * 9
    project.write("skills/publish/SKILL.md", f"{SKILL}\nUse the key {secret}.\n")
    run = publishing(f"rsync --delete a {secret} '\x1b[2J'", request=f"Publish with {secret}")
    project.add(run.load("other", f"Run `login {secret}`.").refused(secret).finish(secret))
    files = [word for name in FORMATS for word in (f"--{name}", f"out/{name}")]
    result = command("check", "runs", "--skills", "skills", "-v", *files)
    texts = [result.output, *(report_text(path.read_bytes()) for path in Path("out").iterdir())]
    assert len(texts) == len(FORMATS) + 1
    assert [text for text in texts if secret in text or "\x1b" in text] == []


def test_reports_are_written_whatever_the_status(project):
    project.add(publishing(*GOOD).finish())
    result = command("check", "runs", "--forbid", "nonesuch", "--json", "runs", "--markdown", "out.md")
    assert result.exit_code == 2
    assert "cannot be written" in result.stderr
    assert "publish" in Path("out.md").read_text("utf-8")


def test_standard_input_and_output(project):
    result = command("loads", "-", "--json", "-", stdin=publishing().finish().text())
    assert json.loads(result.stdout)["traces"][0]["loads"][0]["skill"] == "publish"


def test_with_no_arguments_it_finds_the_skills_and_the_logs(project, own_home):
    project.write(".claude/skills/publish/SKILL.md", SKILL)
    run = publishing(*GOOD).finish()
    for record in run.records:
        record["cwd"] = str(project.root)
    run.save(own_home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project.root)) / "one.jsonl")
    assert command("check", "--require", "publish", "--json", "out.json").exit_code == 0
    assert json.loads(Path("out.json").read_text())["skills"][0]["path"].endswith("publish/SKILL.md")
    assert command("check", "--since", "2099-01-01").exit_code == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--max-violations", "0"], "needs --min-judged"),
        (["--min-coverage", "0.8"], "Write 80"),
        (["--min-coverage", "nan"], "no percentage"),
        (["--require", " "], "empty name"),
        (["--skills", "nowhere"], "nowhere"),
        (["--constraints", "nowhere", "--skills", "skills"], "nowhere"),
        (["--since", "yesterday"], "7d"),
    ],
)
def test_wrong_usage(project, arguments, message):
    result = command("check", "runs", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_report_redraws_saved_results_under_their_gates_or_others(project):
    project.add(publishing(*BAD).finish())
    first = command("check", "runs", "--skills", "skills", "--min-following", "fully", "--json", "saved.json")
    again = command("report", "saved.json", "--json", "again.json")
    assert (again.exit_code, again.output) == (1, first.output)
    assert Path("again.json").read_bytes() == Path("saved.json").read_bytes()
    assert command("report", "saved.json", "--require", "publish").exit_code == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.update(format=2, traces="new shape"), "format 2"),
        (lambda data: data.pop("format"), "no results"),
        (lambda data: data["verdicts"].pop(), "damaged"),
        (lambda data: data["skills"].clear(), "damaged"),
    ],
)
def test_results_that_cannot_be_trusted_are_refused(project, change, message):
    project.add(publishing(*BAD).finish())
    data = json.loads(command("check", "runs", "--skills", "skills", "--json", "-").stdout)
    change(data)
    result = command("report", project.write("saved.json", json.dumps(data)))
    assert result.exit_code == 2
    assert message in result.stderr


def test_shards_of_different_skill_versions_are_not_combined(project):
    project.add(publishing(*GOOD).finish())
    command("check", "runs", "--skills", "skills", "--json", "a.json")
    project.write("skills/publish/SKILL.md", SKILL + "5. Rest.\n")
    command("check", "runs", "--skills", "skills", "--json", "b.json")
    assert "skillcov diff" in command("combine", "a.json", "b.json").stderr


@pytest.mark.parametrize("target", ["runs/0.jsonl", "skills/publish/SKILL.md", "skills/publish/evals/constraints.yaml"])
def test_a_report_never_replaces_an_input(project, target):
    project.add(publishing(*GOOD).finish())
    other = project.add(publishing(*BAD).finish())
    before = Path(target).read_bytes()
    assert command("check", "--json", target, other).exit_code == 2
    assert Path(target).read_bytes() == before


def test_every_report_may_replace_its_own_last_version(project):
    project.add(publishing(*BAD).finish())
    files = [word for name in FORMATS for word in (f"--{name}", f"out/{name}.json")]
    assert [command("check", "runs", *files).exit_code for _ in range(2)] == [0, 0]
    assert command("check", "runs", "--json", "same", "--html", "./same").exit_code == 2


def test_a_constraints_folder_is_used_under_another_separator_or_named_as_unused(project):
    project.write("skills/ship-it/SKILL.md", "Run `ship`.")
    project.write("used/Ship_It.yaml", "constraints: [{shall: wave}]")
    project.write("unused/other.yaml", "constraints: [{shall: wave}]")
    results = project.check(constraints=["unused", "used"]).results
    assert results.skills[1].constraints[0].shall == "wave"
    assert [problem.file for problem in results.problems] == ["unused"]


def test_a_pass_on_cases_says_which_expectations_it_left_out(project):
    project.add(publishing(*GOOD).finish())
    project.write("cases.json", json.dumps([{"prompt": "Publish the site.", "expectations": ["It is polite"]}]))
    assert "No gate looked at 1 written expectation" in command("check", "runs", "--cases", "cases.json").output


def test_no_break_spaces_in_a_rule_change_no_verdict(project):
    project.add(publishing(*BAD).finish())
    project.write("skills/publish/evals/constraints.yaml", re.sub(r"(make|rsync) ", "\\1\u00a0", RULES))
    assert verdicts(project.check()) == {"build": "followed", "links": "violated", "keep": "violated"}


def test_with_no_local_log_it_says_what_it_looked_for(project):
    result = command("check", "--since", "7d")
    assert result.exit_code == 3
    assert f"Found no agent's log of a run in {project.root} since" in result.stderr
    assert "skillcov check runs/" in result.stderr
    assert "Found no" not in command("check", "runs").output


def test_a_no_break_space_in_a_written_check_hides_no_violation(project):
    project.add(publishing(*BAD).finish())
    rule = "{id: keep, shall: keep the files, check: {never: rsync\u00a0--delete}}"
    project.write("skills/publish/evals/constraints.yaml", f"constraints:\n- {rule}\n")
    assert verdicts(project.check()) == {"keep": "violated"}
