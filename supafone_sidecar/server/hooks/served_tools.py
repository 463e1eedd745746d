"""`brain.tool` for a tool that is served over HTTP: report a result, get it back with the steer."""

import uuid
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from supafone_sidecar.live.adapter import STAND_IN, tool_event_id
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.live.tools.wrapper import with_note
from supafone_sidecar.schema.errors import EventError, describe
from supafone_sidecar.schema.events import Id, Json
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.server.frames import Frame

PAYLOAD_TYPE = "supafone.tool_result"
_UNNAMED = "served-"


class ToolReport(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    type: str
    call_id: Id
    name: Id
    result: Json
    arguments: Json = Field(default_factory=dict)
    tool_call_id: Id | None = None
    ok: bool | None = None

    @classmethod
    def read(cls, payload: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(payload)
        except ValidationError as error:
            raise EventError(describe(error)) from None


async def enter(call: LiveCall, report: ToolReport) -> Frame:
    """The result as the tool should return it. Asked again, it gives the same answer."""
    ledger = call.core.state.ledger
    stood_in = (use for use in ledger.recent() if (use.result_event or "").startswith(STAND_IN))
    waiting = (use for use in (*ledger.pending.values(), *stood_in) if use.name == report.name)
    known = report.tool_call_id or next((use.tool_call_id for use in waiting), None)
    tool_call_id = known or _UNNAMED + uuid.uuid4().hex[:16]
    common = {"call_id": call.call_id, "tool_call_id": tool_call_id, "name": report.name}
    for kind, own in (
        ("tool_call", {"arguments": report.arguments}),
        ("tool_result", {"result": report.result, "ok": report.ok}),
    ):
        event = parse_event({"type": kind, "id": tool_event_id(kind, tool_call_id)} | common | own)
        outcome = await call.observe(event, ride=kind == "tool_result")
    steer = outcome.steer
    if outcome.repeat:
        earlier = map(call.outbox.steer_of, reversed(call.outbox.raised_by(outcome.event_id)))
        steer = next(filter(None, earlier), None)
    elif steer:
        call.report_delivery(steer.record_id, "sent", "in the tool result")
    return {
        "call_id": call.call_id,
        "result": with_note(report.result, steer.text) if steer else report.result,
        "record_id": steer.record_id if steer else None,
    }


def is_reported_by_its_server(call: LiveCall, event: Frame) -> bool:
    """A tool reported without the vendor's id for it would otherwise be counted twice."""
    if event["type"] not in ("tool_call", "tool_result"):
        return False
    if event["tool_call_id"] in call.core.state.ledger.pending:
        return False
    if tool_event_id("tool_result", event["tool_call_id"]) in call.core.seen:
        return True
    return any(
        use.name == event.get("name") and use.tool_call_id.startswith(_UNNAMED)
        for use in call.core.state.ledger.uses
    )
