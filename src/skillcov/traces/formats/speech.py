"""A chat message as plain parts, in whichever vendor's spelling it comes."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from msgspec import Struct

from skillcov.traces.builder import Builder
from skillcov.traces.harness.catalogs import catalog_in
from skillcov.traces.harness.results import Flag, plain_message, plain_result, settled
from skillcov.traces.jsontext import mapping, mappings, string, text_of
from skillcov.traces.shapes import Malformed, Record, as_name, as_object, as_objects

Kind = Literal["user", "assistant", "thinking", "system", "compaction", "call", "result"]

ROLES: dict[str, Kind] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "AIMessageChunk"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "toolResult"), "result"),
}
_CALL_KEYS = ("toolUse", "functionCall", "function_call")
_CALL_TYPES = ("tool_use", "tool_call", "toolCall", "function_call")
_RESULT_KEYS = ("toolResult", "functionResponse", "function_response")
_RESULT_TYPES = ("tool_result", "tool_call_response")
_IDS = ("call_id", "tool_call_id", "tool_use_id", "toolUseId", "toolCallId", "id")


class Part(Struct, gc=False):
    kind: Kind
    text: str = ""
    id: str = ""
    tool: str = ""
    arguments: Any = None
    flag: Flag = "unflagged"


def parts_of(message: object) -> list[Part]:
    if isinstance(message, list) and len(message) == 2:  # LangChain's short form
        message = {"role": message[0], "content": message[1]}
    record = plain_message(as_object(message))
    role = ROLES.get(string(record, "role", "type") or ("user" if "parts" in record else ""))
    if not role:
        raise Malformed("the role is unknown")
    content = record.get("parts", record.get("content"))
    if mapping(record.get("additional_kwargs")).get("lc_source") == "summarization":
        return [Part("compaction", text_of(content))]
    if role == "result" and not any(map(_inner_result, mappings(content))):
        return [_answer(record, content)]
    if not (content is None or isinstance(content, str | list | dict)):
        raise Malformed("the content is neither text nor blocks")
    parts = [Part("thinking", thought)] if (thought := string(record, "reasoning_content")) else []
    for block in content if isinstance(content, list) else [content or ""]:
        parts += _parts_in("user" if role == "result" else role, block)
    listed = [_call(call) for call in as_objects(record.get("tool_calls")) or mappings([record.get("function_call")])]
    repeated = {call.tool for call in listed}  # LangChain keeps the vendor's blocks beside its own list
    return [part for part in parts if part.kind != "call" or part.tool not in repeated] + listed


def is_message(record: Record) -> bool:
    return "parts" in record or string(plain_message(record), "role", "type") in ROLES


def offer_tools(builder: Builder, tools: object) -> None:
    """A load tool's description may hold the catalog."""
    for tool in mappings(tools):
        builder.offer(catalog_in(string(tool.get("function", tool), "description")))


def _parts_in(role: Kind, block: object) -> Iterator[Part]:
    if isinstance(block, str):
        yield Part(role, block)
        return
    block = as_object(block)
    kind = string(block, "type", "content_type")
    if result := _inner_result(block):
        yield _result(result, flagged="content_type" not in block)
    elif key := next((key for key in _CALL_KEYS if block.get(key) is not None), ""):
        yield _call({**(use := as_object(block[key])), "args": use.get("args") or {}})
    elif kind.endswith(_CALL_TYPES):
        yield (call := _call(block))
        if "result" in block:  # the provider ran it
            yield _result({**block, "id": call.id})
    elif code := block.get("executableCode") or block.get("executable_code"):
        yield Part("call", tool="execute_code", arguments=code)
    elif outcome := mapping(block.get("codeExecutionResult") or block.get("code_execution_result")):
        flag: Flag = "ok" if outcome.get("outcome") == "OUTCOME_OK" else "error"
        yield Part("result", string(outcome, "output"), tool="execute_code", flag=flag)
    elif kind in ("thinking", "reasoning") or block.get("thought") or "reasoningContent" in block:
        inner = mapping(block.get("reasoningContent")).get("reasoningText", block)
        yield Part("thinking", string(inner, "thinking", "reasoning", "text", "content"))
    elif text := string(block, "text", "refusal") or (string(block, "content") if kind == "text" else ""):
        yield Part(role, text)
    elif any(block.get(key) for key in ("text", "input", "arguments", "tool_use_id", "tool_call_id")):
        raise Malformed("a block holds words or a call, in no known form")


