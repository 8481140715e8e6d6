import json
from pathlib import Path

import pytest

from skillcov.constraints.lint import CODES, lint

GOOD = "name: notes\ndescription: Writes notes."
FRONTMATTERS = [
    (GOOD, []),
    (f"{GOOD}\nlicense: MIT\ncompatibility: git\nallowed-tools: Read\nmetadata:\n  a: b", []),
    ("description: x", [("missing-name", 2)]),
    ("name: notes", [("missing-description", 2)]),
    ("name: other\ndescription: x", [("name-mismatch", 2)]),
    *(
        (f"name: {name}\ndescription: x", [("invalid-name", 2), ("name-mismatch", 2)])
        for name in ("No", "a--b", "a_b", "a" * 65)
    ),
    (f"name: notes\ndescription: {'x' * 1024}", []),
    (f"name: notes\ndescription: {'x' * 1025}", [("long-description", 3)]),
    (f"{GOOD}\ncompatibility: {'x' * 501}", [("invalid-compatibility", 4)]),
    (f"{GOOD}\nversion: 1", [("unknown-field", 4)]),
    (f"{GOOD}\nargument-hint: tag", [("client-field", 4)]),
    (f"{GOOD}\nmetadata:\n  version: 1.0", [("field-type", 4)]),
    ("name: notes\ndescription: Use when: tagging", [("invalid-frontmatter", 3)]),
    (f"{GOOD}\nname: notes", [("invalid-frontmatter", 4)]),
]
FILES = [
    *((f"---\n{fields}\n---\nBody.\n", found) for fields, found in FRONTMATTERS),
    ("Body.\n", [("no-frontmatter", 1)]),
    (f"---\n{GOOD}\nBody.\n", [("invalid-frontmatter", 1)]),
    (f"\ufeff---\n{GOOD}\n---\nBody.\n", [("invalid-frontmatter", 1)]),
    (f"---\n{GOOD}\n---\n", [("empty-body", 4)]),
    (f"---\n{GOOD}\n---\n" + "Line.\n" * 501, [("long-skill", 5)]),
]


def found(notes):
    return [(finding.code, finding.line) for finding in lint(notes.path / "SKILL.md")]


@pytest.mark.parametrize(("text", "wanted"), FILES, ids=range(len(FILES)))
def test_the_specification(notes, text, wanted):
    notes.write("SKILL.md", text)
    assert found(notes) == wanted


@pytest.mark.parametrize("text", [text for text, _ in FILES], ids=range(len(FILES)))
def test_we_reject_what_the_reference_validator_rejects(notes, text):
    skills_ref = pytest.importorskip("skills_ref")
    notes.write("SKILL.md", text)
    ours = any(CODES[code] == "error" or code == "client-field" for code, _ in found(notes))
    assert ours == bool(skills_ref.validate(notes.path))


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("Run `scripts/build.py`, see [it](scripts/build.py#L1) and [all](scripts/).", None),
        ("See [the site](https://example.com/references/a.md), [below](#top) and `[a](b.md)`.", None),
        ("Run `scripts/<name>.py` or `tools/scripts/other.py`.", None),
        ("Save the key to `scripts/key.json`.", None),
        ("```markdown\n[Docs](docs/a.md)\n```", None),
        ("See [the guide](guide.md).", "dead-reference"),
        ("Run `scripts/Build.py`.", "dead-reference"),
        ("Read references/style.md.", "dead-reference"),
        ("Run `${CLAUDE_SKILL_DIR}/bin/x.sh`.", "dead-reference"),
        ("Copy `assets/logo.png`.", "doubtful-reference"),
        ("Think deeply about the reader.", "unobservable"),
        ("Handle errors appropriately.", "unobservable"),
        ("Understand the schema by running `dump`.", None),
        ("Consider caching the result.", None),
    ],
)
def test_references_and_instructions(notes, line, code):
    notes.write("scripts/build.py", "")
    notes.write("SKILL.md", f"---\n{GOOD}\n---\n{line}\n")
    assert found(notes) == ([(code, 5)] if code else [])


def test_a_dead_link_in_a_reference_file_is_named_there(notes):
    notes.write("SKILL.md", f"---\n{GOOD}\n---\nSee references/a.md\n")
    notes.write("references/a.md", "[up](../SKILL.md)\n[gone](b.md)\n")
    [finding] = lint(notes.path / "SKILL.md")
    assert (finding.file, finding.line) == (str(notes.path / "references/a.md"), 2)


def test_errors_fail_and_warnings_only_when_strict(notes):
    assert notes.run("lint").output == "1 skill, 0 errors, 0 warnings\n"
    notes.replace("SKILL.md", "## Rules", "Think hard.")
    assert [notes.run("lint", *more).exit_code for more in ([], ["--strict"])] == [0, 1]
    notes.replace("SKILL.md", "name: notes", "name: other")
    result = notes.run("lint", "--json")
    assert result.exit_code == 1
    assert [finding["code"] for finding in json.loads(result.output)["findings"]] == ["name-mismatch", "unobservable"]
    assert notes.run("lint", "--ignore", "name-mismatch").exit_code == 0


def test_an_unreadable_skill_is_a_finding(notes):
    (notes.path / "SKILL.md").write_bytes(b"caf\xe9 au lait")
    assert [code for code, _ in found(notes)] == ["unreadable"]


def test_each_code_is_documented():
    page = (Path(__file__).parents[2] / "docs/lint.md").read_text("utf-8")
    assert [code for code, severity in CODES.items() if f"| `{code}` | {severity} |" not in page] == []
