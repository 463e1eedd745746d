"""`POST /v1/events`: the websocket's conversation, one request at a time."""

import asyncio
import codecs
from typing import Any

from fastapi import APIRouter, Request, Response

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
    receipts, order, refusals = [], Order(), 0
    events = _events(await read_body(request))
    if len(events) > MAX_EVENTS_PER_REQUEST:
        raise LimitError(f"past the limit of {MAX_EVENTS_PER_REQUEST:,} events in a request")
    for position, given in enumerate(events):
        try:
            given = parse_json(given) if isinstance(given, bytes) else given
            order.check(given)
            receipts.append(await grant.tenant.submit(given, answers.append))
        except SidecarError as error:
            order.note(refusal := frames.error(error, given), given)
            if (refusals := refusals + 1) <= _ERRORS_LISTED:
                answers.append({**refusal, "index": position})
        if position % 32 == 31:
            await asyncio.sleep(0)
    answers += await grant.tenant.acknowledge(receipts)
    errors = [frame for frame in answers if frame["type"] == "error"]
    if errors and not any(frame["type"] == "ack" for frame in answers):
        return json_response({**errors[0], "items": answers}, STATUS.get(errors[0]["code"], 400))
    return json_response({"items": answers}, 207 if errors else 200)


def _events(body: bytes) -> list[Any]:
    """One event, an array, `{"events": [...]}`, or JSON Lines, whose lines are left unparsed."""
    body = body.removeprefix(codecs.BOM_UTF8)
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
