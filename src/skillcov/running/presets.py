"""The agent command lines.

Each keeps the user's home, because a login may live in a keychain or be renewed in mid-run. So a copy of a skill that
the user has installed is hidden by the agent's own switches, for this run alone.
"""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct

from skillcov.errors import UsageError
from skillcov.files import read_text, write_atomically
from skillcov.running.task import Agent, Stage, digest, execute, find_program

_EXPORT_SECONDS = 45
_MOST_SUBAGENTS = 50


class Choices(Struct, frozen=True, kw_only=True):
    model: str = ""
    allowed: tuple[str, ...] = ()
    """The starts of commands that may run without asking."""
    unchecked: bool = False
    """The user asked for the agent's permission checks to be off."""
    arguments: tuple[str, ...] = ()
    version: str = ""


class Preset(Agent):
    program: ClassVar[str]
    variables: ClassVar[tuple[str, ...]]
    """The starts of the names of environment variables that may choose its model."""

    def __init__(self, choices: Choices, home: Path, settings: Iterable[str]) -> None:
        self.choices, self.home = choices, home
        self.path = find_program(self.program, "Install it and log in, or use --agent-command.")
        real = self.path.resolve()
        # An npm launcher is the same in each version; its package.json is not.
        files = [real, *(folder / "package.json" for folder in islice(real.parents, 2)), *map(home.joinpath, settings)]
        chosen = sorted(item for item in os.environ.items() if item[0].startswith(self.variables) and _chooses(item[0]))
        self.identity = digest(self.program, choices, chosen, files=files)

    def command(self, *words: str) -> list[str]:
        model = [f"--model={self.choices.model}"] if self.choices.model else []
        return [str(self.path), *words, *model, *self.choices.arguments]

    def collect(self, stage: Stage) -> None:
        """The stream hides some loads, so it serves only when there is nothing better."""
        self.keep_records(stage, stage.trial / "sessions")
        if not any(stage.trial.glob("sessions/*.json*")):
            super().collect(stage)

    def keep_records(self, stage: Stage, folder: Path) -> None:
        raise NotImplementedError


class ClaudeCode(Preset):
    program, variables, skill_folders = "claude", ("ANTHROPIC_", "CLAUDE_CODE_USE_"), (".claude/skills",)

    def __init__(self, choices: Choices) -> None:
        super().__init__(choices, _folder("CLAUDE_CONFIG_DIR", ".claude"), ["settings.json", "CLAUDE.md"])
        self._settings = _json_object(self.home / "settings.json")

    def play(self, stage: Stage) -> None:
        # A personal skill wins over a project's. Leaving out the `user` source hides it, and the user's settings
        # (deny rules, hooks, the way to log in) come back through --settings.
        plugins = {
            f"{path.parents[2].name}@{path.parents[3].name}": False
            for path in self.home.glob("plugins/cache/*/*/*/skills/*")
            if path.name in stage.names
        }
        settings = self._settings | {"enabledPlugins": (self._settings.get("enabledPlugins") or {}) | plugins}
        write_atomically(file := stage.scratch / "settings.json", json.dumps(settings))
        allowed = ["Skill", *(f"Bash({command}:*)" for command in self.choices.allowed)]
        checked = ["--allowedTools", *allowed, "--permission-mode", "acceptEdits"]
        command = self.command(
            *("--print", "--output-format", "stream-json", "--verbose", "--session-id", stage.session),
            *("--setting-sources", "project,local", "--settings", str(file)),
            *(["--dangerously-skip-permissions"] if self.choices.unchecked else checked),
        )
        execute(stage, command, stage.task.prompt)

    def keep_records(self, stage: Stage, folder: Path) -> None:
        _copy(self.home.glob(f"projects/*/{stage.session}*"), folder)


