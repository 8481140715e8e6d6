"""The options of every command that can ask a model."""

from collections.abc import Callable
from typing import Any, TypeVar

from skillcov.cli.options import section
from skillcov.llm.options import DEFAULT_DOLLARS, DEFAULT_TOKENS, JudgeOptions

Command = TypeVar("Command", bound=Callable[..., Any])

_OPTIONS = (
    ("judge", "PROVIDER:MODEL", "Add a model judge. Without it nothing leaves the machine."),
    ("url", "URL", "A local server's or a gateway's base URL. Its key is SKILLCOV_JUDGE_KEY."),
    ("requests", "FILE", "Write the requests in OpenAI Batch format, and send nothing."),
    ("replies", "FILE", "Read the replies to those requests."),
    ("estimate", "", "Say what judging would cost, and send nothing."),
    ("budget", "DOLLARS", "Never spend more than this."),
    ("max_tokens", "N", "The budget in tokens, for a model whose price is not known."),
    ("group_size", "N", "Rules in one request. Use 1 to 3 for a small model."),
    ("sample", "PERCENT", "Also ask about this share of the pairs that checks decided."),
    ("context", "TOKENS", "The model's context window."),
    ("concurrency", "N", "Requests at once."),
    ("timeout", "SECONDS", "For one attempt."),
    ("retries", "N", "Further attempts after a rate limit, a server error or a time-out."),
    ("cache", "FILE", "Where paid replies are kept, or `off`. By default in the user's cache folder."),
)


def judge_options(command: Command) -> Command:
    """Add one option for each field of `JudgeOptions`, under the field's name. None means that it was not given."""
    defaults = JudgeOptions(budget=DEFAULT_DOLLARS, max_tokens=DEFAULT_TOKENS)
    for name, metavar, text in reversed(_OPTIONS):
        default = getattr(defaults, name)
        flag = "--judge" if name == "judge" else f"--judge-{name.replace('_', '-')}"
        kind: dict[str, Any] = {"type": type(default), "metavar": metavar} if metavar else {"is_flag": True}
        shown = f"{text}  [default: {default:.10g}]" if default else text
        command = section("Model judge")(flag, name, default=None, help=shown, **kind)(command)
    return command
