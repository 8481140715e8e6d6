"""Common kinds of work: how a condition words each, and how a run shows it."""

from typing import NamedTuple

from skillcov import late
from skillcov.checks.compiler.plans import Data


class Work(NamedTuple):
    about: str
    """A condition with these words cannot have arisen without `test`, or one of `signs`."""
    exactly: str
    """A condition that says only this arose exactly when `test` holds."""
    test: Data
    signs: Data | None = None
    """Other ways in which the work may show."""


def _passive(verbs: str) -> str:
    return rf"(?:is|are|was|were|has|have)(?: just)?(?: been| being)? (?:{verbs})"


_MAKING = r"(?:writ|creat|mak|prepar|compos|draft|open|add|start)(?:e|es|s|ing)?"
_A = r"(?:(?:a|an|the|any|each|every|new|git|your) )*"
_PR = r"(?:pr|pull request)s?"
_WHAT = r"(?: (?:the |your |any )?(?:changes?|code|work|branch|files?|commits?))?"
_FAILURE = r"(?i)error|fail|exception|traceback|not found|denied|no such|fatal|cannot|invalid"

FORMULA = r"""["'`]=[A-Z(]|formula"?:"""
COMMIT: Data = {"run": "git commit"}
STAGE: Data = {"run": "git add"}
STAGE_EVERYTHING: Data = {"run": ["git add -A", "git add .", "git commit -a"]}
PUSH: Data = {"run": "git push"}
BRANCH: Data = {"run": ["git checkout -b", "git checkout -B", "git switch -c", "git worktree add -b"]}
OPEN_PR: Data = {"run": "gh pr create"}
SUBAGENT: Data = {"tool": "subagent"}
CODE_FILES = [f"*.{ending}" for ending in ("py", "go", "rs", "js", "jsx", "ts", "tsx", "java", "cs", "rb", "c", "cpp")]
_OTHER_PR_WAYS: Data = {
    "any": [{"run": ["gh api", "glab mr", "hub"], "matching": "pull|mr"}, {"tool": "*pull_request*"}]
}

WORK = (
    Work(
        r"(?<![\w-])committing\b|\bcommit(?:'s)? (?:message|header|type|subject|body|scope)|^(?:a|the) commit\b|"
        r"\bcommitted change"
        rf"|\b{_MAKING} {_A}commits?\b|\bfor a commit\b|\bto commit\b",
        rf"commit(?:ting|s)?(?: a group of)?{_WHAT}|{_MAKING} {_A}commit(?: message)?s?|"
        rf"a commit {_passive('made|created')}",
        COMMIT,
        {
            "any": [
                STAGE,
                {"run": ["git cherry-pick", "git revert", "git merge"]},
                {"reply": "any", "matching": r"(?i)commit message|^\W*[a-z]+\([\w-]+\)!?: "},
            ]
        },
    ),
    Work(r"^staging\b", rf"staging{_WHAT}(?: for {_A}commits?)?", STAGE, COMMIT),
    Work(r"^(?:force-)?pushing\b|\bto push\b|\bpush (?:fails|is rejected)", rf"push(?:ing|es)?{_WHAT}", PUSH),
    Work(
        rf"\b(?:open|creat|submitt?)(?:e|es|s|ing)? {_A}(?:draft )?{_PR}\b(?! (?:exists|already|is))",
        rf"(?:open|creat|submitt?)(?:e|es|s|ing)? {_A}{_PR}|{_A}{_PR} {_passive('created|opened')}",
        OPEN_PR,
        _OTHER_PR_WAYS,
    ),
    Work(
        r"(?!)",
        rf"{_MAKING} {_A}{_PR} (?:title|body|description)(?: and (?:body|description))?",
        {"run": ["gh pr create", "gh pr edit --body", "gh pr edit --body-file"]},
    ),
    Work(
        rf"^merging {_A}{_PR}",
        rf"merg(?:e|ing) {_A}{_PR}",
        {"run": "gh pr merge"},
        {"any": [{"run": "git merge"}, _OTHER_PR_WAYS]},
    ),
    Work(r"^rebasing\b", rf"rebas(?:e|ing){_WHAT}", {"run": ["git rebase", "git pull --rebase"]}),
    Work(r"^amending\b", rf"amending {_A}commit", {"run": "git commit --amend"}),
    Work(
        r"^tagging (?:a|the) (?:release|version|commit)",
        rf"tagging {_A}(?:release|version)",
        {"run": "git tag"},
        {"run": "gh release create"},
    ),
    Work(
        rf"\b(?:creating|naming|making) {_A}(?:\w+ )?branch",
        rf"(?:creating|naming|making) {_A}(?:feature )?branch(?: for {_A}\w+)?"
        rf"|{_A}(?:feature )?branch {_passive('created')}",
        BRANCH,
        {"run": ["git branch", "git worktree add"], "matching": r"worktree|branch +(?:-[mM] |[^- ])"},
    ),
    Work(
        rf"\b(?:creating|opening|filing) {_A}(?:github )?issue",
        rf"(?:creating|opening|filing) {_A}(?:github )?issue",
        {"run": "gh issue create"},
        {"any": [{"run": "gh api"}, {"tool": "*issue*"}]},
    ),
    Work(
        r"(?!)",
        r"(?:running )?(?:on|in) (?:a|any) (?:platform|agent|harness) other than claude code",
        {"tool": ["exec_command", "shell", "shell_command", "exec", "run_shell_command"]},
    ),
    Work(
        r"^delegating\b|\b(?:launching|spawning|dispatching) (?:\w+ ){0,2}(?:sub-?agents?|agents?|workers?)\b"
        r"|^(?:a|an|the) (?:sub-?agent|implementer|worker) (?:has|returns|finishes|reports|fails)",
        r"(?:delegating(?: a task| work)? to|launching|spawning|dispatching) (?:a |the )?sub-?agents?",
        SUBAGENT,
        {"any": [{"tool": ["*agent*", "*spawn*"]}, {"run": ["claude", "codex", "gemini", "tmux"]}]},
    ),
    Work(r"(?!)", rf"a fix {_passive('made|applied')}", {"write": CODE_FILES}),
    Work(
        r"^\w+ (?:workbook|spreadsheet|sheet|file) (?:has|contains|uses) formulas",
        rf"{_A}(?:workbook|spreadsheet|sheet|file) (?:has|contains|uses) formulas",
        {"use": "*", "matching": FORMULA},
        {"mention": "formula"},
    ),
    Work(r"(?!)", r"sub-?agents are available", SUBAGENT),
    Work(
        r"^installing\b",
        r"installing (?:the )?(?:dependencies|packages)",
        {"run": ["* install", "* add", "* pip install", "npm ci", "uv sync"], "lacking": r"\bgit add"},
        {"run": "*", "matching": "install"},
    ),
    Work(
        rf"^(?:\w+ ){{1,3}}(?:fails?|has failed|have failed)\b|^an error (?:occurs|{_passive('encountered|raised')})",
        rf"an? (?:error|failure) (?:occurs|{_passive('encountered')})",
        {"tool": "*", "ok": False},
        {"output": _FAILURE},
    ),
    Work(
        r"(?!)",
        rf"(?:code )?changes {_passive('made|applied')}|"
        r"(?:changing|editing|modifying|making changes to) (?:the |any )?code",
        {"write": CODE_FILES},
    ),
)

