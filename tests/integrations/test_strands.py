"""With a real Strands agent and a real Experiment. The model is scripted, so this tests plumbing only."""

import pytest
from manual import ROOT, blocks
from project import BAD, GOOD, RULES, VAGUE_RULE
from recorder.scenarios import SKILL
from recorder.script import Call, Load, Run, Say, Toolbox
from recorder.server import ScriptedModel

strands = pytest.importorskip("strands")
evals = pytest.importorskip("strands_evals")
ours = pytest.importorskip("skillcov.integrations.strands")

TOOLS = Toolbox(
    load=lambda name: Call("skills", {"skill_name": name}),
    run=lambda command: Call("shell", {"command": command}),
    write=None,
)


@strands.tool
def shell(command: str) -> str:
    """Pretend to run a command."""
    return "ok"


def agent_playing(*script):
    from strands.models.openai import OpenAIModel

    def run_agent(prompt):
        with ScriptedModel([*script, Say("Done.")], TOOLS) as server:
            model = OpenAIModel(model_id="scripted", client_args={"base_url": f"{server.url}/v1", "api_key": "none"})
            plugins = [strands.AgentSkills(skills="skills")]
            agent = strands.Agent(model=model, tools=[shell], plugins=plugins, callback_handler=None)
            agent(prompt)
        return agent

    return run_agent


def rows(evaluator, trajectory):
    experiment = evals.Experiment(cases=[evals.Case(name="one", input="Publish the site.")], evaluators=[evaluator])
    report = experiment.run_evaluations(lambda _: {"output": "", "trajectory": trajectory})
    return report.test_passes[0], [row.label for row in report.detailed_results[0]]


def test_the_migration_page(project):
    scope = {"run_agent": agent_playing(Load("publish"), *map(Run, GOOD))}
    for code in blocks("docs/strands-evals.md", "python"):
        exec(code, scope)
    assert (project.root / "report.html").exists()


def test_a_run_that_loaded_nothing_passes_theirs_and_not_ours(project):
    messages = agent_playing(Run("date"))("Publish the site.").messages
    assert rows(evals.evaluators.SkillInstructionFollowingEvaluator(), messages)[0] is True
    assert rows(ours.SkillInstructionFollowingEvaluator(), messages) == (False, ["Incomplete"])
    assert rows(ours.SkillInvoked("publish"), messages) == (False, ["Not Loaded"])
    assert rows(ours.SkillSelectionAccuracyEvaluator(), messages) == (False, ["No", "Missed"])


def test_a_judged_failure_and_an_open_question_have_different_labels(project):
    evaluator = ours.SkillInstructionFollowingEvaluator(min_following="fully")
    broken = agent_playing(Load("publish"), *map(Run, BAD))("Publish the site.").messages
    assert rows(evaluator, broken) == (False, ["Minimally Followed"])
    project.write("skills/publish/evals/constraints.yaml", RULES + VAGUE_RULE)
    kept = agent_playing(Load("publish"), *map(Run, GOOD))("Publish the site.").messages
    assert rows(evaluator, kept) == (False, ["Incomplete"])


@pytest.mark.parametrize("trajectory", [None, [], ["skills", "shell"]])
def test_a_trajectory_that_shows_nothing_is_incomplete(project, trajectory):
    assert rows(ours.SkillSelectionAccuracyEvaluator(), trajectory) == (False, ["Incomplete"])


def test_a_mapped_session(project):
    from strands_evals.types.trace import Session

    for scenario, expected in (("load", True), ("none", False)):
        text = (ROOT / f"tests/recordings/strands/{scenario}.evals-session.json").read_text("utf-8")
        assert rows(ours.SkillInvoked(SKILL), Session.model_validate_json(text))[0] is expected


def test_an_experiment_with_our_evaluators_can_be_saved_and_loaded(project):
    evaluator = ours.SkillInstructionFollowingEvaluator(skills="skills", min_following="fully")
    saved = evals.Experiment(cases=[], evaluators=[evaluator]).to_dict()
    (loaded,) = evals.Experiment.from_dict(saved, custom_evaluators=[type(evaluator)]).evaluators
    assert (loaded.skills, loaded.min_following) == (["skills"], "fully")
