"""Claude Code: session logs with their subagent files, and `stream-json`. Both wrap the same messages."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct, field

from skillcov.model.trace import Event, Offer
from skillcov.traces import storage
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats.claude_chain import Jump, first_loss
from skillcov.traces.harness import catalogs, markers
from skillcov.traces.jsontext import mappings, parse, string, text_of
from skillcov.traces.parts import open_part, settle
from skillcov.traces.source import ReadOptions, Source

MAX_SPILLED_BYTES = 16 * 2**20

_ATTACHMENTS = ("skill_listing", "dynamic_skill", "invoked_skills", "hook_additional_context", "queued_command", "file")
_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[47][0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}")


class Part(Struct, gc=False):
    text: str = ""


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: str | list[Part] | dict[str, Any] | None = None
    is_error: bool | None = None


class Message(Struct, gc=False):
    content: str | list[Block]
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None


class Attachment(Struct, gc=False, rename="camel"):
    type: str = ""
    content: msgspec.Raw = msgspec.Raw(b"null")
    skills: Any = None
    skill_names: Any = None
    prompt: Any = None
    filename: Any = None


class Record(Struct, gc=False, kw_only=True, rename="camel"):
    """Fields that are not named here, such as usage and the second copy of each output, are never decoded."""

    # In the order of the logs, in which the decoder finds them soonest.
    parent_uuid: str | None = ""
    is_sidechain: bool | None = None
    message: Message | str | None = None
    type: str
    uuid: str | None = None
    timestamp: Any = None
    cwd: str | None = None
    session_id: str | None = None
    subtype: str | None = None
    attachment: Attachment | None = None
    agent_id: str | None = None
    is_meta: bool | None = None
    is_synthetic: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    source: str | None = field(default=None, name="sourceToolUseID")
    content: msgspec.Raw = msgspec.Raw(b"null")
    stream_id: str | None = field(default=None, name="session_id")
    parent_call: str | None = field(default=None, name="parent_tool_use_id")
    is_error: bool | None = field(default=None, name="is_error")
    result: Any = None
    model: Any = None
    skills: Any = None
    slash_commands: Any = field(default=None, name="slash_commands")


_DECODER = msgspec.json.Decoder(Record)


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    folder = source.path.rpartition(".jsonl")[0]
    sessions = list(_sessions(document, options, folder))
    builder = sessions[0].builder
    children = []
    for part in source.parts:
        if part_document := open_part(part.path, builder):
            name = storage.name_of(part.path).partition(".")[0].removeprefix("agent-")
            child = _Session(Builder(options, part.path, name), folder)
            for line, record in part_document.records(_DECODER):
                child.feed(line, record)
            settle(part_document, child.builder)
            children.append((child, parse(storage.peek(part.path.rpartition(".jsonl")[0] + ".meta.json"))))
    for child, facts in children:
        call_id = string(facts, "toolUseId")
        callers = (other.builder for other, _ in children if other is not child and call_id in other.builder.calls)
        parent = builder if call_id in builder.calls or child.builder.children else next(callers, builder)
        # The harness keeps records of its own side requests in the same folder.
        if parent.adopt(child.builder, call_id) and not child.reported_to(parent):
            builder.blind.add("subagents")
    for session in sessions:
        session.check_links()
        yield session.builder


def _sessions(document: Document, options: ReadOptions, folder: str) -> Iterator["_Session"]:
    """One for each run: logs are sometimes joined into one file."""
    session = _Session(Builder(options), folder)
    known = ""
    for line, record in document.records(_DECODER):
        speaks = type(record.message) is Message
        if speaks is not (record.type in ("user", "assistant")) and (record.uuid or not speaks):
            document.fault("broken-record", line)
        elif record.uuid or record.stream_id or record.message or record.attachment:
            if (name := record.session_id or record.stream_id) and name != known:
                opens = record.parent_uuid is None if record.session_id else record.subtype == "init"
                if known and opens and not session.builder.empty:
                    yield session
                    session = _Session(Builder(options), folder)
                if opens or not known or record.session_id:
                    known = session.builder.session = name
            session.feed(line, record)
    yield session


@lru_cache(maxsize=16)
def _listing(content: bytes) -> list[Offer]:
    """Most sessions of a project list the same skills."""
    return catalogs.listed(text_of(parse(content)))


class _Session:
    def __init__(self, builder: Builder, folder: str) -> None:
        self.builder, self.folder = builder, folder
        self.main = builder.actor
        self.own: str | None = None
        """The subagent id of the file's own records, which is empty unless it is a subagent's file."""
        self.seen: dict[str, Message] = {}
        self.previous: str | None = None
        self.linked = False
        """Some reply names the record before it as its parent."""
        self.jumps: list[Jump] = []
        self.bookkeeping: dict[str, bool] = {}
        self.opened = False
        """A stream's `init` was seen."""
        self.last_words = ""
        """The main agent's last text, if nothing has followed it."""

    def reported_to(self, parent: Builder) -> bool:
        """Whether a subagent's record reaches its end. Many lack a stop reason, but the parent got the last words."""
        words = self.last_words.strip()[:100]
        return self.builder.ending != "cut" or bool(words and any(words in event.text for event in parent.events))

    def check_links(self) -> None:
        native = self.builder.unique
        if (self.linked or native) and (line := first_loss(self.jumps, self.seen, self.bookkeeping, native)):
            self.builder.lose(line)

    def feed(self, line: int, record: Record) -> None:
        builder, kind, message = self.builder, record.type, record.message
        if type(message) is Message and (kind == "assistant" or kind == "user"):
            if uuid := record.uuid:
                if uuid in self.seen and self.seen[uuid] == message:  # a resumed session repeats its history
                    return
                self.seen[uuid] = message
            if record.is_sidechain or record.parent_call or self.own != "" or builder.actor:
                self._set_actor(record)
            if kind == "user":
                self._user(line, record, message)
            else:
                if (parent := record.parent_uuid) and not record.is_sidechain:
                    if parent == self.previous:
                        self.linked = True
                    else:
                        self.jumps.append(Jump(line, parent, self.previous))
                self._assistant(line, record, message)
            self.previous = uuid or ""
            return
        telling = record.attachment is not None and record.attachment.type in _ATTACHMENTS
        if record.uuid:
            self.bookkeeping[record.uuid] = record.attachment is not None and not telling
            self.previous = record.uuid if self.seen else None
        if kind == "attachment" and record.attachment and telling:
            self._attachment(line, record.attachment)
        elif kind == "system":
            self._system(line, record)
        elif kind == "result" and not record.parent_call:
            builder.actor = self.main
            if builder.unique and not self.opened:  # the harness's own stream, without its start
                builder.lose(1)
            if record.subtype == "success" and not record.is_error:
                if not builder.deeds:  # `--output-format json` keeps nothing but the answer
                    builder.blind.add("calls")
                    builder.assistant(line, text_of(record.result))
                builder.ending = "finished"
            else:
                builder.note("error", line, text_of(record.result) or record.subtype or "")
                builder.ending = "interrupted" if "max_" in (record.subtype or "") else "crashed"

    def _set_actor(self, record: Record) -> None:
        builder = self.builder
        actor = record.parent_call or (record.agent_id or "subagent" if record.is_sidechain else "")
        if self.own is None:
            self.own = actor if record.is_sidechain else ""
            builder.context.append(record.uuid)
            builder.describe(agent="claude-code", cwd=record.cwd, started=text_of(record.timestamp))
        builder.actor = self.main if actor == self.own else actor
        if record.parent_call:
            builder.delegations.pop(record.parent_call, None)
        elif actor and actor != self.own and (record.agent_id or record.parent_uuid is None):
            builder.saw_inline(record.agent_id or record.uuid or "")

    def _user(self, line: int, record: Record, message: Message) -> None:
        builder = self.builder
        meta = bool(record.is_meta or record.is_synthetic or record.is_compact_summary)
        if builder.actor == self.main:
            self.last_words = ""
        if isinstance(message.content, str):
            builder.user(line, message.content, meta=meta, source=record.source or "")
            return
        for block in message.content:
            if block.type == "tool_result":
                content = block.content
                if isinstance(content, list):
                    content = "\n".join([part.text for part in content if part.text])
                text = content if isinstance(content, str) else text_of(content)
                event = builder.result(line, block.tool_use_id, text, "error" if block.is_error else "ok")
                if event and event.truncated and not builder.options.loads_only:
                    self._add_spilled(event, text)
            else:
                builder.user(line, block.text, meta=meta, source=record.source or "")

    def _assistant(self, line: int, record: Record, message: Message) -> None:
        builder = self.builder
        main = builder.actor == self.main
        blocks = [Block("text", message.content)] if isinstance(message.content, str) else message.content
        if record.is_api_error_message or message.model == "<synthetic>":
            text = "".join(block.text for block in blocks)
            if record.is_api_error_message or text.startswith("API Error"):
                builder.note("error", line, text)
                builder.ending = "crashed" if main else builder.ending
            return
        if main and not builder.run.model:
            builder.describe(model=message.model)
            builder.unique = bool(_UUID.fullmatch(record.uuid or "") and _UUID.fullmatch(builder.session))
            builder.deeds.append(record.uuid if builder.unique else message.id)
        words, builder.cwd = "", record.cwd or ""
        for block in blocks:
            if block.type == "text":
                builder.assistant(line, words := block.text)
            elif block.type == "thinking":
                builder.assistant(line, block.thinking, "thinking")
            elif block.type.endswith("tool_use"):
                builder.call(line, block.id, block.name, block.input)
                words = ""
        if main:
            self.last_words = "" if message.stop_reason == "tool_use" else words
            # A stream's turn ends with its result record.
            if (
                words
                and message.stop_reason in ("end_turn", "stop_sequence")
                and (record.session_id or not record.stream_id)
            ):
                builder.ending = "finished"

    def _attachment(self, line: int, attachment: Attachment) -> None:
        builder, kind = self.builder, attachment.type
        if kind == "skill_listing":
            builder.offer(_listing(bytes(attachment.content)))
        elif kind == "dynamic_skill" and isinstance(attachment.skill_names, list) and builder.catalog is not None:
            builder.offer([Offer(str(name)) for name in attachment.skill_names])
        elif kind == "invoked_skills":
            for skill in mappings(attachment.skills):
                marked = markers.in_body(string(skill, "content"))
                builder.skill(line, marked._replace(name=string(skill, "name"), route="preload"), repeated=True)
        elif kind == "hook_additional_context":
            builder.note("injected", line, text_of(parse(bytes(attachment.content))))
        elif kind == "file" and str(attachment.filename).lower().endswith(("/skill.md", "\\skill.md")):
            if attached := markers.in_attached_file(attachment.filename, parse(bytes(attachment.content))):
                builder.skill(line, attached, repeated=True)
        elif kind == "queued_command":
            builder.user(line, text_of(attachment.prompt), meta=False)

    def _system(self, line: int, record: Record) -> None:
        builder, kind = self.builder, record.subtype
        if kind == "init":
            builder.describe(agent="claude-code", cwd=record.cwd)
            builder.context.append(record.model)
            self.opened = True
            builder.ending = "cut"
            if record.slash_commands:  # a stream shows neither such a command nor the body that it brings
                builder.hidden_load = r"^\s*/|@\S{0,500}SKILL\.md"
            if isinstance(record.skills, list):
                builder.offer([Offer(name) for name in record.skills if isinstance(name, str)])
        elif kind == "compact_boundary":
            builder.note("compaction", line)
        elif kind == "local_command":
            builder.user(line, text_of(parse(bytes(record.content))), meta=False)
        elif kind in ("turn_duration", "stop_hook_summary") and builder.ending == "cut" and self.last_words:
            builder.ending = "finished"

    def _add_spilled(self, event: Event, text: str) -> None:
        if saved := re.match(r"<persisted-output>\n[^\n]*saved to: ([^\n]+)", text):
            name = storage.join("tool-results", re.split(r"[\\/]", saved[1].strip())[-1])
            if self.folder and (path := storage.inside(self.folder, name)):
                event.full_output = storage.peek(path, MAX_SPILLED_BYTES).decode(errors="replace")
