"""What a model is: anything with `async complete(messages, **options) -> str`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from supafone_sidecar.schema.errors import SidecarError

Messages = Sequence[Mapping[str, str]]

# Other models refuse a request that sets an effort.
_TAKES_EFFORT = re.compile(
    r"(?:^|[/.])(?:gpt-(?:[5-9]|oss)|o[3-9]|gemini-(?:2\.5|[3-9])|claude-[a-z]+-(?:[5-9]|4[-.][6-9]))"
    r"(?!.*-chat)"
)


class Model(Protocol):
    name: str

    async def complete(self, messages: Messages, **options: Any) -> str:
        """Options: `schema`, a JSON Schema for the reply, and `max_tokens`."""


class Completion(str):
    """A reply that knows what it cost."""

    input_tokens = 0
    output_tokens = 0
    cached_tokens = 0


class ModelError(SidecarError):
    """No usable reply. `partial` is what did come back, even nothing; None if no answer came."""

    code = "model_failed"

    def __init__(self, cause: str, partial: str | None = None) -> None:
        super().__init__(cause)
        self.partial = partial


def effort_for(model: str) -> str | None:
    """Left to itself, a reasoning model thinks past the deadline and the token limit."""
    return "low" if _TAKES_EFFORT.search(model) else None


def vendor_failure(error: Exception, key: str) -> ModelError:
    """An SDK's error in a line, without the key that some vendors echo."""
    status = getattr(error, "status_code", None)
    if status is None:
        return ModelError(f"the model could not be reached ({type(error).__name__})")
    body = getattr(error, "body", None)
    while isinstance(body, Mapping):
        body = body.get("error") or body.get("message")
    said = " ".join(body.split()) if isinstance(body, str) and status not in (401, 403) else ""
    return ModelError(f"HTTP {status} {said.replace(key, '[key]')[:200]}".strip())


@dataclass(frozen=True, slots=True)
class Provider:
    key_variable: str | None
    default_model: str | None
    base_url: str | None = None
    """`None` leaves it to the vendor's SDK."""
    token_limit: str = "max_tokens"
    extra_body: dict[str, Any] = field(default_factory=dict)
