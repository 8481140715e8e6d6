"""New cases for the scenario gaps, drafted from the rules' conditions with no model."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from skillcov.analysis.figures import grouped
from skillcov.analysis.gaps import Gap
from skillcov.errors import UsageError
from skillcov.files import write_atomically
from skillcov.masking import mask
from skillcov.model.case import Case
from skillcov.model.results import Results, SkillResult
from skillcov.model.skill import Constraint
from skillcov.reports.words import sentence
from skillcov.running.case_files import entry_of, write_entries
from skillcov.running.giveaway import condition_of, giveaway
from skillcov.skills import skill_from_body

_ASKED = re.compile(r"(?i)\b(?:asked|asks?|wants?|needs?) to ([^.;\n]+)")


class Aim(Struct, frozen=True):
    """The gaps of one skill that one situation would close."""

    skill: SkillResult
    condition: str
    constraints: tuple[Constraint, ...]
    loaded: bool
    """Whether any run has loaded the skill."""


class NewCase(Struct, frozen=True, kw_only=True):
    skill: str
    prompt: str
    constraints: tuple[Constraint, ...]
    """The rules that it is aimed at."""
    files: dict[str, str] = {}
    """Text, by path."""
    draft: bool = True
    """False when a model wrote it."""


def aims(gaps: Sequence[Gap], results: Results) -> list[Aim]:
    """In the order of their best-ranked gaps."""
    skills = {skill.name: skill for skill in results.skills}
    loaded = {name for trace in results.traces for name in trace.loaded}
    scenario = (gap for gap in gaps if gap.kind == "scenario")
    groups = grouped(scenario, lambda gap: (gap.skill, condition_of(gap.constraint).casefold()))
    return [
        Aim(skills[name], condition_of(group[0].constraint), tuple(gap.constraint for gap in group), name in loaded)
        for (name, _), group in groups.items()
    ]


def draft(aim: Aim, results: Results, tried: Collection[str]) -> NewCase | None:
    """None when no new prompt can be made that keeps the behaviour to itself."""
    if aim.loaded and not aim.condition:  # the plain task has been tried
        return None
    situation = _situation(aim.condition)
    if any(giveaway(situation, constraint) for constraint in aim.constraints):
        return None
    for task in _tasks(aim.skill, results):
        prompt = mask(f"{task} {situation}".strip())
        if prompt not in tried and not any(giveaway(prompt, constraint) for constraint in aim.constraints):
            return NewCase(skill=aim.skill.name, prompt=prompt, constraints=aim.constraints)
    return None


def save(path: Path, new: Sequence[NewCase], first_id: int) -> None:
    """As an `evals.json`, with each case's files in a folder beside it. No file is replaced."""
    entries = []
    files: dict[Path, str] = {}
    for number, one in enumerate(new, first_id):
        folder = f"{path.stem}-files/{number}"
        own = {f"{folder}/{name}": text for name, text in one.files.items()}
        prompt = f"{one.prompt}\n\nWork in the folder `{folder}`." if own else one.prompt
        case = Case(id=str(number), prompt=prompt, require=(one.skill,), files=tuple(own))
        # As `expectations` the rules would be judged, and each violation counted, a second time.
        expected = "The agent shall " + "; and shall ".join(map(sentence, one.constraints)) + "."
        aimed = {"expected_output": expected, "aimed_at": [rule.id for rule in one.constraints], "draft": one.draft}
        entries.append(entry_of(case) | aimed)
        files |= {path.parent / name: text for name, text in own.items()}
    for file in (path, *files):
        refuse_existing(file)
    for file, text in files.items():
        write_atomically(file, text)
    skills = {one.skill for one in new}
    write_entries(path, entries, skills.pop() if len(skills) == 1 else "")


def refuse_existing(file: Path) -> None:
    if file.is_file():
        raise UsageError("the file exists, and may hold your own work", file=file, remedy="Choose a new name.")


def _tasks(skill: SkillResult, results: Results) -> Iterator[str]:
    """Requests that should load the skill: first the shortest that has, then what its description offers."""
    worked = {trace.case for trace in results.traces if skill.name in trace.loaded}
    prompts = (case.prompt for case in results.cases if case.id in worked and case.require and not case.files)
    yield from (_closed(prompt) for prompt in sorted(prompts, key=len)[:1])
    description = " ".join(skill_from_body(skill.name, skill.text).description.split())
    if asked := _ASKED.search(description):
        yield _closed(f"Please {asked[1]}")
    if description:
        yield _closed("Make up a small example of this kind of job, and do it: " + description.partition(". ")[0])


def _situation(condition: str) -> str:
    if not condition:
        return ""
    text = re.sub(r"\bthe agent is\b", "you are", condition)
    if text.startswith("dealing with "):
        return _closed(f"Part of the job concerns {text.removeprefix('dealing with ')}")
    if text.partition(" ")[0].lower().endswith("ing"):
        return _closed(f"The job includes {text}")
    return _closed(f"This is the situation: {text}")


def _closed(text: str) -> str:
    text = text.strip()
    return text if text.endswith((".", "?", "!", "。", "```")) else f"{text}."
