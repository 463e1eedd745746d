"""What the console reads. All of it comes from the store, so any node shows every call."""

import asyncio
import time
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from supafone_sidecar.audit import metadata
from supafone_sidecar.audit.board import Board, Filter, check_finding, finding_names, live_counts
from supafone_sidecar.audit.export import as_json_lines
from supafone_sidecar.audit.marks import labelled_calls
from supafone_sidecar.audit.moments import moment
from supafone_sidecar.audit.overview import overview
from supafone_sidecar.audit.sql import SqlStore, as_sql
from supafone_sidecar.schema.errors import EventError, SidecarError
from supafone_sidecar.schema.limits import MAX_EVENTS_PER_CALL, MAX_ID_CHARS
from supafone_sidecar.server.console.call_page import CallPages
from supafone_sidecar.server.responses import json_response
from supafone_sidecar.server.service import Viewer

router = APIRouter()

Words = Annotated[str | None, Field(max_length=2 * MAX_ID_CHARS)]
_SUGGESTED_VALUES = 100


class _Span(BaseModel):
    # A misspelt filter would otherwise show every call as a match.
    model_config = ConfigDict(extra="forbid")

    since: Words = None
    until: Words = None

    def bounds(self, now: float) -> tuple[float | None, float | None]:
        since, until = (moment(given, now) if given else None for given in (self.since, self.until))
        return since, until


class _BoardQuery(_Span):
    finding: Words = None
    outcome: Words = None
    search: Words = None
    key: Words = None
    value: Words = None
    after: Words = None
    limit: int = Field(default=50, ge=1, le=200)


class _OverviewQuery(_Span):
    edges: str = Field(pattern=r"^[0-9]{1,11}(,[0-9]{1,11})*$")
    by: Words = None


@router.get("/session")
async def session(grant: Viewer) -> Response:
    return json_response({"tenant": grant.tenant.name, "can_write": grant.can_write})


@router.get("/choices")
async def choices(grant: Viewer, key: Words = None) -> Response:
    """What the calls can be filtered by: findings, metadata keys, and one key's values."""
    tenant = await grant.tenant.up_to_date()
    store = as_sql(tenant.store)

    def read() -> dict[str, list[str]]:
        with store.reading() as execute:
            keys = metadata.keys(execute, tenant.name)
            query = "SELECT DISTINCT value FROM metadata WHERE tenant = ? AND key = ? ORDER BY 1"
            wanted = tenant.name, key, _SUGGESTED_VALUES
            rows = execute(f"{query} LIMIT ?", wanted) if key in keys else []
        values = [value for (value,) in rows]
        return {"findings": finding_names(store, tenant.name), "keys": keys, "values": values}

    return json_response(await asyncio.to_thread(read))


@router.get("/board")
async def calls(grant: Viewer, asked: Annotated[_BoardQuery, Query()]) -> Response:
    tenant, now = await grant.tenant.up_to_date(), time.time()
    if asked.value and not asked.key:
        raise EventError("value: needs the `key` of the metadata that it belongs to")
    pairs = ((asked.key, asked.value),) if asked.key and asked.value else ()
    wanted = Filter(asked.finding, asked.outcome, *asked.bounds(now), asked.search, pairs)
    store = as_sql(tenant.store)

    def read() -> dict[str, Any]:
        check_finding(store, tenant.name, asked.finding)
        _check_key(store, tenant.name, asked.key)
        board = Board(store, tenant.name, wanted)
        page = board.page(asked.after, asked.limit)
        return {
            "items": page.items,
            "next": page.next,
            "matches": None if wanted == Filter() else board.count()._asdict(),
            "counts": live_counts(store, tenant.name),
        }

    is_failing = tenant.brain.host.writer.error is not None
    answer = await asyncio.to_thread(read)
    return json_response(answer | {"now": time.time(), "store_failing": is_failing})


@router.get("/call")
async def call(
    grant: Viewer,
    request: Request,
    call_id: str,
    after: Annotated[int, Query(ge=0, le=2 * MAX_EVENTS_PER_CALL)] = 0,
) -> Response:
    tenant = await grant.tenant.up_to_date()
    pages: CallPages = request.app.state.call_pages
    page = await asyncio.to_thread(pages.page, as_sql(tenant.store), tenant.name, call_id, after)
    try:
        held = not page["report"]["ended"] and await tenant.is_live(call_id)
    except SidecarError:
        held = False  # The other nodes cannot be asked, but the call can still be read.
    is_failing = tenant.brain.host.writer.error is not None
    return json_response(page | {"held": held, "now": time.time(), "store_failing": is_failing})


@router.get("/overview")
async def counts(grant: Viewer, asked: Annotated[_OverviewQuery, Query()]) -> Response:
    tenant = await grant.tenant.up_to_date()
    store, (since, until) = as_sql(tenant.store), asked.bounds(time.time())
    edges = [int(edge) for edge in asked.edges.split(",")]

    def read() -> dict[str, Any]:
        _check_key(store, tenant.name, asked.by)
        return overview(store, tenant.name, since or 0, until, edges, asked.by)

    is_failing = tenant.brain.host.writer.error is not None
    return json_response(await asyncio.to_thread(read) | {"store_failing": is_failing})


@router.get("/marks")
async def marks(grant: Viewer) -> Response:
    lines = as_json_lines(labelled_calls(as_sql(grant.tenant.store), grant.tenant.name))
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return StreamingResponse(lines, headers=headers, media_type="application/jsonl")


def _check_key(store: SqlStore, tenant: str, key: str | None) -> None:
    if key:
        with store.reading() as execute:
            metadata.check_key(execute, tenant, key)
