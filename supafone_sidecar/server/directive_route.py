"""`POST /v1/directive`: one transcript in, and the directive that stands at its end, or null."""

import asyncio
import json
import uuid
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import ValidationError

from supafone_sidecar.config.text_files import decode
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.live.calls.setups import changed, for_call
from supafone_sidecar.replay.player import duration
from supafone_sidecar.replay.transcripts import transcript_events
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.errors import ConfigError, EventError, describe
from supafone_sidecar.schema.events import CallEnd, Delivery, Event
from supafone_sidecar.schema.limits import MAX_EVENTS_PER_CALL
from supafone_sidecar.schema.parse import parse_event, parse_json
from supafone_sidecar.schema.settings import Settings
from supafone_sidecar.schema.setup import Setup
from supafone_sidecar.server.responses import json_response, read_body
from supafone_sidecar.server.service import Operator

router = APIRouter()

# Proxies refuse long headers.
_HEADER_CHARS = 3000


class Question(Settings):
    transcript: Any
    directive_contract: DirectiveContract | None = None
    contract: DirectiveContract | None = None
    profile: Any = None
    scenario: Any = None
    tools: Any = None
    facts: Any = None
    language: Any = None
    instructions: Any = None
    sees_tools: bool | None = None


@router.post("/v1/directive")
async def post_directive(request: Request, grant: Operator) -> Response:
    call_id = "once-" + uuid.uuid4().hex[:16]
    events = _events(parse_json(decode(await read_body(request))), call_id)
    grant.tenant.spend(len(events))
    brain = grant.tenant.brain
    setup = for_call(brain.host.setup, events[0], brain.host.reflexes, brain.host.profiles)
    # Shielded, so that a client that hangs up does not leave a call half played.
    directive = await asyncio.shield(_judge(brain, setup, events))
    headers = {"X-Call-Id": call_id, "X-Directive-Bounds": _bounds(setup.contract)}
    return json_response(directive, headers=headers)


def _bounds(contract: DirectiveContract) -> str:
    rules = list(contract.bounds["operator_guardrails"])
    bounds = contract.bounds | {"operator_guardrails": rules}
    while len(text := json.dumps(bounds, separators=(",", ":"))) > _HEADER_CHARS and rules:
        rules.pop()
    return text


def _events(body: Any, call_id: str) -> list[Event]:
    try:
        question = Question.model_validate(body)
    except ValidationError as error:
        is_contract = "contract" in str(error.errors()[0]["loc"])
        raise (ConfigError if is_contract else EventError)(describe(error)) from None
    events = transcript_events(question.transcript, call_id)
    start: dict[str, Any] = {"type": "call_start", "call_id": call_id}
    if isinstance(question.transcript, str):
        start["sees_tools"] = False
    if events and events[0].type == "call_start":
        first = events.pop(0)
        start |= {name: getattr(first, name) for name in first.model_fields_set}
    given = {name: value for name, value in question if value is not None}
    start |= given | {
        "contract": given.get("directive_contract")
        or given.get("contract")
        or start.get("contract")
    }
    return [parse_event(start), *(event for event in events if event.type != "call_end")]


async def _judge(brain: Brain, setup: Setup, events: list[Event]) -> Directive | None:
    call = brain.calls.begin(events[0], _unhurried(setup))
    call.timer.runs = call.asks_model = False
    try:
        doubts = await _play(call, events)
        call.questions.check_policies()
        if (
            brain.host.reasoner
            and call.core.state.turns.all
            and (doubts or brain.host.reason == "every_turn")
        ):
            call.ask_model(events[-1].id or "", doubts)
        await call.settle()
        return call.hand_over_guidance(None)
    finally:
        await call.observe(CallEnd(call_id=call.call_id))


async def _play(call: LiveCall, events: list[Event]) -> list[Any]:
    """Returns the findings on the last event that a reflex was unsure of."""
    unsure = []
    for position, event in enumerate(events, 1):
        if event.ts is None:
            event.ts = round(call.core.state.now + duration(event), 3)
        result = await call.observe(event)
        unsure = [record for record in result.records if record.reason == "low_confidence"]
        if result.steer and position < len(events):
            late = {"record_id": result.steer.record_id, "detail": "the transcript had moved on"}
            await call.observe(Delivery(call_id=call.call_id, status="expired", **late))
        if position % 32 == 0:
            await asyncio.sleep(0)
    return unsure


def _unhurried(setup: Setup) -> Setup:
    """Earlier steers were never sent, so they start no cooldown and spend no budget."""
    given = setup.contract.model_dump(exclude_unset=True)
    given |= {"cooldown_seconds": 0.0, "second_opinion_seconds": 0.0}
    if setup.contract.max_steers_per_call:
        given["max_steers_per_call"] = MAX_EVENTS_PER_CALL
    return changed(setup, contract=DirectiveContract.model_validate(given))
