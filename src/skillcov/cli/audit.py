"""`skillcov audit`."""

from pathlib import Path

import click

from skillcov.errors import UsageError
from skillcov.judging.labels import write_sheet

_PATH = click.Path(path_type=Path)


@click.group("audit")
def command() -> None:
    """Review constraints, or label pairs to measure a judge.

    Every answer is saved at once. Stop at any time, and run the same command to resume.
    """


@command.command("constraints")
@click.argument("skills", nargs=-1, type=_PATH)
@click.option(
    "--constraints",
    "folders",
    multiple=True,
    type=_PATH,
    metavar="DIR",
    help="A folder of <skill>.yaml files. By default <skill>/evals/constraints.yaml.",
)
@click.option("--all", "again", is_flag=True, help="Also show those that are already reviewed.")
def constraints(skills: tuple[Path, ...], folders: tuple[Path, ...], again: bool) -> None:
    """Accept, edit, split or drop each constraint.

    SKILLS are skills' folders or trees of them. By default the project's.
    """
    from skillcov.api.checking import project_root
    from skillcov.cli.audit_constraints import review
    from skillcov.constraints import ReviewedFile
    from skillcov.skills import find_skills, project_skills

    found = find_skills(skills or project_skills(project_root()))
    if not found:
        raise UsageError("this project has no skills", remedy="Name a skill's folder.")
    review([ReviewedFile.open(skill, folders) for skill in found], again=again)


@command.command("pairs")
@click.argument("results", type=_PATH)
@click.option(
    "--labels",
    type=_PATH,
    default="labels.jsonl",
    show_default=True,
    metavar="FILE",
    help="Where answers go. A name ending in .csv gets the sample as a sheet to fill in instead.",
)
@click.option("--size", type=click.IntRange(min=1), default=100, show_default=True, metavar="N", help="Pairs to draw.")
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="Another seed draws another sample.")
@click.option("--decided", is_flag=True, help="Draw only pairs that a judge decided.")
@click.option("--traces", multiple=True, metavar="PATH", help="Where the traces are, if they have moved.")
def pairs(results: Path, labels: Path, size: int, seed: int, decided: bool, traces: tuple[str, ...]) -> None:
    """Label a sample of (constraint, run) pairs.

    RESULTS is a file that `skillcov check --json` wrote. The sample is stratified, and the judge's verdicts are hidden.
    """
    from skillcov.cli.audit_pairs import Labelling
    from skillcov.judging.audit import sample_pairs
    from skillcov.reports.results_file import read_results

    checked = read_results(results)
    sample = sample_pairs(checked.verdicts, size, seed, decided_only=decided)
    if not sample:
        message = f"these results hold no {'decided ' if decided else ''}pair to label"
        raise UsageError(message, file=results, remedy="Run `skillcov check` on traces that load a skill.")
    measure = f"`skillcov calibrate {results} --labels {labels}`"
    if labels.suffix.lower() == ".csv":
        write_sheet(labels, checked, sample)
        click.echo(f"Wrote {len(sample)} pairs to {labels}. Fill in the column `label`, then run {measure}.")
        return
    left = Labelling(checked, labels, traces).run(sample)
    click.echo(f"\n{len(sample) - left} of {len(sample)} pairs are labelled in {labels}.")
    click.echo("Run the same command to go on." if left else f"Next: {measure}.")
