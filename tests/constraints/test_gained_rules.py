import json

import pytest

from skillcov.constraints import ReviewedFile, constraints_for


@pytest.fixture
def accepted(notes):
    file = ReviewedFile.open(notes.skill)
    for rule in file.constraints.constraints:
        file.accept(rule.id)
    file.save()
    return notes


def gain(notes, rule="Sign the tag."):
    notes.replace("SKILL.md", "- Never run", f"- {rule}\n- Never run")


def counted(notes):
    return [(rule.shall, rule.reviewed) for rule in constraints_for(notes.skill).constraints]


def test_a_gained_rule_counts_just_as_extract_would_add_it(accepted):
    gain(accepted, "Run `make lint` before pushing.")
    before = constraints_for(accepted.skill).constraints
    assert [rule.reviewed for rule in before] == [True, True, True, False]
    accepted.run("extract")
    assert constraints_for(accepted.skill).constraints == before


def test_the_report_no_longer_says_reviewed(accepted, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps([{"role": "user", "content": "Hello"}]))
    assert "file, 3 reviewed" not in accepted.run("check", "run.json", "--skills").output
    gain(accepted)
    assert "file, 3 reviewed" in accepted.run("check", "run.json", "--skills").output


def test_a_rule_gained_in_a_referenced_file_counts(notes):
    notes.replace("SKILL.md", "## Rules", "Details: references/style.md\n\n## Rules")
    notes.write("references/style.md", "Never use emoji.\n")
    notes.run("extract")
    notes.write("references/style.md", "Never use emoji.\n\nSign the tag.\n")
    assert counted(notes)[-1] == ("sign the tag", False)


def test_dropped_and_reworded_rules_are_not_gained(notes):
    file = ReviewedFile.open(notes.skill)
    file.drop(file.entries[0].constraint.id)
    file.save()
    notes.replace("SKILL.md", "80 columns", "72 columns")
    rules = constraints_for(notes.skill)
    assert (len(rules.constraints), len(rules.stale)) == (2, 1)


def test_a_file_written_by_hand_is_taken_as_it_is_until_extract_has_run(notes):
    notes.write("evals/constraints.yaml", "# Ours\nconstraints:\n  - shall: be brief\n")
    gain(notes)
    assert counted(notes) == [("be brief", False)]
    notes.run("extract")
    assert notes.reviewed.read_text().startswith("# Ours\nextracted_from: x")
    gain(notes, "Date the notes.")
    assert counted(notes)[-1] == ("date the notes", False)


def test_an_unchanged_skill_is_not_extracted_again(accepted, monkeypatch):
    monkeypatch.delattr("skillcov.constraints.matching.match")
    accepted.write("SKILL.md", "\ufeff" + accepted.skill.text.replace("\n", "\r\n"))
    assert len(counted(accepted)) == 3


def test_audit_is_offered_the_gained_rule(accepted):
    gain(accepted)
    assert ReviewedFile.open(accepted.skill).constraints == constraints_for(accepted.skill)
