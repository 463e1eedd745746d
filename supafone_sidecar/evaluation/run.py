"""Play labelled calls through a real brain, one at a time, in call time."""

from collections.abc import Callable, Iterable
from typing import Any

from supafone_sidecar.audit.writer import Discarder
from supafone_sidecar.core.decisions import Step
from supafone_sidecar.core.enforce import enforce
from supafone_sidecar.core.gate import Moment, gate
from supafone_sidecar.evaluation.labelled import LabelledCall
from supafone_sidecar.evaluation.score import Played, Score
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.live.calls.setups import changed
from supafone_sidecar.live.supercharge import supercharge
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.record import Record


async def evaluate(
    calls: Iterable[LabelledCall],
    *,
    name: str = "calls",
    on_call: Callable[[], None] | None = None,
    **settings: Any,
) -> Score:
    """Score `calls`. `settings` are those of `supercharge`, your own reflexes included."""
    score = Score(name)
    async with supercharge(None, audit=None, **settings) as brain:
        # Scores need no log, and keeping one would make memory grow with the file.
        brain.host.writer, brain.host.keeps_time = Discarder(brain.host.writer.store), False
        setup, keeps_own = brain.host.setup, settings.get("scenario") is None
        for call in calls:
            scenario = call.scenario if keeps_own else None
            brain.host.setup = changed(setup, scenario=scenario or setup.scenario)
            score.add(call, await _play(brain, call))
            if on_call:
                on_call()
    return score


async def _play(brain: Brain, labelled: LabelledCall) -> Played:
    played = Played()

    def watch(call: LiveCall, event: Event, step: Step) -> None:
        played.events.append(event)
        played.records += step.records
        played.near.update(each.id for each in step.records if _lacks_only_confidence(each, call))

    brain.watch(watch)
    # Begun here, so that two lines with one id are still two calls.
    call = None
    try:
        for number, event in enumerate(labelled.events, 1):
            try:
                call = call or brain.calls.begin(event)
                await call.observe(event.model_copy(deep=event.type != "transcript"))
            except EventError as error:
                raise EventError(f"{labelled.where}: event {number}: {error}") from None
            if call.has_jobs:
                # A recording does not wait for the model, so without this every reply is stale.
                await call.settle()
    finally:
        brain.host.watchers.remove(watch)
        if call:
            brain.calls.free(call)
    return played


def _lacks_only_confidence(record: Record, call: LiveCall) -> bool:
    """The gate stops at low confidence. The sweep needs to know whether the rest would pass."""
    if record.reason != "low_confidence" or record.candidate is None:
        return False
    state = call.core.state
    contract = state.setup.contract
    packet = enforce(record.candidate, contract, state.belief.language, lambda _: []).packet
    paused = call.core.decisions.steers.paused
    moment = Moment(0.0, stale="ended" if state.ended else "", paused=paused)
    refused = gate(packet, contract, moment)
    return refused is None or refused[0] == "budget"
