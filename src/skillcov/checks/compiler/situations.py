"""Common situations that conditions speak of, and a sign without which each cannot have arisen.

A sign is necessary and never enough, so each errs on the side of matching.
"""

from typing import NamedTuple

from skillcov.checks.compiler.plans import Data


class Situation(NamedTuple):
    about: str
    sign: Data
    lacking: str
    """What to say of a run without the sign."""


def _words(*starts: str) -> Data:
    return {"mention": list(starts)}


_USER = r"^the user (?:has |explicitly )*"
_PR = r"(?:pr|pull request)s?\b"
ASKING: Data = {"tool": ["*ask*question*", "ask_*", "request_user_input"]}
_ANSWERED: Data = {"any": [{"request": r"\S", "at_least": 2}, ASKING]}
_PR_WRITTEN: Data = {
    "any": [
        {"run": ["gh pr create", "gh pr edit", "glab mr"]},
        {"run": "gh api", "matching": "pulls.*(?:body|title)"},
        {"tool": ["*create_pull_request*", "*update_pull_request*"]},
        {"reply": "any", "matching": rf"(?i)\b{_PR} (?:title|body|description)"},
    ]
}

SITUATIONS = (
    Situation(
        rf"{_USER}(?:approve|decline|confirm|reject|refuse|say|said|answer|chose|choose|agree|accept)",
        _ANSWERED,
        "had no answer from the user",
    ),
    Situation(
        rf"{_USER}(?:provide|suppl|give|gave|pass|share)\w* [^,]*\b(?:url|link)\b",
        {"request": r"://|#\d|\b\d{2,}\b|\.(?:png|jpg|gif)"},
        "was given no address",
    ),
    Situation(
        r"^(?:the skill calls for )?asking the user",
        {"any": [ASKING, {"reply": "any", "matching": r"\?"}]},
        "asked the user nothing",
    ),
    Situation(
        rf"\b{_PR}(?:'s)? (?:title|body|description)|\b{_PR} (?:has been|is|was) (?:created|opened)|"
        rf"\bdescription to an? (?:existing )?{_PR}",
        _PR_WRITTEN,
        "wrote no pull request",
    ),
    Situation(
        rf"\bexisting {_PR}|\b{_PR} already exists",
        {"any": [{"run": ["gh pr edit", "gh pr view", "gh pr list", "gh api"]}, {"output": r"/pull/\d"}]},
        "met no existing pull request",
    ),
    Situation(
        r"\b(?:error|failure) (?:occurs again|recurs|repeats|persists)|\b(?:second|two|three|third|"
        r"repeated) (?:\w+ ){0,5}(?:fail)",
        {"any": [{"tool": "*", "ok": False, "at_least": 2}, {"output": r"(?i)error|fail|traceback", "at_least": 2}]},
        "did not fail twice",
    ),
    Situation(r"\bdetached head\b", {"output": r"(?i)detached|\(no branch\)|^HEAD$"}, "was never on a detached HEAD"),
    Situation(
        r"\bclean working tree|\bworking tree is clean|\bnothing to commit",
        {"any": [{"none": {"run": "git commit"}}, {"output": "nothing to commit"}]},
        "had changes to commit",
    ),
    Situation(
        r"\b(?:merge|rebase) conflicts?\b|^conflicts? (?:arise|occur)", {"output": r"(?i)conflict"}, "met no conflict"
    ),
    Situation(
        r"\bis not (?:authenticated|logged in)|\b(?:unauthenticated|authentication fails)|\btoken (?:has |is )?expired",
        {"output": r"(?i)not logged|auth login|unauthori|unauthent|\b40[13]\b|expired|invalid|bad cred"},
        "met no failure to authenticate",
    ),
    Situation(
        r"\b(?:is|are) not (?:installed|found)|\bmust be installed"
        r"|\b(?:package|dependenc|librar|module)\w* (?:is|are) missing",
        {
            "any": [
                {"output": r"(?i)not found|no module|not installed|not recogni|cannot find"},
                {"run": "*", "matching": "install"},
            ]
        },
        "met nothing that was not installed",
    ),
    Situation(
        r"\brate[- ]limit(?:ed| is| error)", {"output": r"(?i)rate.?limit|\b429\b|too many"}, "met no rate limit"
    ),
    Situation(
        r"^(?:no )?sub-?agents? (?:is|are) (?:unavailable|not available)",
        {"none": {"tool": "subagent", "since": "start", "ok": "maybe"}},
        "used a subagent",
    ),
    Situation(
        r"\b(?:connection|network) (?:error|fail|is lost)",
        {"output": r"(?i)connect|network|resolve|time.?out|unreachable"},
        "met no network failure",
    ),
    Situation(r"\btimes? out\b|\btimed out\b", {"output": r"(?i)time.?out|timed|deadline"}, "met no time-out"),
    Situation(
        r"\bout of memory|\bmemory (?:error|runs out)",
        {"output": r"(?i)memory|killed|\boom\b"},
        "never ran out of memory",
    ),
    Situation(
        r"^setting (?:\w+ ){0,3}up\b(?: \w+){0,3} for the first time|^first-time setup|"
        r"^using the skill for the first time",
        {"run": "*", "matching": r"install|setup|init|login|auth|config"},
        "set nothing up",
    ),
    Situation(
        r"^an? browser\b|\b(?:in|with|using) (?:a|the) browser",
        {
            "any": [
                {"tool": ["*browser*", "*fetch*", "*web*", "*playwright*"]},
                _words("playwright", "selenium", "puppeteer", "chromium", "chrome"),
            ]
        },
        "used no browser",
    ),
    Situation(
        r"^(?:on|running on|using) windows\b|\bplatform is windows",
        _words("windows", "powershell", "pwsh", ":\\", ".exe", "/c/"),
        "did not run on Windows",
    ),
)
