"""Plain message lists of the Anthropic, OpenAI (chat and Responses) and Strands APIs, and logs of such requests."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.items import Item, add_item
from skillcov.traces.harness.catalogs import catalog_in
from skillcov.traces.jsontext import Node, mapping, mappings, string, text_of
from skillcov.traces.source import ReadOptions, Source

_LISTS = ("messages", "input", "items", "output")


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    """A record is a message, a whole conversation, or a request that repeats the conversation so far."""
    loose = Builder(options)
    for node in document.nodes():
        record = mapping(node.value)
        if "body" in mapping(record.get("request")):
            _add_exchange(loose, node)
        elif "role" in record or "type" in record:
            add_message(loose, node.line, record, enclosed=document.enclosed)
        else:
            builder = Builder(options)
            builder.session = string(record, "session_id", "conversation_id")
            add_conversation(builder, node)
            yield builder
    yield loose


def add_conversation(builder: Builder, node: Node) -> None:
    record = mapping(node.value)
    builder.describe(model=string(record, "model"))
    for key in ("system", "system_prompt", "instructions"):
        if key in record:
            builder.system(node[key].line, text_of(record[key]))
    for tool in mappings(record.get("tools")):
        builder.offer(catalog_in(string(tool.get("function", tool), "description")))
    builder.user(node.line, string(record, "input"))
    lists: Iterable[Node] = (node[key] for key in _LISTS) if record else (node,)
    for message in (message for messages in lists for message in messages):
        add_message(builder, message.line, mapping(message.value), enclosed=True)


def add_message(builder: Builder, line: int, message: dict[str, Any], *, enclosed: bool) -> None:
    """`enclosed`: the list is known to be whole, so that its last message is the run's last."""
    role, content = message.get("role"), message.get("content")
    if role in ("tool", "function"):
        failed = message.get("is_error") or message.get("status") == "error"
        builder.result(
            line, string(message, "tool_call_id", "name"), text_of(content), "error" if failed else "unknown"
        )
    elif role == "assistant":
        _add_reply(builder, line, message, enclosed)
    elif role == "user":
        for block in content if isinstance(content, list) else [content]:
            if not _add_result(builder, line, mapping(block)):
                builder.user(line, text_of(block))
    elif role in ("system", "developer"):
        builder.system(line, text_of(content))
    elif role:  # whatever it said or did is lost
        builder.blind.add("damage")
    elif "type" in message:
        try:
            item = msgspec.convert(message, Item)
        except msgspec.ValidationError:
            builder.blind.add("damage")
        else:
            add_item(builder, line, item)


def _add_reply(builder: Builder, line: int, message: dict[str, Any], enclosed: bool) -> None:
    content = message.get("content")
    builder.describe(model=string(message, "model"))
    if thought := string(message, "reasoning_content"):
        builder.assistant(line, thought, "thinking")
    said = called = False
    for block in [{"text": content}] if isinstance(content, str) else mappings(content):
        if use := mapping(block.get("toolUse")) or (block if string(block, "type").endswith("tool_use") else None):
            builder.call(line, string(use, "id", "toolUseId"), string(use, "name"), use.get("input"))
            called = block.get("type") != "server_tool_use" or called
        elif text := string(block, "text", "refusal"):
            builder.assistant(line, text)
            said = True
        elif not _add_result(builder, line, block):
            reasoning = mapping(block.get("reasoningContent")).get("reasoningText")
            builder.assistant(line, string(block, "thinking") or string(reasoning, "text"), "thinking")
    for call in mappings(message.get("tool_calls")) or mappings([message.get("function_call")]):
        function = mapping(call.get("function") or call.get("custom")) or call
        arguments = function.get("arguments", function.get("args", function.get("input")))
        builder.call(line, string(call, "id") or string(function, "name"), string(function, "name"), arguments)
        called = True
    # A Responses message is one item of a reply, and a call may follow it.
    whole_reply = enclosed or not any(block.get("type") == "output_text" for block in mappings(content))
    final = message.get("phase") == "final_answer" or (whole_reply and not message.get("phase"))
    if said and not called and final:
        builder.ending = "interrupted" if message.get("stop_reason") == "max_tokens" else "finished"
        builder.ending = "cut" if message.get("stop_reason") == "tool_use" else builder.ending


def _add_result(builder: Builder, line: int, block: dict[str, Any]) -> bool:
    result = mapping(block.get("toolResult")) or (block if string(block, "type").endswith("tool_result") else None)
    if result:
        failed = result.get("is_error") or result.get("status") == "error"
        call_id = string(result, "tool_use_id", "toolUseId")
        builder.result(line, call_id, text_of(result.get("content")), "error" if failed else "ok")
    return bool(result)


def _add_exchange(builder: Builder, node: Node) -> None:
    request = node["request"]["body"]
    if not mapping(request.value).get("tools"):  # a side request, such as for a title
        return
    builder.repeating = True
    add_conversation(builder, request)
    builder.repeating = False
    reply = node["response"]["body"]
    body = mapping(reply.value)
    choices = [mapping(choice.get("message")) for choice in mappings(body.get("choices"))[:1]]
    builder.ending = "cut"
    for message in choices or mappings(body.get("output")) or [body]:
        add_message(builder, reply.line, message, enclosed=True)
