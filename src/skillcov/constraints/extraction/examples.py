"""What a code block shows: a command to run, a call to use, a form to follow, or only some output."""

import re
from typing import Literal

from msgspec import Struct

from skillcov import late
from skillcov.constraints.extraction.drafts import Passage
from skillcov.constraints.extraction.lexicon import words
from skillcov.constraints.extraction.outline import Block, passage
from skillcov.constraints.extraction.sentences import plain

Sort = Literal["shell", "program", "data", "formula", "text", "output"]
Mark = Literal["", "good", "bad"]

_SHELLS = words("bash sh shell zsh console terminal fish cmd bat shell-session")
_DATA = words("properties json jsonc json5 jsonl yaml yml toml xml ini csv tsv markdown md html env dotenv")
_PLAIN = frozenset({"", "text", "txt", "plain", "plaintext"})
_COMMAND = late.pattern(
    r"(?:\$ |\./|(?:sudo|python3?|pip3?|uvx?|npm|npx|pnpm|yarn|node|git|gh|docker|cargo|go|make|curl|bash|sh|cd|apt"
    r"|apt-get"
    r"|brew|conda|pytest|mvn|java|kubectl) [^=(\s]|[a-z][\w.-]* (?:[\w./-]+ )*--?[a-z])"
)
_SOURCE = late.pattern(
    r"^[ \t]*(?:import |from \S+ import |def |class |function |const |let |func |fn |SELECT )|\w\.\w+\(", re.MULTILINE
)
_DRAWING = late.pattern("[─│┌└├┐┘┬┴═║▼↓]")
_SHOWS_OUTPUT = late.pattern(
    r"(?i)\b(?:(?:example|sample|expected) (?:\w+ )?(?:output|response|result)s?|will (?:\w+ )?(?:print|output"
    r"|return|show|result|include|see)"
    r"|should see|prints|produces|outputs|returns|yields)\b[^.]*$|^(?:the )?(?:output|result|response)s?:?$"
)
_COMMENT = late.pattern(r"\s*(?:#(?![!\[]|include|define)|//|-- |/\*|<!--|% )+\s*")
_BAD = late.pattern(
    r"(?i)[❌✗✘🚫👎]|^\W*(?:bad|wrong|incorrect|avoid|don['’]?t|do not|never|anti-?pattern|not this|instead of)\b"
)
_GOOD = late.pattern(
    r"(?i)[✅✓✔👍]|^\W*(?:good|correct|right|better|best|preferred|do(?: this)?(?: instead)?|instead)\b(?:\W*$"
    r"|\s*[:(—–-])"
)
_MARKED = late.pattern(
    r"(?i)(?:bad|wrong|incorrect|avoid|good|correct|right|better|preferred|(?:don['’]t|do not|never) do this"
    r"|do this(?: instead)?|not this)(?: example| way)?(?: ?[:—–-] ?| (?=\()|$)(.*)"
)
_CALL = late.pattern(r"(?<![\w$])([A-Za-z_][\w.]{0,80})\(")
_DEFINED = late.pattern(r"\b(?:def|function|func|fn|class) +([\w-]+)")
_NO_SUBSTANCE = late.pattern(
    r"\s*(?:import |from \S+ import |use \S+;|package |#include|print|console\.log|echo |cd \S+$|[\])}]+[;,]?$"
    r"|\.\.\.|pass$|\"\"\"|else:|try:)"
)
_PLUMBING = late.pattern(r"\b(?:os\.path\.\w+|open|Path|sorted|strip)\(")
_EVERYDAY_CALLS = words("""
    print len range enumerate zip int float str list dict set tuple bool sum min max abs isinstance append extend
    items keys values get format join if for while return switch catch function in and or not log
""")


class Chunk(Struct, frozen=True):
    """The lines of an example that show one thing."""

    passage: Passage
    comment: str
    code: tuple[str, ...]
    """Its statements, without comments, imports and printing."""
    mark: Mark
    calls: frozenset[str]
    defines: str
    inner: bool
    """It is part of the body of something that an earlier chunk opened."""


