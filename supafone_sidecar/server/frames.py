"""The frames that the server sends."""

from typing import Any

from supafone_sidecar.live.adapter import Steer
from supafone_sidecar.schema.errors import SidecarError
from supafone_sidecar.schema.record import Alert, Record

Frame = dict[str, Any]


def ack(call_id: str, event_id: str) -> Frame:
    return {"type": "ack", "call_id": call_id, "id": event_id}


def directive(steer: Steer, record: Record, in_force: list[str], bounds: dict[str, Any]) -> Frame:
    return {
        "type": "directive",
        "call_id": steer.call_id,
        "record_id": steer.record_id,
        "directive": steer.directive.model_dump(),
        "steer": steer.frames,
        "text": steer.text,
        "in_force": in_force,
        "bounds": bounds,
        "record": record.model_dump(),
    }


def finding(alert: Alert) -> Frame:
    return {
        "type": "finding",
        "call_id": alert.call_id,
        "finding": alert.finding,
        "record_id": alert.record_id,
        "escalated": alert.escalated,
        "record": alert.record.model_dump(),
    }


def error(problem: SidecarError, about: Any = None) -> Frame:
    """`about` is the event, however malformed; its ids tell the client which one is meant."""
    frame = {"type": "error", "code": problem.code, "message": str(problem)}
    for key in ("call_id", "id") if isinstance(about, dict) else ():
        if isinstance(about.get(key), str | int) and len(str(about[key])) <= 256:
            frame[key] = str(about[key])
    return frame
