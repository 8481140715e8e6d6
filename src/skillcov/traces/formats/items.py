"""Items of the OpenAI Responses API, which Codex also stores."""

from typing import Any

from msgspec import Struct

from skillcov.traces.builder import Builder
from skillcov.traces.jsontext import mapping, mappings, string, text_of


class Item(Struct, gc=False):
    type: str = "message"
    role: str | None = None
    content: Any = None
    phase: str | None = None
    summary: Any = None
    id: str | None = None
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    error: Any = None


def add_item(builder: Builder, line: int, item: Item) -> None:
    kind, call_id = item.type, item.call_id or item.id or f"line-{line}"
    if kind == "message":
        _add_message(builder, line, item)
    elif kind == "reasoning":
        builder.assistant(line, text_of(item.summary) or text_of(item.content), "thinking")
    elif kind.endswith("_output"):
        builder.result(line, call_id, _output(item.output))
    elif kind.endswith("_call"):
        tool = item.name or kind.removesuffix("_call")
        arguments = next((given for given in (item.arguments, item.input, item.action) if given is not None), None)
        withheld = arguments is None and kind in ("function_call", "custom_tool_call")
        tool = f"skills.{tool}" if item.namespace == "skills" else tool
        builder.call(line, call_id, tool, None if withheld else arguments or {})
        if not item.call_id and not kind.startswith(("function", "custom")):  # the provider ran it
            builder.result(line, call_id, text_of(item.output), "error" if item.error else "ok")


def _add_message(builder: Builder, line: int, item: Item) -> None:
    if item.role == "assistant":
        builder.assistant(line, text_of(item.content))
        if item.phase == "final_answer" and not builder.repeating:
            builder.ending = "finished"
        return
    for part in item.content if isinstance(item.content, list) else [item.content]:
        if item.role == "user":
            builder.user(line, text_of(part))
        else:
            builder.system(line, text_of(part))


def _output(output: object) -> str:
    if any("stdout" in part for part in mappings(output)):
        parts = mappings(output)
        code = next((code for part in parts if (code := mapping(part.get("outcome")).get("exit_code", 1))), 0)
        return f"Exit code: {code}\nOutput:\n" + "".join(string(one, "stdout") + string(one, "stderr") for one in parts)
    return string(output, "content") or text_of(output)
