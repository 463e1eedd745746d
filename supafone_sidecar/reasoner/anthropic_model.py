"""Claude, through the `anthropic` SDK."""

from typing import Any

import anthropic

from supafone_sidecar.reasoner.model import (
    Completion,
    Messages,
    ModelError,
    effort_for,
    vendor_failure,
)


class AnthropicModel:
    def __init__(self, model: str, key: str, base_url: str | None) -> None:
        self.name, self._model, self._key = f"anthropic:{model}", model, key
        # The SDK's retries would sleep far past any turn.
        self._client = anthropic.AsyncAnthropic(api_key=key, base_url=base_url, max_retries=0)
        # Loaded now: on first use it would import on the loop, in the middle of a call.
        self._messages = self._client.messages

    async def complete(self, messages: Messages, **options: Any) -> str:
        request: dict[str, Any] = {
            "model": self._model,
            "max_tokens": options.get("max_tokens", 1024),
            "messages": [dict(message) for message in messages if message["role"] != "system"],
        }
        if system := "\n\n".join(m["content"] for m in messages if m["role"] == "system"):
            cached = {"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}
            request["system"] = [cached]
        if schema := options.get("schema"):
            request["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        if effort := effort_for(self._model):
            request.setdefault("output_config", {})["effort"] = effort
        try:
            message = await self._messages.create(**request)
        except anthropic.APIError as error:
            raise vendor_failure(error, self._key) from None
        reply = Completion("".join(part.text for part in message.content if part.type == "text"))
        usage = message.usage
        reply.cached_tokens = usage.cache_read_input_tokens or 0
        reply.input_tokens = (
            usage.input_tokens + reply.cached_tokens + (usage.cache_creation_input_tokens or 0)
        )
        reply.output_tokens = usage.output_tokens
        if message.stop_reason != "end_turn":
            raise ModelError(f"the reply stopped early: {message.stop_reason}", reply)
        return reply

    async def aclose(self) -> None:
        await self._client.close()
