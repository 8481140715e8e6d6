import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillcov.constraints.extraction import extract_constraints
from skillcov.constraints.quotes import SourceText
from skillcov.skills import find_skills, skill_from_body


def extract(text):
    return extract_constraints(skill_from_body("made-up", text))


def read(text):
    return [(rule.when, rule.shall) for rule in extract(text)]


@pytest.mark.parametrize(
    ("sentence", "when", "shall", "kind"),
    [
        ("Always use `uv` for installs.", "", "use `uv` for installs", "usage"),
        ("**NEVER** run `rm -rf *`.", "", "never run `rm -rf *`", "prohibition"),
        ("Don't edit the lock file.", "", "not edit the lock file", "prohibition"),
        ("You must not rename `__init__.py`.", "", "not rename `__init__.py`", "prohibition"),
        ("Don't forget to sign the tag.", "", "sign the tag", "obligation"),
        ("If the build fails, report the log.", "the build fails", "report the log", "obligation"),
        ("Ask the user if the tag exists.", "the tag exists", "ask the user", "obligation"),
        ("Check if the tag exists.", "", "check if the tag exists", "obligation"),
        ("When you add a route, document it.", "the agent adds a route", "document it", "obligation"),
        ("To publish a release, run `make ship`.", "publishing a release", "run `make ship`", "usage"),
        ("Before tagging, run `make test`.", "tagging", "run `make test` before tagging", "workflow"),
        ("Unless asked, do not push.", "", "not push unless asked", "prohibition"),
        ("Save the summary to `out.json`.", "", "save the summary to `out.json`", "artifact"),
        ("Titles must be short.", "", "ensure that titles are short", "obligation"),
        ("A title should not end in a dot.", "", "ensure that a title does not end in a dot", "prohibition"),
        ("Read [the guide](references/a.md).", "", "read the guide (`references/a.md`)", "obligation"),
        ("Lacquer the panel, e.g. with shellac.", "", "lacquer the panel, e.g. with shellac", "obligation"),
    ],
)
def test_sentences(sentence, when, shall, kind):
    assert [(rule.when, rule.shall, rule.kind) for rule in extract(sentence)] == [(when, shall, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "Test files are kept in the archive.",
        "This tool converts images.",
        "It is not necessary to sort the input.",
        "You don't need a licence.",
        "May not be installed.",
        "Use this skill when a release is due.",
        "## When to use\n\n- Convert a video\n- Crop a video",
        "# Title\n\nConvert videos to GIF.\n\n## About\n\nIt is quick.",
        "<!--\nNever ship this.\n\nNor this.\n-->",
        "The script prints:\n\n```\nok: 3 files\n```",
        "---\ndescription: Always run the tests.\n---\n",
    ],
)
def test_background_gives_nothing(text):
    assert read(text) == []


def test_one_obligation_each():
    assert read("Sign the new tag; never force the push. Build the wheel, then upload the sdist.") == [
        ("", "sign the new tag"),
        ("", "never force the push"),
        ("", "build the wheel"),
        ("", "upload the sdist after building the wheel"),
    ]


def test_otherwise_is_spelled_out():
    assert read("If a lock exists, use `npm ci`. Otherwise, use `npm i`.")[1] == (
        "it is not the case that a lock exists",
        "use `npm i`",
    )


def test_conditions_come_from_the_lead_in_or_the_heading():
    rules = extract("## Cutting a release\n\n- Sign the tag\n\nIf the upload fails:\n\n- Delete the tag\n")
    assert [(rule.when, rule.spans) for rule in rules] == [
        ("cutting a release", ((3, 3),)),
        ("the upload fails", ((7, 7), (5, 5))),
    ]


@pytest.mark.parametrize("lead", ["Never:", "**Don't:**", "## Anti-patterns", "### ❌ Don't"])
def test_a_negative_lead_in_negates_each_item(lead):
    rules = extract(f"{lead}\n\n- Skip the review\n- Push to main\n")
    assert [(rule.shall, rule.kind) for rule in rules] == [
        ("not skip the review", "prohibition"),
        ("not push to main", "prohibition"),
    ]


def test_a_remedy_among_anti_patterns_is_not_negated():
    assert read("## Anti-patterns\n\n- Skip the review. Request a second reader.")[1] == ("", "request a second reader")


def test_items_that_finish_their_lead_in_are_one_constraint():
    assert read("Include in the report:\n\n- the version\n- the date") == [
        ("", "include in the report: the version; the date")
    ]


def test_workflows_and_checklists():
    rules = extract("1. Fetch the tags\n2. Bump the version\n\nDone when\n\n- [ ] The changelog is current")
    assert [(rule.shall, rule.kind) for rule in rules] == [
        ("fetch the tags", "workflow"),
        ("bump the version", "workflow"),
        ("ensure this holds: The changelog is current", "obligation"),
    ]


def test_tables():
    fixes = "| Error | Fix |\n|-|-|\n| Lock held | Run `tool unlock` |\n"
    pairs = "| Don't | Do instead |\n|-|-|\n| Guess the path | Ask the user |\n"
    assert read(f"{fixes}\n{pairs}") == [
        ('the error is "Lock held"', "run `tool unlock`"),
        ("", "ask the user, instead of guessing the path"),
    ]


def test_code_belongs_to_the_sentence_before_it():
    [rule] = extract("Check the notes with:\n\n```bash\n$ notes verify \\\n    --strict\nok\n```")
    assert (rule.shall, rule.spans) == ("check the notes with `notes verify --strict`", ((1, 1), (3, 7)))


def test_the_right_way_after_a_prohibition_is_not_forbidden():
    rules = extract("Avoid `git add -A` in shared checkouts.\n\n```bash\ngit add notes.md\n```")
    assert [(rule.shall, rule.kind) for rule in rules] == [
        ("avoid `git add -A` in shared checkouts", "prohibition"),
        ("run `git add notes.md`", "usage"),
    ]


