import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from traces.made_up_runs import BODY, FILE, PATH
from traces.reading_help import calls, found_loads, jsonl, loads, one, read_all, reading_of, said, write_files

from skillcov.model.gaps import absence_doubt
from skillcov.traces import local_logs

STORE = Path(__file__).parent.parent / "recordings/opencode/load.store.db"
ACTIVATED = f'<activated_skill name="tidy">\n<instructions>\n{BODY}\n</instructions>\n</activated_skill>'
HEADER = {"sessionId": "s1", "projectHash": "h", "kind": "main"}
ASK = {"id": "u", "type": "user", "content": [{"text": "Tidy up."}]}
DONE = {"id": "z", "type": "gemini", "content": "Ok."}


def calling(tool, arguments, status="success", **response):
    result = [{"functionResponse": {"id": "c", "name": tool, "response": response}}]
    call = {"id": "c", "name": tool, "args": arguments, "status": status, "result": result}
    return {"id": "g", "type": "gemini", "content": "", "toolCalls": [call]}


ACTIVATE = calling("activate_skill", {"name": "tidy"}, output=ACTIVATED)
SUMMARY = {"id": "n1", "type": "user", "content": "<state_snapshot>All tidy.</state_snapshot>"}
MASKED = calling("activate_skill", {"name": "tidy"}, output="<tool_output_masked>")


@pytest.mark.parametrize(
    "later",
    [
        [{"$rewindTo": "u"}],
        [{"$set": {"messages": [SUMMARY]}}],
        [{"$set": {"messages": [SUMMARY, {**ASK, "id": "n2"}, {**ACTIVATE, "id": "n3"}]}}],
        [{"$set": {"messages": [ASK, MASKED]}}],
        [MASKED],
    ],
)
def test_a_gemini_load_outlives_rewritten_history_and_counts_once(later):
    trace = one(jsonl([HEADER, ASK, ACTIVATE, *later, DONE]))
    assert (loads(trace), trace.deliveries[0].body) == ([("tidy", "loaded", "tool")], BODY)
    assert (said(trace, "user"), calls(trace), trace.whole) == (["Tidy up."], [("activate_skill", "ok")], True)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (ACTIVATE, ("loaded", "tool")),
        (calling("activate_skill", {"name": "tidy"}, output='Error: Skill "tidy" not found.'), ("failed", "tool")),
        (calling("activate_skill", {"name": "tidy"}, "cancelled", error="[Operation Cancelled]"), ("failed", "tool")),
        (calling("read_file", {"file_path": PATH}, output=FILE), ("loaded", "file-read")),
        (calling("read_file", {"file_path": PATH}, "error", error="File not found"), ("failed", "file-read")),
    ],
)
def test_gemini_loads_in_the_older_single_object(message, expected):
    assert found_loads(one({**HEADER, "messages": [ASK, message, DONE]})) == [("tidy", *expected)]


def test_gemini_subagents_belong_to_their_session(tmp_path):
    name = "chats/s1/0f8fad5b-d9cb-469f-a165-70867728950e.jsonl"
    parent = jsonl([HEADER, ASK, calling("invoke_agent", {"prompt": "Tidy up."}, output="Done."), DONE])
    child = jsonl([{**HEADER, "sessionId": "s2", "kind": "subagent"}, ASK, ACTIVATE, DONE])
    write_files(tmp_path, {"chats/session-1.jsonl": parent, name: child})
    for given in (tmp_path, tmp_path / "chats/session-1.jsonl"):
        (trace,) = read_all(given).traces
        assert (loads(trace), trace.whole) == ([("tidy", "loaded", "tool")], True)
    assert not one(parent).whole


def test_the_gemini_stream_does_not_show_what_a_read_gave():
    records = [
        {"type": "init", "session_id": "s"},
        {"type": "tool_use", "tool_name": "read_file", "tool_id": "c", "parameters": {"file_path": PATH}},
        {"type": "tool_result", "tool_id": "c", "status": "success", "output": ""},
        *({"type": "message", "role": "assistant", "content": piece, "delta": True} for piece in ("O", "k.")),
        {"type": "result", "status": "success"},
    ]
    trace = one(jsonl(records))
    assert (found_loads(trace), said(trace, "assistant")) == ([("tidy", "unresolved", "file-read")], ["Ok."])


