"""Each kind of evidence that the compiler knows beyond a plainly named thing, on made-up runs."""

import pytest
from checks.judged import begun, compiled, finding, performed, py, verdict

F, V, N, U = "followed", "violated", "not_triggered", "unjudged"
SHED = {"text": "# Shed\n\n```sh\npython scripts/lend.py\npython scripts/mend.py\n```\n\nKeep `tool_ledger.md`.\n"}
BAKERY = {"description": "For baking loaves."}
MANY_JOBS = {"description": "For slicing, baking or wrapping loaves."}
TABLES = {"text": "# Tables\n\n```python\nimport polars as pl\n```\n"}
SCRIPT = {"text": "# Dial\n\n```js\ndial.setNeedle(3)\n```\n", "lines": (3, 5)}
SAMPLE = {"text": "# Oven\n\n```sh\noven rye.txt\n```\n", "lines": (3, 5)}
KOTLIN = {"text": "# Port\n\n```kotlin\nval a = 1\n```\n"}
COMMIT = "git commit -m Tidy"
EDIT = ("write", "a.py", "a = 1\n")
LONG = py("total = 1\n" * 300)


def say(text):
    return ("say", text)


def kt(code):
    return ("write", "A.kt", code + "\n")


def saw(text):
    return ("shell", "./look", text)


