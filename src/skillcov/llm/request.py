"""A question for a model, and what comes back."""

import hashlib
import re
from enum import StrEnum
from functools import cache, cached_property
from typing import Any, Generic, Protocol, TypeVar, cast

import msgspec
from msgspec import Meta, Struct

from skillcov.masking import mask, printable

T = TypeVar("T")

_FENCE = re.compile(r"^```[A-Za-z]*[ \t\r]*$", re.MULTILINE)


class Failure(StrEnum):
    """Why a request has no answer. Each value is worded as the reason that reports show."""

    REFUSED = "the model refused to answer"
    MALFORMED = "the model's reply was malformed"
    CUT = "the model's reply was cut short"
    TOO_LONG = "the request did not fit the model's context"
    RATE_LIMIT = "the provider's rate limit was reached"
    QUOTA = "the provider's quota is used up"
    SERVER = "the provider failed"
    UNREACHABLE = "the provider could not be reached"
    DROPPED = "the connection to the provider broke off"
    TIMEOUT = "the model did not answer in time"
    REJECTED = "the provider rejected the request"
    ACCESS = "the provider refused the key or does not know the model"
    BUDGET = "the judge's budget was spent"
    NOT_SENT = "only an estimate was asked for"
    NO_REPLY = "the request has no reply yet"
    CONFLICT = "the replies file holds differing replies to one request"


class Request(Struct, Generic[T], frozen=True, kw_only=True, dict=True):
    """The parts go from the most shared to the least, so that providers can cache a prefix.

    Text from traces and skills must have gone through `as_data` or `fenced`.
    """

    instructions: str
    context: str = ""
    question: str
    reply: type[T]
    """A Struct. Its JSON Schema is sent along."""

    @property
    def schema(self) -> dict[str, Any]:
        return _strict_schema(cast("Any", self.reply))

    @property
    def system(self) -> str:
        schema = msgspec.json.encode(self.schema).decode()
        return f"{self.instructions}\n\nReply with one JSON object of this schema, and nothing else:\n{schema}"

    @property
    def user(self) -> str:
        return f"{self.context}\n\n{self.question}" if self.context else self.question

    @cached_property
    def key(self) -> str:
        """A hash of every word that the model is shown."""
        return hashlib.sha256(msgspec.json.encode((self.system, self.user))).hexdigest()[:40]

    @cached_property
    def size(self) -> int:
        """In UTF-8 bytes."""
        return len(self.system.encode()) + len(self.user.encode())


class Answer(Struct, Generic[T], frozen=True):
    """A decoded reply, or else the failure."""

    value: T | None = None
    failure: Failure = Failure.NO_REPLY
    """Meaningful only when `value` is None."""
    judge: str = ""
    """The model that replied."""


class Ask(Protocol):
    def __call__(self, request: Request[T]) -> Answer[T]: ...


class Completion(Struct, frozen=True, kw_only=True):
    """What one attempt brought back."""

    text: str = ""
    failure: Failure | None = None
    detail: str = ""
    """The provider's own words on a failure."""
    retry_after: float | None = None
    input_tokens: int = 0
    """Those read from or written to the provider's cache included."""
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


def as_data(text: str) -> str:
    """`text` masked, and without the brackets ⟦ ⟧. Only our own marks hold those, so no text can forge one."""
    return printable(mask(text)).replace("⟦", "[").replace("⟧", "]")


def fenced(name: str, text: str) -> str:
    """`text` as data, between marks that it cannot close."""
    return f"⟦{name}⟧\n{as_data(text)}\n⟦end of {name}⟧"


def one_of(*words: str) -> Meta:
    """Annotates a `str` whose choices the model is told. A wrong word then spoils one item, not the whole reply."""
    return Meta(extra_json_schema={"enum": list(words)})


@cache
def _strict_schema(reply: Any) -> dict[str, Any]:
    """The JSON Schema in the form that providers enforce: inline, closed, and with every field required."""
    whole = msgspec.json.schema(reply)

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            node = whole["$defs"][node["$ref"].rpartition("/")[2]]
        node = {key: value for key, value in node.items() if key not in ("title", "default", "description")}
        if "items" in node:
            node["items"] = strict(node["items"])
        if "anyOf" in node:
            node["anyOf"] = [strict(choice) for choice in node["anyOf"]]
        if "properties" in node:
            fields = {name: strict(field) for name, field in node["properties"].items()}
            node |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return node

    return strict(whole)


def decode(completion: Completion, reply: type[T], judge: str) -> Answer[T]:
    """The reply's JSON, bare or in one code fence. JSON inside prose is not taken: it may be a quotation."""
    if completion.failure:
        return Answer(failure=completion.failure)
    text = completion.text.strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2]
    parts = _FENCE.split(text)
    try:
        value = msgspec.json.decode(parts[1] if len(parts) == 3 else text, type=reply, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return Answer(failure=Failure.MALFORMED)
    return Answer(value, judge=judge)
