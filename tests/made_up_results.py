"""Made-up results, written as a letter for each verdict: `results({"pdf": "fv"}, {"pdf": "uu"})` is two runs."""

from msgspec.structs import replace

from skillcov.analysis import analyse
from skillcov.model.load import Load
from skillcov.model.results import FORMAT, Citation, Gates, Results, SkillResult, Step, TraceResult, Verdict
from skillcov.model.skill import Constraint
from skillcov.model.trace import Run

OUTCOMES = {"f": "followed", "v": "violated", "t": "not_triggered", "e": "no_evidence", "u": "unjudged"}


def skill(name, count, **fields):
    """Rule n, from 1, stands on line n + 2."""
    numbers = range(1, count + 1)
    check = {"never": "rm"}
    rules = tuple(Constraint(id=f"r{n}", shall=f"do step {n}", spans=((n + 2, n + 2),), check=check) for n in numbers)
    text = f"# {name}\n\n" + "".join(f"- Do step {n}.\n" for n in numbers)
    return replace(SkillResult(name=name, constraints=rules, text=text, path=f"skills/{name}/SKILL.md"), **fields)


def results(*runs, skills=(), gates=None, **fields):
    """In a run, a key that names a field of `Run` sets it; any other is a skill."""
    known = {given.name: given for given in skills}
    traces, verdicts = [], []
    for number, run in enumerate(runs):
        about = {key: value for key, value in run.items() if key in Run.__struct_fields__}
        loaded = {key: value for key, value in run.items() if key not in about}
        steps = [Step(0, 1, "user", "Please do it.")]
        for name, letters in loaded.items():
            if name not in known:
                known[name] = skill(name, len(letters))
            for rule, letter in zip(known[name].constraints, letters, strict=True):
                step = Step(len(steps), len(steps) + 10, "call", f"./{name}-{rule.id} --run {number}", "Bash")
                steps.append(step)
                cited = (Citation(step.event, step.line, step.text),) if letter in "fv" else ()
                pair = {"trace": f"t{number}", "skill": name, "constraint": rule.id}
                verdicts.append(Verdict(**pair, verdict=OUTCOMES[letter], reason=f"why {letter}", evidence=cited))
        traces.append(
            TraceResult(
                id=f"t{number}",
                path=f"runs/{number}.jsonl",
                format="made-up",
                ending="finished",
                loads=tuple(Load(skill=name, status="loaded", route="tool", event=0, line=1) for name in loaded),
                missed=(),
                run=Run(**about),
                case=about.get("case", ""),
                events=len(steps),
                timeline=tuple(steps),
            )
        )
    parts = {"traces": tuple(traces), "skills": tuple(known.values()), "verdicts": tuple(verdicts)}
    return Results(format=FORMAT, version="0", gates=Gates(**gates or {}), **parts, **fields)


def analysis(*runs, **fields):
    return analyse(results(*runs, **fields))


def with_expectations(found, case, letters):
    """`found`, with verdicts on the case's expectations for its first run."""
    verdicts = (
        Verdict(trace="t0", skill="", constraint=f"{case.id}/{n}", verdict=OUTCOMES[letter], reason=f"why {letter}")
        for n, letter in enumerate(letters, 1)
    )
    return replace(found, cases=(*found.cases, case), verdicts=(*found.verdicts, *verdicts))
