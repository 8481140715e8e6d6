"""Checks and their findings in plain words."""

from typing import Any

from skillcov.checks.language import Test, as_test, names_of, subject_of
from skillcov.checks.parsing import own_test, read_shorthand

# For each subject: what the agent did, and that it did not.
_PHRASES = {
    "run": ("ran {}", "never ran {}"),
    "read": ("read {}", "never read {}"),
    "write": ("wrote {}", "never wrote {}"),
    "call": ("called {}", "never called {}"),
    "use": ("used {} in code", "never used {} in code"),
    "imports": ("imported {}", "never imported {}"),
    "value": ("used the value {}", "never used the value {}"),
    "text": ("wrote text in {}", "wrote no text in {}"),
    "message": ("wrote a {} message", "wrote no {} message"),
    "tool": ("used the tool {}", "never used the tool {}"),
    "reply": ("gave a reply", "gave no reply"),
    "request": ("was asked for {}", "was not asked for {}"),
    "output": ("saw output like {}", "saw no output like {}"),
    "mention": ("came across {}", "never came across {}"),
    "remark": ("spoke of {}", "never spoke of {}"),
}
_ANYTHING = {
    "run": ("ran a command", "ran no command"),
    "read": ("read a file", "read no file"),
    "write": ("wrote a file", "wrote no file"),
    "use": ("wrote code", "wrote no code"),
    "text": ("wrote text", "wrote no text"),
    "tool": ("made a tool call", "made no tool call"),
}
_ORDERS = {
    "after": "with {} before it",
    "before": "with {} after it",
    "not_after": "with no {} before it",
    "not_before": "with no {} after it",
}
_NOUNS = {"run": "{}", "read": "read of {}", "write": "write to {}", "call": "call of {}", "message": "{} message"}
_MOST_NAMES = 4


def describe(data: dict[str, Any]) -> str:
    """One sentence on what a check demands."""
    check = read_shorthand(data)
    if check.rules is not None:
        decided = [rule for rule in check.rules if rule.verdict != "unjudged"]
        demand = "; ".join(f"{r.verdict.replace('_', ' ')} if it {r.reason or phrase(r.test)}" for r in decided)
        demand = f"{demand}; otherwise left unjudged" if demand else "left unjudged"
    elif check.never is not None:
        demand = f"violated if it {phrase(check.never)}"
    elif check.first is not None:
        demand = f"followed if it {phrase(check.first)} first"
    elif check.then is not None:
        demand = f"followed if it {phrase(check.then)} afterwards"
    else:
        demand = f"followed if it {phrase(own_test(check))}"
    if check.when is None:
        return f"The rule is {demand.replace(' if it ', ' if the agent ', 1)}."
    return f"When the agent {phrase(check.when)}, the rule is {demand}."


def phrase(written: Test | str, *, denied: bool = False) -> str:
    """What the agent did if the test holds, or with `denied` if it does not."""
    test = as_test(written)
    if test.none is not None:
        return phrase(test.none, denied=not denied)
    if inner := test.any or test.all:
        joint = " or " if (test.any is not None) != denied else " and "
        return joint.join(dict.fromkeys(phrase(one, denied=denied) for one in inner))
    subject = subject_of(test)
    forms = _ANYTHING.get(subject) if getattr(test, subject) == "*" else None
    head = (forms or _PHRASES[subject])[denied].format(_named(test, subject))
    return " ".join((head, *_qualifiers(test)))


def _listed(names: tuple[str, ...]) -> str:
    names = tuple(dict.fromkeys(name.strip('"') if name[0] == '"' else name.replace("=_", "=…") for name in names))
    more = " or the like" if len(names) > _MOST_NAMES else ""
    return " or ".join(f"`{name}`" for name in names[:_MOST_NAMES]) + more


def _named(test: Test, subject: str) -> str:
    return test.message or _listed(names_of(getattr(test, subject)))


def _qualifiers(test: Test) -> list[str]:
    about = f"with a {test.part}" if test.part in ("line", "subject", "description", "body", "comment") else ""
    found = [
        test.within and f"in {_listed(names_of(test.within))}",
        about,
        test.matching and f"matching `{test.matching}`",
        test.lacking and f"not matching `{test.lacking}`",
        test.longer_than is not None and f"longer than {test.longer_than} characters",
        test.above is not None and f"above {test.above:g}",
        test.below is not None and f"below {test.below:g}",
        isinstance(test.ok, bool) and ("successfully" if test.ok else "without success"),
        test.at_least and f"{test.at_least} times or more",
        *(form.format(_noun(as_test(other))) for name, form in _ORDERS.items() if (other := getattr(test, name))),
    ]
    return [words for words in found if words]


def _noun(test: Test) -> str:
    if inner := test.any:
        return " or ".join(_noun(as_test(one)) for one in inner)
    subject = subject_of(test)
    if not subject:
        return f"point where it {phrase(test)}"
    return ("successful " if test.ok is True else "") + _NOUNS.get(subject, "use of {}").format(_named(test, subject))
