"""How far each judge agrees with labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from skillcov.analysis.intervals import wilson
from skillcov.errors import UsageError
from skillcov.files import read_text
from skillcov.judging.labels import VERDICTS, Label, Pair, PairFinder
from skillcov.model.results import NO_JUDGE, Agreement, Results, Verdict
from skillcov.version import __version__

FORMAT = 1
_COVERED = ("followed", "violated")


class Rate(Struct, frozen=True):
    """`count` of `total`, with Wilson's 95% interval in percent."""

    count: int
    total: int
    low: float
    high: float

    @classmethod
    def of(cls, count: int, total: int) -> "Rate":
        low, high = wilson(count, total)
        return cls(count, total, 100 * low, 100 * high)


class Kappa(Struct, frozen=True):
    value: float
    low: float
    high: float


class Disagreement(Struct, frozen=True):
    path: str
    skill: str
    constraint: str
    label: str
    verdict: str
    reason: str


class JudgeFigures(Struct, frozen=True, kw_only=True):
    judge: str
    decided: Rate
    """Of the labelled pairs that were put to this judge."""
    agreement: Rate
    """Of those that it decided."""
    kappa: Kappa | None
    """None when there is nothing to measure, or both sides always gave the one same answer."""
    covered_agreement: Rate
    """On whether the pair is covered at all."""
    covered_kappa: Kappa | None
    violations_caught: Rate
    """Of the pairs labelled violated, decided or not."""
    violations_passed: Rate
    confusion: dict[str, dict[str, int]]
    """By label, then by verdict."""
    disagreements: tuple[Disagreement, ...]


class Unused(Struct, frozen=True):
    """A label that counts for no judge."""

    file: str
    line: int
    reason: str


class Calibration(Struct, frozen=True, kw_only=True):
    format: int
    version: str
    labels: int
    pairs: int
    """Those with a label that counts. Labels that repeat each other count once."""
    judges: tuple[JudgeFigures, ...]
    unused: tuple[Unused, ...]


def calibrate(all_results: Sequence[Results], labels: Sequence[Label]) -> Calibration:
    verdicts = _verdicts_by_judge(all_results)
    judged = {pair for by_pair in verdicts.values() for pair in by_pair}
    truth, unused = _settled(labels, PairFinder(all_results), judged)
    paths = {trace.id: trace.path for results in all_results for trace in results.traces}
    judges = tuple(
        _figures(judge, [(label, by_pair[pair]) for pair, label in truth.items() if pair in by_pair], paths)
        for judge, by_pair in sorted(verdicts.items())
    )
    unused.sort(key=lambda label: (label.file, label.line))
    return Calibration(
        format=FORMAT, version=__version__, labels=len(labels), pairs=len(truth), judges=judges, unused=tuple(unused)
    )


def kappa(answers: Sequence[tuple[object, object]]) -> Kappa | None:
    """Cohen's. Its interval is that of the agreement with chance held fixed, so few pairs never look certain."""
    total = len(answers)
    firsts, seconds = Counter(first for first, _ in answers), Counter(second for _, second in answers)
    alike = sum(count * seconds[answer] for answer, count in firsts.items())
    if alike == total**2:
        return None
    chance = alike / total**2
    agreed = sum(first == second for first, second in answers)
    return Kappa(*(max((share - chance) / (1 - chance), -1.0) for share in (agreed / total, *wilson(agreed, total))))


