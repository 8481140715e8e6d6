"""What became of each constraint between two results."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Literal, TypeVar

from msgspec import Struct

from skillcov.analysis.figures import ConstraintFigures, SkillFigures, grouped
from skillcov.analysis.intervals import wilson
from skillcov.analysis.shares import Tally
from skillcov.analysis.summary import Analysis
from skillcov.analysis.written import written_expectations

Change = Literal[
    "newly_violated",
    "violated_more",
    "lost",
    "perhaps_newly_violated",
    "became_unjudged",
    "less_judged",
    "still_violated",
    "not_shown_fixed",
    "fixed",
    "gained",
    "newly_judged",
    "added",
    "removed",
]
REGRESSIONS: tuple[Change, ...] = ("newly_violated", "violated_more", "lost")
DOUBTS: tuple[Change, ...] = ("perhaps_newly_violated", "became_unjudged", "less_judged")
"""Changes that are regressions at the bad end of what was left undecided."""

_Item = TypeVar("_Item")


class RuleChange(Struct, frozen=True):
    skill: str
    before: ConstraintFigures | None
    after: ConstraintFigures | None
    changes: tuple[Change, ...]
    """Empty when nothing changed."""

    @property
    def latest(self) -> ConstraintFigures:
        figures = self.after or self.before
        assert figures is not None
        return figures


def rule_changes(before: Analysis, after: Analysis, partners: Sequence[Mapping[str, str]]) -> Iterator[RuleChange]:
    """`partners` gives, for each side, the key by which a trace is paired; both are empty for unpaired runs."""
    after_has_given = any(figures.skill.path for figures in after.skills)
    # What could not be read may hold the very run that covered a rule.
    complete = bool(after.results.traces) and not broken_records(after) and not after.results.loads_only
    old_skills, new_skills = ([*side.skills, *written_expectations(side)] for side in (before, after))
    for old, new in _matched(old_skills, new_skills, lambda s: s.skill.name, _declared_name):
        name = next(figures.skill.name for figures in (new, old) if figures)
        old_rules, new_rules = (figures.constraints if figures else () for figures in (old, new))
        for was, now in _matched(old_rules, new_rules, lambda rule: rule.constraint.id, _wording):
            if was and not now and not (new.skill.text if new else old and old.skill.path and after_has_given):
                # Nobody took the rule out: its skill was not loaded, or its text is not known.
                now = ConstraintFigures(was.constraint, Tally(unjudged=new.runs if new else 0), ())
            changes = tuple(_changes(was, now, partners, complete))
            yield RuleChange(name, was, now, changes)


def broken_records(analysis: Analysis) -> int:
    """Files that could not be read, and runs that crashed, timed out on a case, or have a cut or damaged record."""
    return analysis.evaluation.unread + sum(
        trace.ending in ("cut", "crashed")
        or (trace.ending != "finished" and bool(trace.case))
        or "damage" in trace.blind
        for trace in analysis.results.traces
    )


def _declared_name(figures: SkillFigures) -> str:
    return next(iter(figures.skill.aliases), figures.skill.name)


def _wording(rule: ConstraintFigures) -> tuple[str, ...]:
    return tuple(" ".join(text.casefold().split()) for text in (rule.constraint.when, rule.constraint.shall))


def _matched(
    old: Sequence[_Item], new: Sequence[_Item], *keys: Callable[[_Item], Hashable]
) -> list[tuple[_Item | None, _Item | None]]:
    """Pairs by the first key, then what is left by the next."""
    left = dict(enumerate(old))
    found: dict[int, _Item] = {}
    for key in keys:
        waiting = grouped(reversed(left), lambda index: key(left[index]))  # noqa: B023
        for index, item in enumerate(new):
            if index not in found and (candidates := waiting.get(key(item))):
                found[index] = left.pop(candidates.pop())
    return [*((found.get(index), item) for index, item in enumerate(new)), *((item, None) for item in left.values())]


def _changes(
    was: ConstraintFigures | None, now: ConstraintFigures | None, partners: Sequence[Mapping[str, str]], complete: bool
) -> Iterator[Change]:
    if now is None:
        yield "removed"
        return
    old, new = was.tally if was else Tally(), now.tally
    if was is None:
        yield "added"
    if new.violated and old.violated:
        worse = wilson(new.violated, new.pairs)[0] > wilson(old.violated + old.undecided, old.pairs)[1]
        yield "violated_more" if worse else "still_violated"
    elif new.violated:
        # It is new only if the runs left undecided before cannot have hidden as many.
        hidden = old.undecided and old.undecided * new.pairs >= new.violated * old.pairs
        yield "perhaps_newly_violated" if hidden else "newly_violated"
    elif was and old.violated:
        yield "fixed" if _is_fixed(was, now, partners) else "not_shown_fixed"
    if old.covered and not new.covered:
        yield "became_unjudged" if new.unjudged or not complete else "lost"
    elif new.covered and not old.covered:
        yield "newly_judged" if old.unjudged else "gained"
    if old.pairs and not old.undecided and new.undecided and not new.violated and (new.covered or not old.covered):
        yield "less_judged"


def _is_fixed(was: ConstraintFigures, now: ConstraintFigures, partners: Sequence[Mapping[str, str]]) -> bool:
    """Followed, with nothing undecided; and where runs are paired, in each task that broke it."""
    old_keys, new_keys = partners
    broke = {old_keys[v.trace] for v in was.verdicts if v.verdict == "violated" and v.trace in old_keys}
    keeps = {new_keys.get(v.trace) for v in now.verdicts if v.verdict == "followed"}
    return bool(now.tally.followed) and not now.tally.undecided and broke <= keeps
