"""What is measured. Each part gives a table's header and rows."""

import csv
import json
import re
import shlex
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import inputs
from machine import ROOT, Machine, Timing

RUNS = 620
MANY = 100_000
RECORDINGS = ROOT / "tests" / "recordings"

Table = Iterator[tuple[str, ...]]


class Bench:
    def __init__(self, machine: Machine, reference: Path, ours: Path, peer: Path) -> None:
        self.machine, self.work, self.python, self.peer = machine, machine.work, ours, peer
        self.skills = reference / "corpus" / "skills"
        self.logs = inputs.claude_logs(reference)
        self.small = min(self.logs, key=lambda log: log.stat().st_size)
        self.missed = False

    def input(self, name: str, make: Callable[..., Path], *arguments: object, **options: object) -> Path:
        if not (folder := self.work / "inputs" / name).exists():
            shutil.rmtree(draft := folder.with_suffix(".draft"), ignore_errors=True)
            with ProcessPoolExecutor(1) as apart:  # this process's memory would count in its children's peaks
                apart.submit(make, *arguments, draft, **options).result().rename(folder)
        return folder

    def runs(self, count: int = RUNS, *, distinct: bool = True) -> Path:
        name = f"{'distinct' if distinct else 'copies'}-{count}"
        return self.input(name, inputs.copies, self.logs, count, distinct=distinct)

    def ours(self, *arguments: object, cold: bool = True, runs: int | None = None) -> Timing:
        """`runs` is how many the report must count, so that nothing is fast for having done nothing."""
        timing = self.machine.once(self.python.with_name("skillcov"), *arguments, cold=cold)
        counted = re.search(r"(?m)^([\d,]+) runs?\b", timing.output)
        if runs is not None and not (counted and int(counted[1].replace(",", "")) == runs):
            raise SystemExit(f"{arguments} should have counted {runs} runs:\n{timing.output[:2000]}")
        return timing

    def check(self, traces: Path, runs: int, skills: Path | None = None, *, cold: bool = True) -> Timing:
        return self.ours("check", traces, "--skills", skills or self.skills, "--json", "out.json", cold=cold, runs=runs)

    def own_skill(self) -> Path:
        """The folder of the skill that the small trace loads."""
        self.ours("loads", self.small, "--json", "out.json")
        return self.skills / json.loads((self.work / "out.json").read_bytes())["traces"][0]["loads"][0]["skill"]

    def target(self, words: str, met: bool) -> str:
        self.missed |= not met
        return f"{words}: {'met' if met else 'MISSED'}"


def _cell(timing: Timing) -> str:
    return f"{timing.seconds:.2f} s, {timing.megabytes:.0f} MB"


def beside_the_peer(bench: Bench) -> Table:
    yield "Work", "skillcov", "Compared with", "Ratio", "Target"

    def row(work: str, ours: Timing, other: str, theirs: Timing, least: float = 0) -> tuple[str, ...]:
        ratio = theirs.seconds / ours.seconds
        target = bench.target(f"{least}x, under 300 MB", ratio >= least and ours.megabytes < 300) if least else ""
        return work, _cell(ours), f"{other}: {_cell(theirs)}", f"{ratio:.1f}x", target

    peer = partial(bench.machine.once, bench.peer, statuses=(0,))
    for kind in ("copies", "distinct"):
        traces = bench.runs(distinct=kind == "distinct")
        found = bench.machine.in_turns(
            {
                "extract": partial(peer, ROOT / "benchmarks/peer.py", "extract", traces),
                "loads": partial(bench.ours, "loads", traces, "--json", "out.json", runs=RUNS),
            },
            short=True,
        ) | bench.machine.in_turns(
            {
                "experiment": partial(peer, ROOT / "benchmarks/peer.py", "experiment", traces),
                "check": partial(bench.check, traces, RUNS),
                "rerun": partial(_rerun, bench, traces),
            }
        )
        yield row(f"`loads`, {kind}", found["loads"], "the peer's extractor", found["extract"], 5)
        yield row(f"`check`, {kind}", found["check"], "the peer's `Experiment`", found["experiment"], 2)
        yield row(f"`check` after 1% changed, {kind}", found["rerun"], "the first run", found["check"], 5)
    (twin := bench.work / "twin.jsonl").write_bytes(inputs.with_new_ids(bench.small.read_bytes(), 0))
    small = {
        "`loads`, one small trace": partial(bench.ours, "loads", bench.small, "--json", "out.json", runs=1),
        "`check`, one small trace and its skill": partial(bench.check, bench.small, 1, bench.own_skill()),
        "`check`, one small trace, every skill": partial(bench.check, bench.small, 1),
        "The same, with the skills' rules cached": partial(bench.check, twin, 1, cold=False),
    }
    found = bench.machine.in_turns({"import": partial(peer, "-c", "import strands_evals"), **small}, short=True)
    for work in small:
        yield row(work, found[work], "importing the peer", found["import"], 0 if "cached" in work else 3)