def sort_of(block: Block, lead: str) -> Sort:
    lines = [line.strip() for line in block.text.split("\n") if line.strip() and not _COMMENT.match(line)]
    if block.language in _SHELLS or (lines and block.language not in _DATA and _COMMAND.match(lines[0][:200])):
        return "shell"
    if block.language in ("mermaid", "dot", "output", "log", "diff") or (
        _DRAWING.search(block.text) and block.language in _PLAIN
    ):
        return "output"
    if (
        block.language not in _PLAIN | _DATA
        and not re.search(r"[(|]|\b(?i:select|import)\b", block.text)
        and len(lines) > 8
    ):
        return "data"
    if block.language not in _PLAIN | _DATA or (not block.language and _SOURCE.search(block.text)):
        return "program"
    if _SHOWS_OUTPUT.search(lead):
        return "output"
    if block.language in _DATA or block.text.lstrip().startswith(("{", "[", "<")):
        return "data"
    return "formula" if sum(bool(re.search("[=≤≥]", line)) for line in lines) * 2 > len(lines) else "text"


def mark_of(text: str) -> Mark:
    """Whether a comment or a label introduces the wrong way or the right way."""
    return "bad" if _BAD.search(text[:40]) else "good" if _GOOD.search(text[:40]) else ""


def remark_of(label: str) -> str | None:
    """What "Bad: nested loops" says besides its mark. None when `label` is no such label."""
    match = _MARKED.fullmatch(plain(label).rstrip(" .:"))
    if not match:
        return None
    remark = (match[1] or "").strip("()")
    return "" if _MARKED.fullmatch(remark) else remark


def chunks(block: Block, sort: Sort, lines: list[str]) -> list[Chunk]:
    """A comment starts a chunk, and so does a blank line before a definition or a command."""
    body = block.text.removesuffix("\n").split("\n")
    starts = [0]
    has_code, heredoc = False, ""
    for number, line in enumerate(body):
        comment = _COMMENT.match(line)
        apart = number and not body[number - 1].strip()
        opens = comment or (apart and (_DEFINED.match(line) or sort == "shell") and line.strip())
        # Inside a here-document, nothing is a comment or a command.
        if opens and (has_code or apart) and not (sort == "shell" and heredoc):
            starts.append(number)
            has_code = False
        if heredoc and line.strip() == heredoc:
            heredoc = ""
        elif opened := re.search(r"<<-? ?['\"]?([A-Z]+)", line):
            heredoc = opened[1]
        has_code = has_code or bool(line.strip() and not comment)
    defined = frozenset(_DEFINED.findall(block.text))
    found = []
    for start, end in zip(starts, [*starts[1:], len(body)], strict=True):
        filled = [number for number in range(start, end) if body[number].strip()]
        if filled:
            where = passage(lines, block.first + 1 + filled[0], block.first + 1 + filled[-1])
            found.append(_chunk(body[filled[0] : filled[-1] + 1], where, sort, defined))
    return [chunk for chunk in found if chunk.code]


def _chunk(body: list[str], where: Passage, sort: Sort, defined: frozenset[str]) -> Chunk:
    comments = [line[match.end() :].strip(" */->") for line in body if (match := _COMMENT.match(line))]
    comment = comments[0] if _COMMENT.match(body[0]) else _docstring(body)
    mark = mark_of(comment)
    code = _statements([line for line in body if not _COMMENT.match(line)], sort)
    if not code and mark == "bad":  # the wrong way is often commented out
        code = tuple(line for line in comments[1:] if re.search("[=(]", line))
    if sort == "shell":
        calls = {word for statement in code for word in _command_words(statement)}
    else:
        called = {name.rpartition(".")[2] for statement in code for name in _CALL.findall(statement)}
        calls = (called - _EVERYDAY_CALLS - defined) | {
            f"{name}=" for line in code for name in re.findall(r"[(,] ?(\w+)=", line)
        }
    defines = _DEFINED.match(code[0]) if code else None
    return Chunk(where, comment, code, mark, frozenset(calls), defines[1] if defines else "", body[0][:1].isspace())


