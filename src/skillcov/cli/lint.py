"""`skillcov lint`."""

import os
import sys
from typing import Any

import click
import msgspec

from skillcov.cli.check import WithSettings
from skillcov.cli.skill_paths import skill_paths
from skillcov.constraints.lint import CODES, lint
from skillcov.masking import printable
from skillcov.reports.words import counted
from skillcov.skills import skill_files


@click.command("lint", cls=WithSettings, epilog="Exit status: 0 no error; 1 an error was found; 2 wrong usage.")
@click.argument("paths", nargs=-1)
@click.option("--skills", multiple=True, metavar="DIR", hidden=True)
@click.option("--ignore", multiple=True, type=click.Choice(list(CODES)), metavar="CODE", help="Leave this code out.")
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def command(**options: Any) -> None:
    """Find faults in the skills themselves.

    These are breaches of the specification, dead references, and instructions that no record could show.

    PATHS are skill folders, trees of them, or files in a skill. By default the project's skills.
    """
    named = skill_files(skill_paths(options["paths"] or options["skills"]))
    files = {(os.path.realpath(file), file.absolute().parent.name): file for file in named}.values()
    found = [finding for file in files for finding in lint(file) if finding.code not in options["ignore"]]
    errors = sum(finding.severity == "error" for finding in found)
    if options["as_json"]:
        safe = [msgspec.structs.replace(finding, file=printable(finding.file)) for finding in found]
        click.echo(msgspec.json.format(msgspec.json.encode({"format": 1, "skills": len(files), "findings": safe})))
    else:
        for finding in found:
            severity = click.style(finding.severity, fg="red" if finding.severity == "error" else "yellow")
            click.echo(f"{printable(finding.file)}:{finding.line}: {severity}: {finding.message} ({finding.code})")
        counts = {"skill": len(files), "error": errors, "warning": len(found) - errors}
        click.echo(", ".join(counted(count, noun) for noun, count in counts.items()))
    sys.exit(1 if errors or (found and options["strict"]) else 0)
