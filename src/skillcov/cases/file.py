"""Reading skill-creator's and BenchFlow's `evals.json`, NVIDIA SkillEvaluator's datasets and trigger sets."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from skillcov.errors import UsageError
from skillcov.files import read_text
from skillcov.model.case import Case

_SHAPES = 'Use {"evals": [{"prompt": …}]}, {"cases": [{"question": …}]} or [{"query": …, "should_trigger": …}].'


class _Assertion(Struct):
    text: str


_Texts = list[str | _Assertion] | str | None


class _Entry(Struct):
    """The fields of all the shapes."""

    id: str | int | None = None
    prompt: str = ""
    question: str = ""
    query: str = ""
    should_trigger: bool | None = None
    expected_skill: str | list[str] | UnsetType | None = UNSET
    acceptable_skills: list[str] | None = None
    expected_script: str | None = None
    expectations: _Texts = None
    assertions: _Texts = None
    expected_behavior: _Texts = None
    files: list[str] | None = None


def read_cases(path: Path, given_skills: Sequence[str] = ()) -> tuple[Case, ...]:
    """A case that names no skill is about the file's `skill_name`, or else about the one skill given."""
    text = read_text(path)
    entries, named = _entries(path, text)
    subject = named or (given_skills[0] if len(given_skills) == 1 else "")
    cases: dict[str, Case] = {}
    offset = 0
    for number, raw in enumerate(entries, 1):
        offset = _place(text, raw, offset)
        try:
            case = _case(msgspec.convert(raw, _Entry, strict=False), number, subject)
            if cases.setdefault(case.id, case) is not case:
                raise ValueError(f"its id `{case.id}` is used twice")
        except (msgspec.ValidationError, ValueError) as error:
            line = text.count("\n", 0, offset) + 1
            raise UsageError(f"case {number}: {error}", file=path, line=line, remedy="Correct it.") from None
    return tuple(cases.values())


def _entries(path: Path, text: str) -> tuple[list[Any], str]:
    try:
        if path.suffix.lower() == ".jsonl":
            data: Any = [json.loads("\n" * n + line) for n, line in enumerate(text.split("\n")) if line.strip()]
        else:
            data = json.loads(text)
    except json.JSONDecodeError as error:
        raise UsageError(f"this is not JSON: {error.msg}", file=path, line=error.lineno, remedy=_SHAPES) from None
    except (RecursionError, ValueError):
        raise UsageError("the JSON is nested too deeply, or a number is too long", file=path, remedy=_SHAPES) from None
    entries = data.get("evals", data.get("cases")) if isinstance(data, dict) else data
    if not isinstance(entries, list):
        raise UsageError("this is no cases file of a known shape", file=path, remedy=_SHAPES)
    if not entries:
        raise UsageError("the file holds no case", file=path, remedy="Add one, or leave --cases out.")
    named = data.get("skill_name") if isinstance(data, dict) else None
    return entries, named.strip() if isinstance(named, str) else ""


def _place(text: str, raw: object, after: int) -> int:
    """Where an entry starts, found by its first key, since the JSON library keeps no positions."""
    first_key = next(iter(raw), "") if isinstance(raw, dict) else ""
    return max(text.find(f'"{first_key}"', after + 1), after) if first_key else after


def _case(entry: _Entry, number: int, subject: str) -> Case:
    prompt = entry.prompt or entry.question or entry.query
    if not prompt.strip():
        raise ValueError("it has no `prompt`, `question` or `query`")
    if entry.query and entry.should_trigger is None:
        raise ValueError("a `query` needs `should_trigger`")
    expected = subject if isinstance(entry.expected_skill, UnsetType) else entry.expected_skill
    names = tuple(filter(None, [expected] if isinstance(expected, str) else expected or ()))
    if entry.should_trigger is not None and not names and entry.expected_skill is UNSET:
        raise ValueError("a trigger set is about one skill, so --skills must give exactly one")
    expectations = [
        item if isinstance(item, str) else item.text
        for texts in (entry.expectations, entry.assertions, entry.expected_behavior)
        for item in ([texts] if isinstance(texts, str) else texts or ())
    ]
    if entry.expected_script:
        expectations.append(f"run `{entry.expected_script}`")
    negative = entry.should_trigger is False
    return Case(
        id=str(number if entry.id is None else entry.id).strip() or str(number),
        prompt=prompt,
        require=() if negative else names,
        forbid=names if negative else (),
        acceptable=tuple(entry.acceptable_skills or ()),
        expect_none=not names and entry.expected_skill is not UNSET,
        trigger=entry.should_trigger is not None,
        expectations=tuple(filter(str.strip, expectations)),
        files=tuple(entry.files or ()),
    )