def _rerun(bench: Bench, traces: Path) -> Timing:
    """Follows a check of the same traces."""
    files = sorted(traces.rglob("*.jsonl"))[50::100]
    before = [file.read_bytes() for file in files]
    try:
        for number, (file, log) in enumerate(zip(files, before, strict=True), RUNS):
            file.write_bytes(inputs.with_new_ids(inputs.made_distinct(log), number))
        return bench.check(traces, RUNS, cold=False)
    finally:
        for file, log in zip(files, before, strict=True):
            file.write_bytes(log)


def growth(bench: Bench) -> Table:
    yield "Ten times the", "Before", "After", "Ratio", "Target"
    count = len(bench.logs)
    once, tenfold = (bench.input(f"length-{times}", inputs.lengthened, bench.logs, times) for times in (1, 10))
    skills = bench.input("skills-10", inputs.more_skills, bench.skills, 10)
    pairs = {
        f"traces ({count} to {RUNS})": ((bench.runs(count), count), (bench.runs(), RUNS)),
        f"traces ({RUNS} to {RUNS * 10:,})": ((bench.runs(), RUNS), (bench.runs(RUNS * 10), RUNS * 10)),
        f"skills ({RUNS} traces)": ((bench.runs(), RUNS), (bench.runs(), RUNS, skills)),
        f"length ({count} traces)": ((once, count), (tenfold, count)),
    }
    for what, (less, more) in pairs.items():
        runs = {"less": partial(bench.check, *less), "more": partial(bench.check, *more)}
        before, after = bench.machine.in_turns(runs).values()
        ratio = after.seconds / before.seconds
        yield what, _cell(before), _cell(after), f"{ratio:.1f}x", bench.target("at most 11x", ratio <= 11)


def commands(bench: Bench) -> Table:
    yield "Command", "One trace, one skill", f"{RUNS} traces, every skill"
    sizes = ((bench.small, bench.own_skill(), 1), (bench.runs(), bench.skills, RUNS))
    columns = [bench.machine.in_turns(_commands(bench, *size)) for size in sizes]
    for name in columns[0]:
        yield f"`{name}`", *(_cell(column[name]) for column in columns)


def _commands(bench: Bench, traces: Path, skills: Path, runs: int) -> dict[str, Callable[[], Timing]]:
    def afresh(*arguments: object) -> Timing:
        shutil.rmtree(bench.work / "made", ignore_errors=True)
        return bench.ours(*arguments)

    bench.check(traces, runs, skills)
    results = (bench.work / "out.json").replace(bench.work / "results.json")
    with ProcessPoolExecutor(1) as apart:
        apart.submit(inputs.labels, results, bench.work / "labels.jsonl").result()
    (bench.work / "cases.json").write_text(json.dumps({"cases": [{"id": "one", "question": "Do the task."}]}))
    agent = ("--agent-command", shlex.join(["cat", str(bench.small)]), "--cases", "cases.json")
    reports = ("html", "junit", "cobertura", "markdown", "sarif", "grading", "csv", "parquet")
    lines = {
        "--help": ("--help",),
        "check": ("check", traces, "--skills", skills),
        "loads": ("loads", traces, "--skills", skills),
        "check --judge-requests": ("check", traces, "--skills", skills, "--judge-requests", "made/requests.jsonl"),
        **{f"report --{name}": ("report", results, f"--{name}", "made/report") for name in reports},
        "combine": ("combine", results, results, "--json", "made/all.json"),
        "diff": ("diff", results, results),
        "extract": ("extract", skills, "--constraints", "made"),
        "lint": ("lint", skills),
        "audit pairs": ("audit", "pairs", results, "--labels", "made/sheet.csv"),
        "calibrate": ("calibrate", results, "--labels", "labels.jsonl"),
        "gaps": ("gaps", results),
        "strengthen": ("strengthen", results),
        "run": ("run", "--skills", skills, *agent, "--out", "made"),
    }
    return {name: partial(afresh, *line) for name, line in lines.items()}


