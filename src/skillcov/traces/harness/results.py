"""A tool's result that was recorded as data, as text and a status."""

from typing import Any, Literal

from skillcov.traces.harness.outputs import Status
from skillcov.traces.harness.serialised import exit_code, reports_failure
from skillcov.traces.harness.tools import kind_of
from skillcov.traces.jsontext import mapping, mappings, string, text_of

Flag = Status | Literal["unflagged"]
"""`unflagged`: the format would have flagged a failure of the tool, but not that of a command which the tool ran."""

_TEXTS = ("output", "result", "content", "contents", "error")
_REMARKS = frozenset(
    (
        *("status", "success", "isError", "is_error", "error_code", "exit_code", "exitCode", "structuredContent"),
        *("meta", "_meta", "type", "path", "file_path", "skill_name", "total_lines", "totalLines", "kwargs"),
    )
)


def settled(flag: Flag, tool: str, text: str) -> Status:
    if flag != "unflagged":
        return flag
    return "unknown" if kind_of(tool) in ("shell", "powershell") or text.startswith(("Error", "ERROR")) else "ok"


def plain_message(message: dict[str, Any]) -> dict[str, Any]:
    """A message without the wrapping of LangChain's `dumps` or `messages_to_dict`."""
    if "lc" in message and isinstance(name := message.get("id"), list) and name:
        return {"type": str(name[-1]).removesuffix("Message").lower(), **mapping(message.get("kwargs"))}
    if message.keys() == {"type", "data"} and isinstance(message["data"], dict):
        return {**message["data"], "type": message["type"]}
    return message


def plain_result(value: object) -> tuple[str, Flag]:
    if not isinstance(value, dict) or not value:
        return text_of(value), "unflagged"
    data = plain_message(value)
    if updates := mappings(mapping(data.get("update")).get("messages")):  # a LangGraph command
        return plain_result(updates[-1])
    if "response" in data and "name" in data and "id" in data:  # Gemini's function response
        return plain_result(data["response"])
    flag = _flag(data)
    if "tool_call_id" in data or "toolUseId" in data:
        return text_of(data.get("content")), flag
    if name := string(data, "commandName"):  # the Claude Agent SDK keeps this in place of the acknowledgement
        return f"Launching skill: {name}", flag
    if "content" in mapping(data.get("file")):
        return text_of(data["file"]["content"]), flag
    if "stdout" in data or "stderr" in data or data.keys() == {"status"}:
        stated = flag == "unflagged" and data.get("status") == "ok"
        return string(data, "stdout") + string(data, "stderr"), "ok" if stated else flag
    texts = [data[key] for key in _TEXTS if data.get(key) is not None]
    if texts and _REMARKS.union(_TEXTS).issuperset(data):
        if len(texts) > 1:
            return "\n".join(filter(None, map(text_of, texts))), flag
        text, inner = plain_result(texts[0])
        return text, inner if flag == "unflagged" else flag
    return text_of(data), flag


def _flag(data: dict[str, Any]) -> Flag:
    return "error" if reports_failure(data) else "unflagged" if exit_code(data) is None else "ok"
