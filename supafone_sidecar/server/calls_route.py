"""Reading the audit trail over HTTP, a page at a time."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response

from supafone_sidecar.audit.store import MAX_PAGE
from supafone_sidecar.server.responses import json_response
from supafone_sidecar.server.service import Viewer

router = APIRouter()

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]


@router.get("/v1/calls")
async def calls(grant: Viewer, after: str | None = None, limit: Limit = 100) -> Response:
    tenant = await grant.tenant.up_to_date()
    return json_response(await asyncio.to_thread(tenant.store.calls, tenant.name, after, limit))


@router.get("/v1/calls/{call_id:path}/events")
async def events(
    call_id: str, grant: Viewer, after: str | None = None, limit: Limit = MAX_PAGE
) -> Response:
    tenant = await grant.tenant.up_to_date()
    page = await asyncio.to_thread(tenant.store.events, tenant.name, call_id, after, limit)
    return json_response(page)


@router.get("/v1/calls/{call_id:path}/records")
async def records(
    call_id: str, grant: Viewer, after: str | None = None, limit: Limit = MAX_PAGE
) -> Response:
    tenant = await grant.tenant.up_to_date()
    page = await asyncio.to_thread(tenant.store.records, tenant.name, call_id, after, limit)
    return json_response(page)


@router.get("/v1/calls/{call_id:path}/report")
async def report(call_id: str, grant: Viewer) -> Response:
    tenant = await grant.tenant.up_to_date()
    return json_response(await asyncio.to_thread(tenant.store.call, tenant.name, call_id))
