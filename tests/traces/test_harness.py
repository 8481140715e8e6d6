import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from traces.reading_help import chat, loads, one

from skillcov.model.trace import Edit, Execute, Offer, Patch, Read, Rejection, Search, Shell, Write
from skillcov.traces import ReadOptions
from skillcov.traces.harness.catalogs import catalog_in, rejections_in
from skillcov.traces.harness.code_mode import UNKNOWN, calls_in
from skillcov.traces.harness.outputs import unwrap
from skillcov.traces.harness.tools import actions_of

BODY = "# Notes\n\nError handling comes first."
BASE = "Base directory for this skill: /s/notes"


@pytest.mark.parametrize(
    ("tool", "arguments", "action"),
    [
        ("exec_command", {"cmd": "ls", "workdir": "/w"}, Shell("ls", "/w")),
        ("shell", {"command": ["bash", "-lc", "a | b"]}, Shell("a | b")),
        ("shell", {"command": ["cat", "a b"]}, Shell("cat 'a b'")),
        ("shell", {"command": [r"C:\Program Files\pwsh.exe", "-Command", "gc a"]}, Shell("gc a", "", "powershell")),
        ("shell", {"command": ["apply_patch", "P"]}, Patch("P")),
        ("shell", {"command": ["git status"]}, Shell("git status")),
        ("PowerShell", {"command": "gc a"}, Shell("gc a", "", "powershell")),
        ("run_shell_command", {"command": "ls", "dir_path": "d"}, Shell("ls", "d")),
        ("readToolCall", {"path": "a"}, Read("a")),
        ("read", {"filePath": "a", "offset": "3", "limit": 4}, Read("a", 3, 4)),
        ("file_editor", {"command": "view", "path": "a", "view_range": [2, -1]}, Read("a", 2)),
        ("view", {"path": "a", "view_range": [2, 5]}, Read("a", 2, 4)),
        ("str_replace_editor", {"command": "create", "path": "a", "file_text": ""}, Write("a", "")),
        ("mcp__files__write_file", {"path": "a"}, Write("a", None)),
        ("edit", {"path": "a", "oldText": "x", "newText": "y"}, Edit("a", "x", "y")),
        ("python_repl", {"code": "1"}, Execute("1", "python")),
        ("Grep", {"pattern": "x", "path": "d"}, Search("x", "d")),
    ],
)
def test_actions(tool, arguments, action):
    assert actions_of(tool, arguments, "") == (action,)


def test_a_plain_shell_on_windows_is_powershell():
    dialects = [actions_of(tool, {"command": "x"}, "C:\\p")[0].dialect for tool in ("shell_command", "Bash")]
    assert dialects == ["powershell", "posix"]


@pytest.mark.parametrize(
    ("kind", "wrapped", "text", "status"),
    [
        ("shell", "Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code 2\nOutput:\nno", "no", "error"),
        ("shell", "Exit code: 0\nWall time: 0 seconds\nOutput:\nExit code 1", "Exit code 1", "ok"),
        ("shell", "Wall time: 1\nProcess running with session ID 7\nOutput:\n", "", "unknown"),
        ("shell", '{"output":"hi","metadata":{"exit_code":0}}', "hi", "ok"),
        ("shell", "Output: no\nExit Code: 1\nProcess Group PGID: 5", "no", "error"),
        ("shell", "<untrusted_context>\nOutput: hi\nProcess Group PGID: 5\n</untrusted_context>", "hi", "ok"),
        ("shell", '{"output": "", "error": "no", "exit_code": 1}', "no", "error"),
        ("shell", "echoed\nExit Code: 1", "echoed\nExit Code: 1", "unknown"),
        ("shell", "no\n[Command failed with exit code 1]", "no\n", "error"),
        ("read", "@@ lines 1-1 of 1 @@\n1. a", "1. a", "unknown"),
        ("shell", "hi\n<exited with exit code 0>", "hi\n", "ok"),
        ("shell", "1\tnumbered by cat", "1\tnumbered by cat", "unknown"),
        ("shell", "exec command rejected by user", "exec command rejected by user", "denied"),
        ("shell", 'Script completed\nOutput:\n\n{"exit_code":1,"output":"no"}', "no", "error"),
        ("shell", "Script completed\nOutput:\n\nhi", "hi", "unknown"),
        ("read", "     1→a\n     2→\n\n<system-reminder>\nx\n</system-reminder>\n", "a\n\n", "unknown"),
        (
            "read",
            "<path>a</path>\n<content>\n1: a\n2: b\n\n(End of file - total 2 lines)\n</content>",
            "a\nb",
            "unknown",
        ),
        ("read", "1. First\n\nProse", "1. First\n\nProse", "unknown"),
        ("read", "Error: File 'a' not found", "Error: File 'a' not found", "error"),
    ],
)
def test_unwrapping(kind, wrapped, text, status):
    output = unwrap(wrapped, "unknown", kind)
    assert (output.text, output.status) == (text, status)


@pytest.mark.parametrize(
    "mark", ["…9 tokens truncated…", "... [9 characters omitted] ...", "<response clipped>", "[Showing lines 1-2 of 9]"]
)
def test_truncation_marks(mark):
    assert unwrap(f"a\n{mark}", "ok", "shell").truncated
    assert not unwrap("the file was truncated", "ok", "shell").truncated


