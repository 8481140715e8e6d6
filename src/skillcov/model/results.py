"""Everything that a check found: enough to redraw each report without the traces."""

from typing import Literal

from msgspec import Struct

from skillcov.model.case import Case
from skillcov.model.load import Choice, Load
from skillcov.model.skill import Constraint, Document
from skillcov.model.trace import Blind, Ending, Problem, Rejection, Run, is_whole

FORMAT = 1

CHECKS = "checks"
NO_JUDGE = "skillcov"
"""In `Verdict.judge`: the pair cannot be judged at all, so no model is asked either."""
OTHER_VERSION = "the rule is not in the version of the skill that ran"

Outcome = Literal["followed", "violated", "not_triggered", "no_evidence", "unjudged"]
Level = Literal["fully", "mostly", "partially", "minimally", "not"]


class Citation(Struct, frozen=True, omit_defaults=True, gc=False):
    event: int
    line: int
    quote: str
    """Masked and short."""
    file: str = ""
    """Set when the event is not in the trace's main file."""


class Verdict(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """For one constraint and one trace that loaded its skill."""

    trace: str
    skill: str
    """Empty for a case's written expectation, whose `constraint` is `<case id>/<number from 1>`."""
    constraint: str
    verdict: Outcome
    reason: str = ""
    """Always set for `unjudged` and `no_evidence`, from few wordings, so that reports can count by reason."""
    judge: str = ""
    """`checks`, or the model's name."""
    evidence: tuple[Citation, ...] = ()
    unread: bool = False
    """The agent read only part of the skill, and never these lines."""


class Step(Struct, frozen=True, omit_defaults=True, gc=False):
    """One event of a timeline."""

    event: int
    line: int
    kind: str
    text: str
    tool: str = ""
    failed: bool = False
    actor: str = ""


class TraceResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    path: str
    format: str
    ending: Ending
    loads: tuple[Load, ...]
    missed: tuple[str, ...]
    """Skills on offer that fitted the request and were never loaded. Empty is no all-clear: see `missed_unjudged`."""
    missed_reasons: dict[str, str] = {}
    missed_unjudged: str = ""
    """Why more skills than `missed` may have been missed. Empty when each skill on offer was judged."""
    loading_none: Choice | None = None
    """For a run that loaded nothing: was that right?"""
    run: Run = Run()
    blind: tuple[Blind, ...] = ()
    request: str = ""
    """The start of the first request, masked."""
    case: str = ""
    offered: tuple[str, ...] | None = None
    """The names in the trace's catalog. None when none was recorded."""
    rejected: tuple[Rejection, ...] = ()
    events: int = 0
    timeline: tuple[Step, ...] = ()
    """Every event of a short run. Of a long one: the requests, loads and cited events, with their neighbours."""

    @property
    def whole(self) -> bool:
        return is_whole(self.ending, self.blind)

    @property
    def loaded(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(load.skill for load in self.loads if load.status == "loaded"))


class SkillResult(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    constraints: tuple[Constraint, ...]
    """Each with the check that was used, compiled or written."""
    text: str = ""
    """SKILL.md, masked. Empty when neither a file nor a trace held it."""
    path: str = ""
    """Of SKILL.md. Empty for a skill that was not given, and is known only from traces."""
    aliases: tuple[str, ...] = ()
    references: tuple[Document, ...] = ()
    constraints_path: str = ""
    """Empty when the constraints were extracted on the spot."""
    stale: tuple[str, ...] = ()


class Gates(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What must hold. The cases' expected loads are gates too."""

    require: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    min_coverage: float | None = None
    min_following: Level | None = None
    max_violations: int | None = None
    min_judged: float | None = None
    max_missed: int | None = None
    min_agreement: float | None = None
    """Gates that rest on verdicts are incomplete until each judge has agreed with labels this often, in percent."""

    @property
    def any_set(self) -> bool:
        """`min_agreement` only qualifies the others."""
        return self != Gates(min_agreement=self.min_agreement)


class Agreement(Struct, frozen=True, kw_only=True):
    """How a judge did against labels, from `skillcov calibrate`."""

    judge: str
    pairs: int
    agreed: int
    low: float
    """The lower end of the 95% interval, in percent. It is what `min_agreement` is held against."""


class Spend(Struct, frozen=True, kw_only=True):
    """What a model judge used."""

    judge: str
    requests: int = 0
    cached: int = 0
    """Requests answered from our own cache, for nothing."""
    failed: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """US dollars. None when the model's price is not known."""


class Results(Struct, frozen=True, kw_only=True, omit_defaults=True):
    format: int
    version: str
    """Of skillcov."""
    traces: tuple[TraceResult, ...]
    skills: tuple[SkillResult, ...]
    verdicts: tuple[Verdict, ...]
    loads_only: bool = False
    """From `skillcov loads`: nothing but loading was looked at."""
    gates: Gates = Gates()
    cases: tuple[Case, ...] = ()
    problems: tuple[Problem, ...] = ()
    passed_over: int = 0
    """Files in folders that were plainly no traces."""
    agreements: tuple[Agreement, ...] = ()
    spend: tuple[Spend, ...] = ()

    def constraints(self) -> dict[tuple[str, str], Constraint]:
        """By a verdict's `skill` and `constraint`, the cases' expectations included."""
        of_skills = {(skill.name, rule.id): rule for skill in self.skills for rule in skill.constraints}
        return of_skills | {("", rule.id): rule for case in self.cases for rule in case.constraints}
