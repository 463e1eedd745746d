"""`POST /v1/events`: the websocket's conversation, one request at a time."""

import asyncio
import codecs
from typing import Any

from fastapi import APIRouter, Request, Response

from supafone_sidecar.schema.errors import EventError, SidecarError
from supafone_sidecar.schema.parse import parse_json
from supafone_sidecar.server import frames
from supafone_sidecar.server.frames import Frame
from supafone_sidecar.server.responses import STATUS, json_response, read_body
from supafone_sidecar.server.service import Operator

router = APIRouter()


@router.post("/v1/events")
async def post_events(request: Request, grant: Operator) -> Response:
    """200 when every event is stored, 207 when only some are, else the first error's status."""
    answers: list[Frame] = []
    receipts = []
    for position, given in enumerate(_events(await read_body(request))):
        try:
            parsed = parse_json(given) if isinstance(given, bytes) else given
            receipts.append(await grant.tenant.submit(parsed, answers.append))
        except SidecarError as error:
            answers.append({**frames.error(error, given), "index": position})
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
