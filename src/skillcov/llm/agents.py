"""The user's own agent command line as a judge, with its tools off, in an empty folder."""

import asyncio
import json
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from skillcov.errors import UsageError
from skillcov.llm.request import Completion, Failure, Request

# These programs attach the file that `@path` names, even with their tools off. A look-alike keeps it text.
_AT = "\N{FULLWIDTH COMMERCIAL AT}"
_ROLE = "You answer one question from its text alone, in JSON. You have no tools."
_CLAUDE = (
    *("--print", "--output-format", "json", "--system-prompt", _ROLE, "--no-session-persistence"),
    *("--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--settings", '{"disableAllHooks": true}'),
)
_CODEX_FEATURES = (
    *("shell_tool", "unified_exec", "view_image", "multi_agent", "apps", "plugins", "hooks", "goals", "sleep_tool"),
    *("browser_use", "computer_use", "image_generation", "tool_suggest", "shell_snapshot", "memories"),
    *("multi_agent_v2", "code_mode", "code_mode_host", "unbounded_connection_retries"),
)
_CODEX = (
    *("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--sandbox", "read-only"),
    *("-c", 'web_search="disabled"', "-c", "project_doc_max_bytes=0", "-c", "agents.enabled=false"),
    *("-c", "skills.include_instructions=false", "-c", "tools.update_plan.enabled=false"),
    *(word for feature in _CODEX_FEATURES for word in ("-c", f"features.{feature}=false")),
)
_GEMINI = ("--output-format", "json", "--skip-trust", "--extensions", "none", "--allowed-mcp-server-names", "none")
_GEMINI_SETTINGS = {"tools": {"core": []}, "hooksConfig": {"enabled": False}, "skills": {"enabled": False}}
_GEMINI_POLICY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_SIGNS = (
    (("usage limit", "hit your limit", "quota", "credit balance"), Failure.QUOTA),
    (("rate limit", "429"), Failure.RATE_LIMIT),
    (("log in", "login", "logged in", "api key", "auth method", "authenticat", "unauthorized"), Failure.ACCESS),
    (("too long", "context window"), Failure.TOO_LONG),
    (("unknown option", "unknown argument", "unexpected argument"), Failure.REJECTED),
)


class AgentCommand:
    def __init__(self, program: str, model: str, folder: Path) -> None:
        path = shutil.which(program)
        if path is None:
            raise UsageError(f"--judge cli:{program} needs the `{program}` command", remedy="Install it and log in.")
        arguments, self._parse = _PROGRAMS[program]
        self._command = [os.path.abspath(path), *arguments, *([f"--model={model}"] if model else [])]  # noqa: PTH100
        self._folder = folder / "empty"
        self._folder.mkdir()
        self._environment = os.environ | {"PWD": str(self._folder)}
        (role := folder / "role.md").write_text(_ROLE)  # in place of the program's own long instructions
        if program == "codex":
            self._command += ["-c", f"model_instructions_file={json.dumps(str(role))}"]
        if program == "gemini":
            (self._folder / ".gemini").mkdir()
            (self._folder / ".gemini/settings.json").write_text(json.dumps(_GEMINI_SETTINGS))
            (folder / "policy.toml").write_text(_GEMINI_POLICY)
            self._command += ["--policy", str(folder / "policy.toml")]
            self._environment["GEMINI_SYSTEM_MD"] = str(role)

    async def complete(self, request: Request[Any], shared: bool) -> Completion:
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *self._command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=self._folder,
                env=self._environment,
                start_new_session=True,
            )
        except OSError as error:
            return Completion(failure=Failure.UNREACHABLE, detail=str(error))
        try:
            output, errors = await process.communicate(f"{request.system}\n\n{request.user}".replace("@", _AT).encode())
        except asyncio.CancelledError:
            with suppress(ProcessLookupError):
                if sys.platform == "win32":
                    process.kill()
                else:  # the command is often a launcher, and its child would go on spending
                    os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
            raise
        text = output.decode(errors="replace").replace(_AT, "@")
        try:
            completion = self._parse(text)
        except (ValueError, LookupError, TypeError, AttributeError):
            completion = None
        if completion and (completion.failure or not process.returncode):
            return completion
        return _failed((errors.decode(errors="replace").strip() or text)[-300:])


@asynccontextmanager
async def agent_command(name: str) -> AsyncIterator[AgentCommand]:
    """`name` is the program, then optionally a colon and its model."""
    program, _, model = name.partition(":")
    with tempfile.TemporaryDirectory(prefix="skillcov-judge-", ignore_cleanup_errors=True) as folder:
        yield AgentCommand(program, model, Path(folder))


def _failed(message: str) -> Completion:
    found = (failure for signs, failure in _SIGNS if any(sign in message.lower() for sign in signs))
    return Completion(failure=next(found, Failure.SERVER), detail=message)


def _from_claude(output: str) -> Completion:
    data = json.loads(output)
    result = data[-1] if isinstance(data, list) else data  # a list with the user's `verbose` setting
    if result.get("is_error"):
        return _failed(str(result.get("result") or result.get("subtype")))
    usage = result.get("usage", {})
    return Completion(
        text=str(result["result"]),
        failure={"max_tokens": Failure.CUT, "refusal": Failure.REFUSED}.get(result.get("stop_reason")),
        input_tokens=sum(usage.get(f"{kind}input_tokens") or 0 for kind in ("", "cache_read_", "cache_creation_")),
        output_tokens=int(usage.get("output_tokens", 0)),
    )


def _from_codex(output: str) -> Completion:
    events = [json.loads(line) for line in output.split("\n") if line.startswith("{")]
    last = events[-1]
    if last["type"] != "turn.completed":
        return _failed(str(last.get("error", last).get("message")))
    items = [event["item"] for event in events if event["type"] == "item.completed"]
    return Completion(
        text=str([item["text"] for item in items if item["type"] == "agent_message"][-1]),
        input_tokens=int(last["usage"]["input_tokens"]),
        output_tokens=int(last["usage"]["output_tokens"]),
    )


def _from_gemini(output: str) -> Completion:
    result = json.loads(output)
    if result.get("error"):
        return _failed(str(result["error"].get("message")))
    tokens = [model["tokens"] for model in result["stats"]["models"].values()]
    return Completion(
        text=str(result["response"]),
        input_tokens=sum(used["prompt"] for used in tokens),
        output_tokens=sum(used["candidates"] + used.get("thoughts", 0) for used in tokens),
    )


_PROGRAMS: dict[str, tuple[tuple[str, ...], Callable[[str], Completion]]] = {
    "claude": (_CLAUDE, _from_claude),
    "codex": (_CODEX, _from_codex),
    "gemini": (_GEMINI, _from_gemini),
}
