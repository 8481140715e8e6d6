"""Was a load a good choice? Only what came before it counts."""

from collections.abc import Sequence
from typing import Literal

from skillcov.judging.selection.mentions import mention
from skillcov.judging.selection.offers import Library
from skillcov.judging.selection.profiles import Profile, Request
from skillcov.judging.selection.relevance import FITS, UNRELATED
from skillcov.judging.selection.terms import telling_terms, words
from skillcov.judging.selection.work import PASSING_TYPES, handled_types, work_terms
from skillcov.model.load import Choice, Load
from skillcov.model.results import CHECKS
from skillcov.model.trace import Trace

NO_REQUEST = "the request is not on record"

_FAINT = UNRELATED / 2  # the agent saw a reason for the load, so a smaller overlap leaves doubt
_CLEAR_SUBJECT = 2  # telling terms
_OUTPUT_START = 2000  # characters


def choice(answer: Literal["yes", "no", "unjudged"], reason: str) -> Choice:
    return Choice(answer, reason, CHECKS)


def shared_words(request: Request, terms: list[str]) -> str:
    listed = ", ".join(f'"{word}"' for word in request.spelled(terms[:4]))
    return f"the request at line {request.line} and the skill are both about {listed}"


def judge_load(library: Library, trace: Trace, load: Load, loads: Sequence[Load], asked: Sequence[Request]) -> Choice:
    """`asked` holds the trace's requests, in order."""
    if load.route in ("slash", "mention"):
        return choice("yes", "the user invoked it")
    # The harness preloads for the request that follows.
    requests = [r for r in asked if r.event <= load.event] or (list(asked[:1]) if load.route == "preload" else [])
    if not requests:
        return choice("unjudged", NO_REQUEST)
    names = library.names(load.skill)
    for request in reversed(requests):
        if said := mention(request.text, names):
            if said == "declined":
                return choice("no", f"the request at line {request.line} rules it out")
            return choice("yes", f"the request at line {request.line} names it")

    pool = library.loaded(trace, load)
    (skill,) = pool.skills.values()
    related = False
    for request in reversed(requests):
        score = pool.scores(request).get(skill.name, 0)
        keys = skill.key_terms & request.telling
        if keys and (score >= FITS or (request.spells_out(skill) and score >= UNRELATED)):
            return choice("yes", shared_words(request, pool.shared_terms(request, skill.name) or sorted(keys)))
        if skill.key in request.file_types - PASSING_TYPES:
            return choice("yes", f"the request at line {request.line} names a file of this type")
        related = related or score >= _FAINT or not skill.key_terms.isdisjoint(request.touched)
    if skill.key in handled_types(trace.events[: load.event]):
        return choice("yes", "the agent was working on files of this type")
    if related:
        return choice("unjudged", "the request shares too few words with the skill to tell")
    if doubt := _doubt_of_misfit(skill, names, trace, load, loads, requests):
        return choice("unjudged", doubt)
    return choice("no", "neither the request nor the work before the load touches the skill's subject")


def _doubt_of_misfit(
    skill: Profile, names: frozenset[str], trace: Trace, load: Load, loads: Sequence[Load], requests: Sequence[Request]
) -> str:
    """Why a skill that shares no words with the request may fit all the same."""
    if not skill.described:
        return "only the skill's name is known"
    if skill.general:
        return "the skill is for work of any subject"
    if load.route == "preload":
        return "the harness loaded it, whatever the request"
    if trace.blind & {"request", "damage", "calls"}:
        return "part of what came before the load is not on record"
    if not all(request.comparable(skill) for request in requests):
        return "the request and the skill are in different languages"
    if len(frozenset().union(*(request.telling for request in requests))) < _CLEAR_SUBJECT:
        return "the request says too little about its subject"
    before = trace.events[: load.event]
    earlier = [other for other in loads if other.event < load.event and other.skill != load.skill]
    if any(mention(other.body, names) for other in earlier) or any(
        mention(event.text, names) == "asked" for event in before if event.kind in ("system", "injected")
    ):
        return "other instructions point to the skill"
    attempts = {other.event for other in loads}
    calls = [event for index, event in enumerate(before) if event.kind == "call" and index not in attempts]
    if skill.key_terms & work_terms(calls) or any(
        not skill.key_terms.isdisjoint(telling_terms(words(event.text[:_OUTPUT_START]))) for event in calls
    ):
        return "the work before the load touches the skill's subject"
    return ""
