"""Telling what a span of code in a constraint is: a command, a path, a call, a name or a value."""

import re
from typing import Literal

from skillcov import late
from skillcov.checks.commands import command_pattern
from skillcov.checks.compiler.background import Background
from skillcov.checks.compiler.statement import Span
from skillcov.checks.compiler.toolbox import AGENT_TOOLS, FILE_ENDINGS, PROGRAMS, SCRIPT_ENDINGS

Kind = Literal["command", "flag", "path", "call", "name", "word", "snippet", "string", "value", "tool", "other"]

_RUNNING = late.pattern(
    r"\b(?:(?:re-?)?run(?:ning|s)?|execut\w+|invok\w+|launch\w*)(?: the| with)? ?(?:script )?$", re.I
)
_FILING = late.pattern(
    r"\b(?:read|see|open|edit|creat|writ|sav|updat|modif|in|into|to|from)(?:e|es|ing|y)? (?:the )?$", re.I
)
_PATH = late.pattern(r"[\w~.$<>{}*/@-]+")
_DOTTED = r"\.?[A-Za-z_$][\w$]*(?:(?:\.|::)[A-Za-z_]\w*)*"


def kind_of(span: Span, background: Background) -> Kind:
    text = span.text
    first = text.split()[0] if text else ""
    if text in AGENT_TOOLS or text.startswith("mcp__") or (re.match(r" tool\b", span.after) and text.isidentifier()):
        return "tool" if text not in PROGRAMS | background.programs else "command"
    if re.fullmatch(r"--?[A-Za-z][\w:-]*(?:[ =][^|&;()]+|[ =]\"[^\"]*\")?", text):
        return "flag" if commands_in(f"program {text}") else "other"
    if re.fullmatch(r"#[0-9a-fA-F]{6}|-?\d[\d.e-]*|[A-Z]+:\d+", text):
        return "value"
    if "X.Y" in text and not _is_command(span, first, background):
        return "other"
    if _is_command(span, first, background):
        return "command" if commands_in(text) and text not in ("git", "gh") else "other"
    if _PATH.fullmatch(text) and (_is_path(text) or text in background.files):
        return "path"
    if text in ("None", "True", "False", "null", "true", "false", "self", "NaN"):
        return "other"
    if re.fullmatch(r"""(["'])[\w .:-]{2,40}\1|[A-Za-z]\w*(?:-[a-z0-9]\w*)+""", text):
        return "string"
    if re.fullmatch(rf"{_DOTTED}\([^()]*\)", text):
        return "call"
    if re.fullmatch(rf"{_DOTTED}|[A-Z][a-z]+-[A-Z]\w+|@[\w.]+", text):
        plain = (
            re.fullmatch(r"[A-Za-z][a-z]*", text)
            and text not in background.imported.keys() | background.imported.values() | background.libraries
        )
        return "word" if plain else "name"
    if (
        len(text) < 80
        and re.search(r"\w[\[(=]|\w [<>=!]=? -?\d|^\w+: (?:true|false|[\d\"']|\w+\.[A-Z])|\[\w+\]|^%\w$", text)
        and not re.search(r"\.\.\.|<\w+>", text)
    ):
        return "snippet"
    return "other"


def commands_in(text: str) -> list[str]:
    """The commands of a line, without what their output is piped or sent to. Empty when one is no usable pattern."""
    parts = (
        re.split(r" \|+ | \d?>>? | <<| #", part)[0].strip() for part in re.split(r" && |; ", text.removeprefix("$ "))
    )
    commands = [part for part in parts if part and not part.startswith("cd ")]
    try:
        for command in commands:
            if not command_pattern(command).name:
                return []
    except ValueError:
        return []
    return commands


def _is_command(span: Span, first: str, background: Background) -> bool:
    if first.rpartition(".")[2] in SCRIPT_ENDINGS and "." in first[1:]:
        bundled = first in background.scripts or re.search(r"(?:^|/)(?:scripts|bin)/|^\./", first) is not None
        return bool(_RUNNING.search(span.before) or " " in span.text or (bundled and not _FILING.search(span.before)))
    if " = " in span.text or first.endswith("/") or re.search(r"\w\(", first) or not re.fullmatch(r"[\w./-]+", first):
        return False
    if _RUNNING.search(span.before) and re.fullmatch(r"\.?/?[a-z][a-z0-9/-]*", first):
        return True
    if first in background.imported or (background.language and first in ("make", "find", "go", "ls", "cat")):
        return first == "go" and " " in span.text and "(" not in span.text
    return (
        first in PROGRAMS
        or first in background.programs
        or re.match(r"[a-z][\w-]+ (?:\S+ )*(?:--[a-z]|-[a-z]{4})", span.text) is not None
    )


def _is_path(text: str) -> bool:
    last = text.rpartition("/")[2]
    if text.endswith("/") or last in ("Makefile", "Dockerfile", ".gitignore"):
        return len(text) > 2
    return (
        "." in last
        and last.rpartition(".")[2].lower() in FILE_ENDINGS
        and not re.fullmatch(r"(?:np|math|console)\.log", text)
    )
