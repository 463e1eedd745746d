"""Steering through a vendor's HTTP API.

None of these APIs can drop a repeat, so a request goes at most once and any doubt is recorded.
An address can be a credential. The transport is used without a client, which would log it, and
a transport never follows a redirect.
"""

import asyncio
import ssl
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import orjson

from supafone_adapters.wire.budget import Budget
from supafone_sidecar.live.adapter import Adapter, Frame, Link, Outcome, Steer, is_loopback
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES

_MAX_REPLY_BYTES = 65_536
_FETCH_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Endpoint:
    method: str
    url: str = field(repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)


class ControlLink(Link):
    def __init__(self, adapter: Adapter) -> None:
        self.has_ended = False
        self._adapter = adapter
        self._budget = Budget(adapter.capabilities.budget_chars)

    def endpoint(self) -> Endpoint | Outcome:
        """Where to send, or why there is nowhere."""
        return Outcome("unsupported", "this runtime's webhooks give no way into the call")

    def accepted(self, reply: object) -> Outcome:
        """What a 2xx reply means. By itself it is no proof that the agent has the steer."""
        return Outcome("sent")

    async def deliver(self, steer: Steer) -> Outcome:
        if self.has_ended:
            return Outcome("expired", "the call had ended")
        endpoint = self.endpoint()
        if isinstance(endpoint, Outcome):
            return endpoint
        # The call may have begun under another runtime's name, with that runtime's frames.
        frames = self._adapter.compile(steer)
        return self._budget.spend(steer) or await self._request(endpoint, frames[0])

    async def _request(self, endpoint: Endpoint, frame: Frame) -> Outcome:
        import httpx2

        try:
            status, body = await _send(endpoint, orjson.dumps(frame), _MAX_REPLY_BYTES)
        except httpx2.ConnectError:
            return Outcome("failed", "not sent: could not connect to the vendor")
        except httpx2.HTTPError as error:
            cause = f"no answer ({type(error).__name__})"
            return Outcome("failed", f"{cause}; it may have arrived, and is not sent again")
        return self._outcome(status, body)

    def _outcome(self, status: int, body: bytes) -> Outcome:
        if status >= 500:
            return Outcome("failed", f"HTTP {status}; it may have arrived, and is not sent again")
        if status >= 300:
            why = "redirects are not followed" if status < 400 else "the vendor refused it"
            return Outcome("failed", f"HTTP {status}; {why}")
        try:
            return self.accepted(orjson.loads(body))
        except orjson.JSONDecodeError:
            return self.accepted(None)


async def fetch(endpoint: Endpoint) -> Any:
    """The JSON at a vendor's address, or None where it cannot be had."""
    import httpx2

    try:
        async with asyncio.timeout(_FETCH_SECONDS):
            status, body = await _send(endpoint, b"", MAX_FRAME_BYTES)
        return orjson.loads(body) if status == 200 else None
    except (httpx2.HTTPError, TimeoutError, orjson.JSONDecodeError):
        return None


async def _send(endpoint: Endpoint, content: bytes, max_bytes: int) -> tuple[int, bytes]:
    import httpx2

    headers = {"Content-Type": "application/json", **endpoint.headers}
    request = httpx2.Request(endpoint.method, endpoint.url, headers=headers, content=content)
    host, scheme = request.url.host, request.url.scheme
    proxy = None if is_loopback(host) or proxy_bypass(host) else getproxies().get(scheme)
    trust = await asyncio.to_thread(_trust)
    body = b""
    async with httpx2.AsyncHTTPTransport(verify=trust, proxy=proxy, retries=2) as transport:
        response = await transport.handle_async_request(request)
        async for chunk in response.aiter_raw():
            body += chunk
            if len(body) > max_bytes:
                break
        await response.aclose()
    return response.status_code, body


@cache
def _trust() -> ssl.SSLContext:
    import httpx2

    return httpx2.create_ssl_context()
