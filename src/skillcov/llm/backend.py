"""Which model a `--judge` value names, and how to reach it."""

import os
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol
from urllib.parse import urlsplit

from msgspec import Struct

from skillcov.errors import UsageError
from skillcov.llm.options import JudgeOptions
from skillcov.llm.request import Completion, Request

AGENTS = ("claude", "codex", "gemini")
URL_VARIABLES = {
    "anthropic": "ANTHROPIC_BASE_URL",
    "openai": "OPENAI_BASE_URL",
    "google": "GOOGLE_GEMINI_BASE_URL",
    "bedrock": "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    "ollama": "OLLAMA_BASE_URL",
}


class Backend(Protocol):
    async def complete(self, request: Request[Any], shared: bool) -> Completion:
        """One attempt, which raises nothing. `shared`: other requests have the same context, so cache it."""


class Target(Struct, frozen=True):
    provider: str
    model: str
    """For `cli`: the program, then optionally a colon and its model."""
    url: str
    """From the options or the provider's variable. Empty for the usual one."""


def target_of(options: JudgeOptions) -> Target:
    provider, _, model = options.judge.strip().partition(":")
    provider = provider.lower()
    if not (model.partition(":")[0] in AGENTS if provider == "cli" else model and provider in URL_VARIABLES):
        raise UsageError(
            f"--judge {options.judge} names no model",
            remedy=f"Write PROVIDER:MODEL with one of {', '.join(URL_VARIABLES)}; or cli:{', cli:'.join(AGENTS)}. "
            "For any other server, write openai:MODEL and give --judge-url.",
        )
    if options.url:
        if provider in ("cli", "bedrock"):
            remedy = f"Set {URL_VARIABLES[provider]}." if provider == "bedrock" else "Set it in that program."
            raise UsageError(f"--judge-url does not apply to {provider}", remedy=remedy)
        if not _is_http(options.url):
            raise UsageError(f"--judge-url {options.url} is no URL", remedy="Write it as http://localhost:8080/v1.")
    return Target(provider, model, options.url or os.environ.get(URL_VARIABLES.get(provider, ""), ""))


def connect(target: Target, options: JudgeOptions) -> AbstractAsyncContextManager[Backend]:
    if target.provider == "cli":
        from skillcov.llm.agents import agent_command

        return agent_command(target.model)
    try:
        from skillcov.llm.providers import Provider

        return Provider(target, options)
    except ImportError as error:
        raise missing_extra(error) from None


def missing_extra(error: ImportError) -> UsageError:
    return UsageError(
        f"this judge needs skillcov's `judge` extra ({error})",
        remedy='Run `pip install ".[judge]"` in a clone of skillcov. '
        "Or use --judge cli:claude or --judge-requests FILE, which need no extra.",
    )


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
