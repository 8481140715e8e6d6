"""The JSON-RPC traffic of the Agent Client Protocol."""

from collections.abc import Iterator
from itertools import groupby

from skillcov.model.trace import Ending
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.acp import add_call
from skillcov.traces.harness.results import plain_result
from skillcov.traces.jsontext import Node, mapping, string, text_of
from skillcov.traces.shapes import Malformed, Record, as_name, as_object, as_objects, feed
from skillcov.traces.source import ReadOptions, Source

_CHUNKS = {"user_message_chunk": "user", "agent_message_chunk": "assistant", "agent_thought_chunk": "thinking"}

Entry = tuple[str, int, Record]
"""A kind, a line and the content."""


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    traffic = _Traffic()
    feed(document, traffic.add)
    for session, entries in traffic.sessions.items():
        builder = Builder(options)
        builder.session, builder.hidden_load = session, r"^\s*/|(?:^|\s)\$[a-z]"
        builder.describe(agent=traffic.agent, cwd=traffic.cwd)
        for kind, group in groupby(entries, key=lambda entry: entry[0]):
            _add_entries(builder, kind, list(group))
        yield builder


class _Traffic:
    def __init__(self) -> None:
        self.sessions: dict[str, list[Entry]] = {}
        self.agent = self.cwd = self._latest = ""
        self._calls: dict[tuple[str, str], Record] = {}
        self._prompts: dict[str, str] = {}
        """The session of each prompt, by the id of its request."""

    def add(self, node: Node, record: Record) -> None:
        record = mapping(record.get("message")) or record  # as proxies log it
        method, given = string(record, "method"), mapping(record.get("params", record))
        session = self._latest = string(given, "sessionId") or self._latest
        result = mapping(record.get("result", record))
        self.cwd = self.cwd or string(given, "cwd")
        self.agent = self.agent or string(result.get("agentInfo"), "name")
        if method == "session/prompt":
            self._prompts[str(record.get("id"))] = session
            self._keep(session, "prompt", node.line, {"text": text_of(as_objects(given.get("prompt")))})
        elif method == "session/request_permission":
            self._merge(session, node.line, as_object(given.get("toolCall")))
        elif method == "session/update" or "update" in given or "sessionUpdate" in given:
            self._update(session, node.line, as_object(given.get("update", given)))
        elif not method and ("stopReason" in result or ("error" in record and str(record.get("id")) in self._prompts)):
            self._keep(self._prompts.pop(str(record.get("id")), session), "end", node.line, result)
        elif not (method or "id" in record):
            raise Malformed("it is neither a request nor a response")

    def _update(self, session: str, line: int, update: Record) -> None:
        kind = as_name(update, "sessionUpdate")
        if kind in _CHUNKS:
            self._keep(session, _CHUNKS[kind], line, {"text": text_of(update.get("content"))})
        elif kind in ("tool_call", "tool_call_update"):
            self._merge(session, line, update)

    def _merge(self, session: str, line: int, update: Record) -> None:
        key = (session, as_name(update, "toolCallId"))
        if key not in self._calls and update.get("sessionUpdate") == "tool_call_update":
            self._keep(session, "lost", line, {})
        if key not in self._calls:
            self._keep(session, "call", line, self._calls.setdefault(key, {}))
        self._calls[key].update((name, value) for name, value in update.items() if value)

    def _keep(self, session: str, kind: str, line: int, content: Record) -> None:
        self.sessions.setdefault(session, []).append((kind, line, content))


def _add_entries(builder: Builder, kind: str, entries: list[Entry]) -> None:
    line, text = entries[0][1], "".join(string(content, "text") for _, _, content in entries)
    if kind == "call":
        for _, line, call in entries:
            add_call(builder, line, _named(call))
    elif kind == "lost":
        builder.blind.add("damage")
    elif kind == "end":
        endings: dict[str, Ending] = {"end_turn": "finished", "": "crashed"}
        builder.ending = endings.get(string(entries[-1][2], "stopReason"), "interrupted")
    elif kind in ("prompt", "user"):
        builder.repeating = kind == "user"  # an echo of the prompt
        builder.user(line, text)
        builder.repeating = False
    else:
        builder.assistant(line, text, "assistant" if kind == "assistant" else "thinking")


def _named(call: Record) -> Record:
    """A call's kind and title are for display. Where its arguments are kept, they tell more."""
    arguments = mapping(call.get("rawInput"))
    if tool := string(mapping(call.get("_meta")).get("claudeCode"), "toolName") if arguments else "":
        call = {**call, "title": tool, "kind": "other"}
    elif call.get("kind") in ("read", "search") and ("command" in arguments or "cmd" in arguments):
        call = {**call, "title": "", "kind": "execute"}
    if isinstance(call.get("rawOutput"), dict):
        text, flag = plain_result(call["rawOutput"])
        call = {**call, "rawOutput": text, "status": "failed" if flag == "error" else call.get("status")}
    return call
