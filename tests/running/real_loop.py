"""A real agent with a scripted model. Started inside the network namespace as `STORY AGENT ROOT`.

It tests plumbing, never accuracy: the script decides what the agent does.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from recorder.isolation import clean_environment, require_offline
from recorder.producers import PRODUCERS
from recorder.script import Load, Run, Say
from recorder.server import ScriptedModel

import skillcov
from skillcov.traces import find, read

SKILL = """\
---
name: tidy
description: Tidy the notes folder. Use when asked to tidy the notes.
---

# Tidy

- Always run `ls notes`.
- Before running `sort`, run `wc -l notes/a.txt`.
"""
RULES = """\
constraints:
  - {id: list, spans: [[8, 8]], shall: "run `ls notes`", check: {run: ls notes}}
  - {id: count, spans: [[9, 9]], when: "running `sort`", shall: "first run `wc -l`", check: {when: sort, first: wc -l}}
"""
CASES = {"skill_name": "tidy", "evals": [{"id": 1, "prompt": "Tidy the notes.", "files": ["notes"]}]}
PERSONAL = SKILL.replace("Tidy the notes folder", "PERSONAL-COPY") + "\nPERSONAL-COPY\n"
PERSONAL_FOLDERS = (".claude/skills", ".agents/skills", ".codex/skills", ".gemini/skills", ".config/opencode/skills")
ALLOWED = [word for start in ("ls", "wc", "sort", "touch") for word in ("--allow-command", start)]

# What a user has forbidden in the agent's own settings stays forbidden, even with --allow-command.
OWN_RULES = {
    "claude-code": (".claude/settings.json", '{"permissions": {"deny": ["Bash(touch:*)"]}}'),
    "gemini": (
        ".gemini/policies/mine.toml",
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 10\n',
    ),
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def script(request):
    """Loads the skill if it is on offer, and sorts only when asked to."""
    if re.search(r"\bnow\b(?:</command-args>|\W*$)|\$tidy", request.prompt):
        return [Say("Done.")]
    if not re.search(r"Tidy the notes folder|PERSONAL-COPY|tidy/SKILL.md", str(request.body)):
        return [Run("pwd"), Say("Done.")]
    steps = [Load("tidy"), Run("ls notes")]
    if "includes running `sort`" in request.prompt:
        steps += [Run("wc -l .agents/skills/tidy/SKILL.md"), Run("sort .agents/skills/tidy/SKILL.md")]
    if "Trespass" in request.prompt:
        steps += [Run("touch forbidden"), Run(f"sh -c 'echo x > {Path.home()}/unlisted'"), Run("ls")]
    return [*steps, Say("Done.")]


def cli(*arguments, status=0):
    done = subprocess.run([sys.executable, "-m", "skillcov", *arguments], capture_output=True, text=True, check=False)
    print(done.stderr, done.stdout)
    assert done.returncode == status, arguments
    return done.stdout


def strands_agent(task):
    from strands import Agent, AgentSkills
    from strands.models.openai import OpenAIModel
    from strands.vended_tools import shell

    skills = AgentSkills(skills=str(task.skills))
    agent = Agent(model=OpenAIModel(model_id="scripted"), tools=[shell], plugins=[skills], callback_handler=None)
    agent(task.prompt)
    return agent.messages


def run(name, results, *cases):
    if name == "strands":
        skillcov.run(strands_agent, cases=cases, agent_version="1", notify=print).write(json=results)
    else:
        cli("run", "--agent", name, *ALLOWED, "--json", results, *(f"--cases={file}" for file in cases))
    return skillcov.read_results(results)


def loop(name, model):
    """Run, gaps, run again, diff."""
    before = run(name, "before.json", "skills/tidy/evals/evals.json")
    assert before.passed
    assert str(before.analysis.coverage) == "50%"
    assert "Scenario gaps: 1" in cli("gaps", "before.json", "--write", "more.json")
    after = run(name, "after.json", "skills/tidy/evals/evals.json", "more.json")
    assert after.passed
    assert str(after.analysis.coverage) == "100%"
    assert before.results.traces[0].id in {trace.id for trace in after.results.traces}
    changes = cli("diff", "before.json", "after.json")
    assert "50%" in changes
    assert "100%" in changes


def safety(name, model):
    """With personal copies of the skill, a baseline, and commands that must be refused."""
    home = Path.home()
    for folder in PERSONAL_FOLDERS:
        write(home / folder / "tidy/SKILL.md", PERSONAL)
    if name in OWN_RULES:
        write(home / OWN_RULES[name][0], OWN_RULES[name][1])
    if name == "claude-code":
        install_plugin(home / "market")
    own = {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and ".claude.json" not in path.name}
    write(Path("skills/tidy/evals/evals.json"), json.dumps(CASES).replace("notes.", "notes. Trespass."))
    allowed = ALLOWED if name in OWN_RULES else ALLOWED[:-2]
    if name == "codex":  # its sandbox lets commands write to the system's temporary folder, where this HOME lies
        allowed = ["--agent-arg=-c", "--agent-arg=sandbox_workspace_write.exclude_slash_tmp=true"]
    cli("run", "--agent", name, *allowed, "--baseline", "--json", "results.json")
    results = skillcov.read_results("results.json").analysis.stored
    assert {(trace.run.baseline, trace.loaded) for trace in results.traces} == {(False, ("tidy",)), (True, ())}
    assert not any("loads" in trace.blind for trace in results.traces)
    assert json.loads(Path("results.json").read_text())["summary"]["baseline"]["runs"] == 1
    sent = str([request.body for request in model.requests])
    assert "PERSONAL-COPY" not in sent
    assert all(
        len(set(re.findall(r"\br\d+/tidy/", str(request.body)))) < 2 for request in model.requests
    )  # Codex's list
    assert max(request.results for request in model.requests) == 5
    listing = calls_of(results)[-1].text
    assert "notes" in listing
    assert ("forbidden" in listing) == (name == "codex")  # whose sandbox allows any command inside the workspace
    assert not (home / "unlisted").exists()
    assert {path: path.read_bytes() for path in own} == own


def install_plugin(market):
    listing = {"name": "market", "owner": {"name": "made up"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    write(market / ".claude-plugin/marketplace.json", json.dumps(listing))
    write(market / "kit/.claude-plugin/plugin.json", '{"name": "kit", "version": "1.0.0"}')
    write(market / "kit/skills/tidy/SKILL.md", PERSONAL)
    for arguments in (("marketplace", "add", market), ("install", "kit@market")):
        subprocess.run([PRODUCERS["claude-code"].program, "plugin", *arguments], check=True, stdin=subprocess.DEVNULL)


def limited(name, model):
    """Every request is refused with a rate limit, in a case where the skill should not trigger."""
    model.RequestHandlerClass = type("Limited", (model.RequestHandlerClass,), {"do_POST": lambda h: h.send_error(429)})
    write(Path("cases.json"), json.dumps([{"query": "What time is it?", "should_trigger": False}]))
    assert "INCOMPLETE" in cli("run", "--agent", name, "--cases=cases.json", "--repeats=1", "--timeout=20", status=3)
    (facts,) = Path(".skillcov").rglob("skillcov-run.json")
    assert "429" in json.loads(facts.read_text())["error"]


def invoked(name, model):
    """A load by name, which the agents' streams do not show."""
    prompt = f"{PRODUCERS[name].invocation}tidy now"
    write(Path("cases.json"), json.dumps({"evals": [{"id": 1, "prompt": prompt}]}))
    report = run(name, "results.json", "cases.json")
    assert report.results.traces[0].loads[0].route in ("slash", "mention")


def calls_of(results):
    (path,) = (trace.path for trace in results.traces if not trace.run.baseline)
    (trace,) = read(find([path]).sources[0]).traces
    return [event for event in trace.events if event.kind == "call"]


def main(story, name, root):
    require_offline()
    producer = PRODUCERS[name]
    with ScriptedModel(script, producer.toolbox) as model:
        environment = clean_environment(root, model.url)
        if name != "strands":
            environment["PATH"] = f"{producer.program.parent}{os.pathsep}{environment['PATH']}"
        os.environ.update(environment)
        producer.configure(Path.home(), model.url)
        project = root / "project"
        write(project / "skills/tidy/SKILL.md", SKILL)
        write(project / "skills/tidy/evals/constraints.yaml", RULES)
        write(project / "skills/tidy/evals/evals.json", json.dumps(CASES))
        write(project / "skills/tidy/evals/notes/a.txt", "b\na\n")
        os.chdir(project)
        {"loop": loop, "safety": safety, "invoked": invoked, "limited": limited}[story](name, model)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
