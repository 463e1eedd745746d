"""The server's answers to an event. A call's outbox makes the frames of steers and alerts."""

from typing import Any

from supafone_sidecar.schema.errors import SidecarError

Frame = dict[str, Any]
LATE_SECONDS = 0.05
"""How long an event waits for the store before it is answered with `decided`."""


def decided(call_id: str, event_id: str) -> Frame:
    return {"type": "decided", "call_id": call_id, "id": event_id}


def ack(call_id: str, event_id: str) -> Frame:
    return {"type": "ack", "call_id": call_id, "id": event_id}


def error(problem: SidecarError, about: Any = None) -> Frame:
    """`about` is the event, however malformed; its ids tell the client which one is meant."""
    frame = {"type": "error", "code": problem.code, "message": str(problem)}
    for key in ("call_id", "id") if isinstance(about, dict) else ():
        if isinstance(about.get(key), str | int) and len(str(about[key])) <= 256:
            frame[key] = str(about[key])
    return frame
