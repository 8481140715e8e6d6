"""Time skillcov, installed from this checkout, beside its peer. Prints Markdown tables. For Linux and macOS."""

import argparse
import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path

import parts
from machine import PEER, ROOT, Machine, install

PARTS = {
    "peer": parts.beside_the_peer,
    "growth": parts.growth,
    "commands": parts.commands,
    "api": parts.api,
    "formats": parts.formats,
    "many": parts.many,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path, help="the folder that holds corpus/traces and corpus/skills")
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, default=list(PARTS)[:-1], help="`many` needs 11 GB of disk"
    )
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--work", type=Path, help="keep the environments and inputs here, for the next run")
    given = parser.parse_args()
    if not (given.reference / "corpus" / "skills").is_dir():
        parser.error(f"{given.reference} has no corpus/skills")
    work = (given.work or Path(tempfile.mkdtemp(prefix="skillcov-benchmarks-"))).resolve()
    try:
        ours = install(work / "ours", f"{ROOT}[otlp,parquet]", "pytest")
        peer = install(work / "peer", PEER) if "peer" in given.parts else Path()
        bench = parts.Bench(Machine(work, given.repeats), given.reference.resolve(), ours, peer)
        print(f"{platform.platform(terse=True)}, {os.cpu_count()} cores, Python {platform.python_version()}")
        for name in given.parts:
            header, *rows = PARTS[name](bench)
            print(f"\n## {name} (load average {os.getloadavg()[0]:.1f})\n")
            print(*(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)), sep="\n", flush=True)
    finally:
        if not given.work:
            shutil.rmtree(work)
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
