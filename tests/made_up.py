"""Made-up runs for tests, as Claude Code logs and as traces.

    run = MadeUp().user("Cut a release.").load("release-notes", BODY).shell("git tag v1").say("Done.").finish()
    run.trace()                        # a Trace, read by the real reader
    run.save(tmp_path / "run.jsonl")   # the same run as a file

A run that is not finished is cut. `run.line` is the line of the last step's call or message.
"""

import itertools
import json
from pathlib import Path

from msgspec.structs import replace

from skillcov.traces import ReadOptions, Source, read

_sessions = itertools.count(1)


class MadeUp:
    def __init__(self, session=None, cwd="/home/dev/app", model="made-up-model", started="2026-09-01T10:00:00.000Z"):
        self.session = session or f"made-up-{next(_sessions)}"
        self.cwd, self.model, self.started = cwd, model, started
        self.records = []
        self.line = 0

    def user(self, text):
        return self._step("user", {"role": "user", "content": text})

    def say(self, text):
        return self._assistant({"type": "text", "text": text}, None)

    def think(self, text):
        return self._assistant({"type": "thinking", "thinking": text}, None)

    def offer(self, descriptions):
        """A catalog, from a dict of names and descriptions."""
        content = "\n".join(f"- {name}: {description}" for name, description in descriptions.items())
        return self.record("attachment", attachment={"type": "skill_listing", "content": content})

    def call(self, tool, arguments, output="", *, error=False):
        """Any tool call. An `output` of None leaves it unanswered."""
        call_id = f"toolu_{len(self.records) + 1}"
        self._assistant({"type": "tool_use", "id": call_id, "name": tool, "input": arguments}, "tool_use")
        if output is not None:
            result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": error}
            self.record("user", message={"role": "user", "content": [result]})
        return self

    def load(self, name, body=""):
        """A load through the skill tool. Frontmatter is left out, as the harness does."""
        self.call("Skill", {"skill": name}, f"Launching skill: {name}")
        return self._body(name, body, sourceToolUseID=f"toolu_{self.line}") if body else self

    def slash(self, name, body, arguments=""):
        self.user(f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>")
        return self._body(name, body)

    def refused(self, name):
        return self.call(
            "Skill", {"skill": name}, f"<tool_use_error>Unknown skill: {name}</tool_use_error>", error=True
        )

    def shell(self, command, output="", exit=0):
        return self.call(
            "Bash", {"command": command}, f"Exit code {exit}\n{output}" if exit else output, error=bool(exit)
        )

    def read(self, path, text="", offset=1, limit=None):
        """`text` is the whole file; the output is the numbered window."""
        window = list(enumerate(text.splitlines(), 1))[offset - 1 :][:limit]
        arguments = {"file_path": str(path), **({"offset": offset} if offset > 1 else {})}
        arguments |= {"limit": limit} if limit else {}
        return self.call("Read", arguments, "\n".join(f"{number}\t{line}" for number, line in window))

    def write(self, path, text):
        return self.call("Write", {"file_path": str(path), "content": text}, "File created successfully.")

    def edit(self, path, old, new):
        return self.call("Edit", {"file_path": str(path), "old_string": old, "new_string": new}, "File updated.")

    def finish(self, text=None):
        """End the turn with `text`, or else with what was just said, or else with "Done."."""
        last = self.records[-1] if self.records else {}
        if text is not None or last.get("type") != "assistant" or last["message"]["content"][0]["type"] != "text":
            self.say(text or "Done.")
        self.records[-1]["message"]["stop_reason"] = "end_turn"
        return self

    def interrupt(self):
        return self.user("[Request interrupted by user]")

    def crash(self):
        self.say("API Error: 500")
        self.records[-1]["isApiErrorMessage"] = True
        return self

    def record(self, kind, **fields):
        """Any other record of the log."""
        number = len(self.records) + 1
        parent = f"u-{number - 1}" if self.records else None
        common = {"sessionId": self.session, "uuid": f"u-{number}", "parentUuid": parent, "cwd": self.cwd}
        self.records.append({"type": kind, **common, "timestamp": self.started, **fields})
        return self

    def text(self):
        return "".join(json.dumps(record) + "\n" for record in self.records)

    def save(self, path):
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text(), encoding="utf-8", newline="\n")
        return path

    def trace(self, **changes):
        """`changes` replace fields of the trace, such as `blind`, `ending` or `run`."""
        (trace,) = read(Source(path=f"{self.session}.jsonl", data=self.text().encode()), ReadOptions()).traces
        return replace(trace, **changes)

    def _step(self, kind, message):
        self.line = len(self.records) + 1
        return self.record(kind, message=message)

    def _assistant(self, block, stop):
        return self._step(
            "assistant", {"role": "assistant", "model": self.model, "content": [block], "stop_reason": stop}
        )

    def _body(self, name, body, **fields):
        if body.startswith("---\n"):
            body = body[3:].partition("\n---\n")[2].lstrip("\n")
        text = f"Base directory for this skill: {self.cwd}/.claude/skills/{name.rpartition(':')[2]}\n\n{body}"
        return self.record("user", message={"role": "user", "content": text}, isMeta=True, **fields)
