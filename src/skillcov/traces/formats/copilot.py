"""GitHub Copilot CLI's session events, from its log, its JSON output or its SDK."""

from collections.abc import Iterator

from skillcov.model.trace import Offer, Route
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.harness import markers
from skillcov.traces.harness.results import Flag, settled
from skillcov.traces.jsontext import Node, mapping, mappings, string, text_of
from skillcov.traces.shapes import Record, as_name, as_object, as_objects, feed
from skillcov.traces.source import ReadOptions, Source

_ROUTES: dict[str, Route] = {"user-invoked": "slash", "context-load": "preload"}


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    builders = [Builder(options)]

    def add(node: Node, record: Record) -> None:
        kind = as_name(record, "type")
        if kind == "session.start" and not builders[-1].empty:
            builders.append(Builder(options))
        _add_event(builders[-1], node.line, kind, record)

    feed(document, add)
    yield from builders


def _add_event(builder: Builder, line: int, kind: str, record: Record) -> None:
    handler = _HANDLERS.get(kind)
    data = as_object(record.get("data")) if handler else mapping(record.get("data"))
    builder.describe(agent="copilot-cli", started=string(record, "timestamp"))
    builder.actor = string(record, "agentId") or string(data, "parentToolCallId")
    if handler:
        if builder.actor and kind in ("assistant.message", "tool.execution_start"):
            builder.saw_inline(builder.actor)
        handler(builder, line, data)
    elif builder.actor:
        return
    elif kind == "abort" or (kind == "session.idle" and data.get("aborted")):
        builder.ending = "interrupted"
    elif kind == "assistant.turn_start":
        builder.ending = "cut"
    elif kind == "result":
        builder.session = builder.session or string(record, "sessionId")
        if record.get("exitCode") or builder.ending == "cut":
            builder.ending = "crashed" if record.get("exitCode") else "finished"
    elif kind in ("session.idle", "session.task_complete") and builder.ending == "cut":
        builder.ending = "finished"


def _start(builder: Builder, line: int, data: Record) -> None:
    builder.session = string(data, "sessionId")
    builder.describe(cwd=string(data.get("context"), "cwd"), model=string(data, "selectedModel"))


def _user(builder: Builder, line: int, data: Record) -> None:
    text = text_of(data.get("content"))
    # The tool's answer, `skill.invoked` and this message are one load.
    for marked in (wrapped := markers.in_message(text)):
        builder.skill(line, marked, repeated=True)
    if not wrapped:
        builder.user(line, text, meta=string(data, "source") not in ("", "user"))


def _reply(builder: Builder, line: int, data: Record) -> None:
    builder.describe(model=string(data, "model"))
    builder.assistant(line, string(data, "reasoningText"), "thinking")
    builder.assistant(line, text := text_of(data.get("content")))
    for call in (calls := as_objects(data.get("toolRequests"))):
        builder.call(line, as_name(call, "toolCallId", "id"), as_name(call, "name"), call.get("arguments", {}))
    if text and not calls and not builder.actor and data.get("phase") != "commentary":
        builder.ending = "finished"


def _call(builder: Builder, line: int, data: Record) -> None:
    call_id = as_name(data, "toolCallId")
    if not (known := builder.calls.get(call_id)) or known.status != "unanswered":
        builder.call(line, call_id, as_name(data, "toolName"), data.get("arguments", {}))


def _result(builder: Builder, line: int, data: Record) -> None:
    call_id, error = as_name(data, "toolCallId"), data.get("error")
    if data.get("isUserRequested") and call_id not in builder.calls:
        return
    result = data.get("result")
    text = text_of(mapping(result).get("content", result))
    found = mapping(mapping(data.get("toolTelemetry")).get("properties")).get("found")
    flag: Flag = "unflagged"
    if error or data.get("success") is False or found in (False, "false"):
        text = string(error, "message") or text or text_of(error)
        flag = "denied" if string(error, "code") in ("denied", "rejected") else "error"
    tool = call.tool if (call := builder.calls.get(call_id)) else ""
    builder.result(line, call_id, text, settled(flag, tool, text))


def _skill(builder: Builder, line: int, data: Record) -> None:
    path = string(data, "path")
    name = string(data, "name") or markers.name_in_path(as_name(data, "path"))
    route = _ROUTES.get(string(data, "trigger"), "tool")
    builder.skill(line, markers.Marked(name, string(data, "content"), path, route), repeated=True)


def _catalog(builder: Builder, line: int, data: Record) -> None:
    skills = (skill for skill in mappings(data.get("skills")) if string(skill, "name") and skill.get("enabled", True))
    builder.offer([Offer(skill["name"], string(skill, "description"), string(skill, "path")) for skill in skills])


def _error(builder: Builder, line: int, data: Record) -> None:
    builder.note("error", line, string(data, "message"))
    if builder.ending == "cut" and not builder.actor:
        builder.ending = "crashed"


def _system(builder: Builder, line: int, data: Record) -> None:
    builder.system(line, text_of(data.get("content")))


def _warning(builder: Builder, line: int, data: Record) -> None:
    builder.warning(string(data, "message"))


def _compaction(builder: Builder, line: int, data: Record) -> None:
    builder.note("compaction", line, string(data, "summaryContent"))


_HANDLERS = {
    "session.start": _start,
    "session.skills_loaded": _catalog,
    "session.error": _error,
    "session.warning": _warning,
    "session.compaction_complete": _compaction,
    "system.message": _system,
    "user.message": _user,
    "assistant.message": _reply,
    "tool.execution_start": _call,
    "tool.execution_complete": _result,
    "skill.invoked": _skill,
    "skill.invoked_ref": _skill,
}
