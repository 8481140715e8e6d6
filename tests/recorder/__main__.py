"""Install the makers' agents and refresh tests/recordings. Run from tests/ as `python -m recorder`."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from recorder.isolation import can_go_offline, clean_environment, offline
from recorder.producers import PRODUCERS
from recorder.producers.base import Producer, agents_folder
from recorder.scenarios import BODY_LINES, BROKEN_SKILL, CORE, RECORDINGS, SCENARIOS
from recorder.scrubbing import Scrubber


def record(producer: Producer, scenario: str, folder: Path) -> None:
    """Write the scenario's files into `folder`, once in the producer's default mode and once in each other."""
    for mode in ["", *producer.modes] if scenario in CORE else [""]:
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch).resolve()
            environment = clean_environment(root) | {"SKILLCOV_AGENTS": str(agents_folder())}
            command = [sys.executable, "-m", "recorder.playing", producer.name, scenario, mode, root]
            subprocess.run(offline(command), env=environment, check=True)
            scrubber = Scrubber(root / "home")
            for source in sorted((root / "output").iterdir()):
                if _worth_keeping(source):
                    scrubber.copy(source, folder / f"{scenario}.{source.name}")


def _worth_keeping(file: Path) -> bool:
    if file.name == "stderr.txt":
        return BROKEN_SKILL in file.read_text()
    # SQLite folds these into the database's copy.
    return not file.name.endswith(("-wal", "-shm"))


def refresh(producer: Producer) -> None:
    """Replace a producer's recordings, but only once every scenario has worked."""
    with tempfile.TemporaryDirectory() as fresh:
        for scenario in producer.scenarios:
            print(producer.name, scenario, flush=True)
            record(producer, scenario, Path(fresh))
        shutil.rmtree(RECORDINGS / producer.name, ignore_errors=True)
        shutil.copytree(fresh, RECORDINGS / producer.name)


def write_expected() -> None:
    """What each script asked for. No reader has a say in it."""
    rows = ["path\tscenario\tloaded\tfailed"]
    for name in sorted(PRODUCERS):
        for path in sorted((RECORDINGS / name).glob("*")):
            scenario = SCENARIOS[path.name.partition(".")[0]]
            if scenario.name == "invoked" and BODY_LINES[scenario.loaded] not in path.read_text():
                scenario = replace(scenario, name="invoked-unseen", loaded="")
            if path.suffix != ".txt":
                rows.append(f"{name}/{path.name}\t{scenario.name}\t{scenario.loaded}\t{scenario.failed}")
    (RECORDINGS / "expected.tsv").write_text("\n".join(rows) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recorder", description=__doc__)
    parser.add_argument("action", choices=["install", "record"], help="record also installs what is missing")
    parser.add_argument("producers", nargs="*", metavar="PRODUCER", help=f"any of {', '.join(PRODUCERS)}; default all")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.producers if name not in PRODUCERS]:
        parser.error(f"no producer named {', '.join(unknown)}; choose from {', '.join(PRODUCERS)}")
    if arguments.action == "record" and not can_go_offline():
        parser.error("recording needs Linux, with `unshare` and `ip` and leave to make a network namespace")
    for name in arguments.producers or PRODUCERS:
        try:
            PRODUCERS[name].install()
            if arguments.action == "record":
                refresh(PRODUCERS[name])
                write_expected()
        except (subprocess.CalledProcessError, FileNotFoundError) as error:
            sys.exit(f"{name} failed, and its recordings are unchanged: {error}")


if __name__ == "__main__":
    main()
