"""From cases to trial folders: which runs are wanted, which exist already, and how many may still be made."""

from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from msgspec import Struct

from skillcov.cases.matching import prompt_digest
from skillcov.model.skill import Skill
from skillcov.reports.words import counted
from skillcov.running import store
from skillcov.running.case_files import FiledCase
from skillcov.running.inputs import Bundle, case_bundle, skill_bundle
from skillcov.running.pool import run_trials
from skillcov.running.task import Agent, digest
from skillcov.running.trial import Trial

_DENIALS_NAMED = 5


class Plan(Struct, frozen=True, kw_only=True):
    out: Path
    repeats: int | None
    """None: once, and three times for a case of a trigger set."""
    baseline: bool
    jobs: int
    timeout: float
    fresh: bool
    withheld: tuple[Path, ...]
    """Files and folders that no agent may see."""

    def repeats_of(self, filed: FiledCase) -> int:
        return self.repeats or (3 if filed.case.trigger else 1)


class Runner:
    def __init__(
        self, agent: Agent, skills: Sequence[Skill], plan: Plan, scratch: Path, notify: Callable[[str], None]
    ) -> None:
        self.plan = plan
        self.made = 0
        """Runs that were started, over all calls."""
        self._agent, self._notify = agent, notify
        self._folders = (scratch / str(number) for number in count())
        self._names = tuple(dict.fromkeys(name for skill in skills for name in (skill.name, *skill.aliases)))
        self._skills = skill_bundle(skills, plan.withheld, next(self._folders))

    def run(self, cases: Sequence[FiledCase], most: int | None) -> dict[Path, str]:
        """Every trial of the cases, with its case's id. Those past the `most` new runs stay as never run."""
        plan = self.plan
        # Every case's files are checked before any run is paid for.
        bundles = [case_bundle(one.case, one.file, plan.withheld, next(self._folders)) for one in cases]
        with store.opened(plan.out, self._notify):
            trials, wanted = self._reserve(cases, bundles)
            due = wanted[:most]
            self._announce(len(due), len(trials) - len(wanted), len(wanted) - len(due))
            self._carry_out(due)
        self._warn_of_denials(trials)
        return trials

    def _reserve(self, cases: Sequence[FiledCase], bundles: Sequence[Bundle]) -> tuple[dict[Path, str], list[Trial]]:
        """Also gives the trials that are still to be made: each case's first before any case's second."""
        plan = self.plan
        trials: dict[Path, str] = {}
        wanted: list[tuple[int, Trial]] = []
        for filed, files in zip(cases, bundles, strict=True):
            case, repeats = filed.case, plan.repeats_of(filed)
            mark = prompt_digest(case)
            # A case in which the skill should stay away shows nothing about what the skill changes.
            for baseline in (False, True) if plan.baseline and not (case.forbid or case.expect_none) else (False,):
                facts = store.Facts(
                    case=case.id, task=case.id, baseline=baseline, prompt=case.prompt, prompt_digest=mark
                )
                skills = self._names if baseline else self._skills.digest
                fingerprint = digest(case.id, case.prompt, files.digest, skills, self._agent.identity)
                group = store.group_folder(plan.out, facts, fingerprint)
                folders = store.finished_trials(group)[: 0 if plan.fresh else repeats]
                for repeat in range(len(folders), repeats):
                    folders.append(folder := store.reserve(group, facts))
                    trial = Trial(
                        folder=folder, facts=facts, files=files.folder, skills=self._skills.folder, names=self._names
                    )
                    wanted.append((repeat, trial))
                trials |= dict.fromkeys(folders, case.id)
        return trials, [trial for _, trial in sorted(wanted, key=lambda entry: entry[0])]

    def _announce(self, due: int, reused: int, left: int) -> None:
        notes = (f"; {reused:,} finished earlier" * bool(reused), f"; {left:,} past --max-runs" * bool(left))
        work = f"Making {counted(due, 'run')}" if due else "No run to make"
        self._notify(f"{work} in {self.plan.out}{''.join(notes)}.")

    def _carry_out(self, trials: Sequence[Trial]) -> None:
        numbers = count(1)

        def ended(trial: Trial, facts: store.Facts) -> None:
            outcome = f"{facts.error} ({trial.folder})" if facts.error else "finished"
            self._notify(f"[{next(numbers)}/{len(trials)}] case {facts.case}{' baseline' * facts.baseline}: {outcome}")

        self.made += len(trials)
        run_trials(trials, self._agent, self.plan.jobs, self.plan.timeout, ended)

    def _warn_of_denials(self, trials: dict[Path, str]) -> None:
        denied = list(dict.fromkeys(call for facts in map(store.read_facts, trials) if facts for call in facts.denied))
        if denied:
            self._notify(
                f"The agent's permission checks refused {counted(len(denied), 'call')}, so it may have broken rules "
                f"that it meant to keep: {'; '.join(denied[:_DENIALS_NAMED])}. Allow commands with --allow-command."
            )
