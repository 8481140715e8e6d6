"""The `skillcov` command. Each subcommand is the `command` of the module with its name, imported only when used."""

import atexit
import gc
import importlib
import sys
from typing import Any

import click

from skillcov.errors import UsageError
from skillcov.masking import mask, printable
from skillcov.version import __version__

_COMMANDS = (
    *("check", "loads", "report", "combine", "diff"),
    *("extract", "lint", "audit", "calibrate"),
    *("run", "gaps", "strengthen"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in _COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            hint = "".join(f" Did you mean `{name}`?" for name in get_close_matches(args[0], _COMMANDS, 1))
            ctx.fail(f"No such command {args[0]!r}.{hint}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # A check makes many objects and few cycles, and nothing is worth collecting at exit.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        try:
            return super().invoke(ctx)
        except UsageError as error:
            click.echo(f"Error: {printable(mask(str(error)))}", err=True)
            sys.exit(2)
        except KeyboardInterrupt:  # click would exit with 1, which says that a gate failed
            click.echo("Interrupted.", err=True)
            sys.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="skillcov")
def main() -> None:
    """Coverage for AI-agent skills: what was loaded, chosen, followed and covered, and how much was judged."""
