"""What a command prints, as far as its words tell: known text, lines of files, or something unknown."""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from skillcov import late
from skillcov.activity.words import number, split_options, unescape

Window = tuple[int, int | None]
"""First line and number of lines. A first line of 0 is an unknown place."""
WHOLE: Window = (1, None)
SOMEWHERE: Window = (0, None)


class Excerpt(Struct, frozen=True):
    """Lines of a file."""

    path: str
    first_line: int
    line_count: int | None
    use: int
    """Index of the read among the file uses."""
    exact: bool = True
    """False when lines were numbered or rewritten on the way."""
    origin: str = ""
    """The file of which `path` is an unchanged copy."""


class AsWritten(str):
    """Text in which a variable or substitution of unknown value was left as it stood."""


Stream = list[str | Excerpt | None]


class View(Struct, frozen=True):
    """How a program such as `head` passes on its files, or its input when it has none."""

    files: list[str]
    windows: list[Window]
    exact: bool = True


_PAGERS = {"cat": (), "less": ("-x",), "more": (), "nl": ("-b", "-w", "-s", "-v", "-n", "-i")}
_BAT_VALUED = ("-r", "--line-range", "-l", "--language", "--style", "--paging", "--color", "--theme", "--wrap")
_REWRITERS = {"fold": ("-w",), "fmt": ("-w",), "expand": ("-t",), "iconv": ("-f", "-t"), "strings": ("-n",), "glow": ()}
_SED_RANGE = late.pattern(r"(\d{1,11})(?:,(\+?)(\d{1,11}|\$))?\s*p")
_AWK_BOUND = late.pattern(r"F?NR(<=|>=|==|<|>)(\d{1,11})")
_AWK_PRINTS_LINE = late.pattern(r"|1|\{print\}|\{printf?[^{}]*\$0\)?;?\}")
_MATCHES_ALL = {"", "^", ".*", "$", "^.*$"}
_FORMAT = late.pattern(r"%.?", re.DOTALL)
_MAX_WINDOWS = 32


def text_of(stream: Stream) -> str | None:
    texts = [piece for piece in stream if isinstance(piece, str)]
    return "".join(texts) if len(texts) == len(stream) else None


