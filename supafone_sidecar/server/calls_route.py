"""Reading the audit trail over HTTP, a page at a time."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from supafone_sidecar.audit.board import Filter, check_filter, newest_first
from supafone_sidecar.audit.moments import moment
from supafone_sidecar.audit.sql import as_sql
from supafone_sidecar.audit.store import MAX_PAGE
from supafone_sidecar.schema.errors import ConfigError, EventError
from supafone_sidecar.schema.settings import unknown
from supafone_sidecar.server.responses import json_response
from supafone_sidecar.server.service import Viewer

router = APIRouter()

_FILTERS = ("finding", "outcome", "since", "until", "search")
_METADATA = "metadata."

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]


@router.get("/v1/calls")
async def calls(
    grant: Viewer, request: Request, after: str | None = None, limit: Limit = 100
) -> Response:
    wanted = _filter(request.query_params.multi_items())
    tenant = await grant.tenant.up_to_date()
    if wanted == Filter():
        return json_response(await asyncio.to_thread(tenant.store.calls, tenant.name, after, limit))
    asked = as_sql(tenant.store), tenant.name, wanted
    await asyncio.to_thread(check_filter, *asked)
    return json_response(await asyncio.to_thread(newest_first, *asked, after, limit))


def _filter(query: list[tuple[str, str]]) -> Filter:
    given, metadata = dict[str, str](), []
    for name, value in query:
        if name.startswith(_METADATA):
            metadata.append((name.removeprefix(_METADATA), value))
        elif name not in (*_FILTERS, "after", "limit"):
            raise EventError(unknown("filter", name, (*_FILTERS, _METADATA + "KEY")))
        elif given.setdefault(name, value) != value:
            raise EventError(f"{name}: is given twice")
    try:
        since, until = (
            moment(given[name], time.time()) if given.get(name) else None
            for name in ("since", "until")
        )
    except ConfigError as error:
        raise EventError(str(error)) from None
    return Filter(
        given.get("finding"), given.get("outcome"), since, until, given.get("search"), (*metadata,)
    )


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