@pytest.mark.parametrize(
    ("tool", "key", "output", "after"),
    [
        ("Skill", "skill", "Launching skill: notes", [f"{BASE}\n\n{BODY}"]),
        ("skills", "skill_name", f"{BODY}\n\n---\nLocation: /s/notes/SKILL.md", []),
        ("activate_skill", "name", f'<activated_skill name="notes">\n<instructions>\n{BODY}\n</instructions>', []),
        ("my_load_skill", "skill_name", json.dumps({"skill_name": "notes", "instructions": BODY}), []),
        ("skill", "name", f'<skill_content name="notes">\n# Skill: notes\n\n{BODY}\n\n{BASE}\n</skill_content>', []),
        (
            "skill",
            "skill",
            'Skill "notes" loaded successfully.',
            [f'<skill-context name="notes">\n{BASE}\n\n{BODY}\n</skill-context>'],
        ),
        (
            "skill",
            "command",
            f'<command-message>The "notes" skill is running</command-message>\nBase Path: /s\n{BODY}',
            [],
        ),
        ("invoke_skill", "name", BODY, []),
        ("skills.read", "package", BODY, []),
    ],
)
def test_each_harness_gives_one_load_with_its_body(tool, key, output, after):
    trace = one(chat(tool, {key: "notes"}, output, *after))
    assert (loads(trace), trace.deliveries[0].body) == ([("notes", "loaded", "tool")], BODY)
    assert one(chat("bash", {"command": "cat log"}, output)).deliveries == ()


@pytest.mark.parametrize(
    "output",
    [
        "Skill 'notes' not found. Available skills: a",
        'Skill "notes" not found. Available skills are: a',
        "Unknown skill 'notes'.",
        "Unable to load skill notes",
        "Error: skill_name is required.",
        '{"error": "no", "error_code": "SKILL_NOT_FOUND"}',
    ],
)
def test_refusals_without_an_error_flag(output):
    assert loads(one(chat("skills", {"skill_name": "notes"}, output))) == [("notes", "failed", "tool")]


@pytest.mark.parametrize("tool", ["unload_skill", "load_skill_resource", "search_skills", "run_skill_script"])
def test_look_alike_tools(tool):
    assert one(chat(tool, {"skill_name": "notes"}, BODY)).deliveries == ()


@pytest.mark.parametrize("setting", ["playbook", "Playbook:title"])
def test_a_harnesss_own_load_tool(setting):
    run = chat("playbook", {"title": "notes"}, BODY)
    assert one(run).deliveries == ()
    assert loads(one(run, ReadOptions((setting,), loads_only=True))) == [("notes", "loaded", "tool")]


@pytest.mark.parametrize(
    ("text", "route"),
    [
        (f"<skill>\n<name>notes</name>\n<path>p</path>\n{BODY}\n</skill>", "mention"),
        (f'<skill name="notes" location="p">\n{BODY}\n</skill>\n\nNow.', "slash"),
        (f"<manually_attached_skills>\nSkill Name: notes\nPath: p\n{BODY}\n</manually_attached_skills>", "slash"),
        (f"I'm invoking the skill `notes`. Follow it.\n\n{BODY}", "slash"),
    ],
)
def test_injected_skills(text, route):
    trace = one([{"role": "user", "content": text}])
    assert (loads(trace), trace.deliveries[0].body) == ([("notes", "loaded", route)], BODY)
    assert one([{"role": "user", "content": f"What is this?\n{text}"}]).deliveries == ()


@pytest.mark.parametrize(
    "text",
    [
        "<available_skills><skill><name>\na\n</name><description>b &amp; c</description>"
        "<location>/r/a</location></skill></available_skills>",
        "### Skill roots\n- `r0` = `/r`\n### Available skills\n- a: b & c (file: r0/a)\n### How\n- Use: it",
        "**Available Skills:**\n\n- **a**: b & c\n  -> Read `/r/a` for full instructions",
    ],
)
def test_catalogs(text):
    assert catalog_in(text) == [Offer("a", "b & c", "/r/a")]


@pytest.mark.parametrize(
    "text", ["ERROR core: failed to load skill /s/a/SKILL.md: no name", "path=<s/a> | failed to load skill: no name"]
)
def test_start_up_rejections(text):
    assert rejections_in(text) == [Rejection("a", "no name")]


@pytest.mark.parametrize(
    ("script", "commands"),
    [
        ("const p = \"/a\" + '/b';\nconst r = await tools.exec_command({cmd: `cat ${p}\\n`});", ["cat /a/b\n"]),
        ('for (const p of ["a", "b"]) { text(await tools.exec_command({cmd: "cat " + p})) }', ["cat a", "cat b"]),
        ('await Promise.all(["a", "b"].map(async (cmd) => tools.exec_command({cmd, n: 1})))', ["a", "b"]),
        ('await Promise.all([tools.exec_command({cmd: "a"}), tools.exec_command({"cmd": "b"})])', ["a", "b"]),
        ('const o = {cmd: ["a", "b"].join(" && ")}; tools.exec_command(o)', ["a && b"]),
        ('// tools.exec_command({cmd: "a"})\ntext("tools.exec_command({cmd: 1})")', []),
        ("tools.exec_command({cmd: pick()})", [UNKNOWN]),
    ],
)
def test_code_mode(script, commands):
    assert [arguments["cmd"] for _, arguments in calls_in(script)] == commands


@given(st.lists(st.sampled_from([*"{}[]().,:+=`'\"\\$a ", "tools.x(", "const a = ", ".map(", ".join(", "${a}"])))
def test_any_script_gives_only_its_own_tools(pieces):
    assert {tool for tool, _ in calls_in("".join(pieces))} <= {"x"}


def test_several_files_are_read_in_one_call():
    assert actions_of("read_many_files", {"paths": ["a.md", "b.md"]}, "") == (Read("a.md"), Read("b.md"))


def test_an_unknown_slash_command_is_a_failed_load():
    trace = one(chat("ls", {"path": "."}, "a.md", "Unknown skill: notes"))
    assert loads(trace) == [("notes", "failed", "slash")]
