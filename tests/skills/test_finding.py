import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillcov.errors import UsageError
from skillcov.skills import find_skills, plain_name, project_skills, skill_from_body

TEXT = "---\nname: notes\ndescription: Writes notes.\n---\n# Notes\n\nRun `make notes`.\n"


def write(path, content=TEXT):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    "content",
    [TEXT.encode(), TEXT.encode("utf-8-sig"), TEXT.replace("\n", "\r\n").encode(), TEXT.encode("utf-16")],
    ids=["plain", "bom", "crlf", "utf-16"],
)
def test_a_skill_reads_the_same_however_it_was_saved(tmp_path, content):
    write(tmp_path / "notes/SKILL.md", content)
    [skill] = find_skills([tmp_path])
    assert (skill.name, skill.text, skill.body_line, skill.description) == ("notes", TEXT, 5, "Writes notes.")


@pytest.mark.parametrize(
    ("field", "description"),
    [
        ("description: Use when: a tag is cut", "Use when: a tag is cut"),
        ("description: Use when:\n  a tag: is cut", "Use when: a tag: is cut"),
        ("description: >\n  Two\n  lines", "Two lines"),
        ('description: "Says \\"hi\\""', 'Says "hi"'),
        ("description: `make` wrapper", "`make` wrapper"),
        ("description: 发布说明：整理变更", "发布说明：整理变更"),
        ("Description: Capital key", "Capital key"),
        ("broken: [a\ndescription: Survives", "Survives"),
        ("description:", ""),
    ],
)
def test_descriptions_as_people_write_them(field, description):
    assert skill_from_body("x", f"---\n{field}\nother: 1\n---\nBody").description == description


def test_extra_keys_keep_their_types_and_another_name_is_an_alias():
    skill = skill_from_body("folder", "---\nname: Other\nhidden: true\ntools: [a, b]\nday: 2026-01-02\n---\n")
    assert skill.aliases == ("Other",)
    assert skill.frontmatter == {"name": "Other", "hidden": True, "tools": ["a", "b"], "day": "2026-01-02"}


@pytest.mark.parametrize("text", ["# Title\n", "---\nJust prose\n---\nMore", "---\nname: never closed\n"])
def test_without_frontmatter_all_is_body(text):
    skill = skill_from_body("x", text)
    assert (skill.body_line, skill.frontmatter) == (1, {})


def test_only_a_line_feed_ends_a_line():
    assert skill_from_body("x", "---\ndescription: a\u2028b\x0cc\n---\nBody").body_line == 4


@given(st.text(alphabet="ab:-[]{}&*!|>#'\" \n\t1", max_size=60))
def test_any_frontmatter_gives_plain_data(block):
    skill = skill_from_body("x", f"---\nkey: {block}\n---\n")
    assert json.loads(json.dumps(skill.frontmatter)) == skill.frontmatter


def test_a_folder_a_file_and_a_tree_give_the_same_skill(tmp_path, monkeypatch):
    file = write(tmp_path / "deep/er/notes/skill.md")
    assert find_skills([tmp_path]) == find_skills([file.parent]) == find_skills([file, tmp_path])
    monkeypatch.chdir(file.parent)
    assert [skill.name for skill in find_skills([Path()])] == ["notes"]


def test_copies_and_links_are_one_skill_and_the_reviewed_copy_is_kept(tmp_path):
    write(tmp_path / ".claude/skills/notes/SKILL.md")
    kept = write(tmp_path / ".codex/skills/notes/SKILL.md")
    write(kept.parent / "evals/constraints.yaml", "constraints: []")
    (tmp_path / ".gemini/skills").mkdir(parents=True)
    (tmp_path / ".gemini/skills/jotter").symlink_to(kept.parent)
    [skill] = find_skills(project_skills(tmp_path))
    assert (skill.path, skill.aliases) == (str(kept), ("jotter",))


def test_two_different_skills_of_one_name_are_refused(tmp_path):
    write(tmp_path / "a/notes/SKILL.md")
    write(tmp_path / "b/Notes/SKILL.md", TEXT + "More.\n")
    with pytest.raises(UsageError, match=r"b/Notes/SKILL\.md: two different skills .*a/notes/SKILL\.md"):
        find_skills([tmp_path])


def test_link_loops_end(tmp_path):
    write(tmp_path / "skills/notes/SKILL.md")
    write(tmp_path / "elsewhere/other/SKILL.md")
    (tmp_path / "skills/notes/up").symlink_to(tmp_path)
    (tmp_path / "skills/again").symlink_to(tmp_path / "skills")
    (tmp_path / "skills/knot").symlink_to(tmp_path / "skills/knot")
    [skill] = find_skills([tmp_path / "skills"])
    assert (skill.name, skill.bundled) == ("notes", ())


def test_a_nested_skill_counts_but_a_template_does_not(tmp_path):
    for folder in ("top", "top/inner", "top/templates/blank", "top/node_modules/x"):
        write(tmp_path / folder / "SKILL.md")
    assert [skill.name for skill in find_skills([tmp_path])] == ["inner", "top"]


def test_references_are_followed_but_never_out_of_the_folder(tmp_path):
    folder = tmp_path / "notes"
    write(folder / "SKILL.md", "See [style](references/style.md#top), `out.md`, ../secret.md. Update README.md.")
    write(folder / "references/style.md", "And [more](more.md).")
    for name in ("references/more.md", "unnamed.md", "README.md", "scripts/run.py", "../secret.md"):
        write(folder / name, "Text")
    (folder / "out.md").symlink_to(tmp_path / "secret.md")
    [skill] = find_skills([folder])
    assert [document.file for document in skill.references] == ["references/style.md", "references/more.md"]
    assert "scripts/run.py" in skill.bundled


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a/other.txt", b"", "no SKILL.md is in this folder"),
        ("a/SKILL.md", b"fine\ncaf\xe9", r"SKILL\.md:2: this is not UTF-8"),
        ("a/SKILL.md", b"text\0more", "not a text file"),
        ("a/SKILL.md", b"x" * (2 * 2**20 + 1), "larger than 2 MB"),
    ],
    ids=["none", "latin-1", "binary", "huge"],
)
def test_what_cannot_be_used_is_named(tmp_path, name, content, message):
    write(tmp_path / name, content)
    with pytest.raises(UsageError, match=message):
        find_skills([tmp_path])


def test_names_are_compared_without_prefix_or_case():
    assert plain_name("Plugin:PDF") == plain_name("pdf") == "pdf"


def test_an_ordinary_skill_needs_no_yaml_or_markdown_library():
    code = f"import sys, skillcov.skills as s; s.skill_from_body('x', {TEXT!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"ruamel.yaml", "markdown_it"} & set(loaded)