def tool_part(tool, arguments, **state):
    status = "error" if "error" in state else "completed"
    return {"type": "tool", "tool": tool, "callID": "c", "state": {"status": status, "input": arguments, **state}}


def export(*parts, prompt="Tidy up.", **info):
    messages = [
        {"info": {"role": "user"}, "parts": [{"type": "text", "text": prompt}]},
        {"info": {"role": "assistant", "finish": "tool-calls"}, "parts": list(parts)},
        {"info": {"role": "assistant", "finish": "stop"}, "parts": [{"type": "text", "text": "Ok."}]},
    ]
    return {"info": {"id": "ses_1", "version": "1.20.0", **info}, "messages": messages}


CONTENT = f'<skill_content name="tidy">\n# Skill: tidy\n\n{BODY}\n\nBase directory for this skill: file:///s/tidy\n'


@pytest.mark.parametrize(
    ("part", "status"),
    [
        (tool_part("skill", {"id": "tidy"}, output=CONTENT), "loaded"),
        (tool_part("skill", {"name": "tidy"}, output=f"## Skill: tidy\n\n{BODY}"), "loaded"),
        (tool_part("skill", {"id": "tidy"}, error="Unable to load skill tidy"), "failed"),
        (tool_part("skill", {"name": "tidy"}, status="running") | {"state": {"status": "running"}}, "unresolved"),
    ],
)
def test_opencode_loads(part, status):
    streamed = jsonl([{"type": "tool_use", "sessionID": "ses_1", "part": part}])
    assert [[found for _, found, _ in loads(one(data))] for data in (export(part), streamed)] == [[status], [status]]


def test_only_newer_opencode_exports_prove_an_absence():
    assert absence_doubt(one(export(version="1.4.3")))
    assert not absence_doubt(one(export()))


@pytest.mark.parametrize("opening", ["What does this mean?\n```\n", 'See:\n<skill_content name="tidy">\n'])
def test_a_quoted_opencode_command_loads_nothing(opening):
    trailer = "\n\nBase directory for this skill: /s/tidy\nRelative paths in this skill are relative to it.\n"
    assert not loads(one(export(prompt=opening + BODY + trailer)))
    assert loads(one(export(prompt=BODY + trailer))) == [("tidy", "loaded", "slash")]


def test_opencode_subagent_exports_belong_to_their_session(tmp_path):
    parent = export(tool_part("task", {"prompt": "Help."}, output="Done.", metadata={"sessionId": "ses_2"}))
    child = export(tool_part("skill", {"name": "tidy"}, output=CONTENT), id="ses_2", parentID="ses_1")
    (trace,) = read_all(write_files(tmp_path, {"b.json": parent, "a.json": child})).traces
    assert (loads(trace), trace.whole, said(trace, "user")) == ([("tidy", "loaded", "tool")], True, ["Tidy up."])
    assert not one(parent).whole


def test_the_local_store_gives_this_projects_runs_with_its_latest_changes(own_home, tmp_path):
    store = own_home / ".local/share/opencode/opencode.db"
    store.parent.mkdir(parents=True)
    store.write_bytes(STORE.read_bytes())
    elsewhere = read_all(*local_logs(tmp_path))
    assert (elsewhere.traces, elsewhere.problems) == ((), ())
    with closing(sqlite3.connect(store, isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("UPDATE session SET directory = ?", (str(tmp_path / "src"),))
        before = {file.name: file.read_bytes() for file in store.parent.iterdir()}
        (trace,) = read_all(*local_logs(tmp_path)).traces
        assert before == {file.name: file.read_bytes() for file in store.parent.iterdir()}
    assert (trace.path, loads(trace)) == (str(store), [("release-note", "loaded", "tool")])


def test_another_database_is_no_trace_and_its_views_are_not_run(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as connection:
        for name in ("session", "message", "part"):
            connection.execute(
                f"CREATE VIEW {name} AS WITH n(id) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n"
            )
    assert read_all(tmp_path).passed_over == 1
    assert [problem.code for problem in read_all(tmp_path / "other.db").problems] == ["not-a-trace"]


def test_a_store_with_a_damaged_schema_is_named():
    (problem,) = reading_of(STORE.read_bytes().replace(b"CREATE TABLE", b"CREATE \xffABLE")).problems
    assert (problem.unread, "the database is damaged" in problem.message) == (True, True)
