"""A server's directive, taken into the local copy of its call.

The copy holds the transcript and the ledger, and decides nothing. Fences, the speech hold and the
transform read it, so none of them waits on the network.
"""

from collections.abc import Callable
from time import monotonic
from typing import Literal, cast

from supafone_sidecar.core.decisions import Awaiting, Step
from supafone_sidecar.core.enforce import add_standing, enforce
from supafone_sidecar.core.gate import Moment, Refused, gate
from supafone_sidecar.core.grounding import Grounds
from supafone_sidecar.core.proposal import Proposal
from supafone_sidecar.core.reflex import Finding
from supafone_sidecar.core.state import CallState
from supafone_sidecar.live.calls.call import LiveCall, Result
from supafone_sidecar.live.calls.queue import Steps
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.events import BaseEvent, Event, TransformResult
from supafone_sidecar.schema.record import Record


class Relayed(BaseEvent):
    """A directive frame, as the copy's watchers are shown it."""

    type: Literal["directive"]
    record: Record
    in_force: list[str]
    bounds: DirectiveContract


def relay(call: LiveCall, relayed: Relayed, rides: Callable[[], bool]) -> Steps[Result]:
    """`rides()` is asked last, since whoever waited for the steer may have gone on by then."""
    state, steers, arrived = call.core.state, call.core.decisions.steers, monotonic()
    # Its alert comes in a frame of its own.
    record, rules = relayed.record.model_copy(update={"alert": False}), tuple(relayed.in_force)
    holding = Finding("relayed", 1.0, guardrails=rules, holds=bool(rules))
    proposal = Proposal(
        record.source, record.trigger, None, [], finding=holding, record_id=record.id
    )
    state.belief = record.belief
    if call.host.transform and record.directive:
        answer = yield call.host.transform.wait(Awaiting(proposal, record.directive), state)
        call.redactor.mask(answer)
        outcome = _enforced(answer, relayed, state)
        if isinstance(outcome, Directive):
            record.directive = outcome
        else:
            record.outcome, (record.reason, record.detail) = "suppressed", outcome
            record.directive, record.delivery, record.steer = None, None, []
    if record.directive:
        steers.prohibitions.clear()
        steers.accept(proposal, record, record.directive, state.seq)
    result = Result(call.call_id, record.trigger, state.belief)
    call.publish(cast(Event, relayed), Step([record]), result, arrived, rides())
    return result


def _enforced(answer: TransformResult, relayed: Relayed, call: CallState) -> Directive | Refused:
    """The transform's answer, held to the server's contract."""
    if answer.error is not None:
        return "transform_failed", answer.error
    if answer.candidate is None:
        return "transform_suppressed", "the transform returned None"
    contract = relayed.bounds
    enforced = enforce(answer.candidate, contract, call.belief.language, Grounds(call).cite)
    if refused := gate(enforced.packet, contract, Moment(contract.confidence_threshold)):
        return refused
    add_standing(enforced, contract, relayed.in_force, own_first=True)
    return Directive(**{**dict(enforced.packet), "confidence": float(enforced.packet.confidence)})
