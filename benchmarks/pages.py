"""Time the page and the tables on saved results, repeated to many traces: `pages.py RESULTS 1000 10000`."""

import shutil
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from skillcov.analysis import Analysis, analyse
from skillcov.analysis.breakdown import breakdown
from skillcov.analysis.figures import grouped
from skillcov.model.results import Results
from skillcov.reports import html
from skillcov.reports.results_file import read_results

MOST_TRACES_IN_A_PAGE = 20_000
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
VIEWS = ("skills", "runs", "matrix", "tables", "search")


def repeated(results: Results, count: int) -> Analysis:
    by_trace = grouped(results.verdicts, lambda verdict: verdict.trace)
    originals = list(enumerate(islice(cycle(results.traces), count)))
    traces = tuple(replace(trace, id=str(n), path=f"{n}/{trace.path}") for n, trace in originals)
    verdicts = tuple(replace(verdict, trace=str(n)) for n, trace in originals for verdict in by_trace[trace.id])
    return analyse(replace(results, traces=traces, verdicts=verdicts))


def time_page(analysis: Analysis) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        file = Path(folder, "report.html")
        started = time.process_time()
        file.write_text(html.render(analysis), encoding="utf-8")
        print(f"  page: {file.stat().st_size / 1e6:.1f} MB, written in {time.process_time() - started:.2f} s of CPU")
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        page.goto(file.as_uri(), timeout=0)
        print(f"  opens in {page.evaluate(PAINTED) / 1000:.2f} s")
        for view in VIEWS:
            state = {"view": view, "q": "nowhere to be found"}
            asked = page.evaluate("state => { const now = performance.now(); go(state); return now; }", state)
            print(f"  {view} in {(page.evaluate(PAINTED) - asked) / 1000:.2f} s")


def main() -> None:
    results = read_results(Path(sys.argv[1]))
    for count in map(int, sys.argv[2:]):
        analysis = repeated(results, count)
        print(f"{count:,} traces, {len(analysis.results.verdicts):,} verdicts")
        started = time.process_time()
        breakdown(analysis)
        print(f"  tables: {time.process_time() - started:.2f} s of CPU")
        if count <= MOST_TRACES_IN_A_PAGE:
            time_page(analysis)


if __name__ == "__main__":
    main()
