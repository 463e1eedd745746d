"""An OpenAI-compatible chat endpoint: the agent under test, a model caller or a model judge.

This speaks plain HTTP because the vendor's SDK adds keys and headers from the environment.
"""

import asyncio
import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx2
import orjson
from pydantic import BaseModel, ValidationError, field_validator

from supafone_sidecar.schema.errors import ConfigError, SidecarError, describe
from supafone_sidecar.simulate.journal import Journal

Message = dict[str, Any]
_PATH = "/chat/completions"
_WORTH_RETRYING = frozenset({408, 409, 429, 500, 502, 503, 504, 529})
_LONGEST_WAIT = 60.0
_OURS = ("model", "messages", "stream")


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
    def _join_parts(cls, given: Any) -> Any:
        if isinstance(given, list):
            return "".join(str(part.get("text", "")) for part in given if isinstance(part, dict))
        return given or ""

    @field_validator("tool_calls", mode="before")
    @classmethod
    def _none_is_empty(cls, given: Any) -> Any:
        return given or []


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
        self.address, self._replies = address, replies
        self._url = _chat_url(address)
        self._key = _key(address)
        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        self._client = httpx2.AsyncClient(headers=headers, timeout=address.timeout)

    async def complete(
        self, messages: Sequence[Message], seed: int, tools: Sequence[Message] = ()
    ) -> Reply:
        request = {"model": self.address.model, "messages": messages, "seed": seed}
        request = {**request, "tools": tools or None, **self.address.options}
        body = orjson.dumps({name: value for name, value in request.items() if value is not None})
        key = hashlib.sha256(body).hexdigest()
        if (known := self._replies.get(key)) is None:
            known = self._read(await self._post(body)).model_dump()
            self._replies.put(key, known)
        return Reply.model_validate(known)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _post(self, body: bytes) -> httpx2.Response:
        attempt = 0
        while True:
            wait = 0.5 * 2**attempt
            try:
                response = await self._client.post(self._url, content=body)
            except httpx2.TimeoutException:
                cause = f"gave no reply in {self.address.timeout:g} s (see --timeout)"
            except httpx2.HTTPError as error:
                cause = f"cannot be reached: {error or type(error).__name__}"
            else:
                if response.is_success:
                    return response
                cause = f"answered {response.status_code}: {self._excerpt(response)}"
                if response.status_code in (401, 403) and not self._key:
                    cause += f" (no key was sent; see --{self.address.role}-key-env)"
                if response.status_code not in _WORTH_RETRYING:
                    raise self._failure(cause)
                if (asked := response.headers.get("retry-after", "")).isdecimal():
                    wait = float(asked)
            attempt += 1
            if attempt > self.address.retries:
                raise self._failure(cause)
            await asyncio.sleep(min(wait, _LONGEST_WAIT))

    def _read(self, response: httpx2.Response) -> Reply:
        try:
            message = orjson.loads(response.content)["choices"][0]["message"]
            content = message.get("content") or message.get("refusal")
            return Reply.model_validate({**message, "content": content})
        except ValidationError as error:
            raise self._failure(f"sent a message that cannot be read: {describe(error)}") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._failure(f"sent no chat completion: {self._excerpt(response)}") from None

    def _excerpt(self, response: httpx2.Response) -> str:
        text = response.text.replace(self._key, "[key]") if self._key else response.text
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
