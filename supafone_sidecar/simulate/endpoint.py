"""An OpenAI-compatible chat endpoint: the agent under test, a model caller or a model judge."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx2
import orjson
from pydantic import BaseModel, ValidationError, field_validator

from supafone_sidecar.config.text_files import decode
from supafone_sidecar.schema.errors import ConfigError, SidecarError, describe
from supafone_sidecar.schema.plain_json import plain_json
from supafone_sidecar.simulate.journal import Journal

Message = dict[str, Any]
_PATH = "/chat/completions"
_OURS = ("model", "messages", "stream")
# Some chat templates put the opening tag in the prompt, so that only the closing one comes back.
_THINKING = re.compile(r"\A(?:.*</think(?:ing)?>)?(?:\s*<think(?:ing)?>.*)?", re.S)


class EndpointError(SidecarError):
    """The endpoint gave no usable reply, even when asked again."""

    code = "endpoint_failed"


class Function(BaseModel):
    name: str
    arguments: str = "{}"

    @field_validator("arguments", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> str:
        return given if isinstance(given, str) and given else orjson.dumps(given or {}).decode()


class ToolRequest(BaseModel, extra="allow"):
    """Other keys are kept, since some vendors want their signatures handed back."""

    function: Function


class Reply(BaseModel):
    content: str = ""
    tool_calls: list[ToolRequest] = []

    @field_validator("content", mode="before")
    @classmethod
    def _spoken_part(cls, given: Any) -> Any:
        if isinstance(given, list):
            given = "".join(map(_text_of, given))
        return _THINKING.sub("", given) if isinstance(given, str) else given or ""

    @field_validator("tool_calls", mode="before")
    @classmethod
    def _none_is_empty(cls, given: Any) -> Any:
        return given or []


def _text_of(part: Any) -> str:
    if isinstance(part, dict) and part.get("type") not in ("reasoning", "thinking"):
        part = part.get("text") or part.get("refusal")
    return part if isinstance(part, str) else ""


@dataclass(frozen=True, slots=True)
class Address:
    """`role` is `agent`, `caller` or `judge`, and names the flags in errors."""

    url: str
    model: str
    role: str = "agent"
    key_env: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """More fields for each request. `None` removes one."""
    timeout: float = 120.0
    retries: int = 3

    def __post_init__(self) -> None:
        _chat_url(self)
        _key(self)
        for name in self.options.keys() & _OURS:
            raise ConfigError(f"--{self.role}-option: {name} is set by the simulation")


class Endpoint:
    """An identical request, seed included, is sent once: arms then differ only where steered."""

    def __init__(self, address: Address, replies: Journal) -> None:
        from supafone_sidecar.simulate.chat_client import chat_client

        self.address, self._replies = address, replies
        self._url = _chat_url(address)
        self._key = _key(address)
        self._client = chat_client(str(self._url), self._key, address.timeout, address.retries)

    async def complete(
        self,
        messages: Sequence[Message],
        seed: int,
        tools: Sequence[Message] = (),
        is_usable: Callable[[Reply], bool] = lambda _: True,
    ) -> Reply:
        """A reply that is not usable is not kept, so that asking again does ask again."""
        request = {"model": self.address.model, "messages": messages, "seed": seed}
        request = {**request, "tools": tools or None, **self.address.options}
        body = orjson.dumps({name: value for name, value in request.items() if value is not None})
        # With the seed removed or pinned, two calls would otherwise share their replies.
        call = b"%d" % seed if "seed" in self.address.options else b""
        key = hashlib.sha256(body + call).hexdigest()
        if (known := self._replies.get(key)) is not None:
            return Reply.model_validate(known)
        reply = self._read(await self._post(body))
        if is_usable(reply):
            self._replies.put(key, reply.model_dump())
        return reply

    async def aclose(self) -> None:
        await self._client.close()

    async def _post(self, body: bytes) -> str:
        import openai

        try:
            return decode(await self._client.post(_PATH, cast_to=bytes, content=body))
        except openai.APIConnectionError as error:
            cause = f"cannot be reached: {str(error.__cause__) or type(error.__cause__).__name__}"
            if isinstance(error.__cause__, httpx2.ReadTimeout):
                cause = f"gave no reply in {self.address.timeout:g} s (see --timeout)"
        except openai.APIStatusError as error:
            cause = f"answered {error.status_code}: {self._excerpt(error.response.text)}"
            if error.status_code in (401, 403) and not self._key:
                cause += f" (no key was sent; see --{self.address.role}-key-env)"
        raise self._failure(cause)

    def _read(self, text: str) -> Reply:
        try:
            # Not orjson, which refuses half an emoji, as a reply cut at its token limit may hold.
            message = plain_json(json.loads(text)["choices"][0]["message"])
            content = message.get("content") or message.get("refusal")
            return Reply.model_validate({**message, "content": content})
        except ValidationError as error:
            raise self._failure(f"sent a message that cannot be read: {describe(error)}") from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self._failure(f"sent no chat completion: {self._excerpt(text)}") from None

    def _excerpt(self, text: str) -> str:
        text = text.replace(self._key, "[key]") if self._key else text
        return repr(" ".join(text.split())[:300])

    def _failure(self, cause: str) -> EndpointError:
        shown = self._url.copy_with(query=None, userinfo=b"")
        return EndpointError(f"the {self.address.role} at {shown} {cause}")


def _chat_url(address: Address) -> httpx2.URL:
    try:
        url = httpx2.URL(address.url.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise ConfigError(f"--{address.role}-url: should be like http://127.0.0.1:8080/v1")
    base = url.path.rstrip("/")
    return url.copy_with(path=base if base.endswith(_PATH) else (base or "/v1") + _PATH)


def _key(address: Address) -> str:
    if address.key_env is None:
        return ""
    key = os.environ.get(address.key_env, "").strip()
    # The name is not repeated in the error, in case the key itself was given as the name.
    if not key:
        raise ConfigError(
            f"--{address.role}-key-env: the environment variable of that name is unset or empty"
        )
    if not (key.isascii() and key.isprintable()):
        raise ConfigError(f"--{address.role}-key-env: the key holds characters that no key has")
    return key
