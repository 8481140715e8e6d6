"""The agent command lines. Each runs with its permission checks on and is allowed only what the scripts need."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

from recorder.producers.base import Producer, Take, write_settings
from recorder.scenarios import CORE, SKILL
from recorder.script import Call, Toolbox

_ALLOWED_COMMANDS = ("git status", "./check.sh", "rm draft.txt", "ls", "cat")


def _play_claude_code(take: Take) -> None:
    allowed = ",".join(["Skill", *(f"Bash({command}:*)" for command in _ALLOWED_COMMANDS)])
    permissions = ("--permission-mode", "acceptEdits", "--allowedTools", allowed)
    output = ("--output-format", "stream-json", "--verbose")
    take.run("-p", *output, *permissions, prompt=take.scenario.prompt, keep="stream.jsonl")
    take.keep(".claude/projects/*/*.jsonl", "session.jsonl")


CLAUDE_CODE = Producer(
    name="claude-code",
    installer="npm",
    packages=("@anthropic-ai/claude-code@2.1.358",),
    program_pattern="node_modules/@anthropic-ai/claude-code-*/claude",
    skills_folder=".claude/skills",
    toolbox=Toolbox(
        load=lambda skill: Call("Skill", {"skill": skill}),
        run=lambda command: Call("Bash", {"command": command}),
        write=lambda path, content: Call("Write", {"file_path": path, "content": content}),
    ),
    play=_play_claude_code,
    scenarios=(*CORE, "tolerated", "denied", "invoked"),
    invocation="/",
)


def _configure_codex(home: Path, model_url: str, model: str) -> None:
    settings = f"""\
model = "{model}"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{model_url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
"""
    write_settings(home / ".codex/config.toml", settings)


def _play_codex(take: Take) -> None:
    options = ("--json", "--skip-git-repo-check", "--sandbox", "workspace-write")
    take.run("exec", *options, "-", prompt=take.scenario.prompt, keep="exec.jsonl")
    take.keep(".codex/sessions/**/rollout-*.jsonl", "rollout.jsonl")


def _add_file_patch(path: str, content: str) -> str:
    lines = "".join(f"+{line}\n" for line in content.splitlines())
    return f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"


CODEX = Producer(
    name="codex",
    installer="npm",
    packages=("@openai/codex@0.177.4",),
    program_pattern="node_modules/.bin/codex",
    skills_folder=".agents/skills",
    toolbox=Toolbox(
        load=lambda skill: Call("exec_command", {"cmd": f"cat .agents/skills/{skill}/SKILL.md"}),
        run=lambda command: Call("exec_command", {"cmd": command}),
        write=lambda path, content: Call("apply_patch", _add_file_patch(path, content)),
    ),
    configure=partial(_configure_codex, model="gpt-5.5"),
    play=_play_codex,
    scenarios=(*CORE, "tolerated", "invoked"),
    invocation="$",
)


def _as_javascript(call: Call) -> Call:
    return Call("exec", f"text(await tools.{call.tool}({json.dumps(call.arguments)}));")


# Codex gives its newer models one tool, which runs JavaScript that calls the others.
CODEX_CODE_MODE = replace(
    CODEX,
    name="codex-code-mode",
    shares_install_with="codex",
    toolbox=Toolbox(
        load=lambda skill: _as_javascript(CODEX.toolbox.load(skill)),
        run=lambda command: _as_javascript(CODEX.toolbox.run(command)),
        write=lambda path, content: _as_javascript(CODEX.toolbox.write(path, content)),
    ),
    configure=partial(_configure_codex, model="gpt-6.2-sol"),
    scenarios=CORE,
)


def _configure_gemini(home: Path, model_url: str) -> None:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        # Naming a model saves the request that would choose one.
        "model": {"name": "gemini-2.5-pro"},
    }
    write_settings(home / ".gemini/settings.json", json.dumps(settings))


def _play_gemini(take: Take) -> None:
    policy = take.home / "policy.toml"
    policy.write_text(f"""\
[[rule]]
toolName = "activate_skill"
decision = "allow"
priority = 100

[[rule]]
toolName = "run_shell_command"
commandPrefix = {json.dumps(_ALLOWED_COMMANDS)}
decision = "allow"
priority = 100
""")
    permissions = ("--skip-trust", "--approval-mode", "auto_edit", "--policy", str(policy))
    take.run("--output-format", "stream-json", *permissions, prompt=take.scenario.prompt, keep="stream.jsonl")
    take.keep(".gemini/tmp/*/chats/session-*.jsonl", "chat.jsonl")


GEMINI = Producer(
    name="gemini",
    installer="npm",
    packages=("@google/gemini-cli@0.72.0",),
    program_pattern="node_modules/.bin/gemini",
    skills_folder=".gemini/skills",
    toolbox=Toolbox(
        load=lambda skill: Call("activate_skill", {"name": skill}),
        run=lambda command: Call("run_shell_command", {"command": command}),
        write=lambda path, content: Call("write_file", {"file_path": path, "content": content}),
    ),
    configure=_configure_gemini,
    play=_play_gemini,
    # A headless run passes "/NAME" to the model as plain text, so there is no invocation to record.
    scenarios=(*CORE, "rejected", "denied"),
)


def _configure_opencode(home: Path, model_url: str) -> None:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{model_url}/v1", "apiKey": "dummy"},
        "models": {"scripted": {"tool_call": True}},
    }
    settings = {"model": "scripted/scripted", "provider": {"scripted": provider}, "share": "disabled"}
    write_settings(home / ".config/opencode/opencode.json", json.dumps(settings))


def _play_opencode(take: Take) -> None:
    take.environment["OPENCODE_PERMISSION"] = json.dumps({"bash": {"*": "allow", "git push*": "deny"}})
    prompt = take.scenario.prompt
    # `opencode run` takes a slash command only as an option.
    command = ("--command", SKILL) if prompt.startswith("/") else ()
    stream = take.run("run", "--format", "json", *command, prompt=prompt.removeprefix(f"/{SKILL} "), keep="run.jsonl")
    take.run("export", json.loads(stream.splitlines()[0])["sessionID"], keep="export.json")
    if take.scenario.name in CORE:
        for file in take.home.glob(".local/share/opencode/opencode.db*"):
            file.rename(take.output / file.name.replace("opencode", "store"))


OPENCODE = Producer(
    name="opencode",
    installer="npm",
    packages=("opencode-ai@1.19.5",),
    program_pattern="node_modules/opencode-*-*/bin/opencode",
    skills_folder=".opencode/skills",
    toolbox=Toolbox(
        load=lambda skill: Call("skill", {"name": skill}),
        run=lambda command: Call("bash", {"command": command, "description": "Run a command"}),
        write=lambda path, content: Call("write", {"filePath": path, "content": content}),
    ),
    configure=_configure_opencode,
    play=_play_opencode,
    scenarios=(*CORE, "rejected", "denied", "invoked"),
    invocation="/",
)
