"""`POST /v1/hooks/{runtime}`: a hosted runtime's webhooks in, steers out through its API."""

import asyncio
import logging
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import click
import orjson
from fastapi import APIRouter, FastAPI, Request, Response
from starlette.background import BackgroundTask

from supafone_sidecar.audit.store import DEFAULT_TENANT
from supafone_sidecar.config.text_files import decode
from supafone_sidecar.live.adapter import Adapter, Posted, adapters, find_adapter, runtime_names
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.schema.errors import EventError, SidecarError
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.server import frames
from supafone_sidecar.server.hooks import forwarding, served_tools
from supafone_sidecar.server.hooks.intake import Hooks
from supafone_sidecar.server.hooks.settings import HookSettings, check_tenants, variable
from supafone_sidecar.server.responses import json_response, read_body
from supafone_sidecar.server.service import Operator, Service, UnauthorizedError, operator
from supafone_sidecar.server.tenant import Tenant

logger = logging.getLogger(__name__)

# A long call's report holds its transcript several times over, with a time for each word.
MAX_WEBHOOK_BYTES = 8 * MAX_FRAME_BYTES

OPTIONS = [
    click.Option(
        ["--control-host"],
        multiple=True,
        metavar="HOST[:PORT]",
        help="Another host that a webhook's control URL may name.",
    ),
    click.Option(
        ["--vendor-url"],
        multiple=True,
        metavar="RUNTIME=URL",
        help="Where a vendor's API is, if not at its usual address.",
    ),
]

router = APIRouter()


def install(
    app: FastAPI, service: Service, control_host: Sequence[str] = (), vendor_url: Sequence[str] = ()
) -> None:
    check_tenants(list(service.tenants))
    app.state.hook_settings = HookSettings(control_host, vendor_url)
    app.state.forwarder = forwarding.Forwarder()
    service.on_stop.append(app.state.forwarder.aclose)
    hooks = Hooks(app.state.hook_settings)

    async def handle(tenant: Tenant, call_id: str, routed: dict[str, Any]) -> Any:
        return await hooks.receive(
            tenant, routed["runtime"], call_id, routed["body"], routed.get("profile")
        )

    for tenant in service.tenants.values():
        tenant.handlers["hook"] = partial(handle, tenant)
    app.include_router(router)


@router.post("/v1/hooks/{runtime}")
async def post_webhook(
    request: Request, runtime: str, tenant: str | None = None, profile: str | None = None
) -> Response:
    adapter = _with_webhooks(runtime)
    if adapter is None:
        return _no_such_hook(runtime)
    owner, body, is_our_token = await _authenticated(request, adapter, tenant)
    url = request.app.state.hook_settings.forward_url(adapter, owner.name)
    if url is None or forwarding.MARK in request.headers:
        return await _supervise(owner, adapter, body, profile)
    # Side by side: the vendor's answer neither waits for us nor fails with us.
    supervising = asyncio.create_task(_supervise_quietly(owner, adapter, body, profile))
    headers = dict(request.headers)
    if is_our_token:
        headers.pop("authorization", None)
    answer: Response = await request.app.state.forwarder.forward(url, headers, body)
    answer.background = BackgroundTask(asyncio.wait, [supervising])
    return answer


async def _supervise_quietly(
    owner: Tenant, adapter: Adapter, body: bytes, profile: str | None
) -> None:
    try:
        await _supervise(owner, adapter, body, profile)
    except SidecarError as error:
        logger.warning("a forwarded %s webhook was not supervised: %s", adapter.name, error)
    except Exception as error:
        log_fault(f"supervising a forwarded {adapter.name} webhook", error)


async def _supervise(owner: Tenant, adapter: Adapter, body: bytes, profile: str | None) -> Response:
    runtime, payload = adapter.name, _opened(body)
    call_id = adapter.call_id(payload)
    if call_id is None:
        if adapter.reader().read(payload):
            raise EventError(f"the {runtime} webhook does not name its call")
        return json_response({"skipped": True, "events": 0, "items": []})
    return await _at_owner(owner, runtime, call_id, payload, profile)


@router.post("/v1/hooks/{runtime}/tool-result")
async def post_tool_result(
    request: Request, runtime: str, grant: Operator, profile: str | None = None
) -> Response:
    if _with_webhooks(runtime) is None:
        return _no_such_hook(runtime)
    payload = {**_opened(await read_body(request)), "type": served_tools.PAYLOAD_TYPE}
    call_id = served_tools.ToolReport.read(payload).call_id
    return await _at_owner(grant.tenant, runtime, call_id, payload, profile)


async def _at_owner(
    tenant: Tenant, runtime: str, call_id: str, body: dict[str, Any], profile: str | None
) -> Response:
    parse_event({"type": "tick", "call_id": call_id})  # Refuses an id that no event could have.
    tenant.spend()
    routed = {"runtime": runtime, "body": body, "profile": profile or None}
    return json_response(await tenant.at_owner("hook", call_id, routed))


async def _authenticated(
    request: Request, adapter: Adapter, named: str | None
) -> tuple[Tenant, bytes, bool]:
    """Our own token (True), or else the vendor's signature under the named tenant's secret."""
    try:
        grant = await operator(request)
    except UnauthorizedError:
        pass
    else:
        return grant.tenant, await read_body(request, MAX_WEBHOOK_BYTES), True
    tenants: dict[str, Tenant] = request.app.state.service.tenants
    name = named or (next(iter(tenants)) if len(tenants) == 1 else DEFAULT_TENANT)
    secret = request.app.state.hook_settings.secret(adapter, name) if name in tenants else None
    if secret is None:
        wanted = variable(adapter.name, "SECRET", name[:64])
        raise UnauthorizedError(f"send `Authorization: Bearer TOKEN`, or set {wanted} and sign")
    body = await read_body(request, MAX_WEBHOOK_BYTES)
    adapter.verify(Posted(request.headers, body, time.time()), secret)
    return tenants[name], body, False


def _opened(body: bytes) -> dict[str, Any]:
    try:
        payload = orjson.loads(decode(body))
    except orjson.JSONDecodeError as error:
        raise EventError(f"not JSON: {error.msg} at character {error.pos + 1}") from None
    if not isinstance(payload, dict):
        raise EventError(f"a webhook is a JSON object, not {type(payload).__name__}")
    return payload


def _with_webhooks(runtime: str) -> Adapter | None:
    adapter = find_adapter(runtime) if runtime in runtime_names() else None
    return adapter if adapter and adapter.capabilities.webhook else None


def _no_such_hook(runtime: str) -> Response:
    known = ", ".join(adapter.name for adapter in adapters() if adapter.capabilities.webhook)
    problem = SidecarError(f"{runtime[:40]!r} has no webhooks; these have: {known}")
    return json_response({**frames.error(problem), "code": "unknown_runtime"}, 404)
