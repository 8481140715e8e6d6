"""Reviewing a skill's constraints, one at a time."""

from collections.abc import Sequence
from typing import cast, get_args

import click

from skillcov.checks import compile_check, describe
from skillcov.cli.audit_screen import Stopped, ask, choose, field, heading, page_skill, show_rule
from skillcov.constraints import ReviewedFile
from skillcov.masking import excerpt
from skillcov.model.skill import Constraint, Kind

_MENU = "a accept · e edit · s split · d [reason] drop · n next · b back · k skill · q quit"
_KINDS = get_args(Kind)


def review(files: Sequence[ReviewedFile], *, again: bool) -> None:
    queue = [(file, rule.id) for file in files for rule in file.constraints.constraints if again or not rule.reviewed]
    place = 0
    try:
        while place < len(queue):
            file, id = queue[place]
            heading(f"{place + 1} of {len(queue)} · {file.skill.name} · {id}")
            place = max(place + _review_one(file, id), 0)
    except Stopped:
        pass
    click.echo()
    for file in files:
        rules = file.constraints
        reviewed = sum(rule.reviewed for rule in rules.constraints)
        where = f" in {file.path}" if file.path.exists() else ""
        stale = f"; {len(rules.stale)} stale, which `skillcov extract` shows" if rules.stale else ""
        click.echo(excerpt(f"{file.skill.name}: {reviewed} of {len(rules.constraints)} reviewed{where}{stale}", 1000))


def _review_one(file: ReviewedFile, id: str) -> int:
    """The step to take in the queue."""
    skill, rules = file.skill, file.constraints
    kept = next((rule for rule in rules.constraints if rule.id == id), None)
    rule = kept or next(entry.constraint for entry in file.entries if entry.constraint.id == id)
    show_rule(rule, skill.text, skill.references)
    field("Kind", rule.kind)
    check = rule.check or compile_check(rule, skill)
    field("Check", describe(check) if check else "none; only a model can judge it")
    if id in rules.stale:
        field("State", "stale: its text is no longer in the skill")
    elif not kept or rule.reviewed:
        field("State", "reviewed" if kept else "dropped")
    while True:
        word, rest = choose(_MENU)
        if word in ("n", "next", "b", "back"):
            return 1 if word[0] == "n" else -1
        if word in ("k", "skill"):
            page_skill(skill.text, skill.references)
        elif _change(file, rule, word, rest):
            file.save()
            return 1


def _change(file: ReviewedFile, rule: Constraint, word: str, rest: str) -> bool:
    if word in ("d", "drop"):
        file.drop(rule.id, rest)
        return True
    if word in ("e", "edit"):
        _edit(file, rule)
    elif word in ("s", "split"):
        click.echo("Give each part's `shall` on a line, then an empty line.")
        parts: list[str] = []
        while part := ask(f"Part {len(parts) + 1}: "):
            parts.append(part)
        if len(parts) < 2:
            click.echo("A split needs two or more parts. Nothing was changed.")
            return False
        file.split(rule.id, parts)
    elif word not in ("a", "accept"):
        return False
    file.accept(rule.id)  # which also takes back a drop
    return True


def _edit(file: ReviewedFile, rule: Constraint) -> None:
    click.echo("An empty line keeps the text; `-` removes the condition.")
    when = ask("When: ", excerpt(rule.when, 10_000)) or rule.when
    shall = ask("Shall: ", excerpt(rule.shall, 10_000)) or rule.shall
    while (kind := ask("Kind: ", rule.kind).lower() or rule.kind) not in _KINDS:
        click.echo(f"The kinds are {', '.join(_KINDS)}.")
    file.edit(rule.id, when="" if when == "-" else when, shall=shall, kind=cast("Kind", kind))
