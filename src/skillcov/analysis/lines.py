"""Constraints, laid on the lines of the files that state them."""

from collections import defaultdict

from msgspec import Struct

from skillcov.analysis.figures import SkillFigures

SKILL_FILE = "SKILL.md"


class MarkedFile(Struct, frozen=True):
    name: str
    """Relative to the skill's folder."""
    lines: list[str]
    rules: dict[int, list[int]]
    """From a line's number to the positions of its constraints in the skill."""


def marked_files(figures: SkillFigures) -> list[MarkedFile]:
    """SKILL.md first. A constraint that has no line of its own is put on its first line, so that none goes missing."""
    skill = figures.skill
    texts = {SKILL_FILE: skill.text, **{document.file: document.text for document in skill.references}}
    lines = {name: text.removesuffix("\n").split("\n") for name, text in texts.items()}
    rules: dict[str, dict[int, list[int]]] = {name: defaultdict(list) for name in texts}
    for position, constraint in enumerate(skill.constraints):
        name = constraint.file or SKILL_FILE
        text = lines.get(name, []) if constraint.id not in skill.stale else []
        spanned = {n for first, last in constraint.spans for n in range(max(first, 1), min(last, len(text)) + 1)}
        numbers = [number for number in spanned if text[number - 1].strip()]
        for number in numbers or [1]:
            rules[name if numbers else SKILL_FILE][number].append(position)
    return [MarkedFile(name, lines[name], dict(sorted(rules[name].items()))) for name in texts]
