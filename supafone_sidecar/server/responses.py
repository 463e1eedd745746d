"""JSON in and out of HTTP, within the stated limits."""

from typing import Any

import orjson
from fastapi import Request, Response
from pydantic import BaseModel

from supafone_sidecar.schema.errors import LimitError, SidecarError
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES
from supafone_sidecar.server import frames

STATUS = {
    "bad_event": 400,
    "bad_config": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "unknown_call": 404,
    "limit": 413,
    "rate_limited": 429,
    "overloaded": 503,
    "shed": 503,
    "store_failed": 503,
}


def json_response(body: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", **(headers or {})}
    return Response(orjson.dumps(body, default=_plain), status, headers, "application/json")


def error_response(error: SidecarError) -> Response:
    status = STATUS.get(error.code, 500)
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: _RETRY, 503: _RETRY}.get(status)
    return json_response(frames.error(error), status, headers)


async def read_body(request: Request, limit: int = MAX_FRAME_BYTES) -> bytes:
    """Refuses a body past the limit without reading the rest of it."""
    too_large = LimitError(f"the body is larger than the limit of {limit:,} bytes")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


_RETRY = {"Retry-After": "1"}


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump()
    raise TypeError(type(value).__name__)
