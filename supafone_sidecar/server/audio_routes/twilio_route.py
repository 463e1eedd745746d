"""`/v1/audio/twilio`: a Twilio Media Stream. It only listens; steers go the call's usual way."""

import asyncio
import contextlib
import logging
import os
import re
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from supafone_sidecar.audio import twilio
from supafone_sidecar.audit.store import DEFAULT_TENANT
from supafone_sidecar.schema.errors import EventError, SidecarError
from supafone_sidecar.schema.parse import parse_event, parse_json
from supafone_sidecar.server.audio_routes.calls import AudioCall, AudioCalls
from supafone_sidecar.server.hooks.settings import variable
from supafone_sidecar.server.responses import error_response
from supafone_sidecar.server.service import UnauthorizedError
from supafone_sidecar.server.tenant import Tenant

logger = logging.getLogger(__name__)
router = APIRouter()

_START_SECONDS, _SILENT_SECONDS = 10.0, 60.0
_MESSAGES_PER_TURN = 32
_POLICY_VIOLATION, _MAX_REASON_BYTES = 1008, 123


# A stream's URL may have no query, so the tenant is in the path.
@router.websocket("/v1/audio/twilio")
@router.websocket("/v1/audio/twilio/{name}")
async def media_stream(socket: WebSocket) -> None:
    calls: AudioCalls = socket.app.state.audio
    try:
        tenant = _signed_for(socket, calls.settings.public_url)
        await calls.load()
    except SidecarError as error:
        await socket.send_denial_response(error_response(error))
        return
    await socket.accept()
    with contextlib.suppress(WebSocketDisconnect):
        try:
            start = await _started(socket)
            call = calls.admit(tenant, start.call_id)
            try:
                await _listen(socket, call, start)
            finally:
                call.release()
        except SidecarError as error:
            logger.warning("a Twilio stream was refused: %s", error)
            reason = str(error).encode()[:_MAX_REASON_BYTES].decode(errors="ignore")
            await socket.close(_POLICY_VIOLATION, reason)


def _signed_for(socket: WebSocket, public_url: str | None) -> Tenant:
    tenants: dict[str, Tenant] = socket.app.state.service.tenants
    only = next(iter(tenants)) if len(tenants) == 1 else DEFAULT_TENANT
    name = socket.path_params.get("name", only)
    wanted = variable("twilio", "SECRET", name[:64])
    secret = os.environ.get(wanted, "").strip() if name in tenants else ""
    base = re.sub("^http", "ws", public_url or f"wss://{socket.headers.get('host', '')}")
    url = base.rstrip("/") + socket.scope["path"]
    if not secret or not twilio.is_signed(url, socket.headers, secret):
        raise UnauthorizedError(f"X-Twilio-Signature should sign {url[:200]} with {wanted}")
    return tenants[name]


async def _started(socket: WebSocket) -> twilio.Start:
    try:
        async with asyncio.timeout(_START_SECONDS):
            while (message := await _next(socket)).get("event") == "connected":
                pass
    except TimeoutError:
        message = {}
    if message.get("event") != "start":
        raise EventError("a stream begins with its `start` message")
    start = twilio.read_start(message)
    parse_event({"type": "tick", "call_id": start.call_id})  # Refuses an id that no event may have.
    return start


async def _listen(socket: WebSocket, call: AudioCall, start: twilio.Start) -> None:
    pipeline = await call.begin({"sees_tools": start.sees_tools}, start.transcribe)
    taken = 0
    with contextlib.suppress(WebSocketDisconnect, TimeoutError):
        while True:
            try:
                async with asyncio.timeout(_SILENT_SECONDS):
                    message = await _next(socket)
                if message.get("event") == "stop":
                    break
                if message.get("event") == "media":
                    speaker, data, at = twilio.read_media(message, start)
                    pipeline.put(speaker, data, twilio.FORMAT, at)
            except EventError as error:
                pipeline.report(error)
            taken += 1
            if taken % _MESSAGES_PER_TURN == 0:
                await asyncio.sleep(0)  # A burst on this socket must not keep others waiting.
    await call.finish()


async def _next(socket: WebSocket) -> dict[str, Any]:
    received = await socket.receive()
    if received["type"] != "websocket.receive":
        raise WebSocketDisconnect
    message = parse_json(received.get("text") or received.get("bytes") or "")
    if not isinstance(message, dict):
        raise EventError("a message should be a JSON object")
    return message
