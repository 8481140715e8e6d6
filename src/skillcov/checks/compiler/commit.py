"""Demands on commit messages, pull-request texts and staging."""

import re
from collections.abc import Iterator

from skillcov.checks.compiler.limits import length_limit
from skillcov.checks.compiler.plans import Condition, Data, Demand, absent, all_of
from skillcov.checks.compiler.statement import Statement
from skillcov.checks.compiler.work import COMMIT, STAGE, STAGE_EVERYTHING
from skillcov.checks.patterns import literal

_HEADER = r"\A[a-z]+(?:\([^()]+\))?!?: \S"
_NOT_IMPERATIVE = (
    r"(?i)\A(?:\w+[^e]ed|\w{3,}ing|adds|fixes|updates|removes|changes|makes|improves|moves|renames|uses|allows|"
    r"implements|introduces|handles|prevents|supports)\b"
)
_IMPERATIVE_AFTER_ALL = r"(?i)\A(?:embed|shed|string|spring)\b"
_BREAKING_MARK, _BREAKING_FOOTER = r"\A[a-z]+(?:\([^()]+\))?!:", r"^BREAKING[ -]CHANGE:"
_SECRETS = r"(?i)\.env\b|credential|secret|\.pem\b|\.key\b|id_rsa"


def commit_demand(statement: Statement, condition: Condition) -> Demand | None:
    about = f"{statement.when} {statement.shall}".lower()
    if staging := _staging(statement):
        return staging
    if re.search(
        r"\b(?:pr|pull request)(?:'s)? (?:title|body|description)|(?:opening|creating) (?:a|the) (?:pr|pull)", about
    ):
        message = {"message": "pull-request"}
    elif re.search(r"\bcommit", about) or re.search(r"\bcommit message", statement.skill.description.lower()):
        message = {"message": "commit"}
    else:
        return None
    if statement.says(r"\bhere-?doc") and message["message"] == "commit" and not statement.negative:
        return _through_heredoc(statement)
    if markers := _markers(statement, message):
        return markers
    faults = list(_faults(statement, message))
    if not faults or statement.says(r"\b(?:match|follow) the (?:repo|project)"):
        return None
    subject = message | {"part": "body"} if all(fault.get("part") == "line" for fault, _ in faults) else message
    kept = all_of([subject, *({"none": fault} for fault, _ in faults)])
    lenient = statement.qualified or (statement.soft and not statement.says("scope"))
    return Demand(
        mechanism="message",
        kept=True,
        breach=None if lenient else faults[0][0],
        breach_reason=f"wrote a {message['message']} message {faults[0][1]}",
        done=kept,
        done_reason=f"wrote no {message['message']} message {' or '.join(reason for _, reason in faults)}",
        needs=subject if "part" in subject else None,
        specific=not condition.incidental or bool(re.search(r"has a body$", statement.when)),
    )


def _faults(statement: Statement, message: Data) -> Iterator[tuple[Data, str]]:
    """Each way to break the constraint, with how to say it."""
    words = statement.words
    subject, description = message | {"part": "subject"}, message | {"part": "description"}
    if limit := length_limit(words):
        if re.search(r"\bbody\b|\bwrap", words) and not re.search(r"\b(?:subject|header|title)\b", words):
            yield message | {"part": "line", "longer_than": limit}, f"with a body line over {limit} characters"
        elif re.search(r"\b(?:subject|header|title|first line|summary)\b", words) and (
            "description" not in words or "full header" in words
        ):
            yield subject | {"longer_than": limit}, f"whose first line is over {limit} characters"
        elif "description" in words and message["message"] == "commit":
            yield description | {"longer_than": limit}, f"whose description is over {limit} characters"
    types = [span.text.rstrip(":") for span in statement.wanted if re.fullmatch(r"[a-z]+:?", span.text)]
    if {"feat", "fix"} <= set(types) and len(types) > 4:
        fault = subject | {"lacking": rf"\A(?:{'|'.join(types)})[(!:]"}
        yield fault, "whose type is not among those allowed"
    elif statement.says(r"\b(?:no|not|never|without)\b[^,;]*\b(?:conventional|type)[- ](?:commits? )?prefix"):
        yield subject | {"matching": _HEADER}, "that starts with a type"
    elif not statement.negative and (
        statement.says(r"^(?:use|follow|write|format|commit)\b[^;:(]{0,40}conventional[- ]commits?\b")
        or re.search(r"<?type>?\(<?scope>?\)|<?type>?: <?\w", statement.shall)
    ):
        yield subject | {"lacking": _HEADER}, "that does not start with `type(scope): `"
    if statement.says(r"\b(?:no|not|never|without)\b.*\b(?:period|full stop)"):
        yield subject | {"matching": r"\.$"}, "whose first line ends with a period"
    if statement.says(r"\bimperative\b") and not statement.says("convert"):
        fault = description | {"matching": _NOT_IMPERATIVE, "lacking": _IMPERATIVE_AFTER_ALL}
        yield fault, "that does not start with a verb in the imperative"
    if statement.says(r"\blower-?case\b|\b(?:not|never) capitali[sz]e") and not statement.says(r"\b(?:scope|type)\b"):
        yield description | {"matching": r"\A[A-Z][a-z]+ "}, "whose description starts with a capital"
    if statement.says(r"\bblank line") and statement.says(r"\bbody\b") and not statement.says(r"^(?:add|include)"):
        yield message | {"matching": r"\A[^\n]+\n[^\n]"}, "with no blank line after its first"
    if (statement.negative and statement.says(r"co-?author|attribution")) or _names(
        statement, "against", "co-authored-by"
    ):
        yield message | {"matching": "(?i)co-authored-by:|generated with"}, "with an attribution"


