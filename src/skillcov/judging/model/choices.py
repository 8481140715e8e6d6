"""Asking a model about choosing: was each load fitting, and was a fitting skill missed?"""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from skillcov.judging.model.prompts import MISSED, SELECTION, Fit, Needs
from skillcov.judging.model.record import Record, fitted, shortened, size
from skillcov.llm import Ask, Failure, JudgeOptions, Request, as_data
from skillcov.masking import excerpt, mask
from skillcov.model.gaps import absence_doubt
from skillcov.model.load import Choice, Load
from skillcov.model.results import NO_JUDGE, TraceResult
from skillcov.model.skill import Skill
from skillcov.model.trace import Trace
from skillcov.skills import plain_name

NO_REQUEST = "the user's request is not recorded"
NO_OFFER = "no skills are known to have been on offer"
UNSURE = "the model was unsure"
PART_OF_REQUEST = "the requests are beyond the model's context"

_LONGEST_DESCRIPTION = 1024
_SKILLS_AT_ONCE = 40
_INSTRUCTIONS_ROOM = 2000


class Chooser:
    def __init__(self, skills: Mapping[str, Skill], options: JudgeOptions) -> None:
        self._skills = {plain_name(name): skill for skill in skills.values() for name in skill.aliases}
        self._skills |= {plain_name(skill.name): skill for skill in skills.values()}
        self._given = [skill for skill in skills.values() if skill.path]
        self._half = (options.prompt_size - _INSTRUCTIONS_ROOM) // 2

    def judge(self, record: Record, result: TraceResult, ask: Ask) -> TraceResult:
        loads = tuple(
            replace(load, selection=self._selection(record, load, ask)) if _is_open(load.selection) else load
            for load in result.loads
        )
        result = replace(result, loads=loads)
        if not result.missed_unjudged:
            return result
        missed, unjudged = self._missed(record, result, ask)
        result = replace(
            result,
            missed=tuple(sorted({*result.missed, *missed})),
            missed_reasons=result.missed_reasons | {name: choice.reason for name, choice in missed.items()},
            missed_unjudged=unjudged.reason if unjudged.answer == "unjudged" else "",
        )
        if result.loaded or not _is_open(result.loading_none):
            return result
        if missed:
            reason = excerpt(f"the request called for {', '.join(missed)}", 300)
            return replace(result, loading_none=Choice("no", reason, next(iter(missed.values())).judge))
        # Where a load failed, or the checks found a missed skill, the model was not asked about that skill.
        return result if result.loads or result.missed else replace(result, loading_none=unjudged)

    def _selection(self, record: Record, load: Load, ask: Ask) -> Choice:
        # A slash command or a mention is part of the request, and a preload comes before any.
        events = record.trace.events
        end = load.event + 1 if load.event < len(events) and record.is_request(load.event) else load.event
        view = record.outline(end, self._half)
        if not any(map(record.is_request, view.events)):
            return load.selection or Choice("unjudged", NO_REQUEST, NO_JUDGE)
        catalog = self._offers(record.trace) if record.trace.catalog is not None else {}
        key = self._key(load.skill)
        name, description = catalog.pop(key, (load.skill, self._description(key)))
        others = "\n".join(_offer(*offer, 200) for offer in catalog.values())
        question = f"The agent now tried to load:\n⟦skill⟧\n{_offer(name, description)}\n⟦end of skill⟧"
        if others:
            listed = fitted(others, max(min(self._half - size(question) - 100, 8000), 0))
            question = f"⟦other skills on offer⟧\n{listed}\n⟦end of other skills on offer⟧\n{question}"
        answer = ask(Request(instructions=SELECTION, context=view.text, question=question, reply=Fit))
        if answer.value is None:
            return Choice("unjudged", answer.failure.value)
        reason = excerpt(answer.value.reason, 300)
        if answer.value.answer == "yes":
            return Choice("yes", reason, answer.judge)
        if answer.value.answer == "no" and not view.partial:
            return Choice("no", reason, answer.judge)
        return Choice("unjudged", PART_OF_REQUEST if view.partial else UNSURE, answer.judge)

    def _missed(self, record: Record, result: TraceResult, ask: Ask) -> tuple[dict[str, Choice], Choice]:
        """The missed skills, and whether the others were all rightly left alone."""
        trace = record.trace
        offers = self._offers(trace)
        if gap := absence_doubt(trace):
            return {}, Choice("unjudged", gap, NO_JUDGE)
        if not any(map(record.is_request, range(len(trace.events)))):
            return {}, Choice("unjudged", NO_REQUEST, NO_JUDGE)
        if not offers and trace.catalog is None:
            return {}, Choice("unjudged", NO_OFFER, NO_JUDGE)
        settled = {self._key(name) for name in (*(load.skill for load in result.loads), *result.missed)}
        view = record.outline(len(trace.events), self._half)
        loaded = fitted("\n".join(_offer(n, self._description(self._key(n)), 200) for n in result.loaded), 1500)
        opening = f"⟦skills that were loaded⟧\n{loaded or 'none'}\n⟦end of skills that were loaded⟧\n"
        missed: dict[str, Choice] = {}
        doubt, judge = PART_OF_REQUEST if view.partial else "", ""
        for batch in self._batches([offer for key, offer in offers.items() if key not in settled], size(opening)):
            listed = "\n".join(f"⟦skill {number}⟧ {_offer(*offer)}" for number, offer in enumerate(batch, 1))
            question = f"{opening}⟦skills⟧\n{listed}\n⟦end of skills⟧\nAnswer for each of these {len(batch)} skills."
            answer = ask(Request(instructions=MISSED, context=view.text, question=question, reply=Needs))
            judge = answer.judge or judge
            if answer.value is None or not all(0 < need.skill <= len(batch) for need in answer.value.skills):
                doubt = (Failure.MALFORMED if answer.value else answer.failure).value
                continue
            for number, (name, _) in enumerate(batch, 1):
                needs = {need.answer: need.reason for need in answer.value.skills if need.skill == number}
                if needs.keys() == {"yes"}:
                    missed[mask(name)] = Choice("yes", excerpt(needs["yes"], 300), judge)
                elif needs.keys() != {"no"}:
                    doubt = doubt or UNSURE
        return missed, Choice("unjudged", doubt, judge) if doubt else Choice("yes", "no skill on offer fitted", judge)

    def _batches(self, offers: list[tuple[str, str]], taken: int) -> Iterator[list[tuple[str, str]]]:
        batch: list[tuple[str, str]] = []
        used = taken
        for offer in offers:
            length = size(_offer(*offer)) + 20
            if batch and (len(batch) == _SKILLS_AT_ONCE or used + length > self._half):
                yield batch
                batch, used = [], taken
            batch.append(offer)
            used += length
        if batch:
            yield batch

    def _offers(self, trace: Trace) -> dict[str, tuple[str, str]]:
        """Name and description by key: the trace's catalog, or else the given skills."""
        listed = trace.catalog if trace.catalog is not None else self._given
        rejected = {self._key(rejection.name) for rejection in trace.rejected}
        offers = {}
        for offer in listed:
            key = self._key(offer.name)
            skill = self._skills.get(key)
            hidden = trace.catalog is None and skill and skill.frontmatter.get("disable-model-invocation") is True
            if key not in rejected and not hidden:
                name = skill.name if skill else offer.name.rpartition(":")[2]
                offers[key] = name, offer.description or self._description(key)
        return offers

    def _key(self, name: str) -> str:
        skill = self._skills.get(plain_name(name))
        return plain_name(skill.name if skill else name)

    def _description(self, key: str) -> str:
        skill = self._skills.get(key)
        return skill.description or skill.text if skill else ""


def _is_open(choice: Choice | None) -> bool:
    return choice is None or (choice.answer == "unjudged" and choice.judge != NO_JUDGE)


def _offer(name: str, description: str, limit: int = _LONGEST_DESCRIPTION) -> str:
    return shortened(" ".join(as_data(f"{name} — {description or '(no description)'}").split()), limit)
