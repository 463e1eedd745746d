"""`POST /v1/events`: the websocket's conversation, one request at a time."""

import asyncio
from typing import Any

from fastapi import APIRouter, Request, Response

from supafone_sidecar.config.text_files import decode
from supafone_sidecar.schema.errors import EventError, LimitError, SidecarError
from supafone_sidecar.schema.limits import MAX_EVENTS_PER_REQUEST
from supafone_sidecar.schema.parse import parse_json
from supafone_sidecar.server import frames
from supafone_sidecar.server.frames import Frame
from supafone_sidecar.server.order import Order
from supafone_sidecar.server.responses import STATUS, json_response, read_body
from supafone_sidecar.server.service import Operator

router = APIRouter()

_ERRORS_LISTED = 1000


@router.post("/v1/events")
async def post_events(request: Request, grant: Operator) -> Response:
    """200 when every event is stored, 207 when only some are, else the first error's status."""
    answers: list[Frame] = []
    queued, receipts, order = [], [], Order()
    refusals: list[Frame] = []
    events = _events(await read_body(request))
    if len(events) > MAX_EVENTS_PER_REQUEST:
        raise LimitError(f"past the limit of {MAX_EVENTS_PER_REQUEST:,} events in a request")

    def refuse(error: SidecarError, position: int, given: Any) -> None:
        order.note(refusal := frames.error(error, given), given)
        if len(refusals) < _ERRORS_LISTED:
            refusals.append({**refusal, "index": position})

    for position, given in enumerate(events):
        try:
            given = parse_json(given) if isinstance(given, bytes) else given
            order.check(given)
            ticket = await grant.tenant.queue(given, answers.append)
            if ticket.error:
                raise ticket.error
            queued.append((ticket, position, given))
        except SidecarError as error:
            refuse(error, position, given)
        if position % 32 == 31:
            await asyncio.sleep(0)
    for ticket, position, given in queued:
        try:
            receipts.append(await ticket.outcome())
        except SidecarError as error:
            refuse(error, position, given)
    answers += sorted(refusals, key=lambda refusal: refusal["index"])
    answers += await grant.tenant.acknowledge(receipts)
    errors = [frame for frame in answers if frame["type"] == "error"]
    if errors and not any(frame["type"] == "ack" for frame in answers):
        return json_response({**errors[0], "items": answers}, STATUS.get(errors[0]["code"], 400))
    return json_response({"items": answers}, 207 if errors else 200)


def _events(body: bytes) -> list[Any]:
    """One event, an array, `{"events": [...]}`, or JSON Lines, whose lines are left unparsed."""
    body = decode(body).encode()
    try:
        given = parse_json(body)
    except EventError:
        lines = [line for line in body.splitlines() if line.strip()]
        if len(lines) < 2 or not lines[0].rstrip().endswith(b"}"):
            raise
        return lines
    if isinstance(given, dict) and "type" not in given and "events" in given:
        given = given["events"]
    return given if isinstance(given, list) else [given]
