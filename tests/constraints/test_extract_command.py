import json

from project import command

from skillcov.constraints import ReviewedFile, constraints_for

FILE = "evals/constraints.yaml"
LINT, FORCE, WRAP = "run-make-lint-before-tagging", "never-run-git-push-force", "wrap-notes-80-columns"


def rules(notes):
    return {rule.id: rule for rule in constraints_for(notes.skill).constraints}


def changes(result):
    return [line.split()[0] for line in result.stdout.splitlines()[1:] if not line.startswith("  A stale")]


def test_the_file_holds_what_extraction_gives_and_a_second_run_changes_nothing(notes):
    on_the_spot = rules(notes)
    assert notes.run("extract", "--check").exit_code == 1
    assert notes.run("extract", "--check", "--existing").exit_code == 0
    assert not notes.reviewed.exists()
    assert "written (3 constraints, 0 reviewed, 3 new)" in notes.run("extract").output
    assert rules(notes) == on_the_spot
    assert "up to date" in notes.run("extract").output
    assert notes.run("extract", "--check").exit_code == 0


def test_a_changed_skill_keeps_ids_edits_comments_and_marks(notes):
    notes.run("extract")
    notes.replace(FILE, "shall: never run `git push --force`", "shall: never force a push  # mine\n    reviewed: true")
    notes.replace("SKILL.md", "- Run", "- Sign the tag.\n- Run")
    notes.replace("SKILL.md", "80 columns", "100 columns")
    before = notes.reviewed.read_bytes()
    assert notes.run("extract", "--check").exit_code == 1
    assert notes.reviewed.read_bytes() == before
    assert changes(notes.run("extract")) == ["moved", "moved", "reworded", "new"]
    now = rules(notes)
    assert (now[FORCE].shall, now[FORCE].reviewed, now[FORCE].spans) == ("never force a push", True, ((9, 9),))
    assert now[WRAP].shall == "wrap the notes at 100 columns"
    assert "# mine" in notes.reviewed.read_text("utf-8")
    assert notes.run("extract", "--check").exit_code == 0


def test_a_reviewed_rule_whose_text_changed_is_stale_until_pruned(notes):
    file = ReviewedFile.open(notes.skill)
    file.accept(WRAP)
    file.save()
    notes.replace("SKILL.md", "80 columns", "80 columns except in tables")
    assert changes(notes.run("extract")) == ["stale", "new"]
    assert constraints_for(notes.skill).stale == (WRAP,)
    assert notes.run("extract", "--check").exit_code == 1
    assert changes(notes.run("extract", "--prune")) == ["removed"]
    assert notes.run("extract", "--check").exit_code == 0


def test_dropped_and_split_rules_do_not_come_back(notes):
    file = ReviewedFile.open(notes.skill)
    file.drop(WRAP)
    parts = file.split(LINT, ["run `make lint`", "tag afterwards"])
    file.save()
    notes.replace("SKILL.md", "## Rules", "\n## Publishing a release")
    assert "new" not in changes(notes.run("extract"))
    assert set(rules(notes)) == {FORCE, *parts}


def test_entries_that_a_person_wrote_get_quotes_and_are_not_repeated(notes):
    notes.write(FILE, "constraints:\n  - {id: mine, spans: [[7, 8]], shall: be careful with git}\n")
    assert changes(notes.run("extract")) == ["quoted", "new"]
    notes.replace("SKILL.md", "## Rules", "\n\n## Rules")
    assert rules(notes)["mine"].spans == ((9, 10),)


def test_a_hook_may_pass_any_changed_file_of_the_skill(notes):
    notes.write("references/style.md", "Never use emoji.\n")
    notes.replace("SKILL.md", "## Rules", "See references/style.md.\n## Rules")
    notes.run("extract")
    notes.write("references/style.md", "Never use emoji.\nNever shout.\n")
    result = command("extract", "--check", "notes/references/style.md", "notes/SKILL.md")
    assert (result.exit_code, changes(result)) == (1, ["new"])


def test_a_folder_of_constraints_files_is_made(notes, tmp_path):
    notes.run("extract", "--constraints", "reviewed")
    assert len(constraints_for(notes.skill, [tmp_path / "reviewed"]).constraints) == 3
    assert (tmp_path / "reviewed/notes.yaml").exists()


def test_unused_lines_are_listed(notes):
    notes.replace("SKILL.md", "## Rules\n", "Releases are monthly.\n## Rules\n")
    assert notes.run("extract", "--unused").output == f"{notes.path / 'SKILL.md'}:5: Releases are monthly.\n"
    assert not notes.reviewed.exists()


def test_compiled_checks_are_written_once_and_corrections_stay(notes):
    notes.run("extract", "--with-checks")
    assert "--force" in json.dumps(rules(notes)[FORCE].check)
    file = ReviewedFile.open(notes.skill)
    file.set(FORCE, check={"never": "git push"})
    file.save()
    notes.run("extract", "--with-checks")
    assert rules(notes)[FORCE].check == {"never": "git push"}


def test_a_secret_is_not_written_and_its_rule_is_still_found(notes):
    secret = "ghp_" + "a1" * 12
    notes.replace("SKILL.md", "- Wrap", f"- Send `{secret}` as the key.\n- Wrap")
    notes.run("extract")
    assert "a1a1" not in notes.reviewed.read_text("utf-8")
    assert constraints_for(notes.skill).stale == ()
    assert notes.run("extract", "--check").exit_code == 0


def test_a_scripted_models_proposals_replace_the_extracted_rules_for_their_lines(notes, tmp_path):
    notes.run("extract")
    before = notes.reviewed.read_bytes()
    assert notes.run("extract", "--judge-requests", "asked.jsonl").exit_code == 0
    assert notes.reviewed.read_bytes() == before
    proposed = {"quote": "Wrap the notes at 80 columns", "line": 9, "kind": "artifact", "when": "", "check": ""}
    content = json.dumps({"constraints": [{**proposed, "shall": "keep lines within 80 columns"}]})
    body = {"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}
    asked = json.loads((tmp_path / "asked.jsonl").read_text("utf-8"))
    reply = {"custom_id": asked["custom_id"], "response": {"status_code": 200, "body": body}}
    (tmp_path / "replies.jsonl").write_text(json.dumps(reply))
    assert changes(notes.run("extract", "--judge-replies", "replies.jsonl")) == ["removed", "new"]
    assert set(rules(notes)) == {LINT, FORCE, "keep-lines-within-80-columns"}
    assert notes.run("extract", "--check").exit_code == 0
