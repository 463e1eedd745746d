"""What the console reads. All of it comes from the store, so any node shows every call."""

import asyncio
import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from supafone_sidecar.audit.board import Filter, board, check_finding, finding_names, live_counts
from supafone_sidecar.audit.export import as_json_lines
from supafone_sidecar.audit.marks import labelled_calls
from supafone_sidecar.audit.moments import moment
from supafone_sidecar.audit.overview import overview
from supafone_sidecar.audit.sql import as_sql
from supafone_sidecar.schema.errors import SidecarError
from supafone_sidecar.schema.limits import MAX_EVENTS_PER_CALL, MAX_ID_CHARS
from supafone_sidecar.server.console.call_page import CallPages
from supafone_sidecar.server.responses import json_response
from supafone_sidecar.server.service import Viewer

router = APIRouter()

Words = Annotated[str | None, Query(max_length=2 * MAX_ID_CHARS)]
# Seconds in a step, and how many steps.
_SPANS = {
    "15m": (30, 30),
    "1h": (120, 30),
    "24h": (1800, 48),
    "7d": (14_400, 42),
    "30d": (86_400, 30),
}


@router.get("/session")
async def session(grant: Viewer) -> Response:
    tenant = grant.tenant
    findings = await asyncio.to_thread(finding_names, as_sql(tenant.store), tenant.name)
    return json_response(
        {"tenant": tenant.name, "can_write": grant.can_write, "findings": findings}
    )


@router.get("/board")
async def calls(
    grant: Viewer,
    finding: Words = None,
    outcome: Words = None,
    since: Words = None,
    until: Words = None,
    search: Words = None,
    after: Words = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Response:
    tenant, now = await grant.tenant.up_to_date(), time.time()
    first, last = (moment(given, now) if given else None for given in (since, until))
    store, wanted = as_sql(tenant.store), Filter(finding, outcome, first, last, search)

    def read() -> dict[str, Any]:
        check_finding(store, tenant.name, finding)
        page = board(store, tenant.name, wanted, after, limit)
        return {"items": page.items, "next": page.next, "counts": live_counts(store, tenant.name)}

    is_failing = tenant.brain.host.writer.error is not None
    return json_response(await asyncio.to_thread(read) | {"now": now, "store_failing": is_failing})


@router.get("/call")
async def call(
    grant: Viewer,
    request: Request,
    call_id: str,
    after: Annotated[int, Query(ge=0, le=2 * MAX_EVENTS_PER_CALL)] = 0,
) -> Response:
    tenant = await grant.tenant.up_to_date()
    pages: CallPages = request.app.state.call_pages
    host = tenant.brain.host
    page = await asyncio.to_thread(
        pages.page, as_sql(tenant.store), tenant.name, call_id, after, host.reflexes
    )
    try:
        held = not page["report"]["ended"] and await tenant.is_live(call_id)
    except SidecarError:
        held = False  # The other nodes cannot be asked, but the call can still be read.
    return json_response(page | {"held": held, "store_failing": host.writer.error is not None})


@router.get("/overview")
async def counts(grant: Viewer, span: Literal["15m", "1h", "24h", "7d", "30d"] = "1h") -> Response:
    tenant = await grant.tenant.up_to_date()
    store = as_sql(tenant.store)
    return json_response(
        await asyncio.to_thread(overview, store, tenant.name, time.time(), *_SPANS[span])
    )


@router.get("/marks")
async def marks(grant: Viewer) -> Response:
    lines = as_json_lines(labelled_calls(as_sql(grant.tenant.store), grant.tenant.name))
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return StreamingResponse(lines, headers=headers, media_type="application/jsonl")
