"""Judging made-up runs against made-up skills."""

from made_up import MadeUp

from skillcov import checks
from skillcov.activity import observe
from skillcov.loads import LoadFinder
from skillcov.model.skill import Constraint, Skill

BODY = "# Chores\n\nDo the chores with care, one after another, and tell nobody until they are done.\n"


def begun(body=BODY, request="Please do the job."):
    return MadeUp().user(request).load("chores", body)


def finding(data, trace):
    load = next(load for load in LoadFinder([]).find(trace) if load.status == "loaded")
    return checks.evaluate(checks.parse_check(data), checks.Record(trace, observe(trace)), load)


def performed(steps, run=None):
    """A string is a command, with `!` if it fails. A tuple is a method of MadeUp and its arguments."""
    run = run or begun()
    for step in steps:
        if isinstance(step, str):
            run.shell(step.removeprefix("!"), exit=int(step.startswith("!")))
        else:
            getattr(run, step[0])(*step[1:])
    return run


def verdict(data, *steps):
    return finding(data, performed(steps).finish().trace()).verdict


def compiled(shall, when="", *, text=BODY, name="chores", description="", lines=None):
    skill = Skill(name=name, text=text, description=description)
    return checks.compile_check(Constraint(id="c", shall=shall, when=when, spans=(lines,) if lines else ()), skill)


def py(code):
    return ("write", "job.py", code + "\n")