def _inner_result(block: Record) -> Record | None:
    for key in _RESULT_KEYS:
        if block.get(key) is not None:
            return as_object(block[key])
    return block if string(block, "type", "content_type").endswith(_RESULT_TYPES) else None


def _id(record: Record, keys: tuple[str, ...]) -> str:
    return next((str(record[key]) for key in keys if record.get(key) not in (None, "")), "")


def _call(call: Record) -> Part:
    function = mapping(call.get("function") or call.get("custom")) or call
    given = (function[key] for key in ("input", "arguments", "args") if function.get(key) is not None)
    tool = as_name(function, "name", "function")
    return Part("call", id=_id(call, _IDS), tool=tool, arguments=next(given, None))


def _result(result: Record, flagged: bool = True) -> Part:
    """`flagged`: the lack of an error means success, as it does in the blocks of Anthropic and Strands."""
    if "response" in result or "result" in result:
        text, flag = plain_result(result.get("response", result.get("result")))
    else:
        text, flag = text_of(result.get("content")), "ok" if flagged else "unflagged"
    if result.get("is_error") or result.get("error") or result.get("status") == "error":
        text, flag = text or string(result, "error"), "error"
    return Part("result", text, _id(result, _IDS), string(result, "name"), flag=flag)


def _answer(message: Record, content: object) -> Part:
    """A whole message in the tool's role."""
    text, error = text_of(content), message.get("error")
    flag: Flag = "ok" if "isError" in message else "unflagged" if message.keys() & {"status", "function"} else "unknown"
    if error or message.get("is_error") or message.get("isError") or message.get("status") == "error":
        text = string(error, "message") or text
        flag = "denied" if string(error, "type") in ("approval", "parsing") else "error"
    call_id = _id(message, _IDS[:-1])
    return Part("result", text, call_id, string(message, "name", "toolName", "function"), flag=flag)


class Chat:
    """Feeds a builder with parts. A result without an id answers the oldest open call of its tool."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._open: dict[str, deque[str]] = {}

    def add(self, line: int, parts: Iterable[Part]) -> bool:
        """Whether these parts are a reply that ends the turn: words, and no call left to answer."""
        builder, said, waiting = self.builder, False, 0
        for part in parts:
            if part.kind == "call":
                call_id = part.id or f"{part.tool}#{builder.call_count}"
                if not part.id:
                    self._open.setdefault(part.tool, deque()).append(call_id)
                if not (builder.repeating and call_id in builder.calls):
                    builder.call(line, call_id, part.tool, part.arguments)
                waiting += 1
            elif part.kind == "result":
                self._answer(line, part)
                waiting -= 1
            elif part.kind == "user":
                builder.user(line, part.text)
            elif part.kind == "system":
                builder.system(line, part.text)
            elif part.kind == "compaction":
                builder.note("compaction", line, part.text)
            else:
                builder.assistant(line, part.text, part.kind)
                said = said or (part.kind == "assistant" and bool(part.text))
        return said and waiting <= 0

    def say(self, line: int, message: object) -> None:
        """Add a whole message, which ends the turn if it is a final reply."""
        if self.add(line, parts_of(message)) and self.builder.actor == self.builder.main:
            self.builder.ending = "finished"

    def _answer(self, line: int, part: Part) -> None:
        call_id = part.id
        tool = part.tool or next(iter(self._open), "")
        if call_id not in self.builder.calls and (waiting := self._open.get(tool)):
            call_id = waiting.popleft()
            if not waiting:
                del self._open[tool]
        call = self.builder.calls.get(call_id)
        if call and call.status != "unanswered":
            return
        tool = call.tool if call else part.tool
        self.builder.result(line, call_id or f"line-{line}", part.text, settled(part.flag, tool, part.text), tool)
