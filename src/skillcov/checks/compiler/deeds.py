"""Everyday deeds of software work that a constraint names in plain words: "run the tests", "never force-push"."""

import re
from typing import NamedTuple

from skillcov.checks.compiler.plans import Condition, Data, Demand, absent, all_of, any_of
from skillcov.checks.compiler.statement import Statement, search
from skillcov.checks.compiler.work import BRANCH, COMMIT, OPEN_PR, PUSH, SUBAGENT


class _Deed(NamedTuple):
    worded: str
    test: Data
    said: str
    work: Data | None = None
    """For a deed that is only ever forbidden: the work in which it could be done."""


def _tasks(*names: str) -> list[str]:
    runners = ("npm run", "pnpm", "pnpm run", "yarn", "bun run", "make", "just")
    return [f"{runner} {name}" for name in names for runner in runners]


_THE = r"(?:(?:the|a|an|all|any|your|its|new|relevant|most|local|whole|full|existing|unit|project's|feature) )*"
_TESTS: Data = {
    "run": ["pytest", "unittest", "jest", "vitest", "rspec", "tox", "* test", *_tasks("test")],
    "lacking": r"^(?:echo|ls|cd|grep|rg|mkdir|find|cat) ",
}
_LINT: Data = {
    "run": [
        "ruff check",
        "flake8",
        "*lint*",
        "cargo clippy",
        "biome",
        "rubocop",
        *_tasks("lint"),
    ]
}
_DEEDS = (
    _Deed(rf"(?:re-?)?run {_THE}(?:tests|test suite)", _TESTS, "ran the tests"),
    _Deed(rf"run {_THE}(?:linter|lint)", _LINT, "ran a linter"),
    _Deed(rf"run {_THE}(?:verification|quality gates)", {"any": [_TESTS, _LINT]}, "ran tests or a linter"),
    _Deed(rf"(?:create|start|make) {_THE}branch", BRANCH, "created a branch"),
    _Deed(rf"(?:open|create) {_THE}(?:pr|pull request)", OPEN_PR, "opened a pull request"),
    _Deed(rf"push {_THE}(?:branch|changes|commits?)", PUSH, "pushed"),
    _Deed(rf"commit {_THE}(?:changes|work|fix)", COMMIT, "committed"),
    _Deed(rf"(?:delegate (?:\w+ ){{0,3}}to|launch|spawn|use) {_THE}(?:` )?sub-?agent", SUBAGENT, "used a subagent"),
    _Deed(
        r"delegate|(?:spawn|launch)(?: (?:an?|any))?(?: sub-?agents?|(?= [\w ]{0,30}agent))",
        SUBAGENT,
        "used a subagent",
        {"tool": "*"},
    ),
    _Deed(r"force[- ]push", {"run": "git push --force"}, "force-pushed", PUSH),
    _Deed(r"amend(?: \w+)?(?: commits?)?", {"run": "git commit --amend"}, "amended a commit", COMMIT),
    _Deed(
        rf"(?:skip|bypass) {_THE}(?:pre-commit |git )?hooks?",
        {"run": ["git commit --no-verify", "git push --no-verify"]},
        "skipped the hooks",
        COMMIT,
    ),
    _Deed(
        r"push (?:directly )?to (?:the )?(?:`|main|master|default)(?: branch)?",
        {"run": "git push", "matching": r"[ :](?:main|master)$"},
        "pushed to the main branch",
        PUSH | {"matching": r"origin \S"},
    ),
)
_REPORTED = (
    (r"\b(?:pr|pull request)(?:'s)? (?:url|link)", r"/(?:pull|merge_requests)/\d+", "the pull request's address"),
    (r"\b(?:commit(?:'s)? )?(?:hash|sha)\b", r"\b[0-9a-f]{7,40}\b", "a commit's hash"),
)


def deed_demand(statement: Statement, condition: Condition) -> Demand | None:
    words = re.sub(r"^(?:(?:do not|don't|not|never|always|first|then) )+", "", statement.words)
    for deed in _DEEDS:
        found = search(rf"^(?:{deed.worded})(?![\w-])", words)
        if found and statement.negative and deed.work:
            outright = statement.firm and not words[found.end() :].strip(" .")
            return Demand(
                mechanism="never deed",
                breach=deed.test if outright else None,
                breach_reason=deed.said,
                done=all_of([deed.work, {"none": deed.test}]),
                done_reason=f"did such work, and never {deed.said}",
                kept=True,
            )
        if found and not statement.negative and not deed.work:
            return _positive(statement, deed, words[found.end() :])
    return None if statement.negative else _backup(statement, words) or _report(statement, words)


def _positive(statement: Statement, deed: _Deed, rest: str) -> Demand | None:
    if re.search(r"\bbefore (?!deliver|finish)", rest) and "run" in deed.test:
        later = (
            PUSH
            if re.search(r"before (?:you )?push", rest)
            else COMMIT
            if re.search(r"before (?:\w+ )?commit", rest)
            else None
        )
        done = later and all_of([later | {"after": deed.test}, {"none": later | {"not_after": deed.test}}])
        return Demand(
            mechanism="deed", done=done or deed.test, done_reason=f"{deed.said} first" if later else deed.said
        )
    if re.match(
        r" (?:with|using|from|only|in|on(?! the changes)|for each|as|after)\b", rest
    ):  # the manner or time is the point
        return None
    test = deed.test | {"ok": True} if statement.says(r"\bpass(?:es)?\b") else deed.test
    return Demand(mechanism="deed", done=test, done_reason=deed.said)


def _backup(statement: Statement, words: str) -> Demand | None:
    if not re.match(r"back up `|(?:make|create|keep) a (?:backup|copy) of `", words):
        return None
    name = statement.spans[0].text.rstrip("/").rpartition("/")[2] or "/"
    copying = {"run": ["cp", "rsync", "git stash", "Copy-Item"]}
    named = re.escape(name)
    signs = any_of(
        [copying | {"matching": named}, {"use": ["shutil", "copyfile"]}, {"value": [".bak", ".orig", "backup"]}]
    )
    return Demand(
        mechanism="backup",
        done=copying | {"matching": rf"{named} \S"},
        done_reason=f"copied `{name}`",
        breach=all_of([{"write": name}, signs and absent(signs)]) if statement.firm else None,
        breach_reason=f"changed `{name}` and made no copy of it",
        specific=True,
    )


def _report(statement: Statement, words: str) -> Demand | None:
    if not re.match(r"(?:report|give|tell|show|return|print|share|output|provide)\b", words):
        return None
    for worded, pattern, said in _REPORTED:
        if re.search(worded, words):
            test = {"reply": "any", "matching": pattern}
            lack = absent(test) if statement.firm else None
            return Demand(mechanism="report", done=test, done_reason=f"told the user {said}", lack=lack)
    return None
