import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from project import BAD, GOOD, RULES, SKILL, command, publishing

import skillcov
from skillcov.constraints import constraints_for
from skillcov.skills import find_skills

FILE, YAML = Path("skills/publish/SKILL.md"), Path("skills/publish/evals/constraints.yaml")
FORMS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom-crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no-last-newline": lambda text: text.rstrip("\n"),
}


def rules():
    (skill,) = find_skills([FILE])
    lines = skill.text.split("\n")
    found = constraints_for(skill).constraints
    return [(c.id, c.when, c.shall, [lines[first - 1 : last] for first, last in c.spans]) for c in found]


def restated():
    return [line for line in FILE.read_text().splitlines() if line.startswith("- ")]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("tool", [("git", "apply"), ("patch", "-p1", "-i")], ids=lambda tool: tool[0])
@pytest.mark.parametrize("reviewed", [True, False])
def test_the_patch_applies_keeps_the_constraints_and_is_idempotent(project, form, tool, reviewed):
    if not shutil.which(tool[0]):
        pytest.skip(f"needs {tool[0]}")
    project.write(FILE, FORMS[form](SKILL))
    project.write(YAML, FORMS[form](RULES)) if reviewed else YAML.unlink()
    project.add(publishing(*BAD).finish())
    project.check().write(json="results.json")
    before, old = rules(), FILE.read_bytes()
    Path("fix.patch").write_bytes(command("strengthen", "results.json").stdout_bytes)
    assert FILE.read_bytes() == old
    subprocess.run([*tool, "fix.patch"], check=True, capture_output=True)
    new = FILE.read_bytes()
    assert new[: new.index(b"<!--")] + new[new.index(b"1. Build") :] == old
    assert (new.count(b"\r\n") == new.count(b"\n")) == ("crlf" in form)
    assert any("rsync --delete" in line for line in restated())
    assert rules() == before
    assert skillcov.strengthen("results.json").data == b""


def test_a_file_with_a_mark_and_no_title_in_a_folder_with_a_space(project):
    file = project.write("my skills/publish/SKILL.md", "\ufeffNever run `rsync --delete`.")
    project.add(publishing(*BAD, body="Never run `rsync --delete`.").finish())
    subprocess.run(["git", "apply"], input=skillcov.strengthen(project.runs, skills=file).data, check=True)
    assert file.read_text("utf-8").startswith("\ufeff<!-- skillcov")
    assert file.read_text("utf-8").endswith("-->\n\nNever run `rsync --delete`.")


def test_only_broken_rules_are_restated_the_most_broken_first_each_with_its_evidence(project):
    project.add(publishing(*BAD).finish(), "one")
    project.add(publishing(*GOOD[:2], BAD[1]).finish(), "two")
    patch = skillcov.strengthen(project.runs)
    assert b"Violated in 2 of 2" in patch.data
    assert b"two.jsonl:" in patch.data
    patch.apply()
    assert restated() == [
        "- When running `rsync`: never run `rsync --delete`.",
        "- When running `rsync`: first run `scripts/links.py`.",
    ]


def test_an_earlier_restatement_stays_and_a_changed_rule_is_named(project):
    first, second = (project.add(publishing(*run).finish()) for run in ((*GOOD[:2], BAD[1]), ("ls",)))
    reports = project.check(first), project.check(second)
    for report in reports:
        skillcov.strengthen(report).apply()
    assert restated() == ["- Build with `make site`.", "- When running `rsync`: never run `rsync --delete`."]
    YAML.write_text(YAML.read_text().replace("never run", "do not run"))
    patch = skillcov.strengthen(reports[0])
    assert (patch.data, patch.notes) == (b"", ("publish: the rule `keep` has changed since these runs.",))


def test_nothing_broken_gives_no_patch(project):
    project.add(publishing(*GOOD).finish())
    result = command("strengthen", project.runs, "--apply")
    assert (result.stdout, FILE.read_text()) == ("", SKILL)
    assert "3 of 3 pairs judged" in result.stderr


def test_diff_shows_that_it_helped(bench):
    bench.cases("Send the site off with rsync, careless.")
    bench.command("--json", "before.json")
    command("strengthen", "before.json", "--apply")
    bench.command("--json", "after.json")
    changes = command("diff", "before.json", "after.json", "--json", "-").stdout
    assert '"fixed"' in changes
    assert '"added"' not in changes


def test_the_shipped_skill_installs_and_passes_lint(tmp_path):
    install = [sys.executable, "-m", "skillcov.skill", tmp_path]
    subprocess.run(install, check=True, capture_output=True)
    assert "1 skill, 0 errors, 0 warnings" in command("lint", tmp_path).output
    (tmp_path / "skillcov/SKILL.md").write_text("mine")
    assert subprocess.run(install, check=False, capture_output=True).returncode == 2
    assert (tmp_path / "skillcov/SKILL.md").read_text() == "mine"


@pytest.mark.parametrize(("line", "avoidable"), [("2. Run", True), ("1. Build", False)])
def test_a_secret_near_the_patch_is_left_out_or_pointed_out(project, line, avoidable):
    secret = "ghp_" + "a1B2c3" * 6
    project.write(FILE, text := SKILL.replace(line, f"{line} with {secret},"))
    project.add(publishing(*BAD, body=text).finish())
    result = command("strengthen", "runs", "-o", "fix.patch")
    assert (secret not in Path("fix.patch").read_text()) == ("Do not share" not in result.output) == avoidable
    subprocess.run(["git", "apply", "fix.patch"], check=True, capture_output=True)
    assert restated()
