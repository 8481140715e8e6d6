"""Restating, at the top of a skill, the rules that agents broke.

The rules themselves stay as they are, and extraction passes over the restatement. So the constraints keep their ids,
and `diff` can compare the runs before and after.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from skillcov.analysis import ConstraintFigures, SkillFigures
from skillcov.constraints import ReviewedFile, constraints_for
from skillcov.errors import UsageError
from skillcov.masking import mask, printable
from skillcov.model.skill import Constraint, Skill
from skillcov.running.patches import Change, TextFile

OPENING, CLOSING = "<!-- skillcov:restated -->", "<!-- /skillcov:restated -->"
_LEAD = "**Easy to miss, and binding. These rules of this skill are restated here:**"


class Restatement(Struct, frozen=True):
    skill: str
    text: str
    rule: ConstraintFigures
    """With the verdicts that are its evidence."""


class Strengthened(Struct, frozen=True):
    restated: tuple[Restatement, ...]
    changes: tuple[Change, ...]
    outdated: tuple[str, ...]
    """Ids of broken rules that the skill no longer has in those words."""


def strengthen_skill(figures: SkillFigures, skill: Skill, folders: Sequence[Path]) -> Strengthened:
    recorded = Path(figures.skill.constraints_path)
    if not folders and recorded.is_file() and recorded.stem != "constraints":
        folders = [recorded.parent]
    rules = constraints_for(skill, folders)
    current = [rule for rule in rules.constraints if rule.id not in rules.stale]
    by_wording = {(mask(rule.when), mask(rule.shall)): rule for rule in current}
    broken = [rule for rule in figures.constraints if rule.tally.violated]
    broken.sort(key=lambda rule: (-rule.tally.violated, rule.tally.followed))
    found = [(old, by_wording.get((old.constraint.when, old.constraint.shall))) for old in broken]
    restated = tuple(Restatement(skill.name, _restated(rule), old) for old, rule in found if rule)
    outdated = tuple(old.constraint.id for old, rule in found if not rule)
    if not restated:
        return Strengthened((), (), outdated)
    file = TextFile(Path(skill.path))
    start, end = _place(file.lines, skill)
    # What an earlier patch restated may be the very reason why agents now keep it.
    valid = {f"- {_restated(rule)}" for rule in current}
    items = dict.fromkeys([*(f"- {one.text}" for one in restated), *filter(valid.__contains__, file.lines[start:end])])
    block = [OPENING, _LEAD, "", *items, "", CLOSING, *([""] if start == end else [])]
    lines = [*file.lines[:start], *block, *file.lines[end:]]
    changes = [file.rewritten(lines)]
    if rules.path:
        changes += _moved_spans(skill, Path(rules.path), end, len(lines) - len(file.lines))
    else:
        _verify_identity(skill, "\n".join(lines), rules.constraints)
    return Strengthened(restated, tuple(change for change in changes if change.new != change.old), outdated)


def _restated(rule: Constraint) -> str:
    shall = f"do {rule.shall}" if rule.shall.startswith("not ") else rule.shall
    text = f"when {rule.when}: {shall}" if rule.when not in shall else shall
    text = printable(mask(" ".join(text.split()))).rstrip(".")
    word = text.partition(" ")[0]
    text = text[0].upper() + text[1:] if word.isalpha() and word.islower() else text
    return f"{text} (see `{rule.file}`)." if rule.file else f"{text}."


def _place(lines: list[str], skill: Skill) -> tuple[int, int]:
    """The lines of an earlier restatement, or else the empty place under the title."""
    marks = [line.strip() for line in lines]
    if OPENING in marks:
        start = marks.index(OPENING)
        if CLOSING not in marks[start:]:
            remedy = f"End the restated rules with `{CLOSING}`."
            raise UsageError("this mark is never closed", file=skill.path, line=start + 1, remedy=remedy)
        return start, marks.index(CLOSING, start) + 1
    content = [number for number in range(skill.body_line - 1, len(lines)) if marks[number]]
    titled = bool(content) and marks[content[0]].startswith("# ")
    start = next(iter(content[titled:]), len(lines))
    return start, start


def _moved_spans(skill: Skill, path: Path, after: int, shift: int) -> Iterator[Change]:
    """A constraints file names its rules by line, so it has to move with them."""
    reviewed = ReviewedFile(skill, path)
    for entry in list(reviewed.entries):
        rule = entry.constraint
        if shift and rule.spans and not rule.file:
            spans = reviewed.grounding.spans(entry) or rule.spans
            moved = tuple((first + shift * (first > after), last + shift * (last > after)) for first, last in spans)
            if moved != rule.spans:
                reviewed.set(rule.id, spans=moved)
    if reviewed.changed:
        yield TextFile(path).rewritten(reviewed.text.removesuffix("\n").split("\n"))


def _verify_identity(skill: Skill, text: str, before: Sequence[Constraint]) -> None:
    patched = replace(skill, text=text)
    after = constraints_for(patched).constraints
    if [(rule.id, rule.when, rule.shall) for rule in after] != [(rule.id, rule.when, rule.shall) for rule in before]:
        remedy = "Write them to a file with `skillcov extract`, and then strengthen."
        raise UsageError("the patch would change the skill's extracted constraints", file=skill.path, remedy=remedy)
