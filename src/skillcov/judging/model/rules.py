"""The rules that a model is asked about, and how they are put to it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from skillcov.judging.model.record import fitted, size
from skillcov.llm import as_data
from skillcov.model.load import Load
from skillcov.model.results import SkillResult, Verdict
from skillcov.model.skill import Constraint

_WHOLE_SKILL = 3000
"""Bytes. Of a longer text only the rules' lines are shown, with their neighbours and headings."""
_NEIGHBOURS = 3


class Pair(Struct, frozen=True):
    verdict: Verdict
    """As the checks left it."""
    constraint: Constraint


class Group(Struct, frozen=True):
    """Rules of one skill, or one case's expectations, that go into one request."""

    pairs: Sequence[Pair]
    skill: SkillResult | None
    load: Load | None
    """None when the rules bind from the run's start."""

    def question(self, room: int) -> str:
        rules = "\n".join(_rule(number, pair) for number, pair in enumerate(self.pairs, 1))
        ending = f"⟦rules⟧\n{rules}\n⟦end of rules⟧\nGive a verdict on each of these {len(self.pairs)} rules."
        if self.skill is None:
            return f"These rules are a test's expectations. They apply to the whole run, so they have arisen.\n{ending}"
        if self.load is None:
            opening = "The rules of this skill bind from the run's start."
        else:
            by = " by a subagent, and binds only that one" if self.load.actor else ""
            opening = f"This skill was loaded at event {self.load.event}{by}."
        text = fitted(self._source(self.skill), max(room - size(ending) - 200, 0))
        return f"{opening}\n⟦skill⟧\n{text}\n⟦end of skill⟧\n{ending}"

    def _source(self, skill: SkillResult) -> str:
        texts = {"": skill.text} | {document.file: document.text for document in skill.references}
        parts = [as_data(f"name: {skill.name}")]
        for file in dict.fromkeys(pair.constraint.file for pair in self.pairs):
            spans = [span for pair in self.pairs if pair.constraint.file == file for span in pair.constraint.spans]
            if text := texts.get(file):
                parts += [as_data(f"{file or 'SKILL.md'}, with line numbers:"), *_lines(as_data(text), spans)]
        return "\n".join(parts)


def _rule(number: int, pair: Pair) -> str:
    constraint = pair.constraint
    lines = ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in constraint.spans)
    notes = [constraint.kind, f"{constraint.file or 'SKILL.md'} line {lines}"] if pair.verdict.skill and lines else []
    if pair.verdict.unread and constraint.file:
        notes.append("the agent never opened this file; it binds only if the skill sent the agent there for this work")
    rule = f"When {constraint.when}, the agent shall {constraint.shall}" if constraint.when else constraint.shall
    note = f" ({'; '.join(notes)})" if notes else ""
    return f"⟦rule {number}⟧ {as_data(rule + note)}"


def _lines(text: str, spans: list[tuple[int, int]]) -> Iterator[str]:
    lines = text.rstrip().split("\n")
    wanted = set(range(1, len(lines) + 1))
    if size(text) > _WHOLE_SKILL:
        near = {n for first, last in spans for n in range(first - _NEIGHBOURS, min(last, len(lines)) + _NEIGHBOURS + 1)}
        headings = [n for n, line in enumerate(lines, 1) if line.startswith("#")]
        above = {max((n for n in headings if n <= first), default=1) for first, _ in spans}
        wanted &= near | above | {1}
    for number, line in enumerate(lines, 1):
        if number in wanted and line.strip():
            yield f"{number} {' '.join(line.split()) if line.startswith('|') else line}"  # tables are padded
        elif number not in wanted and number - 1 in wanted:
            yield "⟦… lines left out⟧"
