"""The judgement on choosing, for one trace."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from skillcov.judging.selection.fitting_loads import NO_REQUEST, choice, judge_load
from skillcov.judging.selection.missed import Search
from skillcov.judging.selection.offers import Library
from skillcov.judging.selection.profiles import Request
from skillcov.judging.selection.terms import terms_of
from skillcov.masking import excerpt, mask
from skillcov.model.gaps import absence_doubt
from skillcov.model.load import Choice, Load
from skillcov.model.skill import Skill
from skillcov.model.trace import Trace

NO_OFFER = "the trace has no catalog and no skills were given"


class Selected(Struct, frozen=True):
    loads: tuple[Load, ...]
    """Each with its `selection`."""
    missed: tuple[str, ...]
    missed_reasons: dict[str, str]
    missed_unjudged: str
    loading_none: Choice | None


class Selector:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self._library = Library(skills)

    def judge(self, trace: Trace, loads: Sequence[Load]) -> Selected:
        library = self._library
        project = _project_terms(trace)
        # Masked first: a reason quotes words of the request, and a piece of a secret is no longer recognised.
        prompts = [
            (event.actor, Request(mask(event.text), index, event.line, project))
            for index, event in enumerate(trace.events)
            if event.kind == "user"
            and event.text.strip()
            and (not event.actor or any(event.actor == x.actor for x in loads))
        ]
        judged = []
        for load in loads:
            asked = [request for actor, request in prompts if actor in ("", load.actor)]
            judged.append(replace(load, selection=judge_load(library, trace, load, loads, asked)))
        missed, doubt = self._missed(trace, loads, [request for actor, request in prompts if not actor])
        doubt = doubt and excerpt(doubt, 300)
        loading_none = None
        if not any(load.status == "loaded" for load in loads):
            if missed:
                loading_none = choice("no", f"it missed {', '.join(missed)}")
            else:
                loading_none = (
                    choice("unjudged", doubt) if doubt else choice("yes", "no skill on offer fits the request")
                )
        return Selected(tuple(judged), tuple(missed), missed, doubt, loading_none)

    def _missed(self, trace: Trace, loads: Sequence[Load], requests: Sequence[Request]) -> tuple[dict[str, str], str]:
        library = self._library
        offers = library.offered(trace)
        if offers is None:
            return {}, NO_OFFER
        if not requests:
            return {}, NO_REQUEST
        loaded = [p for x in loads if x.status == "loaded" for p in library.loaded(trace, x).skills.values()]
        search = Search(offers, requests, loaded)
        missed = dict(search.fitting)
        if gap := absence_doubt(trace):
            return {}, f"no load of {', '.join(missed)} is on record, but {gap}" if missed else gap
        doubt = NO_REQUEST if "request" in trace.blind else search.doubt(trace)
        attempts = {library.key(load.skill): load.status for load in loads}
        for name in search.fitting:
            status = attempts.get(library.key(name))
            if status == "failed":
                missed[name] += "; the attempt to load it failed"
            elif status == "unresolved":
                del missed[name]
                doubt = f"the attempt to load {name} has no recorded outcome"
        return missed, doubt


def _project_terms(trace: Trace) -> tuple[str, ...]:
    folder = trace.run.cwd.replace("\\", "/").rstrip("/").rpartition("/")[2].casefold()
    return terms_of(folder) if folder.isalnum() and folder.isascii() else ()
