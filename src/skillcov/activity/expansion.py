"""Putting the values of variables and substitutions into words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from skillcov import late
from skillcov.activity.effects import known_text
from skillcov.activity.scope import Frame, Scope
from skillcov.activity.streams import AsWritten
from skillcov.activity.syntax import Substitution, Variable, Word

if TYPE_CHECKING:
    from skillcov.activity.shell import Walk

_BLANKS = late.pattern(r"\s+")
_FIELD_BREAK = "\0"


def fields(walk: Walk, words: list[Word], scope: Scope, frame: Frame) -> tuple[str, ...]:
    """The words after expansion, which splits the unquoted values."""
    expanded: list[str] = []
    for word in words:
        if len(word) == 1 and isinstance(word[0], str):
            expanded.append(word[0])
        elif _FIELD_BREAK in (text := expand(walk, word, scope, frame, splits=True)):
            expanded += map(type(text), filter(None, text.split(_FIELD_BREAK)))
        else:
            expanded.append(text)
    walk.fuel -= len(expanded)
    return tuple(expanded)


def expand(walk: Walk, word: Word, scope: Scope, frame: Frame, decides: bool = False, splits: bool = False) -> str:
    """The word's text. `decides` says that its last substitution gave the command's status."""
    texts = []
    known = True
    for part in word:
        if isinstance(part, str):
            texts.append(part)
            continue
        value = _value(walk, part, scope, frame.inner(frame.success if decides and part is word[-1] else "unknown"))
        if value is None or not walk.afford(len(value), frame):
            value = AsWritten(part.source)
        if isinstance(value, AsWritten):
            known = False
        elif splits and not part.quoted:
            value = _BLANKS.sub(_FIELD_BREAK, value) or _FIELD_BREAK * (len(word) < 3)
        texts.append(value)
    text = "".join(texts)
    walk.fuel -= len(text)
    return text if known else AsWritten(text)


def _value(walk: Walk, part: Variable | Substitution, scope: Scope, frame: Frame) -> str | None:
    if isinstance(part, Variable):
        value = scope.cwd if part.name == "PWD" and scope.cwd else scope.get(part.name)
        return value if isinstance(value, str) else None
    output = walk.script(part.script, replace(scope.child(), stops_on_error=False), frame, [None])
    text = known_text(output, walk.ledger)
    if text is None:
        return None
    return AsWritten(text.rstrip("\n")) if any(isinstance(piece, AsWritten) for piece in output) else text.rstrip("\n")
