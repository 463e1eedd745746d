"""A vendor posts to one URL, so each webhook goes on to the application's own server."""

import asyncio
import logging
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from fastapi import Response

from supafone_sidecar.server.responses import json_response

if TYPE_CHECKING:
    import httpx2

logger = logging.getLogger(__name__)

MARK = "x-supafone-forwarded"
"""On what we forward, so that an address that leads back here makes no loop."""
_SECONDS = 300  # The longest that Vapi can be told to wait.
_PER_CONNECTION = frozenset(
    """host content-length connection keep-alive transfer-encoding te trailer upgrade expect
    proxy-authorization accept-encoding""".split()
)


class Forwarder:
    async def forward(self, url: str, headers: Mapping[str, str], body: bytes) -> Response:
        """The body goes byte for byte, so the vendor's signature still holds. It goes once."""
        import httpx2

        kept = {name: value for name, value in headers.items() if name not in _PER_CONNECTION}
        sent = httpx2.Headers({**kept, MARK: "1"}, encoding="latin-1")
        # Not built by the client, which would add the cookies that other servers have set.
        request = httpx2.Request("POST", url, headers=sent, content=body)
        try:
            async with asyncio.timeout(_SECONDS):
                answer = await self._client.send(request)
        except (httpx2.HTTPError, TimeoutError) as error:
            cause = f"your server gave no answer to a forwarded webhook ({type(error).__name__})"
            logger.error(cause)
            return json_response({"type": "error", "code": "forward_failed", "message": cause}, 502)
        return Response(
            answer.content, answer.status_code, None, answer.headers.get("content-type")
        )

    async def aclose(self) -> None:
        if "_client" in vars(self):
            await self._client.aclose()

    @cached_property
    def _client(self) -> "httpx2.AsyncClient":
        import httpx2

        # With no cap on connections, one tenant's slow server cannot hold up another's.
        return httpx2.AsyncClient(timeout=None, limits=httpx2.Limits(max_connections=None))
