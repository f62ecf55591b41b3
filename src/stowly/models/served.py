"""Models behind HTTP: OpenAI, Anthropic, Gemini and OpenAI-compatible servers, through pydantic-ai."""

import asyncio
import io
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from pydantic_ai import exceptions, messages, models
from pydantic_ai.direct import model_request
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from stowly.core.errors import InputError, needs_extra
from stowly.models.model import ModelError, Part, Turn

_RETRIES = 3
_LONGEST_IMAGE_EDGE = 1568  # Providers scale larger pictures down, or refuse them.
_ANTHROPIC_REPLY_TOKENS = 16_000  # That API needs a limit, and reasoning counts against it.
_SCHEMA = re.compile("response_format|schema|structured output")
_DETAIL_CHARACTERS = 300


@dataclass(frozen=True)
class ServedBackend:
    provider: str
    model_name: str
    url: str | None
    key: str | None = field(repr=False)
    key_variable: str
    seconds: float
    reply_tokens: int | None = None

    def complete(self, instructions: str, turns: Sequence[Turn], schema: dict[str, Any]) -> str:
        # A thread of its own, because the caller's may already run an event loop, as a notebook's does.
        pool = ThreadPoolExecutor(1)
        outcome = pool.submit(asyncio.run, self._request(_messages(instructions, turns), schema))
        pool.shutdown(wait=False)
        try:
            response = outcome.result()
        except InputError:
            raise
        except Exception as error:  # A reply of the wrong shape fails anywhere inside the provider's library.
            cause = self._explain(error)
        else:
            if response.finish_reason == "content_filter":
                cause = "refused to answer. Reword the request, or try another model."
            elif response.finish_reason == "length":
                cause = (
                    "ran out of room before it finished its answer. Raise STOWLY_MODEL_TOKENS, or try another model."
                )
            else:
                return self._without_key(response.text or "")
        # Raised out here, so that the provider's own error, which may quote the key, is not chained to it.
        raise ModelError(f"The model {self.model_name} {cause}")

    async def _request(self, history: list[messages.ModelMessage], schema: dict[str, Any]) -> messages.ModelResponse:
        with needs_extra("llm", "A language model"):
            client = self._client()
        async with client, asyncio.timeout(self.seconds):
            settings, enforced = self._settings(), bool(client.profile.get("supports_json_schema_output"))
            while True:
                parameters = models.ModelRequestParameters(
                    output_mode="native" if enforced else "prompted",
                    output_object=OutputObjectDefinition(schema, name="answer", strict=True),
                )
                try:
                    return await model_request(
                        client, history, model_settings=settings, model_request_parameters=parameters, instrument=False
                    )
                except exceptions.ModelAPIError as error:
                    # Servers differ in what they take, and name what they do not. Each is given up at most once.
                    said = str(getattr(error, "body", "")).lower() if _is_rejection(error) else ""
                    if "max_tokens" in said and "extra_body" in settings:
                        del settings["extra_body"]
                    elif "temperature" in said and "temperature" in settings:
                        del settings["temperature"]
                    elif enforced and (
                        isinstance(error, exceptions.ModelSchemaTooComplexError) or _SCHEMA.search(said)
                    ):
                        enforced = False
                    else:
                        raise

    def _settings(self) -> ModelSettings:
        """No limit is sent unless it is asked for, since any may be more than a model or its context allows."""
        settings = ModelSettings(max_retries=_RETRIES, timeout=self.seconds + 1)
        if tokens := self.reply_tokens or (_ANTHROPIC_REPLY_TOKENS if self.provider == "anthropic" else None):
            settings["max_tokens"] = tokens
        if self.provider == "compatible":  # Several hosted models reject a temperature.
            settings["temperature"] = 0
            if tokens:  # Local servers know only the older name of the limit.
                settings["extra_body"] = {"max_tokens": tokens}
        return settings

    def _client(self) -> models.Model:
        """A new client, since each belongs to one event loop. Only the chosen provider's library is imported."""
        key = self.key or "none"
        if self.provider == "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            return AnthropicModel(self.model_name, provider=AnthropicProvider(api_key=key, base_url=self.url))
        if self.provider == "gemini":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(self.model_name, provider=GoogleProvider(api_key=key, base_url=self.url))

        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider
        from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

        if self.provider == "openai":
            return OpenAIChatModel(self.model_name, provider=OpenAIProvider(api_key=key, base_url=self.url))
        assert self.url is not None
        # Some servers accept a schema and ignore it, so the prompt has it too.
        profile: Any = {"supports_json_schema_output": True, "native_output_requires_schema_in_instructions": True}
        server = OpenAICompatibleProvider("server", base_url=self.url, api_key=key, profile=profile)
        return OpenAIChatModel(self.model_name, provider=server)

    def _explain(self, error: Exception) -> str:
        if isinstance(error, TimeoutError | exceptions.ModelTimeoutError):
            return f"did not answer within {self.seconds:g} s. Try again, or raise STOWLY_MODEL_SECONDS."
        if isinstance(error, exceptions.ContentFilterError):
            return "refused to answer. Reword the request, or try another model."
        if isinstance(error, exceptions.ModelConnectionError):
            return f"could not be reached at {self.url or self.provider}. Check the address and that the server runs."
        status = getattr(error, "status_code", None)
        if status in (401, 403) or isinstance(error, exceptions.ModelAuthenticationError):
            # These replies quote part of the key.
            return f"did not accept the key. Check {self.key_variable}."
        detail = " ".join(self._without_key(str(getattr(error, "body", None) or error)).split())[:_DETAIL_CHARACTERS]
        if status == 429:
            return f"is over its rate limit or quota. Wait, or check the account. It said: {detail}"
        if status == 404:
            return f"was not found. Check its name, and the address, which often ends in /v1. It said: {detail}"
        return f"failed with status {status}: {detail}" if status else f"gave no readable reply: {detail}"

    def _without_key(self, text: str) -> str:
        # Short placeholder keys of local servers are ordinary words.
        return text.replace(self.key, "[key]") if self.key and len(self.key) >= 8 else text


def _is_rejection(error: Exception) -> bool:
    return getattr(error, "status_code", None) in (400, 422)


def _messages(instructions: str, turns: Sequence[Turn]) -> list[messages.ModelMessage]:
    return [
        messages.ModelRequest([messages.UserPromptPart(list(map(_content, turn.parts)))], instructions=instructions)
        if turn.role == "user"
        else messages.ModelResponse([messages.TextPart(str(part)) for part in turn.parts])
        for turn in turns
    ]


def _content(part: Part) -> str | messages.BinaryContent:
    if isinstance(part, str):
        return part
    picture, png = part.convert("RGBA" if part.has_transparency_data else "RGB"), io.BytesIO()
    picture.thumbnail((_LONGEST_IMAGE_EDGE, _LONGEST_IMAGE_EDGE))
    picture.save(png, "PNG")
    return messages.BinaryContent(png.getvalue(), media_type="image/png")