class Codex(Preset):
    program, variables, skill_folders = "codex", ("OPENAI_", "CODEX_"), (".agents/skills",)

    def __init__(self, choices: Choices) -> None:
        super().__init__(choices, _folder("CODEX_HOME", ".codex"), ["config.toml", "AGENTS.md"])

    def play(self, stage: Stage) -> None:
        # The later rule wins: every skill of these names is off, and then the workspace's is on.
        rules = [f"{{name={_quoted(name)},enabled=false}}" for name in stage.names]
        rules += [f"{{path={_quoted(file)},enabled=true}}" for file in stage.task.skills.glob("*/SKILL.md")]
        unchecked = ["--dangerously-bypass-approvals-and-sandbox"]
        command = self.command(
            *("exec", "--json", "--skip-git-repo-check", "-c", f"skills.config=[{','.join(rules)}]"),
            *(unchecked if self.choices.unchecked else ["--sandbox", "workspace-write"]),
        )
        execute(stage, [*command, "-"], stage.task.prompt)

    def keep_records(self, stage: Stage, folder: Path) -> None:
        from skillcov.traces.kinship import relatives_beside

        if thread := _first(stage.stdout, "thread_id"):
            rollouts = list(self.home.glob(f"sessions/*/*/*/rollout-*{thread}.jsonl"))
            _copy([*rollouts, *map(Path, relatives_beside(list(map(str, rollouts))))], folder)


class Gemini(Preset):
    program, variables, skill_folders = "gemini", ("GEMINI_", "GOOGLE_"), (".gemini/skills",)

    def __init__(self, choices: Choices) -> None:
        super().__init__(choices, _folder("GEMINI_CLI_HOME", "") / ".gemini", ["settings.json", "GEMINI.md"])

    def play(self, stage: Stage) -> None:
        # Without a rule a headless run has no tool to load skills with. The lowest priority lets the user's rules win.
        tools = ['toolName = "activate_skill"']
        tools += [f'toolName = "run_shell_command"\ncommandPrefix = {_quoted(start)}' for start in self.choices.allowed]
        policy = stage.scratch / "policy.toml"
        write_atomically(policy, "".join(f'[[rule]]\n{tool}\ndecision = "allow"\npriority = 0\n' for tool in tools))
        # --policy would replace the user's policies, while this setting is joined with theirs.
        file = stage.task.workspace / ".gemini/settings.json"
        settings = _json_object(file)
        settings.setdefault("policyPaths", []).extend([str(policy), str(self.home / "policies")])
        if stage.task.baseline:  # in the other runs the workspace's copy wins
            settings.setdefault("skills", {}).setdefault("disabled", []).extend(stage.names)
        write_atomically(file, json.dumps(settings))
        command = self.command(
            *("--output-format", "stream-json", "--session-id", stage.session, "--skip-trust"),
            *("--approval-mode", "yolo" if self.choices.unchecked else "auto_edit"),
        )
        # --skip-trust alone comes too late for the workspace's settings.
        execute(stage, command, stage.task.prompt, {"GEMINI_CLI_TRUST_WORKSPACE": "true"})

    def keep_records(self, stage: Stage, folder: Path) -> None:
        _copy(self.home.glob(f"tmp/*/chats/session-*-{stage.session[:8]}.json*"), folder)
        _copy(self.home.glob(f"tmp/*/chats/{stage.session}"), folder)


