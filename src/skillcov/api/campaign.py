"""Rounds of running and checking: first the user's cases, then new ones for the gaps until a coverage is reached."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from skillcov.analysis.merging import merge
from skillcov.api.checking import check
from skillcov.api.options import Options, judge_from
from skillcov.api.report import Report
from skillcov.judging.examiner import EMPTY
from skillcov.llm import Asker, JudgeOptions
from skillcov.llm.options import DEFAULT_DOLLARS, DEFAULT_TOKENS
from skillcov.model.results import Spend
from skillcov.model.skill import Skill
from skillcov.reports.words import counted
from skillcov.running import drafting, store
from skillcov.running.case_files import FiledCase, entry_of, gather, next_number, write_entries
from skillcov.running.new_cases import new_cases
from skillcov.running.runner import Runner

EXTRA_RUNS = 20
"""The budget for new cases, where none is given."""
_CASES_A_ROUND = 5
"""Few, since one run often closes more gaps than it was aimed at."""


class Campaign:
    def __init__(
        self, runner: Runner, skills: Sequence[Skill], options: Options, scratch: Path, notify: Callable[[str], None]
    ) -> None:
        self._runner, self._skills, self._options, self._notify = runner, skills, options, notify
        self._joined = scratch / "cases.json"
        self._cases: list[FiledCase] = []
        self._trials: dict[Path, str] = {}
        self._spent: list[Spend] = []

    def run(self, cases: Sequence[FiledCase], most: int | None) -> Report:
        """The report is on these cases and all earlier ones."""
        self._trials |= self._runner.run(cases, most)
        self._cases += cases
        return self._check()

    def pursue(self, report: Report, target: float, budget: int | None) -> Report:
        runner = self._runner
        budget = budget or runner.made + EXTRA_RUNS
        runs_each = (runner.plan.repeats or 1) * (1 + runner.plan.baseline)
        number = next_number([filed.case for filed in self._cases])
        tried: list[str] = []
        stop = ""
        while not stop and (short := _short_of(report, target)):
            most = min((budget - runner.made) // runs_each, _CASES_A_ROUND)
            if most < 1:
                stop = f"the budget of {counted(budget, 'run')} is spent; raise --max-runs"
            elif not any(trace.ending == "finished" for trace in report.results.traces):
                stop = "no run has finished"
            elif new := self._new_cases(report, short, most, tried):
                file = runner.plan.out / "new-cases" / store.stamp() / "evals.json"
                drafting.save(file, new, number)
                self._notify(f"Coverage is {report.analysis.coverage}. Wrote {counted(len(new), 'case')} to {file}.")
                cases = gather([file], self._skills)
                number += len(cases)
                tried += [filed.case.prompt for filed in cases]
                report = self._without_duds(self.run(cases, budget - runner.made), cases)
            else:
                stop = "no further case can be made for the gaps that are left; see `skillcov gaps`"
        if stop:
            self._notify(f"Stopped at a coverage of {report.analysis.coverage}: {stop}.")
        return Report(replace(report.results, spend=self._total_spend()))

    def _new_cases(self, report: Report, skills: list[str], most: int, tried: list[str]) -> list[drafting.NewCase]:
        judge = self._judge()
        # Batch files and an estimate are for the verdicts: a loop cannot wait for their replies.
        live = judge.judge and not (judge.requests or judge.replies or judge.estimate)
        asker = Asker(judge, self._notify) if live else None
        new = new_cases(report.analysis, asker, self._notify, most=most, skills=skills, tried=tried)
        self._spent += [asker.spend] if asker else []
        return new

    def _without_duds(self, report: Report, new: Sequence[FiledCase]) -> Report:
        """A made-up request that loads nothing is a poor case, and no fault of the skill."""
        traces = [trace for trace in report.results.traces if trace.loads or not trace.whole]
        duds = {filed.case.id for filed in new} - {trace.run.case for trace in traces}
        if not duds:
            return report
        self._notify(f"Left out new cases that loaded no skill: {', '.join(sorted(duds))}.")
        self._cases = [filed for filed in self._cases if filed.case.id not in duds]
        self._trials = {trial: case for trial, case in self._trials.items() if case not in duds}
        return self._check()

    def _check(self) -> Report:
        write_entries(self._joined, [entry_of(filed.case) for filed in self._cases])
        options: Options = {**self._options, "cases": self._joined, "judge": self._judge()}
        report = check(list(self._trials), **options)
        self._spent += report.results.spend
        return report

    def _judge(self) -> JudgeOptions:
        """With what is left of its budget, which is for all the rounds together."""
        judge = judge_from(self._options)
        if not self._spent:
            return judge
        dollars = DEFAULT_DOLLARS if judge.budget is None else judge.budget
        if any(spend.cost for spend in self._spent):
            judge = replace(judge, budget=max(dollars - sum(spend.cost or 0 for spend in self._spent), 0))
        if judge.max_tokens is not None or any(spend.cost is None for spend in self._spent):
            tokens = DEFAULT_TOKENS if judge.max_tokens is None else judge.max_tokens
            used = sum(spend.input_tokens + spend.output_tokens for spend in self._spent)
            judge = replace(judge, max_tokens=max(tokens - used, 0))
        return judge

    def _total_spend(self) -> tuple[Spend, ...]:
        return merge([replace(EMPTY, spend=tuple(self._spent))]).spend


def _short_of(report: Report, target: float) -> list[str]:
    given = (figures for figures in report.analysis.skills if figures.skill.path)
    return [figures.skill.name for figures in given if figures.coverage.at_least(target) != "held"]
