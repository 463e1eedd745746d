"""Plays the bundled calls over `/v1/stream`."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson
from websockets.asyncio.client import connect

from supafone_sidecar.schema.errors import SidecarError

CALLS = {path.stem: path for path in sorted((Path(__file__).parent / "calls").glob("*.jsonl"))}

OnFrame = Callable[[dict[str, Any]], None]


async def play(
    url: str, token: str, name: str, call_id: str, speed: float, on_frame: OnFrame | None = None
) -> None:
    """Send each event at its time, and report each steer as sent."""
    headers = {"Authorization": f"Bearer {token}"}
    address = url.replace("http", "ws", 1) + "/v1/stream"
    async with connect(address, additional_headers=headers, proxy=None) as socket:

        async def send(event: dict[str, Any]) -> None:
            await socket.send(orjson.dumps({**event, "call_id": call_id}), text=True)
            steers = []
            while (frame := orjson.loads(await socket.recv()))["type"] != "ack":
                if frame["type"] == "error":
                    raise SidecarError(frame["message"])
                if frame["type"] == "directive":
                    steers.append(frame["record_id"])
                if on_frame:
                    on_frame(frame)
            for record_id in steers:
                await send({"type": "delivery", "record_id": record_id, "status": "sent"})

        now = 0.0
        for line in CALLS[name].read_bytes().splitlines():
            event = orjson.loads(line)
            await asyncio.sleep((event["ts"] - now) / speed)
            now = event["ts"]
            await send(event)
