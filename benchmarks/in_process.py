"""The Python API's side, run where skillcov is installed: `in_process.py SKILLS TRACE CALLS`.

It prints the seconds of the first call, imports included, and the median of the later ones. No trace is cached.
"""

import statistics
import sys
import time
from pathlib import Path


def main(skills: str, trace: str, calls: str) -> None:
    started, seconds = time.perf_counter(), []
    import skillcov

    for _ in range(int(calls)):
        report = skillcov.check(skillcov.Recording(Path(trace).read_bytes()), skills=skills)
        assert report.results.verdicts
        seconds.append(time.perf_counter() - started)
        started = time.perf_counter()
    print(seconds[0], statistics.median(seconds[1:]))


if __name__ == "__main__":
    main(*sys.argv[1:])
