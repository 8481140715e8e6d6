"""From results to what to do next: cases for the gaps, and a patch for the rules that agents broke."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import msgspec

from skillcov.api.checking import check
from skillcov.api.options import Options, PathLike, judge_from, notify_from, paths, refuse_unknown
from skillcov.api.recordings import Traces
from skillcov.api.report import Report, combine, read_results
from skillcov.errors import UsageError
from skillcov.llm import Asker, JudgeOptions
from skillcov.model.results import SkillResult
from skillcov.model.skill import Skill
from skillcov.skills import find_skills

if TYPE_CHECKING:
    from skillcov.running.drafting import NewCase
    from skillcov.running.strengthening import Strengthened

_EVIDENCE_SHOWN = 3


class Gaps:
    """`gaps` holds each uncovered constraint, ranked; `cover` the smallest set of cases that keeps the coverage."""

    def __init__(self, report: Report, judge: JudgeOptions, notify: Callable[[str], None]) -> None:
        from skillcov.analysis.gaps import find_gaps
        from skillcov.analysis.gaps_cover import smallest_cover

        self.report = report
        self.gaps = find_gaps(report.analysis)
        self.cover = smallest_cover(report.analysis)
        self._judge, self._notify = judge, notify

    def text(self, *, full: bool = False) -> str:
        import click

        from skillcov.reports.gaps import render

        return click.unstyle(render(self.report.analysis, self.gaps, self.cover, full=full))

    def write_cases(self, file: PathLike) -> list["NewCase"]:
        """Write cases for the scenario gaps to a new `evals.json`. With none to write, no file is made."""
        from skillcov.running.case_files import next_number
        from skillcov.running.drafting import refuse_existing, save
        from skillcov.running.new_cases import new_cases

        refuse_existing(Path(file))
        asker = Asker(self._judge, self._notify) if self._judge.active else None
        new = new_cases(self.report.analysis, asker, self._notify)
        if self._judge.estimate or (self._judge.requests and _holds_requests(Path(self._judge.requests))):
            return []  # drafts would take the place of the cases that are still to come
        if new:
            save(Path(file), new, next_number(self.report.results.cases))
        return new


class Patch:
    """Restated rules for each skill that had one broken. Nothing is changed before `apply`."""

    def __init__(self, report: Report, parts: list["Strengthened"], notes: list[str]) -> None:
        from skillcov.running.patches import base_of

        self.report = report
        self.restated = tuple(one for part in parts for one in part.restated)
        self.changes = tuple(change for part in parts for change in part.changes)
        self.notes = tuple(notes)
        """On broken rules that could not be restated."""
        self.folder = base_of(self.changes)
        """Where the patch applies."""

    @property
    def data(self) -> bytes:
        """A unified diff under its evidence. Empty when there is nothing to change."""
        from skillcov.running.patches import unified

        head = "".join(f"# {line}\n" for line in self._evidence()).encode() if self.changes else b""
        return head + b"".join(unified(change, self.folder) for change in self.changes)

    def apply(self) -> None:
        from skillcov.running.patches import apply

        apply(self.changes)

    def _evidence(self) -> Iterator[str]:
        from skillcov.masking import excerpt
        from skillcov.reports.words import Evidence, with_verdict

        evidence = Evidence(self.report.results)
        for one in self.restated:
            tally = one.rule.tally
            yield excerpt(f"{one.skill}: {one.text} Violated in {tally.violated} of {tally.covered} decided runs:", 600)
            for verdict in with_verdict(one.rule, "violated")[:_EVIDENCE_SHOWN]:
                yield f"  {excerpt(evidence.of(verdict), 600)}"


def gaps(source: Report | Traces | None = None, **options: Unpack[Options]) -> Gaps:
    """The uncovered constraints of a report, of saved results, or of traces, which are checked with `options`."""
    judge = judge_from(options)
    saved = _saved(source)
    if saved is None and judge.requests:
        remedy = "Save the results with `skillcov check --json FILE`, and give that file."
        raise UsageError("one requests file cannot serve for both the verdicts and the new cases", remedy=remedy)
    return Gaps(_report(source, saved, options), judge, notify_from(options))


def strengthen(source: Report | Traces | None = None, **options: Unpack[Options]) -> Patch:
    """A patch that restates, at the top of each skill, the rules that were violated, the most often violated first."""
    from skillcov.running.strengthening import strengthen_skill

    report = _report(source, _saved(source), options)
    given = {skill.name: skill for skill in find_skills(paths(options.get("skills")))}
    parts, notes = [], []
    for figures in report.analysis.skills:
        name = figures.skill.name
        if not figures.tally.violated:
            continue
        if skill := given.get(name) or (None if given else _on_disk(figures.skill)):
            parts.append(part := strengthen_skill(figures, skill, paths(options.get("constraints"))))
            notes += [f"{name}: the rule `{rule}` has changed since these runs." for rule in part.outdated]
        else:
            notes.append(f"{name}: rules were broken, but its SKILL.md is not at hand. Give it with --skills.")
    return Patch(report, parts, notes)


def _holds_requests(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


class _ResultsMark(msgspec.Struct):
    format: int
    verdicts: msgspec.Raw


def _saved(source: Report | Traces | None) -> Report | None:
    """None for traces."""
    if source is None or isinstance(source, Report):
        return source
    items = source if isinstance(source, list | tuple) else [source]
    files = [item for item in items if isinstance(item, str | os.PathLike) and _holds_results(Path(item))]
    if files and len(files) < len(items):
        raise UsageError("saved results cannot be mixed with traces", file=files[0], remedy="Give one or the other.")
    return None if not files else combine(files) if files[1:] else read_results(files[0])


def _holds_results(path: Path) -> bool:
    from skillcov.traces.storage import peek

    try:
        if not path.is_file() or path.suffix.lower() == ".jsonl":
            return False
        if peek(str(path), 20).startswith(b'{"format":'):  # even if it is cut short
            return True
        return bool(msgspec.json.decode(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), type=_ResultsMark))
    except (OSError, msgspec.MsgspecError, UnicodeError, RecursionError):
        return False


def _report(source: Report | Traces | None, saved: Report | None, options: Options) -> Report:
    refuse_unknown(options, Options.__optional_keys__)
    report = source if isinstance(source, Report) else check(source, **options) if saved is None else saved
    if saved is not None and judge_from(options).active:
        notify = notify_from(options)
        notify("Saved verdicts are not judged again. For that, give the traces, or use `skillcov check --judge`.")
    if report.results.loads_only:
        raise UsageError("`skillcov loads` judges no rule", remedy="Give the results of `skillcov check` or `run`.")
    return report


def _on_disk(result: SkillResult) -> Skill | None:
    return find_skills([Path(result.path)])[0] if result.path and Path(result.path).is_file() else None
