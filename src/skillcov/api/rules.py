"""The given skills' constraints with their checks, worked out once for each version of a skill."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from skillcov.api.fingerprints import constraint_files, contents, installation, own_code
from skillcov.api.store import Store
from skillcov.model.results import SkillResult
from skillcov.model.skill import ConstraintSet, Skill
from skillcov.skills.discovery import REVIEWED_FILE
from skillcov.traces.witness import digest

_MAX_REMEMBERED = 2000
_OWN_FILE = REVIEWED_FILE.rpartition(".")[0]


class Prepared(Struct, frozen=True):
    rules: ConstraintSet
    result: SkillResult
    cited: bytes
    """A digest of the other files that the constraints point into."""


_remembered: dict[bytes, Prepared] = {}


def prepare(skills: Sequence[Skill], folders: Sequence[Path], cache: bool) -> list[Prepared]:
    if not (cache and skills and own_code()):
        return [_afresh(skill, folders) for skill in skills]
    shared = constraint_files(folders), [(str(folder), folder.is_dir()) for folder in folders]
    keys = [_key(skill, shared) for skill in skills]
    found = [_fresh(_remembered.get(key), skill) for key, skill in zip(keys, skills, strict=True)]
    if all(found):
        return list(filter(None, found))
    if len(_remembered) > _MAX_REMEMBERED:
        _remembered.clear()
    prepared = []
    with Store(installation()) as store:
        for key, skill, one in zip(keys, skills, found, strict=True):
            if not one and (kept := store.get(key)):
                one = _fresh(msgspec.msgpack.decode(kept, type=Prepared), skill)
            if not one:
                one = _afresh(skill, folders)
                with suppress(OverflowError, UnicodeError):  # a huge number in a check, or a path that is not text
                    store.put(key, msgspec.msgpack.encode(one))
            _remembered[key] = one
            prepared.append(one)
        if shared[0] != constraint_files(folders) or keys != [_key(skill, shared) for skill in skills]:
            store.discard()  # a file was edited meanwhile, so its rules may be filed under its old content
            _remembered.clear()
    return prepared


def _afresh(skill: Skill, folders: Sequence[Path]) -> Prepared:
    from skillcov.constraints import constraints_for
    from skillcov.judging.by_checks import skill_result, with_checks

    rules = with_checks(skill, constraints_for(skill, folders))
    return Prepared(rules, skill_result(skill, rules), _cited(skill, rules))


def _key(skill: Skill, shared: object) -> bytes:
    own = (Path(skill.path).parent / file for file in skill.bundled if file.lower().startswith(_OWN_FILE))
    return digest((skill, contents(own), shared))


def _cited(skill: Skill, rules: ConstraintSet) -> bytes:
    files = {constraint.file for constraint in rules.constraints}.intersection(skill.bundled) if rules.path else ()
    return contents(Path(skill.path).parent / file for file in sorted(files))


def _fresh(prepared: Prepared | None, skill: Skill) -> Prepared | None:
    return prepared if prepared and prepared.cited == _cited(skill, prepared.rules) else None
