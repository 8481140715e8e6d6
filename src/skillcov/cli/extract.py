"""`skillcov extract`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from skillcov.cli.check import WithSettings, take_judge
from skillcov.cli.judge_options import judge_options
from skillcov.cli.output import notify
from skillcov.cli.skill_paths import skill_paths
from skillcov.constraints import ReviewedFile, constraints_for, reviewed_path
from skillcov.constraints.extraction import instruction_documents, unused_lines
from skillcov.constraints.refresh import Change, add_proposals, refresh, write_checks
from skillcov.constraints.reviewed import new_path
from skillcov.llm import Asker, JudgeOptions
from skillcov.masking import excerpt, mask, printable
from skillcov.model.skill import Skill
from skillcov.reports.words import counted
from skillcov.skills import find_skills

_STALE = "A stale entry's quote is no longer in the skill. Correct its `quote`, or remove such entries with --prune."


class _Command(WithSettings):
    # A judge that is set for `skillcov check` must not make a commit hook call a model.
    ignored_settings = ("judge", "requests", "replies", "estimate")


@click.command("extract", cls=_Command, epilog="Exit status: 0 done; 1 out of date, under --check; 2 wrong usage.")
@click.argument("paths", nargs=-1)
@click.option("--skills", multiple=True, metavar="DIR", hidden=True)
@click.option("--constraints", multiple=True, metavar="DIR", help="Keep <skill>.yaml here, unless its evals/ has one.")
@click.option("--check", is_flag=True, help="Write nothing. Exit with 1 if a file is missing or out of date.")
@click.option("--existing", is_flag=True, help="Pass over skills that have no constraints file yet.")
@click.option("--unused", is_flag=True, help="Write nothing. List the lines that gave no constraint.")
@click.option("--with-checks", is_flag=True, help="Also write the compiled checks, so that you can correct them.")
@click.option("--prune", is_flag=True, help="Remove the entries whose text is no longer in the skill.")
@judge_options
def command(**options: Any) -> None:
    """Write or refresh each skill's constraints file, for review.

    PATHS are skill folders, trees of them, or files in a skill. By default the project's skills.
    Ids, edits, comments and review marks are kept.
    """
    judge = take_judge(options)
    writes = judge.active or options["with_checks"] or options["prune"]
    if sum(map(bool, (options["check"], options["unused"], writes))) > 1:
        raise click.UsageError("--check and --unused go with neither each other, --with-checks, --prune nor a judge.")
    folders = [Path(folder).expanduser() for folder in options["constraints"]]
    present = [folder for folder in folders if folder.exists() or options["unused"] or options["check"]]
    skills = find_skills(skill_paths(options["paths"] or options["skills"]))
    if options["unused"]:
        for skill in skills:
            _list_unused(skill, present)
        return
    # Every file is read before any is written, or any model paid.
    known = [(skill, reviewed_path(skill, present)) for skill in skills]
    files = [
        ReviewedFile(skill, at or new_path(skill, folders)) for skill, at in known if at or not options["existing"]
    ]
    asker = Asker(judge, notify) if judge.active else None
    behind = [_update(file, options, judge, asker) for file in files]
    if asker and (spend := asker.spend).requests:
        cost = "" if spend.cost is None else f", ${spend.cost:.2f}"
        notify(f"{spend.judge}: {spend.requests} requests, {spend.input_tokens + spend.output_tokens:,} tokens{cost}.")
    sys.exit(1 if options["check"] and any(behind) else 0)


def _update(file: ReviewedFile, options: dict[str, Any], judge: JudgeOptions, asker: Asker | None) -> bool:
    """Says whether the file was out of date."""
    is_new = not file.path.exists()
    changes = []
    if asker:
        from skillcov.constraints.proposal import Pending, propose_constraints

        try:
            changes = add_proposals(file, propose_constraints(file.skill, judge, notify, asker))
        except Pending as pending:
            notify(str(pending))
            return False
    changes += refresh(file, prune=options["prune"])
    counts = [f"{count} {kind}" for kind, count in Counter(change.kind for change in changes).items()]
    if options["with_checks"]:
        counts.append(f"{write_checks(file)} checks written")
    if options["check"]:
        state = "missing; run `skillcov extract`" if is_new else "out of date; run `skillcov extract`"
        state = state if changes or is_new else "up to date"
    else:
        state = "written" if file.changed else "unchanged" if changes else "up to date"
        file.save()
    rules = file.constraints.constraints
    total = f"{counted(len(rules), 'constraint')}, {sum(rule.reviewed for rule in rules)} reviewed"
    click.echo(printable(f"{file.path}: {state} ({', '.join([total, *counts])})"))
    if not is_new:
        _list_changes(changes)
    return is_new or bool(changes)


def _list_changes(changes: list[Change]) -> None:
    for change in changes:
        rule = change.constraint
        place = f"{rule.file or 'SKILL.md'}:{rule.spans[0][0]} " if rule.spans else ""
        click.echo(f"  {change.kind:9}{excerpt(f'{place}{rule.id}: {rule.shall}', 108)}")
    if any(change.kind == "stale" for change in changes):
        click.echo(f"  {_STALE}")


def _list_unused(skill: Skill, folders: list[Path]) -> None:
    rules = constraints_for(skill, folders).constraints
    for document in instruction_documents(skill):
        path = Path(skill.path).parent / document.file if document.file else skill.path
        spans = [span for rule in rules if rule.file == document.file for span in rule.spans]
        masked_lines = mask(document.text).split("\n")
        for number in unused_lines(document, spans):
            click.echo(printable(f"{path}:{number}: {masked_lines[number - 1]}"))
