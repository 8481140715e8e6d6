"""OpenCode's exports and its `run --format json` stream."""

import re
from collections.abc import Iterator

from skillcov.model.trace import Ending
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.harness.results import Flag, settled
from skillcov.traces.jsontext import Node, mapping, string, text_of
from skillcov.traces.parts import open_part
from skillcov.traces.shapes import Malformed, Record, as_name, as_object, feed, items
from skillcov.traces.source import ReadOptions, Source
from skillcov.traces.times import iso

_MARKS_COMMANDS_FROM = (1, 19, 5)
"""The oldest version known to mark a skill that was sent as a slash command."""
_ENDINGS: dict[str, Ending] = {"stop": "finished", "length": "interrupted", "content-filter": "interrupted"}


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    sessions = Sessions(document, options)
    feed(document, sessions.add)
    for part in source.parts if sessions.builders else ():
        if child := open_part(part.path, first := next(iter(sessions.builders.values()))):
            sessions.document, sessions.file = child, part.path
            feed(child, sessions.add)
            first.problems += child.problems()
            if child.cut or child.damaged:
                first.blind.add("damage")
    yield from sessions.roots()


class Sessions:
    def __init__(self, document: Document, options: ReadOptions) -> None:
        self.document, self.options, self.file = document, options, ""
        self.builders: dict[str, Builder] = {}
        self._parents: dict[str, str] = {}
        self._starters: dict[str, str] = {}
        """For a subagent's session, the call that started it."""

    def add(self, node: Node, record: Record) -> None:
        if "info" in record:
            self._add_export(node, as_object(record["info"]))
            return
        kind, session = as_name(record, "type"), as_name(record, "sessionID")
        if not (builder := self.builders.get(session)):
            builder = self._start(session, record.get("timestamp"))
            builder.hidden_load = r"^\s*/"
        if kind == "error":
            _add_error(builder, node.line, record.get("error"))
        elif "part" in record or kind == "tool_use":
            self._add_part(builder, node.line, as_object(record.get("part")), "user" if kind == "user" else "assistant")

    def roots(self) -> list[Builder]:
        """The sessions, each with those of its subagents."""
        roots, placed = [], set()
        for session, builder in self.builders.items():  # a parent comes first, which also rules out loops
            if (parent := self._parents.get(session, "")) in placed:
                self.builders[parent].adopt(builder, self._starters.get(session, ""))
            else:
                roots.append(builder)
            placed.add(session)
        return roots

    def _start(self, session: str, milliseconds: object, actor: str = "") -> Builder:
        builder = self.builders[session] = Builder(self.options, self.file, actor)
        builder.session = session
        builder.describe(agent="opencode", started=iso(milliseconds, 1000))
        return builder

    def _add_export(self, node: Node, info: Record) -> None:
        session, parent = string(info, "id") or f"line-{node.line}", string(info, "parentID")
        actor = session if parent in self.builders else ""
        builder = self._start(session, mapping(info.get("time")).get("created"), actor)
        builder.describe(cwd=string(info, "directory"))
        self._parents[session] = parent
        version = tuple(map(int, re.findall(r"[0-9]{1,6}", string(info, "version"))[:3]))
        if version < _MARKS_COMMANDS_FROM and not parent:
            builder.blind.add("loads")
        feed(self.document, lambda one, message: self._add_message(builder, one, message), items(node["messages"]))

    def _add_message(self, builder: Builder, node: Node, message: Record) -> None:
        info = as_object(message.get("info"))
        role = as_name(info, "role")
        builder.describe(model=string(info, "modelID"))
        if info.get("summary") is True:
            builder.note("compaction", node.line, "\n".join(string(part.value, "text") for part in node["parts"]))
            return
        if message.get("parts") is None:
            raise Malformed("a message has no parts")
        feed(self.document, lambda one, part: self._add_part(builder, one.line, part, role), items(node["parts"]))
        if info.get("error"):
            _add_error(builder, node.line, info["error"])
        elif info.get("finish") == "stop" and builder.ending == "cut" and not _holds_calls(message):
            builder.ending = "finished"

    def _add_part(self, builder: Builder, line: int, part: Record, role: str) -> None:
        kind, text = as_name(part, "type"), text_of(part.get("text"))
        if kind == "tool":
            self._add_call(builder, line, part)
        elif kind == "text" and role == "user":
            builder.user(line, text, meta=True if part.get("synthetic") else None)
        elif kind in ("text", "reasoning"):
            builder.assistant(line, text, "assistant" if kind == "text" else "thinking")
        elif kind == "subtask":
            builder.user(line, string(part, "prompt"))
        elif kind in ("step-start", "step-finish"):
            builder.ending = _ENDINGS.get(string(part, "reason"), "cut")
        elif "state" in part:
            raise Malformed("a part of an unknown type holds a call")

    def _add_call(self, builder: Builder, line: int, part: Record) -> None:
        call_id, tool, state = as_name(part, "callID", "id"), as_name(part, "tool"), as_object(part.get("state"))
        status, facts = as_name(state, "status"), mapping(state.get("metadata"))
        if not (known := builder.calls.get(call_id)) or known.status != "unanswered":
            builder.call(line, call_id, tool, state.get("input"))
        self._starters.setdefault(string(facts, "sessionId"), call_id)
        if status == "error":
            builder.result(line, call_id, string(state.get("error"), "message") or string(state, "error"), "error")
        elif status == "completed":
            text, code = text_of(state.get("output", state.get("content"))), facts.get("exit")
            flag: Flag = "unflagged" if type(code) is not int else "error" if code else "ok"
            event = builder.result(line, call_id, text, settled(flag, tool, text))
            if event and facts.get("truncated"):
                event.truncated = True


def _holds_calls(message: Record) -> bool:
    return any(string(part, "type") == "tool" for part in message["parts"])


def _add_error(builder: Builder, line: int, error: object) -> None:
    builder.note("error", line, string(mapping(error).get("data"), "message") or text_of(error))
    builder.ending = "interrupted" if string(error, "name") == "MessageAbortedError" else "crashed"
