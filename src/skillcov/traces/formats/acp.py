"""Tool calls of the Agent Client Protocol, which show a title and content but often no name or arguments."""

import re
from typing import Any

from skillcov.model.trace import Action, Edit, Write
from skillcov.traces.builder import Builder
from skillcov.traces.harness import markers, tools
from skillcov.traces.harness.outputs import Status
from skillcov.traces.jsontext import mapping, mappings, string, text_of

KINDS = ("read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other", "skill")

_TOOL_OF_KIND = {"execute": "Bash", "read": "Read", "edit": "Edit", "search": "Grep", "skill": "Skill"}
_STATUSES: dict[str, Status] = {"completed": "ok", "failed": "error", "cancelled": "denied"}
_PLAIN_TITLES = ("terminal", "bash", "shell", "execute", "run command", "exec_command", "run_shell_command", "")
_READ_TITLE = r"(?i)(?:read(?:ing)?|view(?:ing)?)(?: file)?:? +`?(\S*[./\\][^`(]*?)`?(?: \((\d+) ?- ?(\d+)\))?"
_SKILL_TITLE = r"""(?i)(?:loaded |load |activate )?skill:? ['"]?([\w:.-]+)['"]?"""


def add_call(builder: Builder, line: int, call: dict[str, Any]) -> None:
    """`call` holds the merged `kind`, `title`, `status`, `content` and, if kept, `rawInput` and `locations`."""
    kind, title = string(call, "kind"), string(call, "title").strip()
    call_id = string(call, "tool_call_id", "toolCallId") or f"line-{line}"
    content = mappings(call.get("content"))
    texts = [text_of(part.get("content")) for part in content if part.get("type") == "content"]
    # What comes before the output is the call's own description.
    fenced = bool(texts) and texts[-1].startswith("```")
    output = (
        _unfenced(texts[-1])
        if fenced
        else "\n".join(texts) or text_of(call.get("rawOutput", call.get("content") if not content else None))
    )
    tool, arguments = _recovered(builder, kind, title, output)
    arguments = mapping(call.get("rawInput")) or arguments
    if not arguments and kind == "read" and (place := string(next(iter(mappings(call.get("locations"))), {}), "path")):
        arguments = {"path": place}
    edits = _edits(content)
    if edits and not arguments:
        arguments = {"path": string(content[0], "path")}
    builder.call(line, call_id, tool, arguments, edits or None)
    if status := _STATUSES.get(string(call, "status")):
        builder.result(line, call_id, output, status)


def _recovered(builder: Builder, kind: str, title: str, output: str) -> tuple[str, dict[str, Any] | None]:
    """The tool, and such arguments as the title gives away."""
    if kind in ("other", "skill", "think", ""):
        if named := re.fullmatch(_SKILL_TITLE, title):
            return "Skill", {"skill": named[1]}
        if markers.name_arguments(title, builder.options.load_tools):
            return title, None
        marked = markers.acknowledged(output) or (
            output.startswith(("<", "## Skill", "Tool:")) and markers.in_result(output).name
        )
        if marked and not tools.kind_of(title):
            return "Skill", None
    if kind == "execute" and title.lower() not in _PLAIN_TITLES:
        command = re.sub(r"^(?:Run |\$ )| \[current working directory .*", "", title, flags=re.DOTALL)
        return "Bash", {"command": command[1:-1].replace("\\`", "`") if command[0] == command[-1] == "`" else command}
    if (
        kind == "read"
        and len(title) < 1000
        and (read := re.fullmatch(_READ_TITLE, title) or re.fullmatch(r"(\S+\.\w+)()()", title))
    ):
        return "Read", {"path": read[1], **({"start_line": read[2], "end_line": read[3]} if read[2] else {})}
    return (title if tools.kind_of(title) else _TOOL_OF_KIND.get(kind, title or kind)), None


def _edits(content: list[dict[str, Any]]) -> tuple[Action, ...]:
    diffs = [part for part in content if part.get("type") == "diff"]
    # Claude Code first sends the change as asked for, then the same change again as hunks with context.
    if len(diffs) > 1 and len({string(diff, "path") for diff in diffs}) == 1:
        asked = string(diffs[0], "newText").strip().partition("\n")[0]
        if diffs[0].get("oldText") is None or any(asked in string(diff, "newText") for diff in diffs[1:]):
            del diffs[1:]
    return tuple(
        Write(string(diff, "path"), string(diff, "newText"))
        if diff.get("oldText") is None
        else Edit(string(diff, "path"), string(diff, "oldText"), string(diff, "newText"))
        for diff in diffs
    )


def _unfenced(text: str) -> str:
    opening, _, rest = text.partition("\n")
    return rest.rstrip().removesuffix(opening[: len(opening) - len(opening.lstrip("`"))]).removesuffix("\n")
