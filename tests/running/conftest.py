import json
import shlex
import sys

import pytest
from manual import ROOT
from project import command

import skillcov


class Bench:
    """The made-up project with a made-up agent program, which keeps a diary of its calls."""

    def __init__(self, project):
        self.project, self.diary = project, project.root / "diary"
        self.diary.mkdir()
        script = project.write("agent.py", (ROOT / "tests/stand_in_agent.py").read_text())
        project.write("made_up.py", _made_up_without_skillcov())
        self.agent = shlex.join([sys.executable, script.name, str(self.diary)])

    def cases(self, *entries, name="cases.json"):
        evals = [{"prompt": entry} if isinstance(entry, str) else entry for entry in entries]
        return self.project.write(name, json.dumps({"evals": evals}))

    def run(self, **options):
        return skillcov.run(**{"agent_command": self.agent, "cases": "cases.json", **options})

    def command(self, *arguments):
        return command("run", "--agent-command", self.agent, "--cases", "cases.json", *arguments)

    @property
    def calls(self):
        file = self.diary / "calls"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def _made_up_without_skillcov():
    """So that the agent starts quickly."""
    lines = (ROOT / "tests/made_up.py").read_text().splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith(("from skillcov", "from msgspec")))


@pytest.fixture
def bench(project):
    return Bench(project)
