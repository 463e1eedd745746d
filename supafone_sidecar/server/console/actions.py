"""What a person does from the console. A whisper or a pause is an event like any other."""

import asyncio
from typing import Any, TypeVar

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, ValidationError

from supafone_sidecar.audit.marks import Verdict, mark
from supafone_sidecar.audit.sql import as_sql
from supafone_sidecar.schema.errors import EventError, SidecarError, describe
from supafone_sidecar.schema.events import Id, Text
from supafone_sidecar.schema.parse import parse_json
from supafone_sidecar.server import frames
from supafone_sidecar.server.responses import STATUS, json_response, read_body
from supafone_sidecar.server.service import Operator
from supafone_sidecar.server.tenant import Tenant

router = APIRouter()


class NotLiveError(SidecarError):
    code = "not_live"


_STATUS = {**STATUS, NotLiveError.code: 409}


class _Action(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    call_id: Id
    author: Id | None = None


class _Whisper(_Action):
    text: Text
    id: Id | None = None


class _Steering(_Action):
    paused: bool


class _Mark(_Action):
    record_id: Id
    finding: Id
    verdict: Verdict | None


_A = TypeVar("_A", bound=_Action)


@router.post("/whisper")
async def whisper(request: Request, grant: Operator) -> Response:
    action = await _read(request, _Whisper)
    if not action.text.strip():
        raise EventError("text: there is nothing to whisper")
    return await _submit(grant.tenant, {"type": "whisper", **action.model_dump(exclude_none=True)})


@router.post("/steering")
async def steering(request: Request, grant: Operator) -> Response:
    action = await _read(request, _Steering)
    return await _submit(grant.tenant, {"type": "steering", **action.model_dump(exclude_none=True)})


@router.post("/marks")
async def marks(request: Request, grant: Operator) -> Response:
    action, tenant = await _read(request, _Mark), await grant.tenant.up_to_date()
    await asyncio.to_thread(mark, as_sql(tenant.store), tenant.name, **action.model_dump())
    return json_response(action)


async def _submit(tenant: Tenant, event: dict[str, Any]) -> Response:
    call_id = event["call_id"]
    await tenant.up_to_date()
    # An event for any other call would begin it anew, or take it from the process that runs it.
    if (await asyncio.to_thread(tenant.store.call, tenant.name, call_id))["ended"]:
        answer = frames.error(NotLiveError("the call has ended"), event)
    elif not await tenant.is_live(call_id):
        answer = frames.error(NotLiveError("the call is not running on this server"), event)
    else:
        (answer,) = await tenant.acknowledge([await tenant.submit(event)])
    return json_response(answer, _STATUS.get(answer["code"], 500) if "code" in answer else 200)


async def _read(request: Request, kind: type[_A]) -> _A:
    try:
        return kind.model_validate(parse_json(await read_body(request)))
    except ValidationError as error:
        raise EventError(describe(error)) from None
