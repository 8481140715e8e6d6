"""`skillcov run`."""

from typing import Any

import click

from skillcov.api.running import DEFAULT_OUT, DEFAULT_SECONDS, run
from skillcov.cli.check import EXIT_STATUSES, WithSettings, take_judge
from skillcov.cli.judge_options import judge_options
from skillcov.cli.options import PERCENT, gate_options, report_options, skill_options
from skillcov.cli.output import Output, notify


class _Cases(click.Option):
    def consume_value(self, ctx: click.Context, opts: Any) -> Any:
        # The settings name one cases file, as `check` takes only one.
        if ctx.default_map and isinstance(file := ctx.default_map.get("cases"), str):
            ctx.default_map["cases"] = [file]
        return super().consume_value(ctx, opts)


@click.command("run", cls=WithSettings, epilog=EXIT_STATUSES)
@skill_options
@click.option("--cases", cls=_Cases, multiple=True, metavar="FILE", help="By default each skill's evals/evals.json.")
@click.option("--agent", metavar="NAME", help="claude-code, codex, gemini or opencode.")
@click.option("--agent-command", metavar="CMD", help="A program that reads the prompt and prints its trace.")
@click.option("--model", metavar="NAME", help="The preset's model. By default the agent's own setting.")
@click.option("--allow-command", "allow_commands", multiple=True, metavar="START", help="Let a preset run this.")
@click.option("--skip-permissions", is_flag=True, help="Switch a preset's permission checks off. Only in a sandbox.")
@click.option("--agent-arg", "agent_args", multiple=True, metavar="ARG", help="Pass this on to a preset's program.")
@click.option("--agent-version", metavar="LABEL", help="Reuse only the trials that were made under this label.")
@click.option("--install-in", multiple=True, metavar="PATH", help="Where in the workspace CMD looks for skills.")
@click.option("--load-tool", "load_tools", multiple=True, metavar="TOOL[:ARG]", help="CMD's own tool to load a skill.")
@click.option("--out", metavar="DIR", help=f"Where the trials are kept.  [default: {DEFAULT_OUT}]")
@click.option("--repeats", type=int, metavar="N", help="Runs of each case.  [default: 1; 3 in a trigger set]")
@click.option("--baseline", is_flag=True, help="Also run each case without the skills, and compare.")
@click.option("-j", "--jobs", type=int, metavar="N", help="Runs at once.  [default: 1]")
@click.option("--timeout", "seconds", type=float, metavar="SECONDS", help=f"For a run.  [default: {DEFAULT_SECONDS:g}]")
@click.option("--fresh", is_flag=True, help="Make every run anew. Earlier trials stay.")
@click.option("--until-coverage", type=PERCENT, help="Write and run new cases until each skill has this coverage.")
@click.option("--max-runs", type=int, metavar="N", help="Most runs to make. By default the cases' own, and 20 more.")
@gate_options
@report_options
@judge_options
def command(agent: str | None, seconds: float | None, **options: Any) -> None:
    """Run test cases with an agent, and check the traces.

    Each run has a new temporary workspace. Runs that finished earlier, with the same prompt, files, skills and agent,
    are not made again.
    """
    output = Output(options)
    judge = take_judge(options)
    output.finish(run(agent, judge=judge, timeout=seconds, notify=notify, **options))
