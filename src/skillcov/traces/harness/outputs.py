"""A tool's output without the harness's wrapping, and what the wrapping said."""

import re
from typing import Literal

from msgspec import Struct

from skillcov import late
from skillcov.traces.harness.serialised import decoded, exit_code
from skillcov.traces.jsontext import mapping, parse, string

Status = Literal["ok", "error", "denied", "unknown"]


class Output(Struct, gc=False):
    text: str
    status: Status
    truncated: bool = False
    first_line: int = 0
    """The first line number, where the harness numbered the lines."""
    process: str = ""
    """The id under which the command is still running."""


_DENIED = late.pattern(
    r"The user doesn't want to|Permission (?:to use|for this action) |Claude requested permissions|PreToolUse:"
    r"|This (?:command|Bash command)[^\n]{0,80} requires? approval|InputValidationError|Cancelled: parallel|Blocked: "
    r"|Sibling tool call errored|(?:exec command|patch) rejected|[^\n]{0,200}(?:rejected by user|denied by policy)"
    r"|The user (?:rejected (?:permission|this tool)|has specified a rule which prevents)|\[Operation Cancelled\]"
)
_FAILED = late.pattern(r"Error: |ERROR:|apply_patch verification failed|aborted by user|failed to parse function arg")
_HEADER = late.pattern(
    r"(?:(?:Chunk ID: |Wall time|Exit code: |Process (?:exited|running) with |Original token count: "
    r"|Total output lines: |Script (?:completed|failed|running))[^\n]*+\n)++Output:\n?"
)
_EXIT = late.pattern(r"(?:Exit code:?|exited with code) (-?\d+)")
_EXIT_TRAILER = late.pattern(
    r"^(?:<(?:shellId: \S+ completed|exited)|\[The command completed|\[Command (?:finished|failed|succeeded))"
    r" with exit code (-?\d+)[.\]>]++\s*+\Z",
    re.MULTILINE,
)
_EXIT_FIELD = late.pattern("exit_code|exitCode|returncode")
_RESULT_FIELDS = {"output", "error", "stdout", "stderr", "status", "metadata", *_EXIT_FIELD.pattern.split("|")}
_CUT_AT_START = (
    "<persisted-output>",
    "Warning: truncated output",
    "Total output lines:",
    "Output too large",
    "<tool_output_masked>",
    "IMPORTANT: The file content has been truncated",
    "Tool result too large",
    "[Offloaded:",
    "<system-reminder>[Truncated",
    "The output of your call to",
)
_CUT_WITHIN = late.pattern(
    r" truncated(?:…|\.\.\.|\] \.\.\.|: \d+ chars removed\])| (?:characters|lines) omitted\]|<response clipped>"
)
_CUT_AT_END = late.pattern(r"\[Showing lines \d|\[\d+ more lines in file|\(Showing lines \d|\(File has more lines")
_READ_OPENING = late.pattern(
    r"(?:<path>[^\n]*+\n(?:<type>[^\n]*+\n)?<content>\n?|<file>\n|Here's the result of running `cat -n`[^\n]*+\n"
    r"|IMPORTANT: The file content has been truncated.{0,600}?--- FILE CONTENT \(truncated\) ---\n"
    r"|<system-reminder>.{0,2000}?</system-reminder>\n*+)",
    re.DOTALL,
)
_READ_CLOSING = late.pattern(
    r"(?:\n\n(?:\((?:End of file|Showing lines|File has more)|\[Showing lines|\[\d+ more lines)[^\n]*+)?"
    r"(?:\n?</(?:content|file)>)?\s*+\Z"
)
_NUMBERED = late.pattern(r" *+L?(\d{1,9})(\t|→|: |\| ?|\. )")


def unwrap(text: str, status: Status, kind: str) -> Output:
    """`status` is what the format's own flag says, and `kind` is the kind of tool."""
    output = Output(text, status)
    if text.startswith("<tool_use_error>"):
        output.text = text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
        output.status = "denied" if kind in ("shell", "powershell") else "error"
    elif header := _HEADER.match(text):
        _after_header(output, header[0])
    elif kind in ("shell", "powershell", "patch"):
        _from_shell(output)
    if status != "ok" and output.text is text and kind not in ("shell", "powershell") and _FAILED.match(text):
        output.status = "error"
    if output.status == "error" and output.text is text and _DENIED.match(text):
        output.status = "denied"
    elif output.status != "ok" and text.startswith(("<tool_use_error>", "exec command rejected", "patch rejected")):
        output.status = "denied" if _DENIED.match(output.text) else output.status
    text = output.text
    output.truncated |= text.startswith(_CUT_AT_START) or _is_cut(text)
    if text.startswith("<persisted-output>"):
        output.text = text.partition("):\n")[2].removesuffix("</persisted-output>").removesuffix("\n...\n") or text
    elif text.startswith("Warning: truncated output"):
        output.text = re.sub(r"\A[^\n]*+\n(?:Total output lines: \d+\n)?\n?", "", text)
    elif kind in ("read", "editor") and output.status in ("ok", "unknown"):
        _from_read(output)
    return output


