"""`skillcov run`."""

from typing import Any

import click

from skillcov.api.running import DEFAULT_OUT, DEFAULT_SECONDS, run
from skillcov.cli.check import EXIT_STATUSES, WithSettings, take_judge
from skillcov.cli.judge_options import judge_options
from skillcov.cli.options import PERCENT, Option, gate_options, input_option, report_options, section, skill_options
from skillcov.cli.output import Output, notify

_agent, _runs = section("Agent"), section("Runs")


class _Cases(Option):
    def consume_value(self, ctx: click.Context, opts: Any) -> Any:
        # The settings name one cases file, as `check` takes only one.
        if ctx.default_map and isinstance(file := ctx.default_map.get("cases"), str):
            ctx.default_map["cases"] = [file]
        return super().consume_value(ctx, opts)


@click.command("run", cls=WithSettings, epilog=EXIT_STATUSES)
@skill_options
@input_option("--cases", cls=_Cases, multiple=True, metavar="FILE", help="By default each skill's evals/evals.json.")
@_agent("--agent", metavar="NAME", help="claude-code, codex, gemini or opencode.")
@_agent("--agent-command", metavar="CMD", help="A program that reads the prompt and prints its trace.")
@_agent("--model", metavar="NAME", help="The preset's model. By default the agent's own setting.")
@_agent(
    "--allow-command", "allow_commands", multiple=True, metavar="START", help="Let a preset run commands that start so."
)
@_agent("--skip-permissions", is_flag=True, help="Switch a preset's permission checks off. Only in a sandbox.")
@_agent("--agent-arg", "agent_args", multiple=True, metavar="ARG", help="Pass this on to a preset's program.")
@_agent("--agent-version", metavar="LABEL", help="Reuse only the trials that were made under this label.")
@_agent("--install-in", multiple=True, metavar="PATH", help="Where in the workspace CMD looks for skills.")
@_agent("--load-tool", "load_tools", multiple=True, metavar="TOOL[:ARG]", help="CMD's own tool to load a skill.")
@_runs("--out", metavar="DIR", help=f"Where the trials are kept.  [default: {DEFAULT_OUT}]")
@_runs("--repeats", type=int, metavar="N", help="Runs of each case.  [default: 1; 3 in a trigger set]")
@_runs("--baseline", is_flag=True, help="Also run each case without the skills, and compare.")
@_runs("-j", "--jobs", type=int, metavar="N", help="Runs at once.  [default: 1]")
@_runs(
    "--timeout",
    "seconds",
    type=float,
    metavar="SECONDS",
    help=f"The limit for one run.  [default: {DEFAULT_SECONDS:g}]",
)
@_runs("--fresh", is_flag=True, help="Make every run anew. Earlier trials stay.")
@_runs("--until-coverage", type=PERCENT, help="Write and run new cases until each skill has this coverage.")
@_runs("--max-runs", type=int, metavar="N", help="Most runs to make. By default all, and 20 more for --until-coverage.")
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
