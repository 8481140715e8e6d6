"""Tool calls as actions."""

import re
import shlex
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal

from skillcov.model.trace import Action, Delegate, Edit, Execute, Patch, Read, Search, Shell, Write
from skillcov.traces.jsontext import mappings, string

Arguments = dict[str, Any]
Dialect = Literal["posix", "powershell", "cmd"]

_KINDS = {
    "shell": "bash shell sh exec execute exec_command shell_command run_shell_command local_shell container_exec "
    "terminal execute_bash run_terminal_cmd run_terminal_command run_command execute_command bash_command "
    "run_in_terminal run_shell bash_session command_execution",
    "powershell": "powershell pwsh",
    "read": "read readfile read_file file_read view view_file read_text_file open_file",
    "read-many": "read_many_files read_multiple_files",
    "write": "write writefile write_file file_write create create_file write_to_file",
    "edit": "edit editfile edit_file multiedit multi_edit replace str_replace strreplace search_replace notebookedit",
    "editor": "str_replace_editor str_replace_based_edit_tool file_editor text_editor editor",
    "patch": "apply_patch applypatch patch",
    "python": "python python_repl execute_ipython_cell run_python code_interpreter execute_code run_code",
    "search": "grep glob ls list rg find list_dir list_directory list_files search_file_content grep_search "
    "grep_files file_search codebase_search",
    "delegate": "agent task spawn_agent delegate delegate_to_agent invoke_agent",
}
_KIND_OF = {tool: kind for kind, tools in _KINDS.items() for tool in tools.split()}
_PATHS = ("file_path", "path", "filePath", "absolute_path", "target_file", "filename", "file", "notebook_path")
_WRITTEN = frozenset(("content", "old_string", "new_string", "todos"))
_WINDOWS_FOLDER = re.compile(r"[A-Za-z]:[\\/]")


@lru_cache(maxsize=1024)
def plain_tool(tool: str) -> str:
    """A tool's name without its MCP server, namespace or letter case."""
    name = tool.removesuffix("ToolCall").lower().removeprefix("functions.").removeprefix("default_api:")
    return re.sub(r"[.\-]|__", "_", name.rpartition("__")[2] if name.startswith("mcp__") else name)


@lru_cache(maxsize=1024)
def kind_of(tool: str) -> str:
    """A key of `_KINDS`, or empty."""
    kind = _KIND_OF.get(plain_tool(tool), "")
    # On an MCP server a bare word such as `create` or `task` is about the server's own things.
    vague = tool.startswith("mcp__") and "_" not in plain_tool(tool) and not tool.startswith("mcp__acp__")
    return "" if vague and kind not in ("shell", "powershell") else kind


def bears_on_loads(tool: str, kind: str, arguments: Arguments, cwd: str) -> bool:
    """Whether a call matters to the search for loads, whatever its output."""
    if kind == "delegate" or tool == "write_stdin":
        return True
    subject = cwd + tool
    for key, value in arguments.items():
        if key not in _WRITTEN:
            subject += value if type(value) is str else str(value)
    return "skill" in subject.lower()


def actions_of(tool: str, arguments: Arguments, cwd: str) -> tuple[Action, ...]:
    kind = kind_of(tool)
    if kind == "powershell":
        return _shell(arguments, "powershell", cwd)
    if kind == "shell":
        # A tool named for bash is bash everywhere; a plain `shell` is the system's own.
        native = bool(_WINDOWS_FOLDER.match(cwd)) and "bash" not in tool.lower()
        return _shell(arguments, "powershell" if native else "posix", cwd)
    return _MEANINGS[kind](arguments) if kind else ()


