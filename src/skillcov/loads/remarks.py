"""Telling a skill's text from what a tool says in its place."""

import re
from collections.abc import Sequence

from skillcov import late
from skillcov.loads.known import Known
from skillcov.loads.tops import instructs
from skillcov.model.trace import Delivery, Event, LoadStatus

_FAILURE = late.pattern(
    r"error|exception|fail|denied|refus|reject|block|cancel|abort|interrupt|timed? ?out|exceed|forbidden|unable"
    r"|invalid|unknown|missing|disabled|\bun(?:available|authori)|\b(?:no|not|cannot)\b|n't\b|enoent|eacces",
    re.IGNORECASE,
)
_SUCCESS = late.pattern(r"\b(?:loaded|activated|active|enabled|launch\w*|success\w*|ok|done)\b", re.IGNORECASE)
_STAND_INS = ("version https://git-lfs.", "Traceback (most recent call last)", "<!DOCTYPE", "<!doctype", "<html")
_LONGEST_REMARK = 300


def is_remark(lines: Sequence[str], name: str, known: Known) -> bool:
    """Whether the lines, none of them blank, lack the marks of a skill: a heading, a frontmatter or its own lines."""
    if not lines or lines[0].startswith(_STAND_INS):
        return True
    if any(line.startswith(("#", "---")) for line in lines):
        return False
    if skill := known.skill(name):
        own = set(known.landmarks(skill).lines)
        if any(line.strip() in own for line in lines):
            return False
    # A long text may be another version of the skill.
    return len(lines) <= 2 or (skill is not None and sum(map(len, lines)) < _LONGEST_REMARK)


def outcome(delivery: Delivery, event: Event, name: str, known: Known) -> tuple[LoadStatus, str] | None:
    """The status and reason of a load tool's call that was answered with a remark which no harness is known to use."""
    if delivery.status != "loaded" or event.kind != "call":
        return None
    text = event.text.strip()
    if delivery.body != text and not text.startswith(("{", "[{", '"', "'")):  # the harness marked it
        return None
    said = delivery.body or text
    skill = known.skill(name)
    if said.startswith("---") and skill and not instructs(said.split("\n")) and instructs(skill.text.split("\n")):
        return "unresolved", "the result holds the frontmatter and no instructions"
    if len(said) > _LONGEST_REMARK and not (said.startswith(_STAND_INS) or (skill and _FAILURE.search(said, 0, 40))):
        return None
    if not is_remark([line for line in said.split("\n") if line.strip()], name, known):
        return None
    words = re.sub(r"""["'][\w-]+["']:""", "", said.replace(delivery.name, ""))  # names and keys say nothing
    if _FAILURE.search(words) or said.startswith(_STAND_INS):
        return "failed", " ".join(said[:_LONGEST_REMARK].split())
    if event.status == "ok" or _SUCCESS.search(said):
        return None
    return "unresolved", "the result is neither the skill's text nor an acknowledgement"
