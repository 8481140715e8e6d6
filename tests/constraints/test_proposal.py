"""Scripted proposals. They test verification, never a model's skill."""

import json

import pytest
from batch_replies import through_files

from skillcov.constraints.proposal import Pending, propose_constraints
from skillcov.errors import UsageError
from skillcov.llm import JudgeOptions
from skillcov.model.skill import Document, Skill

TEXT = "---\nname: release\n---\n# Release\n\nRun `make test`\nbefore you tag.\n\nNever push with force.\n"
SKILL = Skill(name="release", text=TEXT, body_line=4)
CHECK = {"when": "git tag", "first": "make test"}


def proposed(folder, script, skill=SKILL, notes=None):
    def job(**files):
        try:
            return propose_constraints(skill, JudgeOptions(**files), ([] if notes is None else notes).append)
        except Pending:
            return None

    return through_files(folder, job, lambda _, question: {"constraints": script(question)})


def test_quotes_and_checks_are_verified(tmp_path):
    reply = [
        {"line": 9, "quote": "Never push with force.", "shall": "not force", "check": '{"python": "import os"}'},
        {"line": 1, "quote": "Run `make test` before you tag.", "shall": "test first", "check": json.dumps(CHECK)},
        {"line": 6, "quote": "Run `make test`", "shall": "Test first"},
        {"line": 6, "quote": "Always sign the tag.", "shall": "sign the tag"},
        {"line": 6, "quote": "you", "shall": "be kind"},
    ]
    notes = []
    constraints, _ = proposed(tmp_path, lambda _: reply, notes=notes)
    assert [(c.id, c.spans, c.check) for c in constraints] == [
        ("test-first", ((6, 7),), CHECK),
        ("not-force", ((9, 9),), None),
    ]
    assert constraints[0].quote == "Run `make test`\nbefore you tag."
    assert "discarded 2 whose quote is not in the file, and 1 invalid checks" in notes[-1]


def test_a_long_skill_and_its_references_are_asked_about_in_parts(tmp_path):
    lines = [f"Keep rule number {number} in mind at all times." for number in range(600)]
    skill = Skill(name="long", text="\n".join(lines), references=(Document("more.md", "Keep this one too."),))

    def script(question):
        found = [line.split(" ", 1) for line in question.split("\n") if "Keep" in line]
        return [{"line": number, "quote": text, "shall": text} for number, text in found]

    constraints, asked = proposed(tmp_path, script, skill)
    assert len(asked) > 3
    assert [(c.file, c.spans[0][0]) for c in constraints] == [*(("", n) for n in range(1, 601)), ("more.md", 1)]


def test_no_short_list_comes_of_a_failed_request_or_a_model_that_invents(tmp_path):
    with pytest.raises(UsageError, match="most of the model's constraints are not in the skill"):
        proposed(tmp_path, lambda _: [{"quote": "Always sign the tag.", "shall": "sign"}])
    (tmp_path / "replies.jsonl").write_text("")
    with pytest.raises(UsageError, match="no constraints were proposed") as raised:
        propose_constraints(SKILL, JudgeOptions(replies=str(tmp_path / "replies.jsonl")), print)
    assert not isinstance(raised.value, Pending)
