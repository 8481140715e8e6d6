"""Cases from several files as one set, and cases written out again."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from skillcov.cases import read_cases
from skillcov.errors import UsageError
from skillcov.files import write_atomically
from skillcov.model.case import Case
from skillcov.model.skill import Skill


class FiledCase(Struct, frozen=True):
    case: Case
    file: Path


def own_cases_files(skills: Sequence[Skill]) -> list[Path]:
    files = [file for skill in skills if (file := Path(skill.path).parent / "evals/evals.json").is_file()]
    if not files:
        raise UsageError("no skill has an evals/evals.json", remedy="Give --cases FILE.")
    return files


def gather(files: Sequence[Path], skills: Sequence[Skill]) -> list[FiledCase]:
    """An id that an earlier file has taken gets the file's number in front."""
    owners = {(Path(skill.path).parent / "evals").resolve(): [skill.name] for skill in skills}
    found: dict[str, FiledCase] = {}
    for number, file in enumerate(dict.fromkeys(files), 1):
        for case in read_cases(file, owners.get(file.absolute().parent.resolve(), [skill.name for skill in skills])):
            name = case.id
            while name in found:
                name = f"{number}-{name}"
            found[name] = FiledCase(replace(case, id=name), file)
    return list(found.values())


def entry_of(case: Case) -> dict[str, Any]:
    """In skill-creator's shape, with what `read_cases` needs to give the same case back."""
    entry: dict[str, Any] = {"id": int(case.id) if _is_number(case.id) else case.id, "prompt": case.prompt}
    if (names := case.require or case.forbid) or case.expect_none:
        entry["expected_skill"] = names[0] if len(names) == 1 else list(names) or None
    if case.trigger:
        entry["should_trigger"] = bool(case.require)
    if case.acceptable:
        entry["acceptable_skills"] = case.acceptable
    return entry | {"files": case.files, "expectations": case.expectations}


def write_entries(path: Path, entries: Sequence[dict[str, Any]], skill: str = "") -> None:
    content = ({"skill_name": skill} if skill else {}) | {"evals": entries}
    write_atomically(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def next_number(cases: Sequence[Case]) -> int:
    return max((int(case.id) for case in cases if _is_number(case.id)), default=0) + 1


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 16 and str(int(text)) == text
