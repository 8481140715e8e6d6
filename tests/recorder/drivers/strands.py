"""A Strands agent over OpenAI chat completions, whose run is then saved by Strands Evals."""

import json
import sys
from pathlib import Path

from strands import Agent, AgentSkills
from strands.models.openai import OpenAIModel
from strands.session import FileSessionManager, SnapshotSessionManager
from strands.storage import LocalFileStorage
from strands.vended_tools import shell, write
from strands_evals import Case, Experiment
from strands_evals.evaluators.deterministic.skill_invoked import SkillInvoked
from strands_evals.local_file_task_result_store import LocalFileTaskResultStore
from strands_evals.mappers import StrandsInMemorySessionMapper

from recorder.drivers.spans import collect_spans, write_spans
from recorder.scenarios import INSTRUCTIONS, SKILL

SESSION = "scripted"


def main(output: Path, mode: str) -> None:
    exporter = collect_spans()
    if mode == "snapshots":
        sessions = SnapshotSessionManager(SESSION, storage=LocalFileStorage(str(output / "snapshots")))
    else:
        sessions = None if mode else FileSessionManager(SESSION, storage_dir=str(output / "session"))
    agent = Agent(
        model=OpenAIModel(model_id="scripted"),
        system_prompt=INSTRUCTIONS,
        tools=[shell, write],
        plugins=[AgentSkills(skills="skills")],
        session_manager=sessions,
        trace_attributes={"session.id": SESSION},
        callback_handler=None,
    )
    prompt = sys.stdin.read()
    answer = str(agent(prompt))
    if mode != "snapshots":
        write_spans(exporter, output, mode)
    if mode:
        return
    (output / "messages.json").write_text(json.dumps(agent.messages, indent=1) + "\n")

    session = StrandsInMemorySessionMapper().map_to_session(exporter.get_finished_spans(), SESSION)
    (output / "evals-session.json").write_text(session.model_dump_json())
    experiment = Experiment(cases=[Case(name="evals-result", input=prompt)], evaluators=[SkillInvoked(SKILL)])
    report = experiment.run_evaluations(
        lambda _: {"output": answer, "trajectory": session}, LocalFileTaskResultStore(output)
    )
    report.to_file(str(output / "evals-report.json"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
