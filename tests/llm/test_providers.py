"""Each provider's real client against a scripted server on loopback."""

import asyncio
import os
import re
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing

import pytest
from llm_server import MODELS, Reply, Server
from msgspec import Struct

from skillcov.errors import UsageError
from skillcov.llm import Asker, Failure, JudgeOptions, Request, sender

pytest.importorskip("pydantic_ai")


class Echo(Struct):
    word: str


def requests(*words, context=""):
    return [Request(instructions="Echo.", context=context, question=f"word={word}", reply=Echo) for word in words]


def word_in(body):
    return re.search(r"word=(\w+)", body)[1]


def echo(body, **changes):
    return Reply(f'{{"word": "{word_in(body)}"}}', **changes)


def outcomes(answers):
    return [answer.value.word if answer.value else answer.failure for answer in answers]


def asker(provider="openai", notes=None, **options):
    return Asker(JudgeOptions(judge=MODELS.get(provider, provider), **options), ([] if notes is None else notes).append)


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(sender, "FIRST_WAIT", 0.001)
    for name in [name for name in os.environ if re.match("ANTHROPIC|OPENAI|GOOGLE|GEMINI|AWS|OLLAMA|SKILLCOV", name)]:
        monkeypatch.delenv(name)
    with ExitStack() as stack:

        def start(script=echo):
            server = stack.enter_context(Server(script))
            for name, value in server.environment().items():
                monkeypatch.setenv(name, value)
            return server

        yield start


@pytest.mark.parametrize("provider", MODELS)
def test_no_fault_becomes_an_answer_and_none_loses_another(serve, provider):
    seen = Counter()

    def script(body):
        word = word_in(body)
        seen[word] += 1
        faults = {
            "limited": {"status": 429},
            "broken": {"status": 500},
            "dropped": {"fault": "drop"},
            "garbage": {"fault": "garbage"},
            "long": {"ending": "length"},  # valid JSON, so only the ending tells
            "refused": {"ending": "refusal"},
            "flaky": {"status": 500} if seen[word] == 1 else {},
        }
        texts = {"prose": "All rules were followed.", "shape": '{"word": 7}', "empty": ""}
        return Reply(texts[word]) if word in texts else echo(body, **faults.get(word, {}))

    serve(script)
    expected = {
        "one": "one",
        "limited": Failure.RATE_LIMIT,
        "broken": Failure.SERVER,
        "dropped": Failure.DROPPED,
        "garbage": Failure.MALFORMED,
        "long": Failure.CUT,
        "refused": Failure.REFUSED,
        "prose": Failure.MALFORMED,
        "shape": Failure.MALFORMED,
        "empty": Failure.MALFORMED,
        "flaky": "flaky",
        "two": "two",
    }
    judge = asker(provider, retries=2)
    assert dict(zip(expected, outcomes(judge.ask(requests(*expected))), strict=True)) == expected
    assert (seen["limited"], seen["broken"], seen["flaky"], seen["one"], seen["prose"]) == (3, 3, 2, 1, 1)
    assert (judge.spend.requests, judge.spend.failed) == (12, 9)
    assert judge.spend.input_tokens > 0
    assert judge.spend.cost is None if provider == "ollama" else judge.spend.cost > 0
    assert len(judge.problems) == 6


@pytest.mark.parametrize("provider", ["anthropic", "openai", "google", "bedrock"])
def test_a_hang_times_out(serve, provider):
    serve(lambda body: echo(body, fault="hang" if word_in(body) == "hang" else ""))
    assert outcomes(asker(provider).ask(requests("warm"))) == ["warm"]
    answers = asker(provider, timeout=1, retries=0).ask(requests("hang", "fine"))
    assert outcomes(answers) == [Failure.TIMEOUT, "fine"]


@pytest.mark.parametrize("provider", ["anthropic", "openai", "google", "bedrock"])
def test_retry_after_is_waited_for(serve, provider):
    server = serve(lambda body: echo(body, status=429 if len(server.received) == 1 else 200, retry_after=1))
    assert outcomes(asker(provider).ask(requests("one"))) == ["one"]
    first, second = server.received
    assert second.time - first.time >= 1