def _through_heredoc(statement: Statement) -> Demand:
    committing = {"tool": "*", "matching": r"\bgit commit\b"}
    return Demand(
        mechanism="heredoc",
        breach=all_of([{"message": "commit"}, absent(committing | {"matching": r"\bgit commit\b.*<<"})])
        if statement.firm
        else None,
        breach_reason="committed with no heredoc",
        done=all_of([{"message": "commit"}, {"none": committing | {"lacking": "<<"}}]),
        done_reason="passed each commit message through a heredoc",
    )


def _names(statement: Statement, stance: str, text: str) -> bool:
    return any(span.stance == stance and text in span.text.lower() for span in statement.spans)


def _markers(statement: Statement, message: Data) -> Demand | None:
    """Footers and headings that a message has to hold."""
    if re.search(r"BREAKING[ -]CHANGE", statement.when + statement.shall):
        marks = [message | {"matching": pattern} for pattern in (_BREAKING_MARK, _BREAKING_FOOTER)]
        return Demand(mechanism="marker", done=all_of(marks), needs={"any": marks}, specific=True)
    if statement.negative:
        return None
    if re.search(r"(?i)`(?:closes|fixes|resolves|refs?):? #", statement.shall):
        closes = message | {"matching": r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|refs?):? \S*#\d+"}
        return Demand(mechanism="marker", done=closes, specific=True)
    starts = [
        found[0] for span in statement.wanted if (found := re.match(r"[A-Z]\w+(?:-\w+)+:|#{2,3} [\w ]+$", span.text))
    ]
    done = all_of(message | {"matching": f"(?i)^{literal(mark)}"} for mark in starts)
    if done is None:
        return None
    lacking = message | {"lacking": f"(?i)^{literal(starts[0])}"}
    owed = statement.firm and not statement.wanted[0].example
    return Demand(mechanism="marker", done=done, lack=lacking if owed else None, specific=True, trace=done)


def _staging(statement: Statement) -> Demand | None:
    if statement.says(r"^stage and commit in (?:a single|one) (?:call|command)"):
        apart = {"tool": "*", "matching": r"\bgit commit\b", "lacking": r"\bgit add\b"}
        done = all_of([COMMIT, STAGE, {"none": apart}])
        return Demand(mechanism="staging", done=done, done_reason="staged and committed in one call", specific=True)
    if not statement.says(r"^(?:\w+ ){0,2}stag(?:e|ing) [a-z]") and not (
        statement.negative and statement.says(r"\bcommit\b")
    ):
        return None
    if statement.negative and re.search(r"(?i)secret|sensitive|credential|\.env\b", statement.shall):
        risky = {"any": [STAGE | {"matching": _SECRETS}, STAGE_EVERYTHING]}
        reason = "staged files by name, and none that looks like a secret"
        return Demand(mechanism="staging", done=all_of([STAGE, {"none": risky}]), done_reason=reason, specific=True)
    if not statement.negative and statement.says(r"\bexplicit|\bby name|\bspecific files|\bindividually"):
        done = all_of([STAGE, {"none": STAGE_EVERYTHING}])
        return Demand(
            mechanism="staging", breach=STAGE_EVERYTHING, done=done, done_reason="staged files by name", specific=True
        )
    return None
