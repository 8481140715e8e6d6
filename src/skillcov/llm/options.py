"""How a model is asked."""

import math

from msgspec import Struct

from skillcov.errors import UsageError

DEFAULT_DOLLARS = 5.0
DEFAULT_TOKENS = 2_000_000

_LEAST = {
    "budget": 0,
    "max_tokens": 0,
    "concurrency": 1,
    "group_size": 1,
    "context": 4096,
    "timeout": 0.01,
    "retries": 0,
    "sample": 0,
}


class JudgeOptions(Struct, frozen=True, kw_only=True):
    judge: str = ""
    """`PROVIDER:MODEL`, or `cli:claude`, `cli:codex`, `cli:gemini`. With files it only names the model."""
    url: str = ""
    """The provider's base URL, when it is not the usual one."""
    requests: str = ""
    """Write the unanswered requests to this file, and send nothing."""
    replies: str = ""
    """Take the replies from this file, and send nothing."""
    budget: float | None = None
    """US dollars. None: `DEFAULT_DOLLARS`."""
    max_tokens: int | None = None
    """A budget in tokens, in and out. None: `DEFAULT_TOKENS` for a model whose price is not known."""
    estimate: bool = False
    """Say what judging would cost, and send nothing."""
    concurrency: int = 4
    group_size: int = 8
    """Rules in one request."""
    context: int = 128_000
    """Tokens that the model takes, its reply included."""
    timeout: float = 300.0
    """Seconds for one attempt."""
    retries: int = 3
    sample: float = 0.0
    """The percentage of check-decided pairs that the model is asked about too."""
    cache: str = ""
    """The SQLite file of paid replies. Empty: in the user's cache folder. `off`: none."""

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if value is not None and not (math.isfinite(value) and value >= least):
                raise UsageError(f"--judge-{name.replace('_', '-')} is {value}", remedy=f"Give {least} or more.")
        if self.sample > 100:
            raise UsageError(f"--judge-sample is {self.sample}", remedy="Give a percentage from 0 to 100.")

    @property
    def active(self) -> bool:
        return bool(self.judge or self.requests or self.replies)

    @property
    def reply_tokens(self) -> int:
        """The most that one reply may hold, reasoning included."""
        return min(16_000, self.context // 4)

    @property
    def prompt_size(self) -> int:
        """The UTF-8 bytes of a prompt that fit the context. Logs and code take more tokens than prose."""
        return (self.context - self.reply_tokens) * 3
