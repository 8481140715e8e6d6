"""The skills that were given, looked up by name or by how their body opens."""

from collections.abc import Sequence

from skillcov.loads.tops import Top
from skillcov.loads.versions import Landmarks
from skillcov.model.skill import Skill
from skillcov.skills import by_any_name, plain_name

_OPENING_LINES = 10
_LEAST_OPENING = 40
"""Characters. Anything shorter could be in a text by chance."""


class Known:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self._by_name = by_any_name(skills)
        self._openings = {skill.name: _opening(skill) for skill in skills}
        self._by_first_line: dict[str, list[Skill]] = {}
        self._landmarks: dict[str, Landmarks] = {}
        for skill in skills:
            if sum(map(len, opening := self._openings[skill.name])) >= _LEAST_OPENING:
                self._by_first_line.setdefault(opening[0], []).append(skill)

    def skill(self, *names: str) -> Skill | None:
        """The first that one of the names stands for."""
        return next((skill for name in names if (skill := self._by_name.get(plain_name(name)))), None)

    def name(self, *names: str) -> str:
        """The name to report: the given skill's, or else the first that is not empty."""
        skill = self.skill(*names)
        return skill.name if skill else next(filter(None, names), "").rpartition(":")[2].strip()

    def landmarks(self, skill: Skill) -> Landmarks:
        if skill.name not in self._landmarks:
            self._landmarks[skill.name] = Landmarks(skill)
        return self._landmarks[skill.name]

    def any_opening(self, text: str) -> bool:
        return bool(self._by_first_line) and not self._by_first_line.keys().isdisjoint(
            text.replace("\r", "").split("\n")
        )

    def bodies(self, lines: Sequence[str]) -> list[Top]:
        """Where the body of a given skill opens. Of skills that share a first line, the closest is taken."""
        tops: list[Top] = []
        if self._by_first_line.keys().isdisjoint(lines):
            return tops
        for at, line in enumerate(lines):
            if skills := self._by_first_line.get(line):
                near = {line.strip() for line in lines[at : at + 4 * _OPENING_LINES]}
                share, name = max((self._share(skill, near), skill.name) for skill in skills)
                if share >= 0.8:
                    tops.append(Top(at, name))
        return tops

    def opens(self, skill: Skill, lines: Sequence[str]) -> bool:
        """Whether the lines hold the first line of the skill's body."""
        return any(line.strip() in self._openings[skill.name][:1] for line in lines)

    def _share(self, skill: Skill, near: set[str]) -> float:
        opening = self._openings[skill.name]
        return sum(line in near for line in opening) / len(opening)


def _opening(skill: Skill) -> list[str]:
    lines = skill.text.split("\n", skill.body_line + 4 * _OPENING_LINES)[skill.body_line - 1 :][: 4 * _OPENING_LINES]
    return [line.strip() for line in lines if line.strip()][:_OPENING_LINES]