def test_do_and_do_not_examples():
    text = "## Parsing YAML\n\n```python\n# Bad\nyaml.load(text)\n\n# Good\ndata = yaml.safe_load(text)\n```"
    assert read(text) == [("parsing YAML", "not use `yaml.load(text)`; use `yaml.safe_load(text)` instead")]


def test_repeats_are_merged_but_opposites_and_other_values_are_not():
    rules = extract(
        "Run the unit tests.\n\nAlways run unit tests.\n\nNever run the unit tests.\n\nWrap at 72.\n\nWrap at 80."
    )
    assert [rule.spans for rule in rules] == [((1, 1), (3, 3)), ((5, 5),), ((7, 7),), ((9, 9),)]


def test_rules_that_strengthen_restated_are_no_new_constraints():
    restated = "<!-- skillcov:restated -->\n## Key rules\n\n- You must sign tags\n<!-- /skillcov:restated -->\n\n"
    assert read(f"{restated}Sign the tag.") == [("", "sign the tag")]


def test_instructions_inside_tags_count():
    assert read("<rules>\n    Never delete the cache.\n</rules>") == [("", "never delete the cache")]


@pytest.mark.parametrize(
    ("background", "step", "ban"),
    [
        ("这是一个发布工具。", "运行 `make notes` 生成说明", "不要强制推送。"),
        ("これはリリース用のツールです。", "`make notes` を実行する", "強制プッシュしないでください。"),
        ("이것은 배포 도구입니다.", "`make notes` 실행", "강제 푸시하지 마세요."),
        (
            "Es una herramienta para la publicación de las notas.",
            "Genera las notas con `make notes`",
            "Nunca fuerces el envío.",
        ),
    ],
)
def test_other_languages_yield_their_structure(background, step, ban):
    rules = extract(f"{background}\n\n1. {step}\n\n{ban}\n")
    assert [(rule.spans, rule.kind) for rule in rules] == [(((3, 3),), "workflow"), (((5, 5),), "prohibition")]
    assert "`make notes`" in rules[0].shall


def test_english_sentences_in_a_foreign_skill_are_read_as_english():
    assert read("这是一个发布工具，用来整理每个版本的变更。\n\nNever push to main.") == [("", "never push to main")]


def test_a_table_of_commands_in_another_language():
    table = "| 错误 | 解决方法 |\n|-|-|\n| 锁被占用 | 运行 `tool unlock` |"
    assert read(table) == [('the 错误 is "锁被占用"', "follow the rule: 运行 `tool unlock`")]


def test_reference_files_count_but_templates_do_not(notes):
    notes.write("SKILL.md", "Details: references/style.md and assets/template.md")
    notes.write("references/style.md", "# Style\n\nNever use emoji.\n")
    notes.write("assets/template.md", "Describe the change here.\n")
    assert [(rule.file, rule.spans) for rule in extract_constraints(notes.skill)] == [
        ("references/style.md", ((3, 3),))
    ]


def test_ids_do_not_depend_on_place_and_never_pass_to_another_rule():
    first, second = "If it rains, close the door.", "If it snows, close the door."
    ids = [{rule.when: rule.id for rule in extract(text)} for text in (f"{first}\n\n{second}", f"{second}\n\n{first}")]
    assert ids[0] == ids[1]
    assert len(set(ids[0].values())) == 2


def assert_grounded(skill):
    rules = extract_constraints(skill)
    assert len({rule.id for rule in rules}) == len(rules)
    for rule in rules:
        assert rule.shall
        assert SourceText(skill.text).locate(rule.quote, rule.spans, whole=True) == rule.spans


PIECES = [
    *("Run `a b`.", "Never push:", "If it fails,", "use the cache", "Avoid", "**Build it**", "Otherwise stop now."),
    *("\n", "\n\n", "\n- ", "\n1. ", "\n  - ", "\n> ", "\n## ", "\n# ", "\n- [ ] ", "\n```bash\n", "\n```\n", " "),
    *(
        "\n| A | Fix |\n|-|-|\n| x | ",
        "# Bad",
        "f(x)",
        "`",
        "*",
        ":",
        "请运行。",
        "\u2028\x85",
        "\n[…]\n",
        "<!--",
        "-->",
        "❌",
    ),
]


@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=4, max_size=30).map("".join), min_size=8, max_size=8))
def test_whatever_the_markdown_each_quote_is_at_its_spans(texts):
    for text in texts:
        assert_grounded(skill_from_body("made-up", text))


def test_real_skills_are_grounded(shared):
    for skill in find_skills([shared / "corpus/skills"]):
        assert_grounded(skill)


@pytest.mark.parametrize(
    ("heading", "item"),
    [
        ("禁止事项", "使用 `eval` 解析输入"),
        ("やってはいけないこと", "`eval` で入力を解析する"),
        ("금지 사항", "`eval`로 입력 파싱"),
    ],
)
def test_an_item_under_a_forbidding_heading_in_another_language_is_a_prohibition(heading, item):
    (rule,) = extract(f"## {heading}\n\n- {item}\n")
    assert (rule.kind, rule.when, rule.shall) == ("prohibition", "", f"avoid: {item}")


def test_a_prohibition_under_such_a_heading_is_not_negated_twice():
    assert read("## 禁止事项\n\n- 不要删除日志\n") == [("", "follow the rule: 不要删除日志")]


def test_list_marks_that_markdown_does_not_know_still_make_items():
    assert len(extract("１．設定を読み込む\n②ログを確認する\n・結果を保存する。\n\nこれは説明です。\n")) == 3
