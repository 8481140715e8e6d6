import json
from importlib.resources import files

import pytest

from skillcov.constraints import ReviewedFile, constraints_for
from skillcov.constraints.schema import constraints_schema
from skillcov.errors import UsageError
from skillcov.skills import skill_from_body
from skillcov.skills.yaml_data import parse_yaml

FILE = "evals/constraints.yaml"
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]\n" for n in range(1, 12))


def test_only_shall_is_required(notes):
    notes.write(FILE, "constraints:\n- shall: run the tests\n- {id: 1.10, shall: no, kind: Usage, reviewed: yes}")
    first, second = constraints_for(notes.skill).constraints
    assert (first.id, first.spans, first.kind, first.reviewed) == ("run-tests", (), "obligation", False)
    assert (second.id, second.shall, second.kind, second.reviewed) == ("1.10", "no", "usage", True)


def test_a_given_folder_wins_then_the_skills_own_file_then_extraction(notes, tmp_path):
    (given := tmp_path / "given").mkdir()
    assert constraints_for(notes.skill, [given]).path == ""
    notes.write(FILE, "constraints: []")
    assert constraints_for(notes.skill, [given]).path == str(notes.reviewed)
    (given / "Notes.yml").write_text("constraints: []")
    assert constraints_for(notes.skill, [given]).path == str(given / "Notes.yml")
    with pytest.raises(UsageError, match="absent: cannot be read"):
        constraints_for(notes.skill, [tmp_path / "absent"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: the file is empty"),
        ("- shall: x", ":1: this is not a constraints file"),
        ("skill: notes\nformat: 2\nrules: []", ":2: format 2 is not known"),
        ("skill: other\nconstraints: []", ":1: the file is for `other`"),
        ("constraints:\n- shall: x\n  whne: y", ":3: the key `whne` is not known. Did you mean `when`"),
        ("constraints:\n- when: x", ":2: the constraint has no `shall`"),
        ("constraints:\n- {id: a, shall: x}\n- {id: a, shall: y}", ":3: the id `a` is already used on line 2"),
        ("constraints:\n- shall: x\n  shall: y", ":3: `shall` is given twice"),
        ("constraints:\n- shall: x\n  spans: [[9, 10]]", ":3: lines 9 to 10 are outside SKILL.md, which has 9"),
        ("constraints:\n- shall: x\n  spans: [7, 8]", ":3: a span must be a first and a last line"),
        ("constraints:\n- shall: x\n  spans: [[8, 7]]", ":3: a span must be"),
        ("constraints:\n- shall: x\n  file: ../other.md", ":2: the skill has no file `../other.md`"),
        ("constraints:\n- shall: x\n  kind: prohibiton", ":3: .* Did you mean `prohibition`"),
        ("constraints:\n- shall: x\n  check:\n    run: a\n    okk: true", ":5: this check cannot be used"),
        ("constraints:\n- shall: x\n- shall: `make` first", ":3: this is not valid YAML"),
        ('constraints:\n- shall: "open\n- shall: x\n', ":2: this is not valid YAML"),
        ("constraints:\n\t- shall: x", r":2: this is not valid YAML: .* in '\\t- shall: x'"),
        (BOMB, "aliases expand to more than"),
        ("constraints: " + "[" * 100 + "]" * 100, "nested more than 40 deep"),
        ("constraints: &a [*a]", "nothing before it defines"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named_with_their_line(notes, text, message):
    notes.write(FILE, text)
    with pytest.raises(UsageError, match=message):
        constraints_for(notes.skill)


def test_spans_follow_their_quote_and_stale_ones_are_named(notes):
    notes.write(
        FILE,
        "constraints:\n"
        "- {id: lint, shall: lint, spans: [[7, 7]], quote: Run `make lint` before tagging.}\n"
        "- {id: wrap, shall: wrap, spans: [[9, 9]], quote: at 80}\n"
        "- {id: gone, shall: x, quote: long gone, dropped: not a rule}\n",
    )
    notes.replace("SKILL.md", "- Run `make lint` before", "- New.\n- Run `make lint`\n  before")
    notes.replace("SKILL.md", "at 80", "at 800")
    found = constraints_for(notes.skill)
    assert [(rule.id, rule.spans) for rule in found.constraints] == [("lint", ((8, 9),)), ("wrap", ())]
    assert found.stale == ("wrap",)


def test_a_short_quote_keeps_its_longer_span(notes):
    notes.write(FILE, "constraints:\n- {shall: x, spans: [[7, 9]], quote: git push}")
    assert constraints_for(notes.skill).constraints[0].spans == ((7, 9),)


def test_a_body_from_a_trace_may_be_shorter_than_the_file(tmp_path):
    (tmp_path / "notes.yaml").write_text("constraints:\n- {shall: x, spans: [[9, 9]]}")
    assert constraints_for(skill_from_body("notes", "Short."), [tmp_path]).constraints[0].spans == ()


COMMENTED = """\
# head
constraints:
# above a
- id: a  # beside a
  shall: lint and tag
  spans:
  - [7, 7]
  check:
    run: make lint

# above b
- {shall: 'never force'}
# above c
-
  id: c
  shall: wrap
# foot
"""


def test_editing_keeps_comments_in_their_places(notes):
    notes.write(FILE, COMMENTED.replace("\n", "\r\n"))
    file = ReviewedFile.open(notes.skill)
    assert file.split("a", ["lint", "tag"]) == ("a", "tag")
    file.edit("never-force", shall="never force a push", kind="prohibition")
    file.drop("c", "only advice")
    file.save()
    assert notes.reviewed.read_bytes().decode().split("\r\n") == [
        *("# head", "constraints:", "# above a", "- id: a  # beside a", "  shall: lint"),
        *("  spans:", "  - [7, 7]", "  reviewed: true", "", "# above b"),
        "- {id: never-force, kind: prohibition, shall: 'never force a push', reviewed: true}",
        *("# above c", "- id: c", "  shall: wrap", "  dropped: only advice"),
        *("- id: tag", "  spans: [[7, 7]]", "  kind: obligation", "  shall: tag", "  reviewed: true", "# foot", ""),
    ]
    assert [rule.id for rule in constraints_for(notes.skill).constraints] == ["a", "never-force", "tag"]


def test_removing_entries_loses_no_comment_between_them(notes):
    notes.write(FILE, COMMENTED)
    file = ReviewedFile.open(notes.skill)
    for name in ("never-force", "a", "c"):
        file.remove(name)
        assert all(f"# {word}" in file.text for word in ("head", "above a", "above b", "above c", "foot"))
    assert file.constraints.constraints == ()


def test_a_file_that_changed_meanwhile_is_not_overwritten(notes):
    file = ReviewedFile.open(notes.skill)
    notes.write(FILE, "constraints: []  # mine")
    with pytest.raises(UsageError, match="changed meanwhile"):
        file.save()


def test_the_published_schema_is_current():
    assert (
        json.loads(files("skillcov").joinpath("schemas/constraints.schema.json").read_text("utf-8"))
        == constraints_schema()
    )


def test_the_schema_takes_what_we_write_and_refuses_a_bad_check(notes):
    jsonschema = pytest.importorskip("jsonschema")
    notes.run("extract", "--with-checks")
    data = parse_yaml(notes.reviewed.read_text("utf-8")).value
    jsonschema.validate(data, constraints_schema())
    data["constraints"][0]["check"] = {"rnu": "x"}
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, constraints_schema())
