"""One label, from a record of either kind of file."""

import re
import unicodedata
from collections.abc import Mapping

from msgspec import Struct

from skillcov.errors import UsageError
from skillcov.masking import excerpt
from skillcov.model.results import Outcome

VERDICTS: tuple[Outcome, ...] = ("followed", "violated", "not_triggered", "no_evidence")
UNSURE = "unsure"

Pair = tuple[str, str, str]
"""A trace's id, a skill's name and a constraint's id."""

_SPELLINGS: dict[str, str] = {
    **{verdict.replace("_", ""): verdict for verdict in VERDICTS},
    **dict(zip("fvne", VERDICTS, strict=True)),
    "notfollowed": "violated",
    "notapplicable": "not_triggered",
    UNSURE: UNSURE,
    "u": UNSURE,
}
_FIELDS = {
    **dict.fromkeys(("trace", "traceid", "run", "runid"), "trace"),
    **dict.fromkeys(("constraint", "constraintid"), "constraint"),
    **{name: name for name in ("skill", "verdict", "label", "wording", "judge", "format")},
    "secondverdict": "second_verdict",
}


class Label(Struct, frozen=True, kw_only=True):
    trace: str
    """A trace's id, or its file's path, name or stem."""
    constraint: str
    verdict: str
    """One of `VERDICTS`, `UNSURE`, or empty where nobody has answered yet."""
    skill: str = ""
    second_verdict: str = ""
    wording: str = ""
    """A digest of the constraint as it was labelled."""
    file: str = ""
    line: int = 0


def field_name(heading: str) -> str:
    """The field that a key or a column's heading stands for. Empty for one that is not ours."""
    return _FIELDS.get(_squeezed(heading), "")


def label_from(fields: Mapping[str, str], file: str, line: int) -> Label:
    """A `label` outranks a `verdict`, which beside it is the judge's."""

    def verdict(text: str) -> str:
        if text and _squeezed(text) not in _SPELLINGS:
            remedy = f"Write one of {', '.join(VERDICTS)} or {UNSURE}, or leave it empty."
            raise UsageError(f"`{excerpt(text, 40)}` is no verdict", file=file, line=line, remedy=remedy)
        return text and _SPELLINGS[_squeezed(text)]

    remedy = "Each label needs a trace, a constraint and a verdict."
    for name in ("trace", "constraint"):
        if not fields.get(name):
            raise UsageError(f"this label names no {name}", file=file, line=line, remedy=remedy)
    if "label" not in fields:
        if "verdict" not in fields:
            raise UsageError("this label has no verdict", file=file, line=line, remedy=remedy)
        if fields.get("judge") == "checks":
            remedy = "Give your own answers under `label`."
            raise UsageError("these are the judge's own verdicts", file=file, line=line, remedy=remedy)
    return Label(
        trace=fields["trace"],
        constraint=fields["constraint"],
        verdict=verdict(fields["label"] if "label" in fields else fields["verdict"]),
        skill=fields.get("skill", ""),
        second_verdict=verdict(fields.get("second_verdict", "")),
        wording=fields.get("wording", ""),
        file=file,
        line=line,
    )


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFKC", text).casefold())
