"""Asking a model about choosing: was each load fitting, and was a fitting skill missed?"""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from skillcov.judging.model.prompts import MISSED, SELECTION, Fit, Needs
from skillcov.judging.model.record import Record, fitted, shortened, size
from skillcov.judging.model.verification import MISQUOTED, quotes_from
from skillcov.judging.selection.offers import only_for_users
from skillcov.llm import Ask, Failure, JudgeOptions, Request, as_data
from skillcov.masking import excerpt, mask
from skillcov.model.gaps import absence_doubt
from skillcov.model.load import Choice, Load
from skillcov.model.results import CHECKS, NO_JUDGE, TraceResult
from skillcov.model.skill import Skill
from skillcov.model.trace import Trace
from skillcov.skills import by_any_name, plain_name

NO_REQUEST = "the user's request is not recorded"
NO_OFFER = "no skills are known to have been on offer"
UNSURE = "the model was unsure"
UNRESOLVED = "an attempt to load a fitting skill has no recorded outcome"
PART_OF_REQUEST = "the requests are beyond the model's context"

_NOT_THE_AGENTS_CHOICE = ("slash", "mention", "preload")
_LONGEST_DESCRIPTION = 1024
_SKILLS_AT_ONCE = 40
_INSTRUCTIONS_ROOM = 2000


class Chooser:
    def __init__(self, skills: Mapping[str, Skill], options: JudgeOptions) -> None:
        self._skills = by_any_name(skills.values())
        self._given = [skill for skill in skills.values() if skill.path]
        self._half = (options.prompt_size - _INSTRUCTIONS_ROOM) // 2

    def judge(self, record: Record, result: TraceResult, ask: Ask) -> TraceResult:
        """The checks go by shared words here, so their answers stand only where the model gives none."""
        loads = tuple(replace(load, selection=self._best_selection(record, load, ask)) for load in result.loads)
        answers, doubt = self._needs(record, result, ask)
        missed = {name: result.missed_reasons.get(name, "") for name in result.missed}
        missed = {name: reason for name, reason in missed.items() if self._key(name) not in map(self._key, answers)}
        missed |= {name: choice.reason for name, choice in answers.items() if choice.answer == "yes"}
        unjudged = doubt.reason if doubt and result.missed_unjudged else ""
        none = result.loading_none
        if not result.loaded:
            if fitting := next((choice for choice in answers.values() if choice.answer == "yes"), None):
                none = Choice("no", excerpt(f"it missed {', '.join(missed)}", 300), fitting.judge)
            elif not missed and unjudged:
                none = doubt
            elif not missed:
                judge = next((choice.judge for choice in answers.values() if not doubt), CHECKS)
                none = Choice("yes", "no skill on offer fits the request", judge)
        return replace(
            result,
            loads=loads,
            missed=tuple(missed),
            missed_reasons=missed,
            missed_unjudged=unjudged,
            loading_none=none,
        )

    def _best_selection(self, record: Record, load: Load, ask: Ask) -> Choice | None:
        if load.selection and load.route in _NOT_THE_AGENTS_CHOICE:
            return load.selection
        choice = self._selection(record, load, ask)
        decided = load.selection and load.selection.answer != "unjudged"
        return load.selection if decided and choice.answer == "unjudged" else choice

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
        if answer.value.answer != "unsure" and not quotes_from(answer.value.quote, record, view):
            return Choice("unjudged", MISQUOTED, answer.judge)
        reason = excerpt(answer.value.reason, 300)
        if answer.value.answer == "yes":
            return Choice("yes", reason, answer.judge)
        if answer.value.answer == "no" and not view.partial:
            return Choice("no", reason, answer.judge)
        return Choice("unjudged", PART_OF_REQUEST if view.partial else UNSURE, answer.judge)

    def _needs(self, record: Record, result: TraceResult, ask: Ask) -> tuple[dict[str, Choice], Choice | None]:
        """Whether the run called for each skill that it did not load, and why some have no answer."""
        trace = record.trace
        offers = self._offers(trace)
        if gap := absence_doubt(trace):
            return {}, Choice("unjudged", gap, NO_JUDGE)
        if not any(map(record.is_request, range(len(trace.events)))):
            return {}, Choice("unjudged", NO_REQUEST, NO_JUDGE)
        if not self._given and trace.catalog is None:
            return {}, Choice("unjudged", NO_OFFER, NO_JUDGE)
        settled = {self._key(name) for name in result.loaded}
        unresolved = {self._key(load.skill) for load in result.loads if load.status == "unresolved"}
        view = record.outline(len(trace.events), self._half)
        loaded = fitted("\n".join(_offer(n, self._description(self._key(n)), 200) for n in result.loaded), 1500)
        opening = f"⟦skills that were loaded⟧\n{loaded or 'none'}\n⟦end of skills that were loaded⟧\n"
        answers: dict[str, Choice] = {}
        doubt = NO_REQUEST if "request" in trace.blind else PART_OF_REQUEST if view.partial else ""
        sees_all = not doubt
        for batch in self._batches([offer for key, offer in offers.items() if key not in settled], size(opening)):
            listed = "\n".join(f"⟦skill {number}⟧ {_offer(*offer)}" for number, offer in enumerate(batch, 1))
            question = f"{opening}⟦skills⟧\n{listed}\n⟦end of skills⟧\nAnswer for each of these {len(batch)} skills."
            answer = ask(Request(instructions=MISSED, context=view.text, question=question, reply=Needs))
            if answer.value is None or not all(0 < need.skill <= len(batch) for need in answer.value.skills):
                doubt = (Failure.MALFORMED if answer.value else answer.failure).value
                continue
            for number, (name, _) in enumerate(batch, 1):
                needs = {need.answer: need for need in answer.value.skills if need.skill == number}
                if needs.keys() == {"no"} and sees_all:
                    answers[mask(name)] = Choice("no", "", answer.judge)
                elif needs.keys() != {"yes"}:
                    doubt = doubt or UNSURE
                elif not quotes_from(needs["yes"].quote, record, view):
                    doubt = MISQUOTED
                elif self._key(name) in unresolved:
                    doubt = UNRESOLVED
                else:
                    answers[mask(name)] = Choice("yes", excerpt(needs["yes"].reason, 300), answer.judge)
        return answers, Choice("unjudged", doubt) if doubt else None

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
            hidden = trace.catalog is None and skill and only_for_users(skill)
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


def _offer(name: str, description: str, limit: int = _LONGEST_DESCRIPTION) -> str:
    return shortened(" ".join(as_data(f"{name} — {description or '(no description)'}").split()), limit)
