"""OpenHands' events: as lines, as a list, or as a conversation's folder with a file for each."""

from collections.abc import Iterator

from skillcov.model.trace import Ending
from skillcov.traces import storage
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.harness.markers import Marked, triggered
from skillcov.traces.harness.results import Flag, settled
from skillcov.traces.jsontext import Node, mapping, string, text_of
from skillcov.traces.parts import feed_parts, numbered
from skillcov.traces.shapes import Malformed, Record, as_name, as_object, feed, items
from skillcov.traces.source import ReadOptions, Source

_ENDINGS: dict[str, Ending] = {"finished": "finished", "error": "crashed", "stuck": "interrupted"}


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    builder = Builder(options)
    builder.describe(agent="openhands")

    def add(node: Node, record: Record) -> None:
        if key := next((key for key in ("events", "items", "history") if key in record and "kind" not in record), ""):
            feed(document, add, items(node[key]))
        elif "workspace" in record and "source" not in record:  # base_state.json
            builder.describe(cwd=string(record["workspace"], "working_dir"))
            builder.describe(model=string(mapping(record.get("agent")).get("llm"), "model"))
        else:
            _add_event(builder, node.line, record)

    if source.layout:
        states = [part.path for part in source.parts if storage.name_of(part.path) == "base_state.json"]
        feed_parts(builder, states + numbered(builder, source.parts, r"event-(\d+)"), add)
    else:
        feed(document, add)
    yield builder


def _add_event(builder: Builder, line: int, event: Record) -> None:
    kind = as_name(event, "kind")
    builder.session = builder.session or string(event, "id")
    builder.describe(started=string(event, "timestamp"))
    if kind == "SystemPromptEvent":
        for key in ("system_prompt", "dynamic_context"):
            builder.system(line, text_of(event.get(key)))
    elif kind == "MessageEvent":
        _add_message(builder, line, event)
    elif kind == "ActionEvent":
        _add_action(builder, line, event)
    elif kind == "ObservationEvent":
        _add_observation(builder, line, event)
    elif kind in ("AgentErrorEvent", "UserRejectObservation"):
        text = string(event, "error", "rejection_reason")
        builder.result(line, as_name(event, "tool_call_id"), text, "error" if kind == "AgentErrorEvent" else "denied")
    elif kind == "Condensation":
        builder.note("compaction", line, string(event, "summary"))
    elif kind == "ConversationErrorEvent":
        builder.note("error", line, string(event, "detail", "code"))
        builder.ending = "crashed"
    elif kind == "ConversationStateUpdateEvent" and event.get("key") == "execution_status":
        builder.ending = _ENDINGS.get(string(event, "value"), builder.ending)
    elif "tool_call_id" in event:  # such as the calls of an agent that is driven through ACP
        if kind != "ACPToolCallEvent":
            raise Malformed("an event of an unknown kind speaks of a call")
        builder.blind.add("calls")


def _add_message(builder: Builder, line: int, event: Record) -> None:
    text = text_of(as_object(event.get("llm_message")).get("content"))
    if event.get("source") == "agent":
        builder.assistant(line, text)
        builder.ending = "finished" if text else builder.ending
        return
    builder.user(line, text, meta=event.get("source") != "user")
    names = event.get("activated_skills") or []
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise Malformed("`activated_skills` is no list of names")
    skills = triggered(text_of(event.get("extended_content")))
    for name, marked in zip(names, skills if len(skills) == len(names) else [Marked()] * len(names), strict=True):
        builder.skill(line, marked._replace(name=name, route="mention"))


def _add_action(builder: Builder, line: int, event: Record) -> None:
    tool, action = as_name(event, "tool_name"), event.get("action")
    builder.assistant(line, string(event, "reasoning_content"), "thinking")
    builder.assistant(line, text_of(event.get("thought")))
    given: object
    if isinstance(action, dict):
        arguments = {key: value for key, value in action.items() if key != "kind" and value is not None}
        given = mapping(action.get("data")) if action.get("kind") == "MCPToolAction" else arguments
    else:  # the model's arguments were refused
        call = mapping(event.get("tool_call"))
        given = mapping(call.get("function", call)).get("arguments")
    builder.call(line, as_name(event, "tool_call_id"), tool, given)
    if tool == "finish":
        builder.assistant(line, string(action, "message"))
        builder.ending = "finished"


def _add_observation(builder: Builder, line: int, event: Record) -> None:
    observation, tool = as_object(event.get("observation")), string(event, "tool_name")
    text = text_of(observation.get("content") or observation.get("output"))
    code = observation.get("exit_code")
    flag: Flag = "unflagged"
    if observation.get("is_error") or observation.get("error"):
        text, flag = text or string(observation, "error"), "error"
    elif type(code) is int and code >= 0:  # -1 stands for a command that is still running
        flag = "error" if code else "ok"
    call_id = as_name(event, "tool_call_id")
    if call_id not in builder.calls and (name := string(observation, "skill_name")):
        builder.blind.add("damage")
        builder.call(line, call_id, "invoke_skill", {"name": name})
    builder.result(line, call_id, text, settled(flag, tool, text), tool)
