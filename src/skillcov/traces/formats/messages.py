"""Plain message lists of the Anthropic, OpenAI, Strands, Gemini and LangChain APIs, and logs of such requests."""

from collections.abc import Iterable, Iterator

import msgspec

from skillcov.model.trace import Offer
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.items import Item, add_item
from skillcov.traces.formats.speech import Chat, is_message, offer_tools, parts_of
from skillcov.traces.jsontext import Node, mapping, mappings, string, text_of
from skillcov.traces.shapes import Malformed, Record, feed
from skillcov.traces.source import ReadOptions, Source

_LISTS = ("messages", "contents", "input", "items", "output")
_SYSTEM_PROMPTS = ("system", "system_prompt", "instructions", "system_instruction", "systemInstruction")


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    """A record is a message, a whole conversation, or a request that repeats the conversation so far."""
    loose = _Conversation(document, options)
    whole: list[Builder] = []

    def add_conversation(node: Node) -> None:
        whole.append((conversation := _Conversation(document, options)).builder)
        conversation.builder.session = string(node.value, "session_id", "conversation_id", "thread_id")
        conversation.add_all(node["values"] if "values" in mapping(node.value) else node)

    def add(node: Node, record: Record) -> None:
        if "body" in mapping(record.get("request")):
            loose.add_exchange(node)
        elif not record.keys().isdisjoint(("role", "type", "parts")):
            loose.add(node.line, record, enclosed=document.enclosed)
        elif record.keys().isdisjoint((*_LISTS, "values")):
            raise Malformed("it is neither a message nor a conversation")
        else:
            add_conversation(node)

    for node in document.nodes():
        if isinstance(node.value, list):
            add_conversation(node)
        else:
            feed(document, add, [node], outermost=True)
    yield from (*whole, loose.builder)


class _Conversation:
    def __init__(self, document: Document, options: ReadOptions) -> None:
        self.document, self.builder = document, Builder(options)
        self.chat = Chat(self.builder)

    def add_all(self, node: Node) -> None:
        builder, record = self.builder, mapping(node.value)
        builder.describe(model=string(record, "model"))
        for key in _SYSTEM_PROMPTS:
            if key in record:
                builder.system(node[key].line, text_of(mapping(record[key]).get("parts", record[key])))
        offer_tools(builder, record.get("tools"))
        if skills := mappings(record.get("skills_metadata")):  # the state of deepagents
            builder.offer([Offer(*(string(skill, key) for key in ("name", "description", "path"))) for skill in skills])
        builder.user(node.line, string(record, "input"))
        lists: Iterable[Node] = (node[key] for key in _LISTS) if record else (node,)
        for messages in lists:
            feed(self.document, lambda one, message: self.add(one.line, message, enclosed=True), messages)

    def add(self, line: int, message: Record, *, enclosed: bool) -> None:
        """`enclosed`: the list is known to be whole, so that its last message is the run's last."""
        builder = self.builder
        if "role" not in message and not is_message(message):
            try:
                item = msgspec.convert(message, Item)
            except msgspec.ValidationError as error:
                raise Malformed(str(error)) from None
            if "type" not in message or (item.type == "message" and not item.role):
                raise Malformed("a message has no role")
            if item.type in ("tool_use", "tool_result"):
                raise Malformed("a block is outside any message")
            add_item(builder, line, item)
            return
        builder.describe(model=string(message, "model"))
        parts = parts_of(message)
        if any(part.kind == "compaction" for part in parts):  # the summary took the place of earlier messages
            builder.blind.add("damage")
        # A Responses message is one item of a reply, and a call may follow it.
        whole_reply = enclosed or not any(one.get("type") == "output_text" for one in mappings(message.get("content")))
        final = message.get("phase") == "final_answer" or (whole_reply and not message.get("phase"))
        if self.chat.add(line, parts) and final:
            stop = message.get("stop_reason")
            builder.ending = "interrupted" if stop == "max_tokens" else "cut" if stop == "tool_use" else "finished"

    def add_exchange(self, node: Node) -> None:
        builder, request = self.builder, node["request"]["body"]
        if not mapping(request.value).get("tools"):  # a side request, such as for a title
            return
        builder.repeating = True
        self.add_all(request)
        builder.repeating = False
        reply = node["response"]["body"]
        body = mapping(reply.value)
        choices = [choice.get("message") for choice in mappings(body.get("choices"))[:1]]
        builder.ending = "cut"
        for message in mappings(choices) or mappings(body.get("output")) or [body] * ("role" in body):
            self.add(reply.line, message, enclosed=True)
