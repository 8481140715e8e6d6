from importlib.resources import files
from pathlib import Path

import click

from skillcov.errors import UsageError
from skillcov.files import write_atomically


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace a copy that differs.")
def install(folder: Path, force: bool) -> None:
    """Install the skillcov skill in FOLDER, such as .claude/skills or .agents/skills."""
    text = files("skillcov.skill").joinpath("skillcov/SKILL.md").read_bytes()
    target = folder.expanduser() / "skillcov/SKILL.md"
    if target.is_file() and target.read_bytes() != text and not force:
        raise click.UsageError(f"{target} exists and differs. Add --force to replace it.")
    try:
        write_atomically(target, text)
    except UsageError as error:
        raise click.UsageError(str(error)) from None
    click.echo(f"Installed {target}")


if __name__ == "__main__":
    install(prog_name="python -m skillcov.skill")
