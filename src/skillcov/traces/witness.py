"""Noting what reading asked of storage, so that a later run can tell whether it would get the same answers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import msgspec
import xxhash
from msgspec import Struct

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


class Look(Struct, frozen=True, array_like=True):
    question: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    answer: bytes
    """Its digest."""


class Witness(Struct):
    looks: list[Look] = []
    complete: bool = True
    """Nothing but the looks can have shaped what was read."""


_QUESTIONS: dict[str, Callable[..., object]] = {}
_present: ContextVar[Witness | None] = ContextVar("witness", default=None)


def digest(value: object) -> bytes:
    """Of bytes, plain data or values of the model."""
    if not isinstance(value, bytes):
        try:
            value = msgspec.msgpack.encode(value, enc_hook=repr)
        except (OverflowError, UnicodeError, TypeError):  # a huge integer, or a file name that is not text
            value = ascii(value).encode()
    return xxhash.xxh3_128_digest(value)


@contextmanager
def watching() -> Iterator[Witness]:
    token = _present.set(witness := Witness())
    try:
        yield witness
    finally:
        _present.reset(token)


def witnessed(question: Callable[_Arguments, _Answer]) -> Callable[_Arguments, _Answer]:
    """For each function by which the state of a file can reach a reader."""
    _QUESTIONS[name := question.__name__] = question

    @wraps(question)
    def ask(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Answer:
        if (witness := _present.get()) is None:
            return question(*arguments, **keywords)
        try:
            answer = question(*arguments, **keywords)
        except Exception:
            witness.complete = False
            raise
        witness.looks.append(Look(name, arguments, keywords, digest(answer)))
        return answer

    return ask


def unwitnessed() -> None:
    """Say that the work in hand rests on something that cannot be asked again."""
    if witness := _present.get():
        witness.complete = False


def still_true(looks: Iterable[Look]) -> bool:
    try:
        return all(digest(_QUESTIONS[one.question](*one.arguments, **one.keywords)) == one.answer for one in looks)
    except OSError:
        return False
