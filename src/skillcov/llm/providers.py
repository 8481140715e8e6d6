"""Hosted and local models, through pydantic-ai. Importing this module takes most of a second."""

import os
from typing import Any, Self

from pydantic_ai import exceptions as errors
from pydantic_ai.direct import model_request
from pydantic_ai.messages import CachePoint, ModelRequest, ModelResponse, SystemPromptPart, UserContent, UserPromptPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from skillcov.errors import UsageError
from skillcov.llm.backend import Target
from skillcov.llm.options import JudgeOptions
from skillcov.llm.request import Completion, Failure, Request

_KEYS = {
    "anthropic": ("ANTHROPIC_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "ollama": ("OLLAMA_API_KEY",),
}
_FAILURES: tuple[tuple[Any, Failure], ...] = (
    (errors.ContentFilterError, Failure.REFUSED),
    (errors.ModelQuotaExceededError, Failure.QUOTA),
    (errors.ModelRateLimitError, Failure.RATE_LIMIT),
    (errors.ModelTimeoutError, Failure.TIMEOUT),
    (errors.ModelContextWindowExceededError, Failure.TOO_LONG),
    ((errors.ModelAuthenticationError, errors.ModelNotFoundError), Failure.ACCESS),
    (errors.ModelRequestRejectedError, Failure.REJECTED),
    ((errors.ModelServerError, errors.ModelUnavailableError), Failure.SERVER),
)
_STATUSES = {401: Failure.ACCESS, 403: Failure.ACCESS, 404: Failure.ACCESS, 429: Failure.RATE_LIMIT}
_ENDINGS = {"length": Failure.CUT, "content_filter": Failure.REFUSED, "error": Failure.SERVER}
_SMALLEST_WINDOW = 512  # a smaller count is no window, but a placeholder or only the uncached part
_MOST_BYTES_IN_A_TOKEN = 8
"""Averaged over a prompt. Prose has about four."""


class Provider:
    """Makes single attempts: the clients' own retries are off, since each attempt counts against the budget."""

    def __init__(self, target: Target, options: JudgeOptions) -> None:
        self._own_server = target.provider == "ollama" or (target.provider == "openai" and bool(options.url))
        self._marks_cache = target.provider in ("anthropic", "bedrock")
        self._model = _bedrock(target, options) if target.provider == "bedrock" else self._keyed(target, options)
        self._enforces_schema = bool(self._model.profile.get("supports_json_schema_output"))
        self._settings = ModelSettings(max_tokens=options.reply_tokens)
        if target.provider != "bedrock":
            self._settings |= ModelSettings(max_retries=0, timeout=options.timeout + 10)
        if self._own_server:  # hosted reasoning models refuse a temperature
            self._settings["temperature"] = 0

    async def __aenter__(self) -> Self:
        await self._model.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._model.__aexit__(None, None, None)

    async def complete(self, request: Request[Any], shared: bool) -> Completion:
        enforce = self._enforces_schema
        completion = await self._attempt(request, shared, enforce)
        if enforce and completion.failure == Failure.REJECTED:
            # Some servers cannot enforce a schema. The prompt holds it too, and a rejection is not billed.
            completion = await self._attempt(request, shared, enforce=False)
            if completion.failure != Failure.REJECTED:
                self._enforces_schema = False
        return completion

    async def _attempt(self, request: Request[Any], shared: bool, enforce: bool) -> Completion:
        content: str | list[UserContent] = request.user
        if shared and request.context and self._marks_cache:
            content = [request.context, CachePoint(), request.question]
        parameters = ModelRequestParameters()
        if enforce:
            shape = OutputObjectDefinition(request.schema, name="reply", strict=True)
            parameters = ModelRequestParameters(output_mode="native", output_object=shape)
        try:
            response = await model_request(
                self._model,
                [ModelRequest([SystemPromptPart(request.system), UserPromptPart(content)])],
                model_settings=self._settings,
                model_request_parameters=parameters,
                instrument=False,
            )
        except Exception as error:  # on a garbled response the clients raise whatever their parsers do
            wait = getattr(error, "retry_after", None)
            return Completion(failure=_failure(error), detail=str(error), retry_after=wait)
        return self._completion(request, response)

    def _completion(self, request: Request[Any], response: ModelResponse) -> Completion:
        usage = response.usage
        failure, detail = _ENDINGS.get(response.finish_reason or ""), ""
        if self._own_server and _SMALLEST_WINDOW <= usage.input_tokens < request.size / _MOST_BYTES_IN_A_TOKEN:
            # Ollama drops what does not fit its window, and answers all the same.
            failure, detail = Failure.TOO_LONG, f"the server read only {usage.input_tokens} tokens of it"
        return Completion(
            text=response.text or "",
            failure=failure,
            detail=detail,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cache_read_tokens,
            cache_write_tokens=usage.cache_write_tokens,
        )

    def _keyed(self, target: Target, options: JudgeOptions) -> Model:
        key, url = _key(target, options), target.url or None
        if target.provider == "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            return AnthropicModel(target.model, provider=AnthropicProvider(api_key=key, base_url=url))
        if target.provider == "google":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(target.model, provider=GoogleProvider(api_key=key, base_url=url))
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.profiles.openai import OpenAIModelProfile
        from pydantic_ai.providers.openai import OpenAIProvider
        from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

        if not self._own_server:
            return OpenAIChatModel(target.model, provider=OpenAIProvider(api_key=key, base_url=url))
        profile = OpenAIModelProfile(supports_json_schema_output=True, openai_chat_supports_max_completion_tokens=False)
        server = OpenAICompatibleProvider(
            "server", base_url=url or "http://localhost:11434/v1", api_key=key, profile=profile
        )
        return OpenAIChatModel(target.model, provider=server)


def _key(target: Target, options: JudgeOptions) -> str:
    # --judge-url may name anybody's server, so a vendor's key never goes to it.
    names = ("SKILLCOV_JUDGE_KEY",) if options.url else _KEYS[target.provider]
    key = next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")
    if not key and not target.url and target.provider != "ollama":
        raise UsageError(
            f"--judge {options.judge} needs a key",
            remedy=f"Set {names[0]}. With a subscription and no key, use --judge cli:claude, cli:codex or cli:gemini.",
        )
    return key or "none"


def _bedrock(target: Target, options: JudgeOptions) -> Model:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError
    from pydantic_ai.models.bedrock import BedrockConverseModel
    from pydantic_ai.providers.bedrock import BedrockProvider

    config = Config(
        retries={"total_max_attempts": 1}, read_timeout=options.timeout, max_pool_connections=options.concurrency
    )
    remedy = "Set AWS_REGION, and AWS_PROFILE, AWS_ACCESS_KEY_ID or AWS_BEARER_TOKEN_BEDROCK."
    try:
        session = boto3.Session(region_name=os.environ.get("AWS_REGION") or None)
        if not os.environ.get("AWS_BEARER_TOKEN_BEDROCK") and session.get_credentials() is None:
            raise UsageError(f"--judge {options.judge} needs AWS credentials", remedy=remedy)
        client = session.client("bedrock-runtime", config=config)
    except (BotoCoreError, ValueError) as error:
        raise UsageError(f"--judge {options.judge} cannot be used: {error}", remedy=remedy) from None
    return BedrockConverseModel(target.model, provider=BedrockProvider(bedrock_client=client))


def _failure(error: Exception) -> Failure:
    for kind, failure in _FAILURES:
        if isinstance(error, kind):
            return failure
    if isinstance(error, errors.ModelConnectionError):
        return Failure.UNREACHABLE if _never_connected(error) else Failure.DROPPED
    if isinstance(error, errors.ModelHTTPError):
        return _STATUSES.get(error.status_code, Failure.SERVER if error.status_code >= 500 else Failure.REJECTED)
    return Failure.MALFORMED


def _never_connected(error: BaseException | None) -> bool:
    """Whether the request never left, so that nothing can have been billed."""
    while error and type(error).__name__ not in ("ConnectError", "EndpointConnectionError"):
        error = error.__cause__
    return error is not None