def test_a_long_retry_after_stops_the_sending(serve):
    server = serve(lambda body: Reply(status=429, retry_after=3600))
    assert outcomes(asker(concurrency=1).ask(requests("a", "b"))) == [Failure.RATE_LIMIT] * 2
    assert len(server.received) == 1


@pytest.mark.parametrize("provider", MODELS)
def test_a_refused_key_stops_the_sending(serve, provider):
    server = serve(lambda body: Reply(status=401))
    judge = asker(provider, concurrency=1)
    assert outcomes(judge.ask(requests("a", "b", "c"))) == [Failure.ACCESS] * 3
    assert len(server.received) == 1
    assert "Check the key" in judge.problems[0].message


@pytest.mark.parametrize("provider", ["openai", "bedrock"])
def test_a_provider_that_is_down_is_given_up_on_and_costs_no_budget(serve, monkeypatch, provider):
    serve()
    with closing(socket.socket()) as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("OPENAI_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        answers = asker(provider, max_tokens=20_000, retries=1).ask(requests(*range(30)))
    assert set(outcomes(answers)) == {Failure.UNREACHABLE}


@pytest.mark.parametrize(("provider", "marker"), [("anthropic", "cache_control"), ("bedrock", "cachePoint")])
def test_only_a_shared_context_is_marked_for_caching(serve, provider, marker):
    server = serve()
    asker(provider).ask(requests("a", "b", context="shared") + requests("c", context="alone"))
    assert {word_in(r.body): marker in r.body for r in server.received} == {"a": True, "b": True, "c": False}


def test_a_rerun_costs_nothing_and_needs_no_key(serve, monkeypatch, own_home):
    server = serve()
    asker().ask(requests("a", "b"))
    monkeypatch.delenv("OPENAI_API_KEY")
    again = asker(budget=0)
    assert outcomes(again.ask(requests("b", "a"))) == ["b", "a"]
    assert (len(server.received), again.spend.cached, again.spend.cost) == (2, 2, 0)
    assert (own_home / ".cache/skillcov/replies.sqlite").is_file()


def test_the_cache_is_keyed_on_model_server_and_prompt(serve):
    first = serve()
    asker().ask(requests("a"))
    asker("openai:gpt-6.1-terra").ask(requests("a"))
    asker().ask(requests("a", context="changed"))
    asker(cache="off").ask(requests("a"))
    second = serve()
    asker().ask(requests("a"))
    assert (len(first.received), len(second.received)) == (4, 1)


def test_an_unusable_cache_is_named_before_anything_is_sent(serve, tmp_path):
    server = serve()
    (tmp_path / "notes.txt").write_text("These are somebody's notes. " * 10)
    with pytest.raises(UsageError, match="--judge-cache"):
        asker(cache=str(tmp_path / "notes.txt")).ask(requests("a"))
    assert not server.received


@pytest.mark.parametrize("limit", [{"budget": 0.05}, {"max_tokens": 9000}])
def test_the_budget_is_never_passed(serve, limit):
    serve(lambda body: echo(body, input_tokens=2000))
    judge = asker("anthropic", context=4096, concurrency=8, **limit)
    found = Counter(
        answer.value is not None or answer.failure for answer in judge.ask(requests(*range(30), context="x" * 2000))
    )
    assert found.keys() == {True, Failure.BUDGET}
    assert judge.spend.cost <= limit.get("budget", 5)
    assert judge.spend.input_tokens + judge.spend.output_tokens <= limit.get("max_tokens", 10**6)
    assert outcomes(judge.ask(requests("later", context="y" * 2000))) == [Failure.BUDGET]


def test_an_attempt_of_unknown_cost_counts_as_the_worst_case(serve):
    server = serve(lambda body: echo(body, fault="drop"))
    assert outcomes(asker(max_tokens=40_000, retries=9).ask(requests("a"))) == [Failure.BUDGET]
    assert len(server.received) == 2


def test_dollars_are_refused_for_a_model_without_a_price(serve):
    serve()
    with pytest.raises(UsageError, match="--judge-max-tokens"):
        asker("ollama", budget=1).ask(requests("a"))


def test_an_estimate_sends_nothing(serve):
    server, notes = serve(), []
    judge = asker(notes=notes, estimate=True)
    assert outcomes(judge.ask(requests("a", "b"))) == [Failure.NOT_SENT] * 2
    assert re.search(r"2 requests to send.*about \$0\.0\d; the budget is \$5\.00", notes[0])
    assert not server.received
    assert not judge.problems


def test_no_more_than_the_concurrency_runs_at_once(serve):
    together, running, most = threading.Barrier(3, timeout=10), set(), []

    def script(body):
        running.add(body)
        most.append(len(running))
        together.wait()
        running.remove(body)
        return echo(body)

    serve(script)
    assert all(answer.value for answer in asker(concurrency=3).ask(requests(*range(9))))
    assert max(most) == 3


@pytest.mark.filterwarnings("ignore:Sampling parameters")  # a hosted model's name, on a server of one's own
def test_a_vendor_key_never_goes_to_a_url_from_the_options(serve, monkeypatch):
    server = serve()
    for provider in ("anthropic", "openai", "google"):
        assert outcomes(asker(provider, url=server.url).ask(requests("a"))) == ["a"]
    assert not any("vendor-key" in str(received.headers) for received in server.received)
    monkeypatch.setenv("SKILLCOV_JUDGE_KEY", "own-key")
    asker(url=server.url).ask(requests("b"))
    assert server.received[-1].headers["authorization"] == "Bearer own-key"


def test_a_server_that_cannot_enforce_a_schema_is_asked_without_one(serve):
    server = serve(lambda body: echo(body, status=400 if "response_format" in body else 200))
    assert outcomes(asker("ollama", concurrency=1).ask(requests("a", "b"))) == ["a", "b"]
    assert len(server.received) == 3


def test_a_server_that_silently_drops_part_of_the_prompt_gives_no_answer(serve):
    serve(lambda body: echo(body, input_tokens=2048))
    assert outcomes(asker("ollama").ask(requests("a", context="word " * 10_000))) == [Failure.TOO_LONG]


@pytest.mark.parametrize(
    ("provider", "fix"),
    [
        ("anthropic", "ANTHROPIC_API_KEY"),
        ("openai", "OPENAI_API_KEY"),
        ("google", "GOOGLE_API_KEY"),
        ("bedrock", "AWS_"),
    ],
)
def test_a_missing_key_names_the_fix(serve, monkeypatch, provider, fix):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with pytest.raises(UsageError, match=fix):
        asker(provider).ask(requests("a"))


def test_a_missing_extra_names_the_fix(serve, monkeypatch):
    serve()
    monkeypatch.setitem(sys.modules, "skillcov.llm.providers", None)
    with pytest.raises(UsageError, match=r"\[judge\]"):
        asker().ask(requests("a"))


def test_asking_works_inside_a_running_loop(serve):
    serve()

    async def notebook():
        return asker().ask(requests("a"))

    assert outcomes(asyncio.run(notebook())) == ["a"]


_CHILD = """
import sys, msgspec
from skillcov.llm import *
class Echo(msgspec.Struct):
    word: str
asker = Asker(JudgeOptions(judge="ollama:made-up", concurrency=1, cache=sys.argv[1]), print)
asker.ask([Request(instructions="Echo.", question=f"word={word}", reply=Echo) for word in "abcde"])
"""


def test_a_kill_loses_no_paid_reply(serve, tmp_path):
    server = serve(lambda body: echo(body, fault="hang" if len(server.received) == 4 else ""))
    cache = str(tmp_path / "replies.sqlite")
    with subprocess.Popen([sys.executable, "-c", _CHILD, cache], stdout=subprocess.DEVNULL) as child:
        while len(server.received) < 4 and child.poll() is None:
            time.sleep(0.02)
        child.kill()
    assert outcomes(asker("ollama", cache=cache).ask(requests(*"abcde"))) == list("abcde")
    assert sorted(word_in(received.body) for received in server.received) == list("abcdde")
    with closing(sqlite3.connect(cache)) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_a_placeholder_for_the_count_of_tokens_is_no_dropped_prompt(serve):
    serve(lambda body: echo(body, input_tokens=10))
    assert outcomes(asker("ollama").ask(requests("a", context="word " * 10_000))) == ["a"]
