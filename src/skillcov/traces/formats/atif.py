"""Harbor's Agent Trajectory Interchange Format, with continuations and subagents."""

import re
from collections.abc import Iterator
from typing import Any

from skillcov.traces import storage
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.formats import acp
from skillcov.traces.harness.outputs import Status
from skillcov.traces.jsontext import Node, mapping, mappings, parse, string, text_of
from skillcov.traces.parts import open_part, settle
from skillcov.traces.source import ReadOptions, Source

_FINISHING_TOOLS = ("finish", "submit", "mark_task_complete", "task_complete", "attempt_completion")


def read(document: Document, source: Source, options: ReadOptions) -> Iterator[Builder]:
    for root in document.nodes():
        if "steps" in mapping(root.value):
            builder = Builder(options)
            builder.session = string(root.value, "session_id")
            _Trajectory(builder, source.path, {storage.absolute(source.path)}).add(root)
            yield builder


class _Trajectory:
    def __init__(self, builder: Builder, path: str, opened: set[str]) -> None:
        self.builder, self.path, self.opened = builder, path, opened
        self.converted_from_claude = False

    def add(self, first: Node) -> None:
        builder = self.builder
        root: Node | None = first
        while root:
            agent = root["agent"].value
            builder.describe(agent=string(agent, "name"), model=string(agent, "model_name"))
            builder.describe(cwd=string(mapping(agent).get("extra"), "cwd"))
            self.converted_from_claude = "claude" in builder.run.agent.lower()
            embedded = {string(one.value, "trajectory_id", "session_id"): one for one in root["subagent_trajectories"]}
            for step in root["steps"]:
                self._step(step, embedded)
            for name, child in embedded.items():
                self._adopt(child, name, builder.file, "")
            builder.actor, builder.repeating = builder.main, False
            following = string(root.value, "continued_trajectory_ref")
            builder.open_ended = not following
            if following:
                builder.ending = "cut"
            builder.file, root = self._open(following) if following else (builder.file, None)

    def _open(self, reference: str) -> tuple[str, Node | None]:
        path = storage.inside(storage.folder_of(self.path), reference)
        if not path or storage.absolute(path) in self.opened or not (document := open_part(path, self.builder)):
            return self.builder.file, None
        self.opened.add(storage.absolute(path))
        roots = list(document.nodes())
        file, self.builder.file = self.builder.file, path
        settle(document, self.builder)
        self.builder.file = file
        return path, next(iter(roots), None)

    def _step(self, node: Node, embedded: dict[str, Node]) -> None:
        builder, step = self.builder, mapping(node.value)
        extra, text = mapping(step.get("extra")), text_of(step.get("message"))
        builder.describe(started=string(step, "timestamp"))
        builder.repeating = bool(step.get("is_copied_context"))
        builder.actor = (string(extra, "agent_id") or "subagent") if extra.get("is_sidechain") else builder.main
        if builder.actor != builder.main:
            builder.saw_inline(builder.actor)
        if step.get("source") == "user":
            builder.user(node.line, text)
        elif extra.get("context_management"):
            builder.note("compaction", node.line, text)
        elif step.get("source") == "system":
            builder.system(node.line, text)
        else:
            self._act(node, text, embedded)

    def _act(self, node: Node, text: str, embedded: dict[str, Node]) -> None:
        builder, step = self.builder, mapping(node.value)
        builder.assistant(node.line, string(step, "reasoning_content"), "thinking")
        builder.assistant(node.line, text)
        results = mappings(mapping(step.get("observation")).get("results"))
        calls = [(call.line, mapping(call.value)) for call in node["tool_calls"]]
        plan = mapping(parse(text)) if not calls and text.startswith("{") else {}
        # Terminus can be set to keep its commands in the message.
        typed = mappings(plan.get("commands"))
        calls += [(node.line, {"function_name": "bash_command", "arguments": command}) for command in typed]
        if results and not calls and not plan and not builder.repeating:
            builder.blind.add("calls")
        by_call: dict[str, list[dict[str, Any]]] = {}
        for result in results:
            by_call.setdefault(string(result, "source_call_id"), []).append(result)
        for number, (line, call) in enumerate(calls):
            call_id = string(call, "tool_call_id") or f"{builder.file}/{step.get('step_id')}/{number}"
            shared = by_call.get("", []) if number == len(calls) - 1 else []
            answers = by_call.get(call_id) or shared or ([{}] if "" in by_call else [])
            self._call(line, call_id, call, answers)
            for reference in (one for answer in answers for one in mappings(answer.get("subagent_trajectory_ref"))):
                self._subagent(reference, call_id, embedded)
        done = any(call.get("function_name") in _FINISHING_TOOLS for _, call in calls) or plan.get("task_complete")
        if builder.actor == builder.main and not builder.repeating and (done or (text and not calls and not results)):
            builder.ending = "finished"

    def _call(self, line: int, call_id: str, call: dict[str, Any], answers: list[dict[str, Any]]) -> None:
        tool, extra = string(call, "function_name"), mapping(call.get("extra"))
        text = "\n".join(text_of(answer.get("content")) for answer in answers)
        if tool in acp.KINDS and "title" in extra and not call.get("arguments"):
            output = (
                text[text.index("\n```") + 1 :] if tool == "execute" and "\n```" in text and text[0] != "`" else text
            )
            content = [{"type": "content", "content": output}]
            acp.add_call(self.builder, line, {**extra, "kind": tool, "tool_call_id": call_id, "content": content})
            return
        self.builder.call(line, call_id, tool, call.get("arguments"))
        if answers:
            flags = [mapping(answer.get("extra")) for answer in answers]
            failed = any(flag.get("is_error") or flag.get("tool_result_is_error") for flag in flags)
            status: Status = "error" if failed else "unknown"
            if self.converted_from_claude:
                status = "error" if failed or text.rstrip().endswith("[error] tool reported failure") else "ok"
                # The conversion appends a second copy of the output, which the model never saw.
                text = re.split(r"(?:\A|\n\n)\[(?:stdout\]\n|stderr\]\n|metadata\] |error\] tool rep)", text)[0] or text
            self.builder.result(line, call_id, text, status)

    def _subagent(self, reference: dict[str, Any], call_id: str, embedded: dict[str, Node]) -> None:
        name = string(reference, "trajectory_id", "session_id", "trajectory_path")
        inline = embedded.pop(name, None)
        file, root = (self.builder.file, inline) if inline else self._open(string(reference, "trajectory_path"))
        if root:
            self._adopt(root, name, file, call_id)
        else:
            self.builder.blind.add("subagents")

    def _adopt(self, root: Node, name: str, file: str, call_id: str) -> None:
        child = Builder(self.builder.options, file, name or "subagent")
        _Trajectory(child, self.path, self.opened).add(root)
        self.builder.adopt(child, call_id)
