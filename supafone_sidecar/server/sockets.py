"""Who may open a websocket."""

from urllib.parse import urlsplit

from fastapi import WebSocket

from supafone_sidecar.schema.errors import SidecarError
from supafone_sidecar.server.responses import error_response
from supafone_sidecar.server.service import (
    BEARER_PROTOCOL,
    ForbiddenError,
    Grant,
    operator,
    viewer,
)


async def admit(socket: WebSocket, writes: bool) -> Grant | None:
    """Accept the socket, or refuse its handshake with the reason and return `None`."""
    try:
        _check_origin(socket)
        grant = await (operator if writes else viewer)(socket)
    except SidecarError as error:
        await socket.send_denial_response(error_response(error))
        return None
    offered = socket.scope.get("subprotocols") or []
    await socket.accept(BEARER_PROTOCOL if BEARER_PROTOCOL in offered else None)
    return grant


def _check_origin(socket: WebSocket) -> None:
    origin = socket.headers.get("origin")
    if origin is None or origin in socket.app.state.allowed_origins:
        return
    try:
        is_ours = urlsplit(origin).netloc.lower() == socket.headers.get("host", "").lower()
    except ValueError:
        is_ours = False
    if not is_ours:
        raise ForbiddenError("a page from another origin may not connect; see --allow-origin")