def _docstring(body: list[str]) -> str:
    quoted = [line.strip() for line in body[1:3] if line.strip().startswith('"""')]
    return quoted[0].strip('"').strip() if quoted else ""


def _statements(body: list[str], sort: Sort) -> tuple[str, ...]:
    prompted = sort == "shell" and any(line.lstrip().startswith("$ ") for line in body)
    statements, open_one = [], ""
    for line in body:
        if prompted and not open_one and not line.lstrip().startswith("$ "):
            continue
        text = re.split(r"\s(?:#|//) ", line.strip().removeprefix("$ "))[0].strip()
        open_one += ("" if open_one.endswith(("(", "[")) or text[:1] in ")]" else " ") + text.removesuffix("\\").strip()
        unclosed = sum(map(open_one.count, "([")) > sum(map(open_one.count, ")]"))
        if len(open_one) > 600 or not (text.endswith("\\") or unclosed):
            statements.append(open_one.strip())
            open_one = ""
    kept = [text for text in (*statements, open_one.strip()) if text]
    return tuple(
        text
        for text in kept
        if not _NO_SUBSTANCE.match(text) or (sort == "shell" and len(kept) == 1 and not text.startswith("cd "))
    )


def _command_words(statement: str) -> list[str]:
    """The programs, subcommands and flags, without their values."""
    found = []
    for command in re.split(r"&&|\|\|?|;", re.sub(r"\"[^\"]*\"|'[^']*'|<[^<>]*>", "?", statement)):
        parts = command.split()
        head = next(
            (n for n, part in enumerate(parts) if n > 3 or not re.fullmatch(r"[\w.~$][\w./~${}-]*", part)), len(parts)
        )
        if parts[:1] != ["cd"]:
            found += [*parts[:head], *(part.partition("=")[0] for part in parts if re.match(r"--?[A-Za-z]", part))]
    return found + re.findall(r"(?<![\w?&-])[a-z_]{2,30}=(?:[a-z_]+(?![\w./]))?", statement)


def gist(chunk: Chunk, sort: Sort) -> str:
    """The code that matters most, in backticks."""
    if sort != "program":
        shown = [line for line in chunk.code if sort == "shell" or re.search("[=≤≥]", line)] or chunk.code
        return " and ".join(map(backticked, shown[: 1 if "<<" in shown[0] else 2]))
    defined = _DEFINED.match(chunk.code[0])
    calling = [line for line in chunk.code[bool(defined) :] if any(f"{name}(" in line for name in chunk.calls)]
    if defined and (all(map(_PLUMBING.search, calling)) or len(chunk.code) > 8):
        return f"the logic of the example {defined[1]}"  # not in backticks: the name is not asked for
    best = max(calling or chunk.code, key=lambda line: _weight(line, chunk.comment))
    return bare_code(best)


def bare_code(statement: str) -> str:
    """In backticks, without the variable that takes its result."""
    return backticked(
        re.sub(
            r"^(?:(?:const|let|var) )?[\w, ]{1,60} :?= (?=.*\()|^(?:return|with|if) | as \w+:$|[:,;{]$", "", statement
        ).strip()
    )


def _weight(statement: str, comment: str) -> tuple[int, ...]:
    called = stems(" ".join(_CALL.findall(statement)))
    telling = not is_sample(statement), len(called & stems(comment)), not _PLUMBING.search(statement)
    return *telling, min(statement.count("(") + statement.count("="), 4)


def stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"[a-z]{4,}", text.lower())}


def is_sample(statement: str) -> bool:
    """Whether a statement only makes up data for the example."""
    return len(re.findall(r"[\d'\"], ", statement)) >= 8 and "[" in statement


def backticked(code: str) -> str:
    short = code if len(code) <= 160 else code[:160].rpartition(" ")[0] + " ..."
    return f"`` {short} ``" if "`" in short else f"`{short}`"
