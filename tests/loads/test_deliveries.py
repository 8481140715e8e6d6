"""Made-up runs in which a skill comes by a roundabout way, or something else comes in its place."""

import json

import pytest
from made_up import MadeUp
from traces.reading_help import chat, one

from skillcov.loads import LoadFinder
from skillcov.skills import skill_from_body
from skillcov.traces import ReadOptions

FRONTMATTER = "---\nname: brew\ndescription: Brew tea.\n---\n"
TEXT = FRONTMATTER + '\n# Brewing\n\nWarm the "good" pot first.\nNever boil green tea.\nServe it at once.\n'
PATH = "/app/skills/brew/SKILL.md"
GIVEN = [skill_from_body("brew", TEXT)]
EITHER = pytest.mark.parametrize("skills", [GIVEN, []])


def statuses(run, skills=GIVEN):
    data = run.finish().text() if isinstance(run, MadeUp) else run
    full, fast = (LoadFinder(skills).find(one(data, ReadOptions(loads_only=only))) for only in (False, True))
    assert [load.status for load in full] == [load.status for load in fast]
    assert all(load.skill == "brew" for load in full)
    return [load.status for load in full]


def asked():
    return MadeUp().user("Go.")


@EITHER
@pytest.mark.parametrize(
    ("result", "status"),
    [
        ("Permission denied", "failed"),
        ("Timed out after 30s", "failed"),
        ("The call was cancelled by the user.", "failed"),
        ('{"success": false, "message": "later"}', "failed"),
        ("{'ok': False}", "failed"),
        ('{"result": "Access denied"}', "failed"),
        ('Traceback (most recent call last):\n  File "a.py"\nKeyError: 1', "failed"),
        ("Fichier introuvable", "unresolved"),
        ("null", "unresolved"),
        ("Skill brew loaded.", "loaded"),
        ('{"success": true, "error": null}', "loaded"),
        (TEXT, "loaded"),
    ],
)
def test_what_a_load_tool_answers(result, status, skills):
    assert statuses(chat("load_skill", {"name": "brew"}, result), skills) == [status]


@pytest.mark.parametrize(
    ("result", "status"),
    [(FRONTMATTER, "unresolved"), ("Cannot do that. Try " + "another, " * 50, "failed")],
)
def test_an_answer_with_nothing_of_the_given_body(result, status):
    assert statuses(chat("load_skill", {"name": "brew"}, result)) == [status]


def test_a_one_line_skill_that_speaks_of_failure():
    skill = skill_from_body("brew", FRONTMATTER + "Do not ignore an error.\n")
    assert statuses(chat("load_skill", {"name": "brew"}, "Do not ignore an error."), [skill]) == ["loaded"]


@EITHER
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("read_file", {"path": PATH}), ("bash", {"command": f"cat {PATH}"}), ("load_skill", {"name": "brew"})],
)
@pytest.mark.parametrize(
    "result",
    [
        json.dumps(TEXT),
        json.dumps({"path": PATH, "content": TEXT, "ok": True}, indent=1),
        json.dumps([{"type": "text", "text": TEXT}]),
        json.dumps({"data": json.dumps({"text": TEXT})}),
        json.dumps(TEXT.splitlines()),
        repr({"stdout": TEXT, "returncode": 0}),
    ],
)
def test_a_serialised_body(result, tool, arguments, skills):
    (load,) = LoadFinder(skills).find(one(chat(tool, arguments, result)))
    assert (load.status, load.body.strip()) == ("loaded", TEXT.strip())


@pytest.mark.parametrize("command", ["cat old.json", "grep brew old.json"])
def test_json_that_quotes_a_skill_is_no_load(command):
    assert statuses(asked().shell(command, json.dumps({"content": TEXT}))) == []


@EITHER
def test_a_pointer_is_not_the_file(skills):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 120\n"
    assert statuses(asked().shell(f"cat {PATH}", pointer), skills) == ["unresolved"]


def test_other_things_in_the_place_of_the_body():
    assert statuses(asked().shell(f"cat {PATH}", "Sorry.\nRestarting.\nTry later.")) == ["unresolved"]
    assert "loaded" not in statuses(asked().shell(f"cat {PATH}", FRONTMATTER + "[output truncated]"))


@EITHER
def test_a_copy_stands_for_the_skill_until_it_changes(skills):
    def copied():
        return asked().shell(f"cp {PATH} /x")

    assert statuses(asked().shell(f"cp {PATH} /x && cat /x && rm /x", TEXT), skills) == ["loaded"]
    assert statuses(asked().shell(f"cat {PATH} > /x").shell("cat /x", TEXT), skills) == ["loaded"]
    assert statuses(copied().read("/x", TEXT), skills) == ["loaded"]
    assert statuses(copied(), skills) == []
    assert statuses(copied().shell("head -4 /x", FRONTMATTER), skills) == []
    assert statuses(copied().write("/x", "a").shell("cat /x", TEXT.replace("brew", "other")), skills) == []


def test_a_search_that_prints_the_whole_body():
    prefixed = "".join(f"{PATH}:{number}:{line}\n" for number, line in enumerate(TEXT.splitlines(), 1))
    assert statuses(asked().shell(f"grep -A50 ^name: {PATH}", TEXT[4:])) == ["loaded"]
    assert statuses(asked().shell(f"cat {PATH} | grep .", TEXT.replace("\n\n", "\n"))) == ["loaded"]
    assert statuses(asked().shell("grep -rn '' /app/skills/brew", prefixed)) == ["loaded"]
    assert statuses(asked().shell(f"grep -A6 ^name: {PATH}", TEXT[4:].partition("Never")[0])) == []


@EITHER
@pytest.mark.parametrize(
    ("path", "text", "found"), [(PATH, TEXT, ["loaded"]), (PATH, FRONTMATTER, []), ("/app/notes.md", TEXT, [])]
)
def test_an_attached_file(path, text, found, skills):
    attachment = {"type": "file", "filename": path, "content": {"type": "text", "file": {"content": text}}}
    assert statuses(asked().record("attachment", attachment=attachment), skills) == found