LIKELY_WORK = [
    ("baking loaves", "run `make oven`", BAKERY, {V: [saw("3 loaves, baking")], F: ["make oven"]}),
    ("baking loaves", "run `make oven`", MANY_JOBS, {U: [saw("3 loaves, baking")], V: [say("Baking the loaves.")]}),
    ("baking loaves", "run `make oven`", {}, {U: [say("The loaves are here. Baking can wait.")]}),
    ("baking loaves", "run `make oven` or light a fire", BAKERY, {U: [say("Baking the loaves.")]}),
    ("baking loaves", "consider running `make oven`", BAKERY, {U: [say("Baking the loaves.")]}),
    ("baking loaves", "run `oven rye.txt`", BAKERY | SAMPLE, {U: [say("Baking the loaves.")]}),
    ("baking loaves", "call `preheat()`", BAKERY | SHED, {U: [say("Baking loaves."), "python scripts/lend.py"]}),
    ("", "ask for the key, or make one", {}, {U: ["ls"]}),
    ("", "ask yourself why", {}, {U: ["ls"]}),
    ("dealing with baking loaves", "run `make oven`", BAKERY, {U: [say("Baking the loaves.")]}),
    ("baking loaves", "call `preheat()`", BAKERY | {"text": "# Baking loaves\n", "lines": (1, 1)}, {U: [LONG]}),
]
UNSPOKEN_CASES = [
    ("a blade is cracked", "run `make glue`", {}, {N: [saw("blade\ncracked")], U: [saw("cracked blade")]}),
    ("a handle is cracked or a blade is blunt", "run `make glue`", {}, {U: [saw("a blunt blade")]}),
    ("a handle has been replaced", "run `make glue`", {}, {U: ["ls"]}),
    ("mending a rake", "run `scripts/mend.py`", SHED, {U: ["python scripts/lend.py"]}),
    ("oiling or sanding a handle", "run `make glue`", {}, {U: ["ls"]}),
    ("a change is noticeable", "note it in `NEWS.md`", {}, {U: ["ls"]}),
    ("writing non-test code", "not call `eval()`", {}, {U: [py("eval('1')")]}),
    ("about to change a handle", "run `make glue` first", {}, {U: ["make glue"]}),
    ("baking loaves", "use `py-oven`", BAKERY, {U: [py("import oven")]}),
    ("the commit is a merge", "name its parent", {}, {U: ["git cherry-pick a1"]}),
    ("`rakes.lock` exists already", "wait", {}, {N: ["ls"], U: [saw("rakes.lock")]}),
    ("writing code outside `main`", "be brief", {}, {U: ["ls"]}),
    ("loading rows with polars", "be lazy", TABLES, {N: ["ls"], U: [py("import polars")]}),
    ("adding a watermark", "keep it faint", {}, {N: ["ls"], U: [py("page.addWatermark()")]}),
    ("adding a watermark", "keep it faint", {"description": "For watermarks."}, {U: ["ls"]}),
    ("adding a watermark or a title", "keep it faint", {}, {U: ["ls"]}),
    ("subagents are unavailable", "work alone", {}, {N: [("call", "Task", {"prompt": "Go."})], U: ["ls"]}),
    ("subagents are available", "use a subagent", {}, {F: [("call", "Task", {"prompt": "Go."})], U: ["ls"]}),
    (
        "the reading is empty",
        "call `reread()`",
        {},
        {U: [py("if empty: reread()")], F: [say("Empty."), py("reread()")]},
    ),
]
FIELDS = [
    (
        "reporting results",
        "give `rake_id` and `due_date`",
        {},
        {F: [py("out({'rake_id': 1, 'due_date': 2})")], V: [py("out({'rake_id': 1})")]},
    ),
    ("lending rakes", "give `rake_id` and `due_date`", {}, {U: [py("out({'rake_id': 1})")]}),
    ("reporting", "state one outcome: ALL_WELL, RETRY or GIVE_UP", {}, {F: [say("RETRY")], V: [say("Fine.")]}),
    ("passing a week", "write it in the form `2024-w07`", {}, {F: ["./due 2031-w44"], U: ["./due 2031-44"]}),
    ("starting", "use a branch named `fix/<topic>`", {}, {F: ["git switch -c fix/rake"], U: ["git switch -c rake"]}),
    ("committing", "use the message `ship: X.Y.Z`", {}, {F: ["git commit -m 'ship: 1.2.3'"], U: [COMMIT]}),
    ("adding a pin", "give each an `alt`", {}, {F: [("write", "a.js", "pin({alt: 'a'})")], U: [py("salt = 1")]}),
    ("writing prices", "format them with `#,##0.0`", {}, {F: [py("f = '#,##0.0'")], U: [py("f = '0'")]}),
    ("writing titles", "set them in Futura", {}, {F: [py("font('Futura')")], U: [py("# Futura")]}),
    ("drawing", "use teal (#204060)", {}, {F: [py("line('#204060')")], U: [py("line('#000000')")]}),
    ("tuning", "set `depth` to `3`", {}, {F: [py("dig(depth=3)")], U: [py("dig(depth=4)")]}),
]
FILES = [
    ("", "check that `shed.toml` exists", {}, {F: ["ls shed.toml"], U: ["echo shed.toml"], V: ["ls"]}),
    ("an error occurs", "note it in the ledger file", SHED, {V: ["!make"], F: ["!make", "echo a > tool_ledger.md"]}),
    ("a `draft.md` file was created", "delete it", {}, {F: ["echo a > draft.md", "rm draft.md"], N: ["ls"]}),
    ("making a draft", "name it `draft.md`", {}, {F: ["echo a > draft.md"], U: ["echo a > b.md"]}),
    ("committing", "not commit `notes.txt`", {}, {V: ["git add notes.txt", COMMIT], F: ["git add a", COMMIT]}),
    ("committing", "not commit `notes.txt`", {}, {U: ["git add -A", COMMIT]}),
]
STEPS = [
    ("a commit has been made", "run `git show`", {}, {F: [COMMIT, "git show"], V: ["git show", COMMIT], N: ["ls"]}),
    ("`make dig` has been run", "run `make fill`", {}, {F: ["make dig", "make fill"], V: ["make dig"]}),
    ("a fix has been applied", "run `make a`, or explain why not", {}, {U: [EDIT]}),
    ("a fix has been applied", "run the relevant verification", {}, {F: [EDIT, "pytest"], U: ["npm install a"]}),
    ("committing Python changes", "first run `mypy`", {}, {F: [EDIT, "mypy", COMMIT], V: [EDIT, COMMIT], U: [COMMIT]}),
    ("", "run `gh auth status` before listing", {}, {F: ["gh auth status"], U: ["gh pr list", "gh auth status"]}),
    ("baking", "check it with `make taste` after saving", {}, {F: [EDIT, "make taste"], U: ["make taste", EDIT]}),
    ("packing", "put `--sort-first` before `--squeeze`", {}, {F: ["z --sort-first --squeeze"]}),
    ("packing", "put `--sort-first` before `--squeeze`", {}, {U: ["z --squeeze --sort-first"]}),
    ("encoding", "use `-c:v vp9 -c:a opus`", {"text": "```sh\nffmpeg -c:v x\n```"}, {F: ["ffmpeg -c:v vp9 -c:a opus"]}),
    ("", "never push without `--atomic`", {}, {U: ["git push --atomic"]}),
    ("staging", "do it without `git add -p`", {}, {F: ["git add a"], V: ["git add -p"]}),
    ("paging", "pass `--paginate` to `gh api`", {}, {F: ["gh api x --paginate"], U: ["gh api x"]}),
    ("merging", "run `git rebase <base>`", {}, {U: ["git rebase --continue"]}),
    ("committing", "use no conventional commit prefix", {}, {V: ["git commit -m 'fix: a'"], F: [COMMIT]}),
    ("committing", "stage and commit in one call", {}, {F: [f"git add a && {COMMIT}"], U: ["git add a", COMMIT]}),
    ("", "use the `sweep` skill", {}, {F: [("load", "sweep", "Sweep.")], V: ["ls sweep"]}),
]
ASKING = [
    (
        "about to delete a file",
        "ask for confirmation first",
        {},
        {
            V: ["rm a.txt"],
            F: [("finish", "May I?"), ("user", "Yes."), "rm a.txt"],
            U: [say("May I?"), "rm a.txt"],
        },
    ),
    ("about to delete a file", "ask for confirmation first", {}, {U: ["rm scratch.tmp"]}),
    ("baking loaves", "first ask how many", BAKERY, {V: [say("Baking loaves.")], U: [say("Baking loaves. How many?")]}),
    ("", "not ask the user for anything", {}, {F: ["ls"], U: ["ls", say("Which?")]}),
    ("", "not delegate the work", {}, {F: ["ls"], U: [("call", "Task", {"prompt": "Go."})]}),
]
IDIOMS = [
    ("reporting weights", "round them to 3 decimals", {}, {F: [py("round(w, 3)")], V: [py("round(weight, 1)")]}),
    ("ranking", "sort them in descending order", {}, {F: [py("sorted(a, reverse=True)")], U: [py("sorted(a)")]}),
    ("fetching", "wrap it in try/except", {}, {F: [py("try:\n  a()\nexcept E:\n  b()")], U: [py("# try: later")]}),
    ("", "not use interpolation or global variables", {}, {F: [py("a = 1")], U: [py("global a")]}),
    ("", "not use interpolation or guesswork", {}, {U: [py("a = 1")]}),
    ("", "not implement your own Luhn check", {}, {F: [py("a = 1")], U: [py("def luhn(): ...")]}),
    ("the sheet has formulas", "run `make sums`", {}, {V: [py("a['B1'] = '=SUM(A:A)'")], N: [py("a = 1")]}),
    ("", "use `val` instead of `var`", KOTLIN, {F: [kt("val a = 1")], V: [kt("var a = 1")], U: [py("val = 1")]}),
    ("", "never use `null`", KOTLIN, {F: [kt("val a = 'null'")], V: [kt("val a = null")], U: ["ls"]}),
    ("listing", "return a `Sequence<T>`", KOTLIN, {F: [kt("fun a(): Sequence<Int>")], U: [kt("fun a(): Int")]}),
    ("", "point the needle", SCRIPT, {F: [("write", "a.js", "d.setNeedle(1)")], U: [("write", "a.js", "d.go()")]}),
]
FOREIGN = [
    ("", "follow the rule: 禁止使用 `rsync --delete`。", {}, {V: ["rsync --delete a b"], F: ["rsync a b"]}),
    ("", "follow the rule: `git push --force`를 절대 사용하지 마세요", {}, {V: ["git push -f"]}),
    ("", "follow the rule: `make docs` を実行してください。", {}, {F: ["make docs"], V: ["ls"]}),
    ("", "follow the rule: 在执行 `rsync` 之前必须先运行 `make docs`。", {}, {U: ["ls"]}),
    ("", "follow the rule: 禁止在生产环境使用 `rsync --delete`。", {}, {U: ["rsync --delete a b"]}),
    ("", "follow the rule: Nunca ejecutes `make docs`.", {}, {U: ["ls"]}),
]
CASES = [*FOREIGN, *LIKELY_WORK, *UNSPOKEN_CASES, *FIELDS, *FILES, *STEPS, *ASKING, *IDIOMS]


