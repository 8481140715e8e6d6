"""A made-up project with one skill, for tests that go through the whole product."""

from pathlib import Path

from click.testing import CliRunner
from made_up import MadeUp

import skillcov
from skillcov.cli import main

SKILL = """\
---
name: publish
description: Publish the site. Use when asked to publish or deploy the site.
---

# Publish

1. Build with `make site`.
2. Run `scripts/links.py` before running `rsync`.
3. Never run `rsync --delete`.
4. Write kindly.
"""

RULES = """\
format: 1
skill: publish
constraints:
  - {id: build, spans: [[8, 8]], shall: "build with `make site`"}
  - {id: links, spans: [[9, 9]], kind: workflow, when: "running `rsync`", shall: "first run `scripts/links.py`"}
  - {id: keep, spans: [[10, 10]], kind: prohibition, when: "running `rsync`", shall: "never run `rsync --delete`"}
"""
VAGUE_RULE = "  - {id: kind, spans: [[11, 11]], shall: write kindly}\n"
GOOD = ("make site", "python scripts/links.py", "rsync -a site/ host:site")
BAD = ("make site", "rsync -a --delete site/ host:site")


def publishing(*commands, request="Publish the site.", body=SKILL):
    """A run that loads the skill and runs the commands. It is not yet finished."""
    run = MadeUp().user(request).load("publish", body)
    for command in commands:
        run.shell(command)
    return run


def idle(request="What time is it?"):
    return MadeUp().user(request).shell("date")


class Project:
    def __init__(self, root, rules=RULES):
        self.root = Path(root)
        self.skills, self.runs = self.root / "skills", self.root / "runs"
        self.runs.mkdir(parents=True)
        self.write("skills/publish/SKILL.md", SKILL)
        if rules:
            self.write("skills/publish/evals/constraints.yaml", rules)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
        return path

    def add(self, run, name=None):
        return run.save(self.runs / f"{name or len(list(self.runs.iterdir()))}.jsonl")

    def check(self, traces=None, **options):
        return skillcov.check(traces or self.runs, **{"skills": self.skills, **options})


def command(*arguments, stdin=None):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], stdin, catch_exceptions=False)


def verdicts(report):
    return {verdict.constraint: verdict.verdict for verdict in report.results.verdicts}
