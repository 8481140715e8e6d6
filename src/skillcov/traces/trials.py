"""A trial folder of Harbor, BenchFlow or `skillcov run`: one run, stored several times, beside facts about it."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from skillcov.model.trace import Ending, Problem, Run
from skillcov.traces import storage
from skillcov.traces.assembly import assemble, blind_spots, family
from skillcov.traces.builder import Builder
from skillcov.traces.document import Document
from skillcov.traces.finding import RUN_FILE
from skillcov.traces.jsontext import mapping, string
from skillcov.traces.source import Reading, ReadOptions, Source

if TYPE_CHECKING:
    from skillcov.traces.reading import Runs

_STDERR_BYTES = 2**20
"""Start-up refusals come first."""


class Facts(Struct, frozen=True, kw_only=True):
    run: Run = Run()
    ending: Ending | None = None
    prompt: str = ""
    name: str = ""
    """The trial's own id."""
    records: int = 0
    """How many the record should hold."""


class Record(Struct):
    path: str
    format: str
    builder: Builder


def read_trial(source: Source, options: ReadOptions, runs_in: Callable[[Source, ReadOptions], "Runs"]) -> Reading:
    facts, problems = _facts(source.trial)
    steps: dict[str, list[Record]] = {}
    failures, warnings = [], []
    for part in source.parts:
        runs = runs_in(part, options)
        step = re.match(r"[\\/]*steps[\\/]([^\\/]+)", part.path.removeprefix(source.trial))
        records = steps.setdefault(step[1] if step else "", [])
        records += [Record(part.path, runs.format, builder) for builder in runs.builders]
        failures += [runs.problem] if runs.problem else []
        if not runs.builders and re.search(r"stderr|\.(?:err|log)$", storage.name_of(part.path)):
            warnings.append(storage.peek(part.path, _STDERR_BYTES).decode(errors="replace"))
    chosen = [_fullest(records, facts) for _, records in sorted(steps.items()) if records]
    if not chosen:
        message = "this trial holds no record of its run. Run it again, or remove the folder."
        failure = next(iter(failures), Problem(code="empty-trace", file=source.path, message=message, unread=True))
        return Reading(problems=(*problems, replace(failure, named=source.named)))
    chosen.sort(key=lambda record: record.builder.run.started)
    builder = chosen[0].builder
    for record in chosen:
        _place(record, source)
    for record in chosen[1:]:
        builder.children.append((None, record.builder))
        builder.ending = record.builder.ending if builder.ending == "finished" else builder.ending
    if len(chosen) < len(steps) - ("" in steps and not steps[""]):
        builder.blind.add("damage")
    _apply(facts, builder)
    # Harnesses name the skills that they refuse on stderr, which may be in any of the copies.
    for record in (record for records in steps.values() for record in records):
        builder.rejected.update(record.builder.rejected)
    builder.warning("\n".join(warnings))
    problems += [problem for member in family(builder) for problem in member.problems]
    # Another copy of the run was read, so these lose no run.
    problems += [replace(failure, unread=False) for failure in failures]
    folder = storage.name_of(storage.absolute(source.trial))
    place = (facts.name, facts.run.started) if facts.name else (folder, source.namesake, facts.run)
    if storage.is_file(storage.join(source.trial, RUN_FILE)):  # a home-made agent may repeat its ids
        builder.deeds.append(place)
    elif not builder.unique:
        builder.context.append(place)
    return Reading((assemble(builder, source.path, chosen[0].format, place),), tuple(problems))


def _fullest(records: list[Record], facts: Facts) -> Record:
    def fullness(record: Record) -> tuple[object, ...]:
        builder = record.builder
        blind = blind_spots(builder)
        calls = sum(member.call_count for member in family(builder))
        return calls, "damage" not in blind, builder.ending != "cut", -len(blind), record.format != "atif"

    for record in records:
        builder = record.builder
        counted = not builder.record_count or builder.record_count >= facts.records
        cut = any(problem.code == "truncated-trace" for problem in builder.problems)
        if not counted:
            builder.ending = "cut"
        elif builder.ending == "cut" and builder.open_ended and facts.ending and not cut:
            builder.ending = facts.ending
    return max(records, key=fullness)


def _place(record: Record, source: Source) -> None:
    """The trace's path is the folder, so each event has to name its file."""
    if record.path != source.path:
        for member in family(record.builder):
            for event in member.events:
                event.file = event.file or record.path


def _apply(facts: Facts, builder: Builder) -> None:
    known = {name: value for name, value in asdict(facts.run).items() if value not in ("", None)}
    builder.run = replace(builder.run, **known)
    if facts.ending and facts.ending != "finished":
        builder.ending = facts.ending
    if facts.prompt and not any(event.kind == "user" for event in builder.events):
        builder.supply_request(facts.prompt)


def _facts(folder: str) -> tuple[Facts, list[Problem]]:
    own = storage.is_file(path := storage.join(folder, RUN_FILE))
    if not own and not storage.is_file(path := storage.join(folder, "result.json")):
        return Facts(), []
    try:
        document = Document(path)
        (data,) = (node.value for node in document.nodes())
        if document.cut:
            raise ValueError("it is cut short")
        if own:
            facts = msgspec.convert(data, Facts)
            return Facts(run=msgspec.convert(data, Run), ending=facts.ending, prompt=facts.prompt), []
        return _benchmark_facts(mapping(data), folder), []
    except (OSError, ValueError, msgspec.ValidationError) as error:
        message = f"cannot be read ({error}), so the run's task and ending are unknown. Run the trial again."
        return Facts(ending="cut"), [Problem(code="broken-trial", file=path, message=message, unread=own)]


def _benchmark_facts(result: dict[str, Any], folder: str) -> Facts:
    agent, configured = mapping(result.get("agent_info")), mapping(result.get("config")).get("agent")
    run = Run(
        agent=string(result, "agent") or string(agent, "name") or string(configured, "name"),
        model=string(result, "model") or string(agent.get("model_info"), "name") or string(configured, "model_name"),
        task=string(result, "task_name"),
        succeeded=_succeeded(result, folder),
        started=string(result, "started_at").replace(" ", "T"),
    )
    error = string(result, "error") or string(result.get("exception_info"), "exception_type")
    ending: Ending | None = "finished" if result.get("finished_at") else None
    if error and not error.startswith(("Verifier", "Reward", "AddTests", "DownloadVerifier")):
        ending = "interrupted" if re.search(r"(?i)time[d ]{0,2}out|budget|cancel", error) else "crashed"
    elif result.get("partial_trajectory"):
        ending = "cut"
    records = mapping(result.get("trajectory_summary")).get("steps")
    name = string(result, "trial_name", "rollout_name")
    return Facts(run=run, ending=ending, name=name, records=records if isinstance(records, int) else 0)


def _succeeded(result: dict[str, Any], folder: str) -> bool | None:
    rewards = mapping(result.get("rewards") or mapping(result.get("verifier_result")).get("rewards"))
    values = [rewards["reward"]] if "reward" in rewards else list(rewards.values())
    try:
        return all(float(value) >= 1 for value in values or [storage.peek(storage.join(folder, "verifier/reward.txt"))])
    except (TypeError, ValueError):
        return None
