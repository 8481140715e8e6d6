import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest
from manual import ROOT, blocks
from project import BAD, SKILL, command, publishing
from ruamel.yaml import YAML


def test_actionlint_accepts_the_documented_workflow_with_our_action(project):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    project.write("skillcov/action.yml", (ROOT / "action.yml").read_text())
    workflow = project.write(".github/workflows/skills.yml", blocks("docs/ci.md", "yaml")[0])
    assert subprocess.run(["actionlint"], check=False).returncode == 0
    workflow.write_text(workflow.read_text().replace("traces:", "tracks:"))
    assert subprocess.run(["actionlint"], capture_output=True, check=False).returncode == 1


def test_the_actions_check_step(project):
    project.add(publishing(*BAD).finish(), "a b")
    step = YAML(typ="safe").load(ROOT / "action.yml")["runs"]["steps"][-1]
    values = {
        "PYTHON": sys.executable,
        "INPUT_TRACES": "runs/a b.jsonl\n",
        "INPUT_SKILLS": "skills",
        "INPUT_OPTIONS": "--min-following fully --require '$(touch ran)'",
        "INPUT_REPORTS": "out",
    }
    assert values.keys() == step["env"].keys()
    files = {"GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "summary"}
    done = subprocess.run(["bash", "-ec", step["run"]], env=os.environ | values | files, check=False)
    assert (done.returncode, (project.root / "output").read_text()) == (1, "status=1\n")
    assert "publish" in (project.root / "summary").read_text("utf-8")
    assert json.loads((project.root / "out/results.json").read_text())["verdicts"]
    assert not (project.root / "ran").exists()


def test_the_pre_commit_hooks(project):
    hooks = {hook["id"]: shlex.split(hook["entry"])[1:] for hook in YAML().load(ROOT / ".pre-commit-hooks.yaml")}
    file = "skills/publish/SKILL.md"
    assert command("extract", file).exit_code == 0
    assert command(*hooks["skillcov-constraints"], file).exit_code == 0
    project.write(file, SKILL.replace("name: publish", "name: Not Valid") + "5. Run `make ping`.\n")
    assert [command(*words, file).exit_code for words in hooks.values()] == [1, 1]


@pytest.mark.parametrize(
    ("typed", "offered"), [("skillcov chec", "plain,check"), ("skillcov check --min-following m", "plain,mostly")]
)
def test_shell_completion(typed, offered):
    asked = {"_SKILLCOV_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    done = subprocess.run([sys.executable, "-m", "skillcov"], env=os.environ | asked, capture_output=True, text=True)
    assert offered in done.stdout.split()