def _is_cut(text: str) -> bool:
    # Substring tests are many times faster than the pattern.
    marked = " truncated" in text or " omitted]" in text or "<response c" in text
    return bool(
        (marked and _CUT_WITHIN.search(text)) or (text[-1:] in ")]>\n" and _CUT_AT_END.search(text, len(text) - 150))
    )


def _exited(output: Output, code: object) -> None:
    output.status = "ok" if str(code) == "0" else "error"


def _after_header(output: Output, header: str) -> None:
    output.text = output.text[len(header) :]
    if code := _EXIT.search(header):
        _exited(output, code[1])
    elif running := re.search(r"running with session ID (\w+)", header):
        output.status, output.process = "unknown", running[1]
    elif header.startswith("Script"):
        # That the script completed says nothing about the commands that it ran.
        output.status = "unknown"
        codes = []
        lines = output.text.removeprefix("\n").split("\n")
        for index, line in enumerate(lines):
            if line.startswith('{"') and isinstance((result := mapping(parse(line))).get("output"), str):
                lines[index] = result["output"]
                codes.append(result.get("exit_code"))
        output.text = "\n".join(lines)
        if header.startswith("Script failed") or (codes and all(codes)):
            output.status = "error"
        elif codes and all(code == 0 for code in codes):
            output.status = "ok"


def _from_shell(output: Output) -> None:
    text = output.text
    if output.status != "ok" and (code := re.match(r"Exit code (-?\d+)(?:\n|\Z)", text)):
        output.text = text[code.end() :]
        _exited(output, code[1])
    elif text.startswith(("Command running in background", "Command was manually backgrounded")):
        output.status = "unknown"
    elif text.startswith("{") and _EXIT_FIELD.search(text) and set(result := mapping(decoded(text))) <= _RESULT_FIELDS:
        if (stated := exit_code(mapping(result.get("metadata", result)))) is not None:
            output.text = string(result, "output", "stdout") + string(result, "error", "stderr")
            _exited(output, stated)
    elif text.startswith(("Output: ", "Command: ", "<untrusted_context>")) and "\nProcess Group PGID: " in text[-80:]:
        output.text = text.rpartition("\nProcess Group PGID: ")[0].partition("Output: ")[2]
        code = re.search(r"\nExit Code: (-?\d+)(?>(?:\n(?:Signal|Background PIDs): [^\n]*+)*)\Z", output.text)
        output.text = output.text[: code.start()] if code else output.text
        _exited(output, code[1] if code else 0)
    elif "ode " in text[-60:] and (code := _EXIT_TRAILER.search(text, max(len(text) - 100, 0))):
        output.text = text[: code.start()]
        _exited(output, code[1])


def _from_read(output: Output) -> None:
    text = output.text
    if window := re.match(r"@@ lines (\d{1,9})-\d+[^\n]*@@\n", text):
        output.text, output.first_line = text[window.end() :], int(window[1])
        return
    if opening := _READ_OPENING.match(text):
        text = text[opening.end() :]
    if text.rstrip().endswith("</system-reminder>") and (start := text.rfind("\n<system-reminder>")) >= 0:
        text = text[:start]
    if (opening or output.truncated) and (closing := _READ_CLOSING.search(text, max(len(text) - 200, 0))):
        text = text[: closing.start()]
    if first := _NUMBERED.match(text):
        mark = re.escape(first[2].rstrip(" ")) + (" ?" if first[2][0] in ":|." else "")
        plain, count = re.subn(rf"\n *+L?\d++{mark}", "\n", "\n" + text)
        # A file that merely opens with a numbered list has unnumbered lines too.
        if first[2] in ("\t", "→") or count > text.rstrip().count("\n"):
            text, output.first_line = plain[1:], int(first[1])
    output.text = text
