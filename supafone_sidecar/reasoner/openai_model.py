"""OpenAI and everything that speaks its chat API, through the `openai` SDK."""

from typing import Any

import openai

from supafone_sidecar.reasoner.model import (
    Completion,
    Messages,
    ModelError,
    Provider,
    effort_for,
    vendor_failure,
)


class OpenAIModel:
    def __init__(
        self, name: str, provider: Provider, model: str, key: str, base_url: str | None
    ) -> None:
        self.name, self._provider, self._model, self._key = f"{name}:{model}", provider, model, key
        # The SDK's retries would sleep far past any turn.
        self._client = openai.AsyncOpenAI(api_key=key, base_url=base_url, max_retries=0)
        if name != "openai":
            # Read from the environment by the SDK, and no business of another vendor.
            self._client.organization = self._client.project = None
            self._client._custom_headers = {}
        # Loaded now: on first use it would import on the loop, in the middle of a call.
        self._completions = self._client.chat.completions

    async def complete(self, messages: Messages, **options: Any) -> str:
        request: dict[str, Any] = {
            "model": self._model,
            "messages": [dict(message) for message in messages],
            self._provider.token_limit: options.get("max_tokens", 1024),
            "extra_body": self._provider.extra_body or None,
        }
        if schema := options.get("schema"):
            named = {"name": "reply", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": named}
        if effort := effort_for(self._model):
            request["reasoning_effort"] = effort
        try:
            completion = await self._completions.create(**request)
        except openai.APIError as error:
            raise vendor_failure(error, self._key) from None
        if not getattr(completion, "choices", None):
            raise ModelError("the reply has no choices")
        choice = completion.choices[0]
        reply = Completion(choice.message.content or choice.message.refusal or "")
        if usage := completion.usage:
            reply.input_tokens = usage.prompt_tokens or 0
            reply.output_tokens = usage.completion_tokens or 0
            reply.cached_tokens = getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0
        if choice.finish_reason == "error":
            raise ModelError("the reply stopped early: error", reply or None)
        if choice.message.refusal:
            raise ModelError("the reply stopped early: refusal", reply)
        if choice.finish_reason in ("length", "content_filter"):
            raise ModelError(f"the reply stopped early: {choice.finish_reason}", reply)
        return reply

    async def aclose(self) -> None:
        await self._client.close()
