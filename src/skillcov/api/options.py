"""The keyword arguments of `check`: the command's options, with underscores."""

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, TypedDict, get_args

import msgspec

from skillcov.errors import UsageError
from skillcov.llm import JudgeOptions
from skillcov.model.results import Gates, Level

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Names = str | Iterable[str]

LEVELS = get_args(Level)[:-1]


class SurePercent(float):
    """Typed with its `%` sign, so that 0.8 cannot mean 80%."""


class GateOptions(TypedDict, total=False):
    require: Names
    forbid: Names
    min_coverage: float | None
    min_following: Level | None
    max_violations: int | None
    min_judged: float | None
    max_missed: int | None
    min_agreement: float | None
    calibration: PathLike | None


class Options(GateOptions, total=False):
    skills: Paths
    constraints: Paths
    cases: PathLike | None
    judge: str | JudgeOptions | None
    load_tools: Names
    since: datetime | None
    workers: int | None
    scheduler: str | None
    cache: bool
    progress: Callable[[int, int], None] | None
    """Called with the work done and the work in all, roughly in bytes."""
    notify: Callable[[str], None] | None
    """Called with what a person should know while a model judges, such as the estimated cost."""


def refuse_unknown(options: Mapping[str, object], known: Iterable[str]) -> None:
    """A misspelt gate that is ignored would pass for ever."""
    for name in options.keys() - known:
        raise TypeError(f"unknown option {name!r}; the options are {', '.join(sorted(known))}")


def texts(value: Paths | None) -> tuple[str, ...]:
    """One name or path, or several."""
    items: Iterable[PathLike] = [value] if isinstance(value, str | os.PathLike) else value or ()
    return tuple(os.fspath(item) for item in items)


def paths(value: Paths | None) -> tuple[Path, ...]:
    return tuple(map(Path, texts(value)))


def judge_from(options: Options) -> JudgeOptions:
    judge = options.get("judge") or ""
    return JudgeOptions(judge=judge) if isinstance(judge, str) else judge


def notify_from(options: Options) -> Callable[[str], None]:
    return options.get("notify") or (lambda _: None)


def gates_from(options: GateOptions) -> Gates:
    given: dict[str, Any] = {name: value for name, value in options.items() if name in Gates.__struct_fields__}
    names = {key: tuple(dict.fromkeys(map(str.strip, texts(given.get(key))))) for key in ("require", "forbid")}
    if given.get("min_following") not in (None, *LEVELS):
        raise UsageError(f"--min-following is {given['min_following']!r}", remedy=f"Use {', '.join(LEVELS)}.")
    for name, value in given.items():
        if isinstance(value, SurePercent):
            given[name] = float(value)
        elif name.startswith("min_") and isinstance(value, float) and 0 < value < 1:
            remedy = f"It is a percentage: write {value * 100:g} for {value * 100:g}%."
            raise UsageError(f"{name} is {value}, which would ask for almost nothing", remedy=remedy)
    try:
        gates = msgspec.convert(given | names, Gates)
    except msgspec.ValidationError as error:
        raise UsageError(str(error), remedy="Give a number.") from None
    for name, value in msgspec.structs.asdict(gates).items():
        percent = name.startswith("min_")
        if isinstance(value, int | float) and not (value >= 0 and (value <= 100 or not percent)):
            remedy = "Give a percentage from 0 to 100." if percent else "Give 0 or more."
            raise UsageError(f"--{name.replace('_', '-')} is {value}", remedy=remedy)
    if "" in (*gates.require, *gates.forbid):
        raise UsageError("--require or --forbid has an empty name", remedy="Give a skill's name.")
    if gates.max_violations is not None and gates.min_judged is None:
        raise UsageError(
            "--max-violations needs --min-judged, since a judge that decides nothing finds no violation",
            remedy="Add, for example, --min-judged 40.",
        )
    return gates
