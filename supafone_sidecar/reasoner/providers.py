"""From `PROVIDER` or `PROVIDER:MODEL` to a model."""

import os
from typing import Any

from supafone_sidecar.reasoner.model import Messages, Model, Provider
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.settings import unknown

PROVIDERS = {
    "anthropic": Provider("ANTHROPIC_API_KEY", "claude-haiku-4-5"),
    "openai": Provider("OPENAI_API_KEY", "gpt-5.4-mini", token_limit="max_completion_tokens"),
    "gemini": Provider(
        "GEMINI_API_KEY",
        "gemini-3.5-flash-lite",
        "https://generativelanguage.googleapis.com/v1beta/openai/",
    ),
    "openrouter": Provider(
        "OPENROUTER_API_KEY",
        None,
        "https://openrouter.ai/api/v1",
        # Otherwise it may pick a backend that ignores the schema.
        extra_body={"provider": {"require_parameters": True}},
    ),
    "groq": Provider(
        "GROQ_API_KEY",
        "openai/gpt-oss-20b",
        "https://api.groq.com/openai/v1",
        "max_completion_tokens",
    ),
    "cerebras": Provider(
        "CEREBRAS_API_KEY", "gpt-oss-120b", "https://api.cerebras.ai/v1", "max_completion_tokens"
    ),
    "local": Provider(None, "default", "http://127.0.0.1:8080/v1"),
}


class _Own:
    """The application's own model, which stays the application's to close."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.name = str(getattr(model, "name", None) or type(model).__name__)

    async def complete(self, messages: Messages, **options: Any) -> str:
        reply: str = await self._model.complete(messages, **options)
        return reply


def model_for(llm: Any, base_url: str | None = None, api_key: str | None = None) -> Model:
    """`SUPAFONE_LLM_BASE_URL` and `SUPAFONE_LLM_API_KEY` stand in for the two arguments."""
    if not isinstance(llm, str):
        if not callable(getattr(llm, "complete", None)):
            raise ConfigError('llm: give "PROVIDER[:MODEL]" or an object with `async complete`')
        return _Own(llm)
    name, _, model = (part.strip() for part in llm.partition(":"))
    provider = PROVIDERS.get(name := name.lower())
    if provider is None:
        raise ConfigError("llm: " + unknown("provider", name, PROVIDERS))
    chosen = model or provider.default_model
    if chosen is None:
        raise ConfigError(f"llm: {name} has no default model; give {name}:MODEL")
    key = api_key or os.environ.get("SUPAFONE_LLM_API_KEY")
    key = key or (os.environ.get(provider.key_variable) if provider.key_variable else "no-key")
    if not key or not key.strip():
        raise ConfigError(f"llm: {name} needs a key in {provider.key_variable}")
    base_url = base_url or os.environ.get("SUPAFONE_LLM_BASE_URL") or provider.base_url
    if name == "anthropic":
        from supafone_sidecar.reasoner.anthropic_model import AnthropicModel

        return AnthropicModel(chosen, key.strip(), base_url)
    from supafone_sidecar.reasoner.openai_model import OpenAIModel

    return OpenAIModel(name, provider, chosen, key.strip(), base_url)
