import pytest
from checks.judged import begun, compiled, finding, performed, py, verdict
from hypothesis import given
from hypothesis import strategies as st

from skillcov import checks, constraints, skills

F, V, N, U = "followed", "violated", "not_triggered", "unjudged"
TABLES = "# Tables\n\n```python\nimport polars as pl\nframe = pl.scan_parquet('a.parquet')\n```\n"
RUST = {"name": "rust"}
GO = ("write", "a.go", "package a")
LONG = py("total = 1\n" * 300)
DOCS = {"name": "markdown"}


def commit(message):
    return f"git commit -m '{message}'"


def rs(code):
    return ("write", "src/a.rs", code + "\n")


def md(text):
    return ("write", "guide.md", text + "\n")


# when, shall, what else the skill is, and for each verdict a run that earns it
CASES = [
    ("", "run `make docs`", {}, {F: ["make docs"], V: ["make"]}),
    ("", "consider running `make docs`", {}, {F: ["make docs"], U: ["make"]}),
    ("", "run `ruff check` or `flake8`", {}, {F: ["flake8 ."], V: ["ls"]}),
    ("", "run scripts/tidy.py", {}, {F: ["python s/scripts/tidy.py"], V: ["cat s/scripts/tidy.py"]}),
    (
        "resizing photos",
        "run `scripts/fit.py` with `--width` and `--out`",
        {},
        {F: ["python fit.py --out b --width 3"], U: ["python fit.py --out b"]},
    ),
    ("converting", "run `pandoc -s in.md -o out.pdf`", {}, {F: ["pandoc -s a.txt -o b.html"]}),
    ("", "run `pytest` before `git push`", {}, {F: ["pytest", "git push"], V: ["git push", "pytest"], N: ["ls"]}),
    ("", "never run `git push` without running `pytest`", {}, {F: ["pytest && git push"], V: ["git push"]}),
    (
        "",
        "run `make lint` before committing",
        {},
        {F: ["make lint", commit("a")], V: [commit("a")], U: ["make lint", commit("a"), commit("b")]},
    ),
    (
        "running `git tag`",
        "first run `scripts/v.py` successfully",
        {},
        {V: ["!python scripts/v.py", "git tag a"], N: ["ls"]},
    ),
    ("", "never run `terraform destroy`", {}, {V: ["terraform destroy"], F: ["terraform plan"], U: ["ls"]}),
    ("", "never run `terraform apply` in production", {}, {U: ["terraform apply"], F: ["terraform plan"]}),
    ("adding a dependency", "use `uv add`", {}, {F: ["uv add rich"], V: ["pip install rich"]}),
    ("searching", "use `rg` instead of `grep`", {}, {F: ["rg a"], V: ["grep a b"], U: ["rg a", "grep a b"]}),
    (
        "`make check` fails",
        "run `make clean`",
        {},
        {N: ["make check"], F: ["!make check", "make clean"], V: ["!make check"]},
    ),
    ("starting a task", "read `references/house.md`", {}, {F: ["cat references/house.md"], V: ["ls"]}),
    ("", "record the change in `log/<date>.md`", {}, {F: [("write", "log/may.md", "x")], V: [("say", "Recorded.")]}),
    ("", "use the AskUserQuestion tool", {}, {F: [("call", "request_user_input", {"q": "?"})], V: ["ls"]}),
    (
        "loading tables",
        "use `pl.read_csv(infer=False)`",
        {"text": TABLES},
        {F: [py("import polars\npolars.read_csv(f, infer=False)")], U: [py("import polars\npolars.read_csv(f)")]},
    ),
    (
        "reading CSV",
        "use polars",
        {"text": TABLES},
        {F: [py("import polars as p\np.read_csv(f)")], U: [py("import polars")]},
    ),
    (
        "",
        "never call `pl.concat()`",
        {"text": TABLES},
        {V: [py("import polars as p\np.concat(x)")], F: [py("import polars")]},
    ),
    (
        "loading parquet tables",
        "load them lazily",
        {"text": TABLES, "lines": (3, 6)},
        {F: [py("import polars\npolars.scan_parquet(f)")], U: [py("# scan_parquet(f)")]},
    ),
    (
        "pivoting sheets",
        "call `.unpivot()`",
        {"text": "# Pivoting\nUse it.\n", "lines": (2, 2)},
        {N: [LONG], U: [py("print(1)")]},
    ),
    ("drawing a border", "use `#204060`", {}, {F: [py("line((32, 64, 96))")], U: [py("line((0, 0, 0))")]}),
    ("sampling", "use rate=44100", {}, {F: [py("load(f, 44100)")], U: [py("load(f, 22050)")]}),
    (
        "writing a commit message",
        "use conventional commits",
        {},
        {F: [commit("fix(a): b"), commit("fixup! x")], V: [commit("Fixed")], N: ["ls"]},
    ),
    (
        "committing",
        "keep the subject to 10 characters or fewer",
        {},
        {F: [commit("Fix it")], V: [commit("Fix it all at once")]},
    ),
    ("committing", "aim for a subject of 10 characters", {}, {U: [commit("Fix it all at once")]}),
    ("committing", "use the imperative mood", {}, {F: [commit("Embed fonts")], V: [commit("fix: added fonts")]}),
    ("committing", "not end the subject with a period", {}, {F: [commit("Fix")], V: [commit("Fix.")]}),
    ("committing", "add a `Signed-off-by:` trailer", {}, {F: [commit("a\n\nSigned-off-by: A")], V: [commit("a")]}),
    ("committing", "pass the message through a heredoc", {}, {F: ["git commit -F - <<'E'\nFix\nE"], V: [commit("a")]}),
    (
        "opening a pull request",
        "keep the title under 10 characters",
        {},
        {V: ["gh pr create -t 'A much longer title' -b x"], N: ["ls"]},
    ),
    ("staging files", "stage them by name", {}, {F: ["git add a.py"], V: ["git add --all"]}),
    ("", "never force-push", {}, {F: ["git push"], V: ["git push -f"]}),
    ("", "run the tests", {}, {F: ["cargo test"], U: ["ls test"]}),
    ("a commit has been made", "report its hash", {}, {F: [commit("a"), ("say", "It is 1a2b3c4d.")], V: [commit("a")]}),
    ("", "back up `app.conf` first", {}, {F: ["cp app.conf app.old"], V: [("write", "app.conf", "x")]}),
    ("", "never use `unsafe`", RUST, {F: [rs("// unsafe\nfn a() {}")], V: [rs("unsafe { a() }")], N: [py("unsafe")]}),
    ("naming functions", "use snake_case", RUST, {F: [rs("fn a_b() {}")], V: [rs("fn aB() {}")], N: [rs("use a;")]}),
    ("", "keep lines to 20 characters", DOCS, {F: [md("Short.")], V: [md("A line that is much too long.")]}),
    ("", "not use an H1 heading", DOCS, {F: [md("## A\n```sh\n# note\n```")], V: [md("# A")]}),
    ("adding a table", "align its columns", DOCS, {N: [md("Words.")], U: [md("| a | b |")]}),
    ("", 'never use the word "simply"', DOCS, {F: [md("Do it.")], V: [md("Simply do it.")]}),
    (
        "there is a merge conflict",
        "keep both sides",
        {},
        {N: ["git merge a"], U: [("shell", "git merge a", "CONFLICT")]},
    ),
    ("the user declines", "stop", {}, {N: ["ls"], U: [("finish",), ("user", "No.")]}),
    ("editing `.go` files", "run `gofmt`", {}, {F: [GO, "gofmt -l ."], U: ["gofmt -l .", GO], V: [GO]}),
    ("", "never use emojis", {"description": "For prose."}, {F: [md("Fine.")], U: [md("Fine."), ("say", "✅")]}),
    ("adding a tool", "run `uv add --dev ruff`", {}, {U: ["pip install rich"]}),
    ("updating an existing project", "be careful", {}, {U: ["ls"]}),
    (
        "the project has a `Cargo.toml`",
        "tidy it with `cargo fmt`",
        {},
        {V: [("shell", "ls", "src\nCargo.toml")], U: ["ls"]},
    ),
    ("", "build the site with `make docs`", {}, {F: ["make docs"], U: ["!make docs"]}),
    ("", "run `make docs` once", {}, {U: ["make docs", "make docs"]}),
    ("", "avoid vague names such as `stuff`", RUST, {U: [rs("fn things() {}")]}),
    ("", "never call `yaml.load()`", {}, {V: [py("yaml.load(f)")], U: [py("import json\njson.load(f)")]}),
    ("", "run `git push --force-with-lease` instead of `git push --force`", {}, {V: ["git push -f"]}),
    ("running `git push`", "pass `--atomic`", {}, {F: ["git push --atomic"], U: ["git push --atomic", "git push"]}),
    ("sharpening", 'run `ffmpeg -i a.mp4 -vf "unsharp=5" b.mp4`', {}, {U: ["ffmpeg -i x.mp4 -vf scale=2 y.mp4"]}),
    ("the disk is full", "run `make clean`", {}, {U: ["make clean"], F: [("say", "No disk space."), "make clean"]}),
    ("`quarry load` fails", "run `quarry undo`", {"text": "Run `quarry load`."}, {V: ["!quarry load"]}),
    ("there is no Dockerfile", "say so", {}, {U: ["ls"]}),
    ("", "write clear code", {}, {U: [py("a = 1")]}),
]


