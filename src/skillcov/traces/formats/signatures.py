"""How each format is told from the others, by one record or by a file's bytes."""

import re
from typing import Any

from skillcov.traces.jsontext import mapping, mappings, string

Record = dict[str, Any]

_CLAUDE_OPENINGS = ("user", "assistant", "queue-operation", "permission-mode", "mode", "api-request-route")
_COPILOT_TYPES = ("session.", "user.message", "assistant.", "tool.execution", "skill.invoked", "system.message")
_OPENHANDS_KINDS = ("Event", "Condensation", "UserRejectObservation")
_OTLP_LISTS = ("resourceSpans", "resource_spans", "resourceLogs", "resource_logs", "scopeSpans", "sessionSpans")
_PROTOBUF_KEY = re.compile(rb"\n[\x08-\x40](?:service|telemetry|gen_ai|openinference|session)\.[\w.]{2,60}\x12")


def claude_session(record: Record) -> bool:
    kind = record.get("type")
    if "sessionId" in record and "projectHash" not in record:
        return "parentUuid" in record or kind in _CLAUDE_OPENINGS
    return kind == "file-history-snapshot" or (kind == "summary" and "leafUuid" in record)


def claude_stream(record: Record) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant"):
        return "parent_tool_use_id" in record
    if kind == "system":
        return "session_id" in record and ("tools" in record or "hook_name" in record)
    return kind == "result" and "session_id" in record and "num_turns" in record


def codex_rollout(record: Record) -> bool:
    return "payload" in record and record.get("type") in ("session_meta", "response_item", "event_msg", "turn_context")


def codex_exec(record: Record) -> bool:
    return record.get("type") in ("thread.started", "turn.started", "item.started", "item.completed")


def benchflow(record: Record) -> bool:
    if record.get("type") == "tool_call":
        return "kind" in record and "title" in record
    return "text" in record and record.get("type") in ("user_message", "agent_message", "agent_thought")


def atif(record: Record) -> bool:
    return string(record, "schema_version").startswith("ATIF-v")


def acp(record: Record) -> bool:
    record = mapping(record.get("message")) or record
    if "jsonrpc" in record:
        return record.get("method") in ("session/update", "session/prompt", "session/new", "session/load")
    return "sessionUpdate" in mapping(record.get("update", record))


def gemini_chat(record: Record) -> bool:
    if "sessionId" in record:
        return "projectHash" in record or "startTime" in record
    return "$set" in record or (record.get("type") == "gemini" and "content" in record)


def gemini_stream(record: Record) -> bool:
    if record.get("type") == "init":
        return "session_id" in record
    if record.get("type") == "message":
        return "timestamp" in record and record.get("role") == "user" and isinstance(record.get("content"), str)
    return record.get("type") in ("tool_use", "tool_result") and "tool_id" in record


def opencode_export(record: Record) -> bool:
    return isinstance(record.get("info"), dict) and isinstance(record.get("messages"), list)


def opencode_run(record: Record) -> bool:
    return "sessionID" in record and "type" in record and ("part" in record or "error" in record)


def copilot(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and string(record, "type").startswith(_COPILOT_TYPES)


def openhands(record: Record) -> bool:
    events = _first_items(record, "events", "items", "history") or [record]
    return any("source" in event and string(event, "kind").endswith(_OPENHANDS_KINDS) for event in events)


def pi(record: Record) -> bool:
    if record.get("type") == "session":
        return "id" in record and "cwd" in record
    return record.get("type") in ("message", "message_end") and "role" in mapping(record.get("message"))


def cursor_transcript(record: Record) -> bool:
    return "type" not in record and "role" in record and "content" in mapping(record.get("message"))


def cursor_stream(record: Record) -> bool:
    if record.get("type") == "system":  # Claude Code's has an id of its own
        return "apiKeySource" in record and record.keys().isdisjoint(("uuid", "skills", "slash_commands"))
    return record.get("type") == "tool_call" and isinstance(record.get("tool_call"), dict)


def adk(record: Record) -> bool:
    return any(
        "author" in event
        and ("invocationId" in event or "invocation_id" in event or "parts" in mapping(event.get("content")))
        for event in _first_items(record, "events") or [record]
    )


def inspect(record: Record) -> bool:
    return "task" in mapping(record.get("eval")) and "status" in record


def inspect_archive(data: bytes) -> bool:
    return data.startswith(b"PK\3\4") and (b"_journal/start.json" in data or b"_epoch_1.json" in data)


def strands_session(record: Record) -> bool:
    if "message_id" in record:
        return "role" in mapping(record.get("message"))
    return record.get("scope") == "agent" and "messages" in mapping(record.get("data"))


def strands_evals(record: Record) -> bool:
    if "session_id" in record and "traces" in record:
        return all("spans" in trace for trace in _first_items(record, "traces"))
    return any("actual_trajectory" in case for case in _first_items(record, "cases") or [record])


def opentelemetry(record: Record) -> bool:
    record = mapping(record.get("trace")) or record
    if not record.keys().isdisjoint(_OTLP_LISTS):
        return True
    return any(
        "scopeSpans" in span
        or "instrumentationLibrarySpans" in span
        or ("attributes" in span and not mapping(span.get("context", span)).keys().isdisjoint(("spanId", "span_id")))
        for span in _first_items(record, "batches", "spans") or [record]
    )


def otlp_protobuf(data: bytes) -> bool:
    return b"\n" in (data[:1], data[4:5]) and bool(_PROTOBUF_KEY.search(data, 0, 4096))


def sqlite(data: bytes) -> bool:
    return data.startswith(b"SQLite format 3\0")


def messages(record: Record) -> bool:
    record = mapping(mapping(record.get("request")).get("body")) or mapping(record.get("values")) or record
    return any(map(_is_message, _first_items(record, "messages", "contents", "input", "items") or [record]))


def _is_message(record: Record) -> bool:
    kind = record.get("type")
    if record.get("role") in ("system", "developer", "user", "assistant", "tool", "model"):
        return not record.keys().isdisjoint(("content", "tool_calls", "parts")) and kind in (None, "message")
    if "lc" in record:
        return "content" in mapping(record.get("kwargs"))
    if kind in ("human", "ai"):
        return "content" in mapping(record.get("data", record))
    return "call_id" in record and kind in ("function_call", "function_call_output", "custom_tool_call")


def _first_items(record: Record, *keys: str) -> list[Record]:
    return next((mappings(record[key][:5]) for key in keys if isinstance(record.get(key), list)), [])
