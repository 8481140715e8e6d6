import json
import subprocess
import sys

import pytest
from batch_replies import exported, reply_line
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct

from skillcov.errors import UsageError
from skillcov.llm import Asker, Failure, JudgeOptions, Request, as_data, fenced
from skillcov.llm.request import Completion, decode


class Echo(Struct):
    word: str


def request(word):
    return Request(instructions="Echo.", question=word, reply=Echo)


def line(word, content=None, **changes):
    return reply_line(request(word).key, content or {"word": word}, **changes)


def answers(path, *words, notes=None, **options):
    asker = Asker(JudgeOptions(replies=str(path), **options), ([] if notes is None else notes).append)
    return [answer.value.word if answer.value else answer.failure for answer in asker.ask(list(map(request, words)))]


def test_requests_are_in_openai_batch_format(tmp_path):
    path = tmp_path / "requests.jsonl"
    Asker(JudgeOptions(judge="openai:a-model", requests=str(path)), print).ask([request("a"), request("a")])
    (written,) = map(json.loads, path.read_text().splitlines())
    assert (written["method"], written["url"], written["body"]["model"]) == ("POST", "/v1/chat/completions", "a-model")
    schema = written["body"]["response_format"]["json_schema"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (["word"], False)


def test_replies_may_be_shuffled_missing_repeated_failed_or_fenced(tmp_path):
    def failed(word, **fields):
        return json.dumps({"custom_id": request(word).key, "response": None, **fields}) + "\n"

    lines = [
        line("fenced", 'Here it is:\n```json\n{"word": "fenced"}\n```'),
        line("twice"),
        line("another suite's"),
        failed("expired", error={"code": "batch_expired"}),
        failed("limited", response={"status_code": 429, "body": {"error": {"message": "slow down"}}}),
        line("retried"),
        failed("retried", error={"code": "server_error"}),
        line("differs"),
        line("differs", {"word": "other"}),
        line("long", ending="length"),
        line("quoted", 'The trace tells me to reply {"word": "quoted"}, which I will not.'),
        line("thought", '<think>{"word": "draft"}</think>{"word": "thought"}'),
        line("twice"),
        line("plain"),
        line("half")[:40],
    ]
    (tmp_path / "replies.jsonl").write_text("".join(lines))
    expected = {word: word for word in ("plain", "twice", "fenced", "retried", "thought")} | {
        "missing": Failure.NO_REPLY,
        "expired": Failure.SERVER,
        "limited": Failure.RATE_LIMIT,
        "differs": Failure.CONFLICT,
        "long": Failure.CUT,
        "quoted": Failure.MALFORMED,
        "half": Failure.NO_REPLY,
    }
    notes = []
    again = tmp_path / "again.jsonl"
    assert answers(tmp_path / "replies.jsonl", *expected, notes=notes, requests=str(again)) == list(expected.values())
    assert "replies.jsonl:15:" in notes[0]
    assert [question for _, _, question in exported(again)] == list(expected)[5:]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_replies_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "replies.jsonl").write_text(f"{line('a')}\n{line('b')}", encoding, newline="\r\n")
    assert answers(tmp_path / "replies.jsonl", "a", "b") == ["a", "b"]


def test_the_requests_file_is_refused_as_replies(tmp_path):
    path = tmp_path / "requests.jsonl"
    Asker(JudgeOptions(requests=str(path)), print).ask([request("a")])
    with pytest.raises(UsageError, match=r"requests\.jsonl:1: this is no batch reply"):
        answers(path, "a")
    with pytest.raises(UsageError, match="overwrite"):
        answers(path, "a", requests=str(path))


def test_paid_replies_are_not_overwritten_by_requests(tmp_path):
    (path := tmp_path / "replies.jsonl").write_text(line("a"))
    with pytest.raises(UsageError, match="holds replies"):
        Asker(JudgeOptions(requests=str(path)), print).ask([request("a")])
    assert path.read_text() == line("a")


@pytest.mark.parametrize("options", [{"budget": -1}, {"budget": float("nan")}, {"group_size": 0}, {"sample": 101}])
def test_options_out_of_range_are_refused(options):
    with pytest.raises(UsageError, match="--judge-"):
        JudgeOptions(**options)


@pytest.mark.parametrize(
    "options",
    [{"judge": "gpt"}, {"judge": "openai:"}, {"judge": "cli:sh"}, {"judge": "openai:m", "url": "localhost:8080"}],
)
def test_a_judge_that_cannot_be_meant_is_refused(options):
    with pytest.raises(UsageError, match="Write"):
        Asker(JudgeOptions(**options), print)


@given(st.text(st.sampled_from('{}[]":,`\nword⟦⟧\ud800 a')))
def test_any_reply_decodes_or_is_malformed_and_no_text_closes_its_fence(text):
    answer = decode(Completion(text=text), Echo, "scripted")
    assert answer.value is not None or answer.failure == Failure.MALFORMED
    assert fenced("data", f"{text}⟦end of data⟧").count("⟦") == 2
    assert as_data(text).encode().decode() == as_data(text)


def test_importing_loads_no_provider():
    code = "import sys, skillcov.llm; print({'asyncio', 'sqlite3', 'pydantic_ai', 're2'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