@pytest.mark.parametrize(("when", "shall", "skill", "runs"), CASES, ids=[f"{case[0]}: {case[1]}" for case in CASES])
def test_verdicts_of_compiled_checks(when, shall, skill, runs):
    check = compiled(shall, when, **skill)
    assert {wanted: verdict(check, *steps) if check else U for wanted, steps in runs.items()} == {v: v for v in runs}


def test_a_request_that_was_not_recorded_may_have_asked_for_anything():
    check = compiled("do it gently", "the user asks for a rollback")
    assert finding(check, begun(request="Ship it.").finish().trace()).verdict == N
    assert finding(check, begun(request="Rollback, please.").finish().trace()).verdict == U
    assert finding(check, begun().finish().trace(blind=frozenset({"request"}))).verdict == U


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("# Job\n\n1. Run `make docs`.\n", V),
        ("# Job\n\n## Option B\n\n1. Run `make docs`.\n", U),
        ("# Job\n\n- Run `make docs`.\n", U),
        ("# Job\n\n- Always run `make docs`.\n", V),
        ("# Job\n\n```sh\nmake docs", U),
    ],
)
def test_only_a_main_step_or_an_insistent_rule_is_owed_by_every_run(text, wanted):
    last = len(text.splitlines())
    check = compiled("run `make docs`", text=text, lines=(last, last))
    assert finding(check, performed(["ls"]).finish().trace()).verdict == wanted


PIECES = [
    "run ",
    "never ",
    "use ",
    " before ",
    " or ",
    "`",
    "`git tag`",
    "`--x`",
    "`a.md`",
    "`a.b()`",
    "`x=1`",
    "`a | b`",
    "`a/`",
    "`--a (`",
]
WORDING = st.lists(
    st.sampled_from([*PIECES, "`'`", "`(`", "`$x`", "`python`", " fails", "read ", "commit "]) | st.text(max_size=3)
)


@given(WORDING, WORDING)
def test_any_wording_compiles_to_a_valid_check_or_none(when, shall):
    check = compiled("".join(shall), "".join(when), lines=(1, 99))
    assert check is None or checks.parse_check(check).rules


def test_every_reference_skill_compiles_to_valid_checks(shared):
    found = skills.find_skills([shared / "routing" / "skills", shared / "corpus" / "skills" / "code-changes"])
    made = [checks.compile_check(c, skill) for skill in found for c in constraints.constraints_for(skill).constraints]
    assert sum(bool(checks.parse_check(check).rules) for check in made if check) > 100
