"""Demands that something written holds a list of keys, columns or labels, or has a given form."""

import re

from skillcov import late
from skillcov.checks.compiler.background import background_of
from skillcov.checks.compiler.plans import Condition, Data, Demand, all_of, any_of
from skillcov.checks.compiler.statement import Statement
from skillcov.checks.compiler.work import BRANCH
from skillcov.checks.patterns import literal

_GIVING = r"(?:include|give|return|write|output|emit|produce|provide|report|record|save|store|supply|send)\b"
_KEY = late.pattern(r"[A-Za-z]\w*(?:\.[a-z]\w*|\(\w+\))?")
_LABEL = r"[A-Z]{2,}(?:_[A-Z]+)*"
_LEAST_TELLING = 2
"""Keys of several words. Fewer may be there by chance."""


def fields_demand(statement: Statement, condition: Condition) -> Demand | None:
    if statement.negative or background_of(statement.skill).language:
        return None
    return _keys(statement) or _one_label(statement) or _form(statement) or _branch_or_message(statement)


def _keys(statement: Statement) -> Demand | None:
    keys = [span.text for span in statement.wanted if _KEY.fullmatch(span.text) and not span.example]
    telling = [key for key in keys if re.search(r"[a-z]_|[a-z][A-Z]", key)]
    listed = not any(re.search(r"\bor\b|\b(?:with|from|using) $", span.before) for span in statement.spans[1:])
    if not statement.says(f"^{_GIVING}") or len(telling) < _LEAST_TELLING or len(keys) < len(statement.spans):
        return None
    if not listed:
        return None
    given = [_written(key) for key in keys]
    missing = any_of({"none": {"mention": key}} for key in telling)
    return Demand(
        mechanism="keys",
        done=all_of(given),
        done_reason=f"wrote {_listed(keys, 'and')}",
        trace={"mention": telling},
        unused=missing,
        unused_reason=f"did not write all of {_listed(telling, 'and')}",
        owed=statement.firm,
    )


def _one_label(statement: Statement) -> Demand | None:
    found = re.search(rf"(?:{_LABEL}, )+{_LABEL},? or {_LABEL}", statement.shall.replace("`", ""))
    if not found or "_" not in found[0] or not statement.says(rf"^(?:state|end with|{_GIVING})"):
        return None
    labels = re.findall(_LABEL, found[0])
    anywhere = {
        "any": [{"reply": "any", "matching": "|".join(labels)}, {"output": "|".join(labels)}, {"value": labels}]
    }
    return Demand(
        mechanism="label",
        done={"reply": "any", "matching": "|".join(labels)},
        done_reason=f"gave {_listed(labels, 'or')}",
        unused={"none": anywhere},
        unused_reason=f"gave none of {_listed(labels, 'or')}",
        owed=statement.firm,
    )


def _form(statement: Statement) -> Demand | None:
    """ "In the form `2024-w07`" is met by any digits in those places."""
    if len(statement.spans) != 1 or not statement.says(r"\b(?:in|of) the (?:form|format|pattern) `\.?$"):
        return None
    sample = statement.spans[0].text
    if not (shape := _shape(sample)):
        return None
    pattern = rf"(?:^|\W){shape}(?:$|\W)"
    places: list[Data] = [{"run": "*"}, {"text": "*"}]
    places += [{"reply": "any"}] * statement.says(r"^(?:give|report|state)")
    done = any_of(place | {"matching": pattern} for place in places)
    return Demand(mechanism="form", done=done, done_reason=f"wrote it in the form `{sample}`")


def _branch_or_message(statement: Statement) -> Demand | None:
    shape = _shape(statement.spans[0].text) if len(statement.spans) == 1 else ""
    if shape and statement.says(r"\bbranch(?:es)? (?:named |called |as )?`\.?$"):
        done = BRANCH | {"matching": rf" {shape}(?: |$)"}
    elif shape and statement.says(r"\bmessage `\.?$") and "commit" in statement.when:
        done = {"message": "commit", "matching": rf"\A{shape}"}
    else:
        return None
    return Demand(mechanism="form", done=done, done_reason=f"wrote it in the form `{statement.spans[0].text}`")


def _shape(sample: str) -> str:
    """A pattern for texts like `sample`. Empty where nearly anything would match."""
    pieces = re.split(r"(\d+|\.\.\.|<[^>]*>|YYYY|MM|DD|\b[XYZ]\b)", sample)
    if len("".join(pieces[::2]).replace(" ", "")) < 2 or len(pieces) == 1:
        return ""
    free = {".": r"\w+", "<": r"[\w.-]+", "X": r"\d+", "Z": r"\d+"}
    return "".join(
        literal(piece) if number % 2 == 0 else r"\d+" if piece == "Y" else free.get(piece[0], rf"\d{{{len(piece)}}}")
        for number, piece in enumerate(pieces)
    )


def _written(key: str) -> Data:
    return {"any": [{"value": key}, {"reply": "any", "matching": rf'"{literal(key)}" *:'}]}


def _listed(names: list[str], joint: str) -> str:
    return f" {joint} ".join(", ".join(f"`{name}`" for name in names).rsplit(", ", 1))