_TESTS = """
import pathlib, pytest, skillcov

@pytest.mark.parametrize("number", range(100))
def test_run(check_skills, number):
    check_skills(skillcov.Recording(pathlib.Path({trace!r}).read_bytes()), skills={skills!r})
"""


def api(bench: Bench) -> Table:
    yield "Input", "First `check()`", "Each later one", "pytest, 100 tests with the fixture"
    large = max(bench.logs, key=lambda log: log.stat().st_size)
    for trace, skills in ((bench.small, bench.own_skill()), (bench.small, bench.skills), (large, bench.skills)):
        (test := bench.work / "test_fixture.py").write_text(_TESTS.format(trace=str(trace), skills=str(skills)))
        python = partial(bench.machine.once, bench.python, statuses=(0,))
        first, later = map(float, python(ROOT / "benchmarks/in_process.py", skills, trace, 50).output.split())
        pytest = python("-m", "pytest", "-q", "-p", "no:cacheprovider", test)
        given = f"{trace.stat().st_size / 1000:.0f} kB, {'every skill' if skills == bench.skills else 'one skill'}"
        yield given, f"{first * 1000:.0f} ms", f"{later * 1000:.1f} ms", _cell(pytest)


def formats(bench: Bench) -> Table:
    """Of the scripted recordings. All are read and judged, but their commands repeat."""
    count = 1000
    yield "Producer", "Kinds", "`check`, one", f"MB in {count:,}", f"`loads`, {count:,}", f"`check`, {count:,}"
    with (RECORDINGS / "expected.tsv").open(encoding="utf-8") as table:
        loading = [row["path"] for row in csv.DictReader(table, delimiter="\t") if row["scenario"] == "load"]
    families: dict[str, list[Path]] = {}
    for path in loading:
        family = "OpenTelemetry" if re.search(r"\.(otlp|spans)", path) else path.partition("/")[0]
        families.setdefault(family, []).append(RECORDINGS / path)
    for family, recordings in sorted(families.items()):
        traces = bench.input(f"format-{family}", inputs.repeated, recordings, count)
        lines = (("check", recordings[0]), ("loads", traces), ("check", traces))
        runs = {str(line): partial(bench.ours, *line, "--skills", RECORDINGS / "skills") for line in lines}
        one, loads, check = bench.machine.in_turns(runs).values()
        size = sum(file.stat().st_size for file in traces.rglob("*") if file.is_file())
        yield family, str(len(recordings)), _cell(one), f"{size / 1e6:.0f}", _cell(loads), _cell(check)


def many(bench: Bench) -> Table:
    yield f"{MANY:,} traces", "Time and peak", "Written"
    logs = [log for log in bench.logs if log.stat().st_size < 100_000]
    traces = bench.input("many", inputs.copies, logs, MANY, distinct=True)

    def written(name: str) -> str:
        return f"{(bench.work / name).stat().st_size / 1e6:,.0f} MB"

    try:
        yield "Input", "", f"{sum(file.stat().st_size for file in traces.rglob('*.jsonl')) / 1e6:,.0f} MB"
        yield "`loads --json`", _cell(bench.ours("loads", traces, "--json", "out.json", runs=MANY)), written("out.json")
        yield "`check --json`", _cell(bench.check(traces, MANY)), written("out.json")
        yield "The same again", _cell(bench.check(traces, MANY, cold=False)), written("out.json")
        again = bench.ours("check", traces, "--skills", bench.skills, "--parquet", "out.parquet", cold=False, runs=MANY)
        yield "Again, with `--parquet` instead", _cell(again), written("out.parquet")
    finally:
        shutil.rmtree(traces)
