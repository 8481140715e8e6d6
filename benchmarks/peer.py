"""The peer's side, run in the peer's own environment: `peer.py extract|experiment FOLDER`."""

import json
import sys
from pathlib import Path

from strands_evals import Case, Experiment
from strands_evals.evaluators import SkillInvoked
from strands_evals.extractors.skills import extract_skill_load_events


def records(log: Path) -> list[object]:
    with log.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def extract(logs: list[Path]) -> None:
    print(sum(len(extract_skill_load_events(records(log))) for log in logs), "loads")


def experiment(logs: list[Path]) -> None:
    cases = [Case(name=log.stem, input=str(log)) for log in logs]
    report = Experiment(cases=cases, evaluators=[SkillInvoked("any-skill")]).run_evaluations(
        lambda case: {"output": "", "trajectory": records(Path(case.input))}
    )
    print(len(report.scores), "rows")


if __name__ == "__main__":
    {"extract": extract, "experiment": experiment}[sys.argv[1]](sorted(Path(sys.argv[2]).rglob("*.jsonl")))