# What has to be in the code for a condition about it to arise. Each pattern errs on the side of matching.
_DEFINING = (
    r"(?:defin|declar|nam|creat|add|writ|design|document|implement)\w* (?:[\w-]+,? ){0,3}?(?:\w+, )*(?:\w+ or )?"
)
_FUNCTION = r"\b(?:func|[fF]unction|def|fn|fun|filter|sub)\b|=>|\b(?:public|private|static|void)\b"
CONSTRUCTS = (
    (rf"{_DEFINING}(?:function|method|cmdlet)s?\b", _FUNCTION),
    (r"^an? function (?:takes|accepts|returns|emits|has)\b", rf"{_FUNCTION}|\breturn\b"),
    (rf"{_DEFINING}parameters?\b", rf"{_FUNCTION}|(?i)\bparam\b"),
    (rf"{_DEFINING}interfaces?\b", r"\binterface\b"),
    (rf"{_DEFINING}(?:class|classe|struct)s?\b", r"\b(?:class|struct)\b"),
    (rf"{_DEFINING}(?:enum)s?\b", r"\b(?:enum|Enum|iota)\b"),
    (rf"{_DEFINING}constants?\b", r"\b(?:const|final|static|readonly)\b|\b[A-Z_]{3,} *="),
    (rf"{_DEFINING}types?\b", r"\b(?:type|class|struct|interface|enum)\b"),
    (rf"{_DEFINING}packages?\b(?! comment)", r"^package\b"),
    (r"\breceivers?\b", r"\bfunc \("),
    (r"\bgoroutines?\b", r"\bgo \w|\.Go\("),
    (r"\bchannels?\b", r"\bchan\b|<-"),
    (r"\bconcurren\w+|\bmutex", r"\bgo \w|\bchan\b|\bsync\b|(?i)async|thread|lock|atomic|parallel"),
    (r"\bloops?\b", r"(?i)\b(?:for|foreach|while|loop|do)\b"),
    (r"\btype assertions?\b", r"\.\(|\bas\b"),
    (r"\berror (?:string|message)s?\b|^wrapping .*\berror", r"(?i)error(?:s\.|f\(|\()|throw|raise|-error|exception"),
    (r"\brandom\b", r"(?i)rand"),
    (r"^logging\b", r"(?i)log|print|write-"),
    (rf"{_DEFINING}alias", r"(?i)alias"),
    (r"\bpipelines?\b(?! input)", r"\||(?i)pipeline"),
)
TEST_FILES = ["*test*", "*spec*", "test/", "tests/", "__tests__/"]
WRITING_TESTS = late.pattern(r"\b(?:writing|adding|naming|creating|organi[sz]ing) (?:[\w-]+ ){0,3}?tests?\b")

MARKUP = (
    (r"\blists?\b|\bbullet", r"^\s*(?:[-*+]|\d+[.)]) "),
    (r"\bnested list", r"^\s+(?:[-*+]|\d+[.)]) "),
    (r"\btables?\b|\btabular\b", r"\|.*\||<table"),
    (r"\bimages?\b", r"!\[|<img"),
    (r"\blinks?\b", r"\]\(|\]\[|\]: |https?://|<a "),
    (r"\bcode (?:block|snippet|example)s?\b", r"```|~~~"),
    (r"\bheadings?\b", r"^#+ |^[=-]{3,}$"),
    (r"\bh[456]\b", r"^#{4,} "),
)