def printed(program: str, arguments: Sequence[str]) -> str | None:
    """The output of `echo` or `printf`."""
    if program == "echo":
        flags = arguments[0] if arguments and arguments[0] in ("-n", "-e", "-ne", "-en") else ""
        text = " ".join(arguments[bool(flags) :])
        return (unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n")
    template, *values = [word for at, word in enumerate(arguments) if at or word != "--"] or [""]
    template = unescape(template)
    slots = [slot for slot in _FORMAT.findall(template) if slot != "%%"]
    if set(slots) - {"%s", "%d"} or len(template) * len(values) > 2**20:
        return None
    rounds = max(1, -(-len(values) // len(slots))) if slots else 1
    rest = iter(values)
    return _FORMAT.sub(lambda slot: "%" if slot[0] == "%%" else next(rest, ""), template * rounds)


def view(program: str, arguments: Sequence[str]) -> View | None:
    """None for a program that does not pass lines on."""
    if program in _PAGERS:
        options, files = split_options(arguments, _PAGERS[program])
        return View(files, [WHOLE], exact=program != "nl" and not options)
    if program in _REWRITERS:
        return View(split_options(arguments, _REWRITERS[program])[1], [WHOLE], exact=False)
    if program == "tr":
        return View([], [SOMEWHERE], exact=False)
    if program in ("bat", "batcat"):
        options, files = split_options(arguments, _BAT_VALUED)
        ranges = [value.partition(":") for name, value in options if name in _BAT_VALUED[:2]]
        return View(files, [_between(number(a) or 1, number(b)) for a, _, b in ranges] or [WHOLE], exact=False)
    if program in ("head", "tail"):
        return _head_or_tail(program, arguments)
    if program in ("sed", "gsed"):
        return _sed(arguments)
    if program in ("awk", "gawk", "mawk"):
        _, operands = split_options(arguments, ("-F", "-v"))
        return View(operands[1:], [_awk_window(operands[0])], exact=False) if operands else None
    if program in ("grep", "rg"):
        options, operands = split_options(arguments)
        if operands and operands[0] in _MATCHES_ALL and all(name in ("-n", "-h", "-N") for name, _ in options):
            return View(operands[1:], [WHOLE], exact=False)
    if program == "git" and "show" in arguments[:4]:
        files = [word.partition(":")[2] for word in arguments if ":" in word and not word.startswith("-")]
        return View(files, [WHOLE], exact=False) if files else None
    return None


def narrowed(stream: Stream, seen: View) -> Stream:
    """What is left of a program's input after it has passed through."""
    if seen.windows == [WHOLE] and seen.exact:
        return stream
    left: Stream = []
    for at, piece in enumerate(stream):
        if not isinstance(piece, Excerpt):
            left.append(None)
            continue
        # Only the first piece is at a known place in the input.
        known = (at == 0 or seen.windows == [WHOLE]) and len(stream) * len(seen.windows) <= _MAX_WINDOWS
        for first, count in seen.windows if known else [SOMEWHERE]:
            if first and piece.first_line and piece.line_count is not None:
                room = max(0, piece.line_count - first + 1)
                count = room if count is None else min(count, room)
            first = piece.first_line + first - 1 if first and piece.first_line else 0
            if count != 0:
                left.append(replace(piece, first_line=first, line_count=count, exact=piece.exact and seen.exact))
    return left


def sed_parts(arguments: Sequence[str]) -> tuple[set[str], list[str], list[str]]:
    """The flags, scripts and files of a `sed` command."""
    words = [
        "-i" if word.startswith(("-i", "--in-place")) and word not in ("-iE", "-ir") else word for word in arguments
    ]
    options, operands = split_options([word for word in words if word], ("-e", "--expression", "-f"))
    scripts = [value for name, value in options if name in ("-e", "--expression", "-f")]
    flags = {name for name, _ in options}
    return (flags, scripts, operands) if scripts else (flags, operands[:1], operands[1:])


def _between(first: int, last: int | None) -> Window:
    return first, None if last is None else max(1, last - first + 1)


def _head_or_tail(program: str, arguments: Sequence[str]) -> View:
    options, files = split_options(arguments, ("-n", "-c", "--lines", "--bytes"))
    name, amount = next(((n, v) for n, v in reversed(options) if v), ("-n", "10"))
    in_lines = name in ("-n", "--lines")
    if program == "head":
        count = number(amount) if in_lines else None
        return View(files, [(1, count)], exact=count is not None and len(files) < 2)
    if in_lines and amount.startswith("+") and (first := number(amount[1:])):
        return View(files, [(first, None)], exact=len(files) < 2)
    return View(files, [(0, number(amount) if in_lines else None)], exact=False)


def _sed(arguments: Sequence[str]) -> View | None:
    flags, scripts, files = sed_parts(arguments)
    if "-i" in flags:
        return None
    steps = [step.strip() for script in scripts for step in script.split(";") if step.strip()]
    if flags.isdisjoint(("-n", "--quiet", "--silent")):
        if len(steps) == 1 and steps[0].endswith("q") and (last := number(steps[0][:-1])):
            return View(files, [(1, last)])
        return View(files, [WHOLE if all(step[0] == "s" for step in steps) else SOMEWHERE], exact=not steps)
    windows = []
    for step in steps[:_MAX_WINDOWS]:
        if found := _SED_RANGE.fullmatch(step):
            first, last = int(found[1]), number(found[3] or found[1])
            windows.append(_between(first, last + first if last is not None and found[2] else last))
        elif not (step.endswith("q") and number(step[:-1])):
            return View(files, [WHOLE if step == "p" else SOMEWHERE], exact=False)
    return View(files, windows)


def _awk_window(program: str) -> Window:
    condition, brace, action = "".join(program.split()).partition("{")
    if not _AWK_PRINTS_LINE.fullmatch(brace + action) or _AWK_BOUND.sub("", condition) not in ("", "1", "&&", ","):
        return SOMEWHERE
    bounds = [(relation, int(line)) for relation, line in _AWK_BOUND.findall(condition)]
    firsts = [line + (relation == ">") for relation, line in bounds if relation[0] != "<"]
    lasts = [line - (relation == "<") for relation, line in bounds if relation[0] != ">"]
    return _between(max(1, min(firsts, default=1)), max(lasts, default=None))
