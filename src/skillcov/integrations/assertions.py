"""Assertions on a report. Each fails on what was not judged, and shows the evidence."""

from typing import Unpack

from msgspec.structs import replace

from skillcov.api import Report
from skillcov.api.options import GateOptions
from skillcov.masking import one_line
from skillcov.model.results import Level
from skillcov.reports.words import place


class Runs:
    """Checked runs. Each assertion returns them, so that assertions can be chained."""

    def __init__(self, report: Report) -> None:
        self.report = report

    def assert_loaded(self, *skills: str) -> "Runs":
        """Every run loaded each of `skills`."""
        __tracebackhide__ = True
        return self._assert_only(require=skills)

    def assert_not_loaded(self, *skills: str) -> "Runs":
        """Provably, no run tried to load any of `skills`."""
        __tracebackhide__ = True
        return self._assert_only(forbid=skills)

    def assert_following(self, level: Level = "mostly") -> "Runs":
        __tracebackhide__ = True
        return self._assert_only(min_following=level)

    def assert_coverage(self, percent: float) -> "Runs":
        __tracebackhide__ = True
        return self._assert_only(min_coverage=percent)

    def assert_no_violations(self, *, min_judged: float) -> "Runs":
        __tracebackhide__ = True
        return self._assert_only(max_violations=0, min_judged=min_judged)

    def assert_none_missed(self) -> "Runs":
        __tracebackhide__ = True
        return self._assert_only(max_missed=0)

    def assert_passed(self) -> "Runs":
        """The gates and cases that the check was given hold. With none there is no pass."""
        __tracebackhide__ = True
        return self._require_pass(self.report)

    def assert_followed(self, skill: str, constraint: str) -> "Runs":
        """Every run loaded `skill`; the rule with this id arose at least once, and was followed each time."""
        __tracebackhide__ = True
        self.assert_loaded(skill)
        analysis = self.report.analysis
        rules = {c.constraint.id: c for f in analysis.skills if f.skill.name == skill for c in f.constraints}
        if constraint not in rules:
            raise AssertionError(f"{skill} has no constraint `{constraint}`. It has: {', '.join(rules) or 'none'}")
        rule = rules[constraint]
        if rule.tally.followed and not (rule.tally.violated or rule.tally.undecided):
            return self
        paths = {trace.id: trace.path for trace in analysis.results.traces}
        lines = [f"{skill}: not shown to be followed: {one_line(rule.constraint.shall)}"]
        for verdict in rule.verdicts:
            path = paths[verdict.trace]
            lines.append(f"  {path}: {verdict.verdict}. {verdict.reason}")
            lines += [f"    {place(cited.file or path, cited.line)}  {cited.quote}" for cited in verdict.evidence]
        raise AssertionError("\n".join(lines))

    def _assert_only(self, **gates: Unpack[GateOptions]) -> "Runs":
        __tracebackhide__ = True
        if not any(value != () for value in gates.values()):
            raise TypeError("name at least one skill")
        results = self.report.results
        if results.cases:  # their expected loads are `assert_passed`'s business
            results = replace(results, cases=())
            results = replace(results, verdicts=tuple(verdict for verdict in results.verdicts if verdict.skill))
        gates["min_agreement"] = results.gates.min_agreement
        return self._require_pass(Report(results).gated(**gates))

    def _require_pass(self, report: Report) -> "Runs":
        __tracebackhide__ = True
        if not report.passed:
            *body, closing = report.text(full=len(report.results.traces) == 1).split("\n")
            raise AssertionError("\n".join([closing, "", *body]).rstrip())
        return self