def _shell(arguments: Arguments, dialect: Dialect, cwd: str) -> tuple[Action, ...]:
    cwd = string(arguments, "workdir", "cwd", "working_directory", "workingDirectory", "dir_path", "directory") or cwd
    if shell := string(arguments, "shell").lower():
        dialect = "powershell" if re.search("pwsh|powershell", shell) else "cmd" if "cmd" in shell else "posix"
    if command := string(arguments, "command", "cmd", "keystrokes", "script", "input"):
        return (Shell(command, cwd, dialect),)
    listed = arguments.get("command") or arguments.get("cmd") or arguments.get("commands")
    if not isinstance(listed, list) or not listed:
        return ()
    words = [word if isinstance(word, str) else string(word, "command") for word in listed]
    if (
        "commands" in arguments or " " in re.split(r"[\\/](?=[^\\/]*\.exe$)", words[0].strip())[-1]
    ):  # several commands, not one's words
        return tuple(Shell(command, cwd, dialect) for command in words)
    program = re.split(r"[\\/]", words[0].lower())[-1].removesuffix(".exe")
    if program == "apply_patch" and len(words) == 2:
        return (Patch(words[1]),)
    if len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command", "/c"):
        if program in ("powershell", "pwsh", "cmd"):
            return (Shell(words[-1], cwd, "cmd" if program == "cmd" else "powershell"),)
        if program in ("bash", "sh", "zsh"):
            return (Shell(words[-1], cwd),)
    return (Shell(shlex.join(words), cwd),)


def _number(arguments: Arguments, *keys: str) -> int | None:
    for key in keys:
        if re.fullmatch(r"[0-9]{1,9}", value := str(arguments.get(key))):
            return int(value)
    return None


def _text(arguments: Arguments, *keys: str) -> str | None:
    """Unlike `string`, this tells an empty text from a missing one."""
    return next((arguments[key] for key in keys if isinstance(arguments.get(key), str)), None)


def _read(arguments: Arguments) -> tuple[Action, ...]:
    if not (path := string(arguments, *_PATHS)):
        return ()
    if arguments.get("mode") in ("find", "search", "stats"):
        return (Search(string(arguments, "search_pattern"), path),)
    if isinstance(window := arguments.get("view_range"), list):
        arguments = dict(zip(("start_line", "end_line"), window, strict=False))
    first = _number(arguments, "offset", "start_line", "startLine") or 1
    last = _number(arguments, "end_line", "endLine")
    return (Read(path, first, max(last - first + 1, 0) if last else _number(arguments, "limit", "head") or None),)


def _read_many(arguments: Arguments) -> tuple[Action, ...]:
    paths = arguments.get("paths") or arguments.get("include")
    return tuple(Read(path) for path in paths if isinstance(path, str)) if isinstance(paths, list) else ()


def _write(arguments: Arguments) -> tuple[Action, ...]:
    path = string(arguments, *_PATHS)
    return (Write(path, _text(arguments, "content", "file_text", "contents", "fileText", "text")),) if path else ()


def _edit(arguments: Arguments) -> tuple[Action, ...]:
    path = string(arguments, *_PATHS)
    return tuple(
        Edit(
            path,
            _text(edit, "old_string", "old_str", "oldString", "oldText"),
            _text(edit, "new_string", "new_str", "newString", "newText", "new_source", "insert_text", "code_edit"),
        )
        for edit in mappings(arguments.get("edits")) or [arguments]
        if path
    )


def _editor(arguments: Arguments) -> tuple[Action, ...]:
    return {"view": _read, "create": _write}.get(string(arguments, "command"), _edit)(arguments)


def _patch(arguments: Arguments) -> tuple[Action, ...]:
    text = string(arguments, "input", "patch", "patchText", "diff", "command")
    return (Patch(text),) if text else ()


def _python(arguments: Arguments) -> tuple[Action, ...]:
    code = string(arguments, "code", "input")
    return (Execute(code, string(arguments, "language").lower() or "python"),) if code else ()


def _search(arguments: Arguments) -> tuple[Action, ...]:
    pattern = string(arguments, "pattern", "query", "glob_pattern", "globPattern")
    return (Search(pattern, string(arguments, "path", "dir_path", "target_directory")),)


def _delegate(arguments: Arguments) -> tuple[Action, ...]:
    prompt = string(arguments, "prompt", "message", "task", "objective", "description")
    return (Delegate(prompt),) if prompt else ()


_MEANINGS: dict[str, Callable[[Arguments], tuple[Action, ...]]] = {
    "read": _read,
    "read-many": _read_many,
    "write": _write,
    "edit": _edit,
    "editor": _editor,
    "patch": _patch,
    "python": _python,
    "search": _search,
    "delegate": _delegate,
}