class OpenCode(Preset):
    program, variables, skill_folders = "opencode", ("OPENCODE_",), (".opencode/skills",)

    def __init__(self, choices: Choices) -> None:
        settings = ["opencode.json", "opencode.jsonc", "config.json", "AGENTS.md"]
        super().__init__(choices, _folder("XDG_CONFIG_HOME", ".config") / "opencode", settings)

    def play(self, stage: Stage) -> None:
        self._mirror_settings(stage.scratch / "config")
        # `opencode run` takes a slash command only as an option.
        named = re.match(r"/(\S+)\s+", stage.task.prompt)
        invoked = named if named and (stage.task.skills / named[1]).is_dir() else None
        command = self.command(
            *("run", "--format", "json"),
            *(["--command", invoked[1]] if invoked else []),
            *(["--auto"] if self.choices.unchecked else []),
        )
        execute(stage, command, stage.task.prompt[invoked.end() if invoked else 0 :], self._environment(stage))

    def keep_records(self, stage: Stage, folder: Path) -> None:
        sessions = list(filter(None, [_first(stage.stdout, "sessionID")]))
        for session in islice(sessions, _MOST_SUBAGENTS):
            with (export := stage.scratch / f"{session}.json").open("wb") as output:
                subprocess.run(
                    [self.path, "export", session],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | self._environment(stage),
                    timeout=_EXPORT_SECONDS,
                    check=True,
                )
            _copy([export], folder)
            children = re.findall(r'"sessionId":\s*"(\w+)"', export.read_text("utf-8", "replace"))
            sessions += [child for child in dict.fromkeys(children) if child not in sessions]

    def _environment(self, stage: Stage) -> dict[str, str]:
        permissions = json.loads(os.environ.get("OPENCODE_PERMISSION") or "{}")
        if not self.choices.unchecked:  # left to itself it runs any command, with no sandbox
            allowed = {f"{start}{rest}": "allow" for start in self.choices.allowed for rest in ("", " *")}
            own = permissions.get("bash")
            narrower = {key: rule for key, rule in own.items() if key != "*"} if isinstance(own, dict) else {}
            # With nothing allowed the tool would vanish, and with it the record of what the agent meant to run.
            permissions["bash"] = {"*": "deny", "pwd": "allow"} | allowed | narrower
        if stage.task.baseline:
            permissions["skill"] = dict.fromkeys(stage.names, "deny")
        return {
            "OPENCODE_PERMISSION": json.dumps(permissions),
            "OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
            "XDG_CONFIG_HOME": str(stage.scratch / "config"),
        }

    def _mirror_settings(self, mirror: Path) -> None:
        """OpenCode rewrites its settings, and picks at random among skills of one name. Its login is kept elsewhere."""
        (mirror / "opencode").mkdir(parents=True)
        for entry in self.home.parent.glob("*"):
            if entry != self.home:
                (mirror / entry.name).symlink_to(entry)
        for entry in self.home.glob("*"):
            if entry.is_file():
                shutil.copyfile(entry, mirror / "opencode" / entry.name)
            elif entry.name not in ("skill", "skills"):
                (mirror / "opencode" / entry.name).symlink_to(entry)


PRESETS: dict[str, type[ClaudeCode | Codex | Gemini | OpenCode]] = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "gemini": Gemini,
    "opencode": OpenCode,
}
_OTHER_NAMES = {"claude": "claude-code", "gemini-cli": "gemini"}


def preset(name: str, choices: Choices) -> Preset:
    key = name.strip().lower()
    kind = PRESETS.get(_OTHER_NAMES.get(key, key))
    if kind is None:
        raise UsageError(f"there is no preset `{name}`", remedy=f"Use {', '.join(PRESETS)}, or --agent-command.")
    return kind(choices)


def _chooses(variable: str) -> bool:
    return any(word in variable for word in ("MODEL", "URL", "_USE_", "CONFIG", "PERMISSION"))


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).absolute()


def _quoted(value: object) -> str:
    """As a TOML string."""
    return json.dumps(str(value), ensure_ascii=False)


def _json_object(file: Path) -> dict[str, Any]:
    try:
        data = json.loads((read_text(file).strip() if file.is_file() else "") or "{}")
    except json.JSONDecodeError as error:
        raise UsageError(f"this is not JSON: {error.msg}", file=file, line=error.lineno, remedy="Correct it.") from None
    if not isinstance(data, dict):
        raise UsageError("these settings are no JSON object", file=file, remedy="Correct them.")
    return data


def _first(stream: Path, key: str) -> str:
    """The first id under `key` in an agent's output."""
    with stream.open("rb") as file:
        found = re.search(rf'"{key}":\s*"([\w-]+)"'.encode(), file.read(2**20))
    return found[1].decode() if found else ""


def _copy(paths: Iterable[Path], folder: Path) -> None:
    for path in paths:
        folder.mkdir(exist_ok=True)
        if path.is_dir():
            shutil.copytree(path, folder / path.name, dirs_exist_ok=True)
        else:
            shutil.copyfile(path, folder / path.name)
