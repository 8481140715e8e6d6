"""Requests and replies as files in OpenAI Batch format."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from skillcov.errors import UsageError
from skillcov.files import read_text, write_atomically
from skillcov.llm.options import JudgeOptions
from skillcov.llm.request import Answer, Completion, Failure, Request, decode
from skillcov.masking import excerpt
from skillcov.model.results import Spend

MAX_REPLIES_BYTES = 512 * 2**20
_UNNAMED = "batch"


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Body(Struct):
    model: str = ""
    choices: list[_Choice] = []
    usage: _Usage | None = None
    error: Any = None


class _Response(Struct):
    status_code: int = 200
    body: _Body | None = None


class _Line(Struct):
    custom_id: str
    response: _Response | None
    error: Any = None


class Batch:
    """Answers from the replies file. Whatever that leaves goes to the requests file."""

    def __init__(self, options: JudgeOptions, notify: Callable[[str], None]) -> None:
        if options.requests and options.replies and Path(options.requests).resolve() == Path(options.replies).resolve():
            raise UsageError(
                "the requests would overwrite the replies", file=options.requests, remedy="Name two files."
            )
        if options.requests:
            _refuse_overwriting(Path(options.requests))
        self._options = options
        self._notify = notify
        self._replies = _read(Path(options.replies), notify) if options.replies else {}
        self._waiting: list[Request[Any]] = []
        self._written = False
        self._used: list[Completion] = []
        self._judges: set[str] = set()
        self._failed = 0
        self.details: dict[Failure, str] = {}

    def answer(self, requests: Sequence[Request[Any]]) -> dict[str, Answer[Any]]:
        answers = {request.key: self._answer(request) for request in requests}
        waiting = [request for request in requests if answers[request.key].value is None]
        self._waiting += waiting
        if self._options.requests and (waiting or not self._written):
            self._write()
        return answers

    @property
    def spend(self) -> Spend:
        return Spend(
            judge=", ".join(sorted(self._judges)) or self._options.judge or _UNNAMED,
            requests=len(self._used),
            failed=self._failed,
            input_tokens=sum(completion.input_tokens for completion in self._used),
            output_tokens=sum(completion.output_tokens for completion in self._used),
        )

    def _answer(self, request: Request[Any]) -> Answer[Any]:
        answers = []
        for model, completion in self._replies.get(request.key, ()):
            answers.append(decode(completion, request.reply, self._options.judge or model or _UNNAMED))
            self._used.append(completion)
            if completion.failure:
                self.details.setdefault(completion.failure, completion.detail)
        good = [answer for answer in answers if answer.value is not None]
        self._failed += len(answers) - len(good)
        if not good:
            return answers[-1] if answers else Answer(failure=Failure.NO_REPLY)
        if any(answer.value != good[0].value for answer in good):
            return Answer(failure=Failure.CONFLICT)
        self._judges.add(good[0].judge)
        return good[0]

    def _write(self) -> None:
        options = self._options
        model = options.judge.partition(":")[2] or options.judge or "MODEL"
        lines = [msgspec.json.encode(_request_line(request, model, options)) + b"\n" for request in self._waiting]
        write_atomically(Path(options.requests), b"".join(lines))
        self._written = True
        characters = sum(len(request.system) + len(request.user) for request in self._waiting)
        hint = "" if options.judge or not lines else " They name no model: add --judge PROVIDER:MODEL for a batch API."
        self._notify(f"Wrote {len(lines):,} requests ({characters:,} prompt characters) to {options.requests}.{hint}")


def _request_line(request: Request[Any], model: str, options: JudgeOptions) -> dict[str, Any]:
    schema = {"name": "reply", "strict": True, "schema": request.schema}
    body = {
        "model": model,
        "messages": [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
        "response_format": {"type": "json_schema", "json_schema": schema},
        "max_completion_tokens": options.reply_tokens,
    }
    return {"custom_id": request.key, "method": "POST", "url": "/v1/chat/completions", "body": body}


def _refuse_overwriting(path: Path) -> None:
    """Requests replace only earlier requests."""
    if str(path) == "-":
        raise UsageError("--judge-requests cannot go to standard output", remedy="Name a file.")
    try:
        if not path.is_file():
            return
        with path.open("rb") as file:
            opening = file.read(1024)
    except OSError:  # writing will say what is wrong
        return
    if opening.strip() and not re.match(rb'\{"custom_id": ?"\w+", ?"method"', opening):
        if b'"custom_id"' in opening:
            remedy = "Give it to --judge-replies, or name another file."
            raise UsageError("this file holds replies, which would be lost", file=path, remedy=remedy)
        raise UsageError("this file holds no requests, so it is not replaced", file=path, remedy="Name another file.")


def _read(path: Path, notify: Callable[[str], None]) -> dict[str, list[tuple[str, Completion]]]:
    """Each request's replies, with the model that gave them."""
    replies = defaultdict(list)
    unreadable = []
    for number, text in enumerate(read_text(path, MAX_REPLIES_BYTES).split("\n"), 1):
        if not (text := text.lstrip("\ufeff").strip()):  # files joined with `cat` keep each one's BOM
            continue
        try:
            line = msgspec.json.decode(text, type=_Line, strict=False)
        except (msgspec.DecodeError, RecursionError) as error:
            unreadable.append((number, excerpt(str(error))))
            continue
        response = line.response or _Response()
        body = response.body or _Body()
        replies[line.custom_id].append((excerpt(body.model), _completion(line.error, response.status_code, body)))
    if unreadable:
        number, cause = unreadable[0]
        if not replies:
            remedy = "Give the batch's output file: one JSON object a line, with custom_id and response."
            raise UsageError(f"this is no batch reply: {cause}", file=path, line=number, remedy=remedy)
        notify(f"{path}:{number}: passed over {len(unreadable)} line(s) that are no batch reply: {cause}")
    return replies


def _completion(error: Any, status: int, body: _Body) -> Completion:
    if (error := error or body.error) or status != 200:
        failure = Failure.RATE_LIMIT if status == 429 else Failure.REJECTED if 400 <= status < 500 else Failure.SERVER
        return Completion(failure=failure, detail=excerpt(str(error or status)))
    choice = body.choices[0] if body.choices else _Choice(_Message())
    usage = body.usage or _Usage()
    refused = choice.message.refusal or choice.finish_reason == "content_filter"
    return Completion(
        text=choice.message.content or "",
        failure=Failure.REFUSED if refused else Failure.CUT if choice.finish_reason == "length" else None,
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.completion_tokens,
    )
