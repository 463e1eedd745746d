"""The shapes of the frames that the server sends."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.record import Record


class AckFrame(BaseModel):
    """The event and its reflex records are stored."""

    type: Literal["ack"]
    call_id: str
    id: str


class DecidedFrame(BaseModel):
    """The event is decided and the store is slow. Sent only to `/v1/stream?decided=true`."""

    type: Literal["decided"]
    call_id: str
    id: str


class DirectiveFrame(BaseModel):
    """May come again after a reconnect, with the same `record_id`."""

    type: Literal["directive"]
    call_id: str
    record_id: str
    directive: Directive
    steer: list[dict[str, Any]] = Field(description="The runtime's native frames.")
    text: str = Field(description="The directive as one note for the agent.")
    in_force: list[str] = Field(description="Its guardrails that outlast the agent's next turn.")
    bounds: dict[str, Any] = Field(description="The contract in force, for a client's transform.")
    record: Record


class FindingFrame(BaseModel):
    type: Literal["finding"]
    call_id: str
    finding: str
    rule: str | None
    record_id: str
    escalated: bool
    record: Record


class ErrorFrame(BaseModel):
    type: Literal["error"]
    code: str
    message: str
    call_id: str | None = None
    id: str | None = Field(default=None, description="The event that was refused, if it had one.")


ServerFrame = AckFrame | DecidedFrame | DirectiveFrame | FindingFrame | ErrorFrame
