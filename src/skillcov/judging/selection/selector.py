"""The judgement on choosing, for one trace."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from skillcov.judging.selection.relevance import Pool
from skillcov.model.load import Choice, Load
from skillcov.model.results import CHECKS
from skillcov.model.skill import Skill
from skillcov.model.trace import Trace


class Selected(Struct, frozen=True):
    loads: tuple[Load, ...]
    missed: tuple[str, ...] = ()
    missed_reasons: dict[str, str] = {}
    missed_unjudged: str = ""
    loading_none: Choice | None = None


class Selector:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self._pool = Pool(skills)

    def judge(self, trace: Trace, loads: Sequence[Load]) -> Selected:
        scores = self._pool.scores("\n".join(e.text for e in trace.events if e.kind == "user" and not e.actor))
        fitting = {name for name, score in scores.items() if score > 0.12}
        loaded = {load.skill for load in loads if load.status == "loaded"}
        unclear = Choice("unjudged", "the words do not settle it", CHECKS)
        missed = dict.fromkeys(
            sorted(fitting - loaded) if trace.whole else (), "it shares its key words with the request"
        )
        return Selected(
            tuple(replace(load, selection=unclear) for load in loads),
            tuple(missed),
            missed,
            unclear.reason,
            None if loaded else unclear,
        )
