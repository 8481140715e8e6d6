"""What well-known programs do to files, and what they print."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from skillcov import late
from skillcov.activity.ledger import Ledger, Moment
from skillcov.activity.patches import apply_patch
from skillcov.activity.paths import base_name, is_file
from skillcov.activity.streams import WHOLE, AsWritten, Excerpt, Stream, narrowed, printed, sed_parts, text_of, view
from skillcov.activity.words import split_options

_SILENT = {"cd", "export", "set", "unset", "true", ":", "mkdir", "chmod", "test", "sleep", "local", "readonly"}
_OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O", "--output-document"), "sort": ("-o", "--output")}
_USUAL_OUTPUT_OPTIONS = ("-o", "--output", "--out", "--outfile", "--output-file", "--out-file", "--output-path")
_OTHER_USE_OF_O = {"grep", "egrep", "rg", "ag", "find", "ls", "ps", "ssh", "scp", "unzip", "tar", "mount", "rsync"}
_FILE_NAME = late.pattern(r"(?!-)[^=,*{}]*\.[A-Za-z]\w{0,9}")
_PLAIN_SUBSTITUTION = late.pattern(
    r"s([/|#,@])((?>(?:(?!\1)[^\\\[\]*+?^$(){}|&\n])+))\1((?>(?:(?!\1)[^\\&\n])*))\1(g?)"
)


def perform(program: str, arguments: Sequence[str], given: Stream, ledger: Ledger, moment: Moment) -> Stream:
    """Record the program's effects on files, given its input, and return its output."""
    if program in _SILENT:
        return []
    if program in ("echo", "printf"):
        return [None if any(isinstance(word, AsWritten) for word in arguments) else printed(program, arguments)]
    if seen := view(program, arguments):
        output: Stream = []
        for file in seen.files or ["-"]:
            if is_file(file):
                output += [ledger.read(file, moment, window, seen.exact) for window in seen.windows]
            else:
                output += narrowed(given, seen) if file == "-" else [None]
                given = []
        return output
    if program in ("tee", "write", "append"):
        options, files = split_options(arguments)
        appends = program == "append" or any(name in ("-a", "--append") for name, _ in options)
        for file in files:
            store(given, file, appends, ledger, moment)
        return given if program == "tee" else []
    if program in ("cp", "mv", "rm", "touch") or (program == "git" and "".join(arguments[:1]) in ("mv", "rm")):
        _manage(*((arguments[0], arguments[1:]) if program == "git" else (program, arguments)), ledger, moment)
        return []
    if program in ("sed", "gsed"):
        _edit_in_place(arguments, ledger, moment)
        return []
    if program in ("apply_patch", "patch") or (program == "git" and "apply" in arguments[:1]):
        _patch(arguments, given, ledger, moment)
    elif program == "perl" and any(re.match(r"-[pn0-9l]*i", word) for word in arguments):
        for file in split_options(arguments, ("-e", "-E"))[1]:
            ledger.change(file, "edit", None, None, moment)
    elif program in ("jq", "yq"):
        if not any(word.startswith(("--arg", "--slurpfile", "--rawfile", "-i")) for word in arguments):
            for file in filter(is_file, split_options(arguments)[1][1:]):
                ledger.read(file, moment)
    elif program in _OUTPUT_OPTIONS:
        for name, file in split_options(arguments, _OUTPUT_OPTIONS[program])[0]:
            if name in _OUTPUT_OPTIONS[program] and is_file(file):
                ledger.write(file, None, moment)
    elif program not in _OTHER_USE_OF_O:
        _write_outputs(arguments, ledger, moment)
    return [None]


def _write_outputs(arguments: Sequence[str], ledger: Ledger, moment: Moment) -> None:
    """Most programs write the file that follows `-o`, but an unknown one may not."""
    for word, following in pairwise([*arguments, ""]):
        name, equals, value = word.partition("=")
        if name in _USUAL_OUTPUT_OPTIONS and _FILE_NAME.fullmatch(file := value if equals else following):
            ledger.write(file, None, replace(moment, certain=False))


def known_text(stream: Stream, ledger: Ledger) -> str | None:
    """The stream's text, taking whole files from the ledger."""
    return text_of(
        [
            ledger.contents.get(piece.path)
            if isinstance(piece, Excerpt) and piece.exact and (piece.first_line, piece.line_count) == WHOLE
            else piece
            for piece in stream
        ]
    )


def store(stream: Stream, path: str, appends: bool, ledger: Ledger, moment: Moment) -> None:
    if not is_file(path):
        return
    if any(isinstance(piece, AsWritten) for piece in stream):
        ledger.change(path, "append" if appends else "write", text_of(stream), None, moment)
    elif appends:
        ledger.append(path, text_of(stream), moment)
    else:
        copied = known_text(stream, ledger) if len(stream) == 1 else text_of(stream)
        ledger.change(path, "write", text_of(stream), copied, moment)
        if len(stream) == 1 and isinstance(one := stream[0], Excerpt) and (one.first_line, one.line_count) == WHOLE:
            ledger.copied(one.path, path, moment)


def _manage(program: str, arguments: Sequence[str], ledger: Ledger, moment: Moment) -> None:
    options, operands = split_options(arguments, ("-t", "--target-directory", "-d") if program != "rm" else ())
    if program == "touch":
        for file in filter(is_file, operands):
            ledger.change(file, "append", "", ledger.content(file, moment), moment)
    elif program == "rm":
        if ("--cached", "") not in options:
            for file in filter(is_file, operands):
                ledger.delete(file, moment)
    elif operands:
        folder = next((value for name, value in options if name in ("-t", "--target-directory")), "")
        target = folder or operands.pop()
        into = folder or len(operands) > 1 or target.endswith(("/", "\\")) or base_name(target) in (".", "..", "~")
        for source in filter(is_file, operands):
            ledger.copy(source, f"{target}/{base_name(source.rstrip('/'))}" if into else target, moment)
            if program == "mv":
                ledger.delete(source, moment)


def _edit_in_place(arguments: Sequence[str], ledger: Ledger, moment: Moment) -> None:
    flags, scripts, files = sed_parts(arguments)
    plain = _PLAIN_SUBSTITUTION.fullmatch(scripts[0]) if len(scripts) == 1 and "-n" not in flags else None
    for file in filter(is_file, files):
        content = ledger.content(file, moment)
        if plain and content is not None and len(content) * len(plain[3]) < 2**26:
            # A dot is the only special character left, so this pattern cannot backtrack.
            pattern = re.compile(re.escape(plain[2]).replace(r"\.", "."))
            content = "\n".join(pattern.sub(plain[3], line, count=0 if plain[4] else 1) for line in content.split("\n"))
        else:
            content = None
        ledger.change(file, "edit", plain[3] if plain else None, content, moment)


def _patch(arguments: Sequence[str], given: Stream, ledger: Ledger, moment: Moment) -> None:
    if {"--check", "--dry-run", "--stat", "--cached", "-R", "--reverse"}.isdisjoint(arguments):
        last = arguments[-1] if arguments else ""
        text = last if "\n" in last else ledger.content(last, moment) or known_text(given, ledger)
        apply_patch(text or "", ledger, moment)
