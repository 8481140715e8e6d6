"""The given skills' constraints with their checks, worked out once for each version of a skill."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import msgspec
from msgspec import Struct

from skillcov.api.fingerprints import constraint_files, contents, installation, own_code
from skillcov.api.store import Store
from skillcov.api.workers import cores
from skillcov.errors import UsageError
from skillcov.model.results import SkillResult
from skillcov.model.skill import ConstraintSet, Skill
from skillcov.skills.discovery import REVIEWED_FILE
from skillcov.traces.witness import digest

_TEXT_FOR_A_PROCESS = 30_000
"""Characters. Less is done sooner than a process starts."""
_MAX_REMEMBERED = 2000
_OWN_FILE = REVIEWED_FILE.rpartition(".")[0]


class Prepared(Struct, frozen=True):
    rules: ConstraintSet
    result: SkillResult
    cited: bytes
    """A digest of the other files that the constraints point into."""


_DECODER = msgspec.msgpack.Decoder(Prepared)
_remembered: dict[bytes, Prepared] = {}


def prepare(skills: Sequence[Skill], folders: Sequence[Path], cache: bool, workers: int | None) -> list[Prepared]:
    if not (cache and skills and own_code()):
        return _afresh(skills, folders, workers)
    keys = _keys(skills, folders)
    by_key = dict(zip(keys, skills, strict=True))
    found = {key: one for key, skill in by_key.items() if (one := _remembered.get(key)) and _holds(one, skill)}
    if len(found) < len(keys):
        with Store(installation()) as store:
            for key in by_key.keys() - found.keys():
                if (kept := store.get(key)) and _holds(stored := _DECODER.decode(kept), by_key[key]):
                    found[key] = stored
            new = [key for key in keys if key not in found]
            found.update(zip(new, _afresh([by_key[key] for key in new], folders, workers), strict=True))
            # A file that was edited meanwhile would have its rules filed under its old content.
            if not new or keys == _keys(skills, folders):
                for key in (key for key in new if _is_masked(found[key], by_key[key])):
                    with suppress(OverflowError, UnicodeError):  # a huge number in a check, or a path that is not text
                        store.put(key, msgspec.msgpack.encode(found[key]))
                if len(_remembered) > _MAX_REMEMBERED:
                    _remembered.clear()
                _remembered.update(found)
    return [found[key] for key in keys]


class _Preparer:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders

    def answer(self, skills: Sequence[Skill]) -> list[Prepared | UsageError]:
        return list(map(self._prepared, skills))

    def give_up(self, skill: Skill) -> Prepared | UsageError:
        return UsageError("the process that read this skill died twice", file=skill.path, remedy="Try --workers 1.")

    def _prepared(self, skill: Skill) -> Prepared | UsageError:
        from skillcov.constraints import constraints_for
        from skillcov.judging.by_checks import skill_result, with_checks

        try:
            rules = with_checks(skill, constraints_for(skill, self._folders))
        except UsageError as error:
            return error
        return Prepared(rules, skill_result(skill, rules), _cited(skill, rules))


def _afresh(skills: Sequence[Skill], folders: Sequence[Path], workers: int | None) -> list[Prepared]:
    workers = min(workers or cores(), sum(len(skill.text) for skill in skills) // _TEXT_FOR_A_PROCESS, len(skills))
    if workers > 1:
        from skillcov.api.pool import in_pool

        for module in ("constraints.extraction", "judging.by_checks"):  # once, for every forked worker
            import_module(f"skillcov.{module}")
        batches = ([skill] for skill in sorted(skills, key=lambda skill: -len(skill.text)))
        by_name = {batch[0].name: one for batch, (one,) in in_pool(partial(_Preparer, folders), batches, workers)}
        answers = [by_name[skill.name] for skill in skills]
    else:
        answers = _Preparer(folders).answer(skills)
    prepared = []
    for answer in answers:
        if isinstance(answer, UsageError):
            raise answer
        # An unpickled text is not the very object that a default is, and results would then spell that default out.
        prepared.append(msgspec.convert(msgspec.to_builtins(answer), Prepared))
    return prepared


def _keys(skills: Sequence[Skill], folders: Sequence[Path]) -> list[bytes]:
    shared = constraint_files(folders), [(str(folder), folder.is_dir()) for folder in folders]
    return [digest((skill, contents(_own_files(skill)), shared)) for skill in skills]


def _own_files(skill: Skill) -> list[Path]:
    return [Path(skill.path).parent / file for file in skill.bundled if file.lower().startswith(_OWN_FILE)]


def _cited(skill: Skill, rules: ConstraintSet) -> bytes:
    files = {constraint.file for constraint in rules.constraints}.intersection(skill.bundled) if rules.path else ()
    return contents(Path(skill.path).parent / file for file in sorted(files))


def _is_masked(prepared: Prepared, skill: Skill) -> bool:
    """Whether masking changed nothing. Checks need their exact text, so rules with a secret stay off the disk."""
    shown = prepared.result
    unchanged = shown.text == skill.text and all(document in skill.references for document in shown.references)
    return unchanged and shown.constraints == prepared.rules.constraints


def _holds(prepared: Prepared, skill: Skill) -> bool:
    return prepared.cited == _cited(skill, prepared.rules)