def read_agreements(path: Path) -> tuple[Agreement, ...]:
    """From the file that `skillcov calibrate --json` wrote."""
    remedy = "Give a file that `skillcov calibrate --json` wrote."
    text = read_text(path)
    try:
        version = msgspec.json.decode(text, type=_Header).format
        if version != FORMAT:
            message = f"the calibration is of format {version}, and this skillcov reads format {FORMAT}"
            raise UsageError(message, file=path, remedy="Upgrade skillcov, or calibrate again.")
        judges = msgspec.json.decode(text, type=Calibration).judges
    except (msgspec.MsgspecError, RecursionError) as error:
        raise UsageError(f"this is no calibration ({error})", file=path, remedy=remedy) from None
    counts = {figures.judge: (figures.agreement.count, figures.agreement.total) for figures in judges}
    if len(counts) < len(judges) or not all(0 <= agreed <= pairs < 2**53 for agreed, pairs in counts.values()):
        raise UsageError("the calibration's counts do not add up", file=path, remedy="Calibrate again.")
    return tuple(
        Agreement(judge=judge, pairs=pairs, agreed=agreed, low=Rate.of(agreed, pairs).low)
        for judge, (agreed, pairs) in counts.items()
        if pairs
    )


class _Header(Struct):
    format: int | float | str


def _verdicts_by_judge(all_results: Iterable[Results]) -> dict[str, dict[Pair, Verdict]]:
    """A pair counts once for a judge, however many files repeat it."""
    judges: dict[str, dict[Pair, Verdict]] = defaultdict(dict)
    for results in all_results:
        for new in results.verdicts:
            if new.judge == NO_JUDGE:
                continue
            pair = (new.trace, new.skill, new.constraint)
            old = judges[new.judge].setdefault(pair, new)
            if old.verdict == "unjudged":
                judges[new.judge][pair] = new
            elif new.verdict not in (old.verdict, "unjudged"):
                message = f"the results hold two verdicts of `{new.judge}` on {new.constraint} in the trace {new.trace}"
                raise UsageError(message, remedy="Calibrate each file by itself.")
    return judges


def _settled(labels: Iterable[Label], finder: PairFinder, judged: set[Pair]) -> tuple[dict[Pair, str], list[Unused]]:
    by_pair: dict[Pair, list[Label]] = defaultdict(list)
    unused = []
    for label in labels:
        found = finder.find(label)
        if isinstance(found, str):
            unused.append(Unused(label.file, label.line, found))
        elif label.verdict not in VERDICTS:
            unused.append(Unused(label.file, label.line, "marked unsure" if label.verdict else "left empty"))
        elif found not in judged:
            unused.append(Unused(label.file, label.line, "the pair was put to no judge"))
        else:
            by_pair[found].append(label)
    truth = {}
    for pair, group in by_pair.items():
        if len({answer for x in group for answer in (x.verdict, x.second_verdict) if answer in VERDICTS}) == 1:
            truth[pair] = group[0].verdict
        else:
            unused += [Unused(label.file, label.line, "the labels of this pair disagree") for label in group]
    return truth, unused


def _figures(judge: str, labelled: Sequence[tuple[str, Verdict]], paths: dict[str, str]) -> JudgeFigures:
    counts = Counter((label, verdict.verdict) for label, verdict in labelled)
    decided = [(label, verdict.verdict) for label, verdict in labelled if verdict.verdict != "unjudged"]
    covered = [(label in _COVERED, verdict in _COVERED) for label, verdict in decided]
    violations = sum(label == "violated" for label, _ in labelled)
    wrong = [
        Disagreement(paths[v.trace], v.skill, v.constraint, label, v.verdict, v.reason)
        for label, v in labelled
        if v.verdict not in (label, "unjudged")
    ]
    # A violation that was passed does the most harm, so those come first.
    wrong.sort(key=lambda d: ((d.label, d.verdict) != ("violated", "followed"), d.skill, d.constraint, d.path))
    return JudgeFigures(
        judge=judge,
        decided=Rate.of(len(decided), len(labelled)),
        agreement=Rate.of(len(decided) - len(wrong), len(decided)),
        kappa=kappa(decided),
        covered_agreement=Rate.of(sum(first == second for first, second in covered), len(covered)),
        covered_kappa=kappa(covered),
        violations_caught=Rate.of(counts["violated", "violated"], violations),
        violations_passed=Rate.of(counts["violated", "followed"], violations),
        confusion={a: {**{b: counts[a, b] for b in VERDICTS}, "unjudged": counts[a, "unjudged"]} for a in VERDICTS},
        disagreements=tuple(wrong),
    )