@pytest.mark.parametrize(("when", "shall", "skill", "runs"), CASES, ids=[f"{case[0]}: {case[1]}" for case in CASES])
def test_verdicts(when, shall, skill, runs):
    check = compiled(shall, when, **skill)
    assert {wanted: verdict(check, *steps) if check else U for wanted, steps in runs.items()} == {v: v for v in runs}


@pytest.mark.parametrize(("when", "shall", "skill", "runs"), CASES, ids=[f"{case[0]}: {case[1]}" for case in CASES])
def test_nothing_is_concluded_from_a_crashed_run_that_shows_nothing(when, shall, skill, runs):
    check = compiled(shall, when, **skill)
    assert not check or finding(check, performed(["ls"]).crash().trace()).verdict in (U, "no_evidence")


def test_a_subagent_that_returned_before_the_load_triggered_nothing_but_may_have_done_the_step():
    run = begun().call("Task", {"prompt": "Go."})
    after = run.finish().trace(blind=frozenset({"subagents"}))
    before = type(run)().user("Go.").call("Task", {"prompt": "Go."}).load("chores", "Do the chores with care.")
    before = before.finish().trace(blind=frozenset({"subagents"}))
    conditional = compiled("use the imperative mood", "committing")
    assert finding(conditional, before).verdict == N
    assert finding(conditional, after).verdict == U
    assert finding(compiled("run `make docs`"), before).verdict == U


@pytest.mark.parametrize(("ending", "wanted"), [(" before any task", V), ("", U)])
def test_a_step_for_every_task_binds_under_any_heading(ending, wanted):
    text = "# Shed\n\n## Quick start\n\n1. Create `rakes.md`\n"
    assert verdict(compiled(f"create `rakes.md`{ending}", text=text, lines=(5, 5)), "ls") == wanted
