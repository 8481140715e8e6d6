"""Plays one scenario with one producer. Started inside the network namespace as `PRODUCER SCENARIO MODE ROOT`."""

import sys
from dataclasses import replace
from pathlib import Path

from recorder.isolation import clean_environment, require_offline
from recorder.producers import PRODUCERS
from recorder.producers.base import Producer, Take
from recorder.scenarios import BODY_LINES, CHECK_OUTPUT, SCENARIOS, SKILL, Scenario, make_project
from recorder.server import ScriptedModel


def play(producer: Producer, scenario: Scenario, mode: str, root: Path) -> None:
    """Leave the producer's untouched records in `root/output`."""
    require_offline()
    project, output = root / "home/project", root / "output"
    output.mkdir(parents=True)
    if scenario.name == "invoked":
        scenario = replace(scenario, prompt=f"{producer.invocation}{SKILL} {scenario.prompt}")
    script = (*producer.opening, *scenario.script)
    with ScriptedModel(script, producer.toolbox, project if producer.absolute_paths else None) as model:
        environment = clean_environment(root, model.url) | producer.modes.get(mode, {})
        take = Take(scenario, mode, producer.program, project, output, environment)
        make_project(project, producer.skills_folder, scenario, take.environment)
        producer.configure(take.home, model.url)
        producer.play(take)
    if max((request.results for request in model.requests), default=-1) < len(script) - 1:
        raise RuntimeError(f"{producer.name} stopped before the end of the {scenario.name} script.")
    # What reached the model is the ground truth behind expected.tsv.
    sent = str([request.body for request in model.requests])
    loaded = ",".join(skill for skill, line in BODY_LINES.items() if line in sent)
    if loaded != scenario.loaded:
        raise RuntimeError(f"{producer.name} loaded {loaded!r}, but {scenario.name} expects {scenario.loaded!r}.")
    changed = (project / "RELEASE.md").exists() and not (project / "draft.txt").exists()
    if scenario.writes_note and not (CHECK_OUTPUT in sent and (changed or producer.own_workspace)):
        raise RuntimeError(f"{producer.name} did not carry out the {scenario.name} script. Have its tools changed?")


if __name__ == "__main__":
    play(PRODUCERS[sys.argv[1]], SCENARIOS[sys.argv[2]], sys.argv[3], Path(sys.argv[4]))
