"""One live call, and the one path that each of its events takes: mask, read, apply, deliver."""

import asyncio
import contextlib
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from time import monotonic, time

from supafone_sidecar.audit.store import Entry, Log
from supafone_sidecar.core.call import Call
from supafone_sidecar.core.decisions import Step
from supafone_sidecar.fences.once import add_fingerprint
from supafone_sidecar.live.adapter import Steer, find_adapter
from supafone_sidecar.live.background import Jobs, log_fault
from supafone_sidecar.live.calls.bulk import EVIDENCE, Bulk
from supafone_sidecar.live.calls.host import Host
from supafone_sidecar.live.calls.questions import Questions
from supafone_sidecar.live.calls.queue import Queues, Steps, Wait, in_thread
from supafone_sidecar.live.calls.reading import read, size_of
from supafone_sidecar.live.calls.reuse import MADE_UP, Reuse
from supafone_sidecar.live.calls.sessions import Session
from supafone_sidecar.live.calls.setups import for_call
from supafone_sidecar.live.calls.timer import Timer, start_time
from supafone_sidecar.live.delivery.outbox import Outbox
from supafone_sidecar.live.history.checkpoint import Checkpoints
from supafone_sidecar.nlu.reader import needs_reading
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.schema.belief import Belief
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.errors import EventError, LimitError, OverloadError
from supafone_sidecar.schema.events import Delivery, Event, TransformResult
from supafone_sidecar.schema.limits import MAX_EVENTS_PER_CALL
from supafone_sidecar.schema.record import DeliveryStatus, Record

# The stored report also holds counts that every event changes; this bounds how far they lag.
_REPORT_SECONDS = 5.0
_MAX_DOUBTS = 8
_NOT_HELD = "this node no longer holds the call; send it again"
_JOINS_A_SESSION = frozenset({"call_start", "transcript", "tool_call", "tool_result"})


@dataclass(slots=True)
class Result:
    """What one event led to, at once. A model's guidance comes later."""

    call_id: str
    event_id: str
    belief: Belief
    records: list[Record] = field(default_factory=list)
    steer: Steer | None = None
    repeat: bool = False
    """The call has had an event with this id, so this one was ignored."""

    @property
    def directive(self) -> Directive | None:
        return self.steer.directive if self.steer else None


class LiveCall:
    def __init__(
        self, host: Host, log: Log, queues: Queues, on_ended: Callable[["LiveCall"], None]
    ) -> None:
        self.host, self.log, self.call_id = host, log, log.call_id
        self.core = Call(log.call_id, log.setup, host.reflexes)
        self.core.decides = not host.is_remote
        self.core.began = start_time(log.started) if host.keeps_time else None
        self.adapter = find_adapter(log.setup.runtime)
        self.attached: Session | None = None
        self.outbox = Outbox(
            self.core,
            self.adapter,
            host.limits.delivery_seconds,
            self.report_delivery,
            self._may_deliver,
        )
        self.timer = Timer(self.core, host.keeps_time, self.add)
        self.reuse = Reuse(host.redact)
        self.checkpoints: Checkpoints | None = None
        """Only a server takes them."""
        self.is_abandoned = False
        """Another process may have the call now, so this copy does nothing more."""
        self.bulk = Bulk()
        self.asks_model = host.reasoner is not None
        self.last_heard = monotonic()
        self._queues, self._on_ended = queues, on_ended
        self.redactor = Redactor(host.redact)
        self._jobs = Jobs(host.background)
        self.questions = Questions(self.core, host, self._jobs, self.add)
        self._own_events = 0
        self._question: tuple[str, list[Record]] | None = None
        self._reported = 0.0

    def remember(self, past: Event) -> None:
        """While the call is resumed. Nothing is stored, sent or announced again."""
        self.redactor.remember(past)
        self.reuse.remember(past)
        if self.checkpoints:
            self.checkpoints.remember(past)

    def carry_on(self) -> None:
        self.reuse.has_start = True
        if self.checkpoints:
            self.checkpoints.put_off()
        self.timer.resume(time() - self.log.started)

    def may_act(self) -> bool:
        holds_lease = self.host.holds_lease
        return not self.is_abandoned and (holds_lease is None or holds_lease(self.call_id))

    @property
    def has_jobs(self) -> bool:
        return bool(self._jobs.running or self._own_events)

    def take(self, event: Event, arrived: float, ride: bool = False) -> Steps[Result]:
        """To be run in the call's queue. `ride`: the caller hands the steer over itself."""
        core, state = self.core, self.core.state
        result = Result(self.call_id, event.id or "", state.belief, repeat=event.id in core.seen)
        if not self.may_act():
            raise OverloadError(_NOT_HELD)
        if core.decisions.awaiting:  # A crash left it half decided.
            yield from self._transform(Result(self.call_id, "", state.belief), arrived, False)
        if result.repeat:
            return result
        self._check(event)
        if event.type == "call_end" and self.asks_model and not state.ended:
            for reply in (yield from self.questions.last_replies()):
                reply.is_after_end = True
                last = yield from self.take(reply, monotonic())
                result.records += last.records
        size = size_of(event) if self.timer.runs else 0
        if size > 1:
            yield from in_thread(partial(self._mask, event))
        else:
            self._mask(event)
        if event.type in EVIDENCE:
            self.bulk.add(size)
        if needs_reading(event):
            seconds = self.host.limits.read_seconds if self.timer.runs else None
            behind = self._queues.seconds_behind(self.call_id, arrived)
            yield from read(core.reader, event, seconds, size > 1, behind)
            if not self.may_act():
                raise OverloadError(_NOT_HELD)
        if size > 1 or self.bulk.slows(event, state.belief.language):
            step = yield from self._decide_in_thread(event, arrived)
        else:
            step = self._decide(event, arrived)
        self.publish(event, step, result, arrived, ride)
        result.event_id = event.id or ""
        if core.decisions.awaiting:
            yield from self._transform(result, arrived, ride)
        return result

    async def observe(self, event: Event, ride: bool = False) -> Result:
        return await self._queues.put(self.call_id, self.take(event, monotonic(), ride)).outcome()

    def add(self, event: Event) -> None:
        """Enter an event of the sidecar's own, after whatever is being decided now."""
        self._own_events += 1
        self._queues.put(self.call_id, self._take_own(event, monotonic()))

    def apply(self, event: Event, result: Result, arrived: float, ride: bool = False) -> None:
        """For an event of our own that has nothing to read, from within the call's queue."""
        self.publish(event, self._decide(event, arrived), result, arrived, ride)

    def _decide(self, event: Event, arrived: float) -> Step:
        core, state = self.core, self.core.state
        is_timed, before = event.ts is not None, state.now
        event.id = event.id or self._new_id()
        if not is_timed:
            self.timer.stamp(event, arrived)
        if event.type != "tick":
            self.last_heard = arrived
        if self.attached and event.type in _JOINS_A_SESSION:
            self.attached.has_joined = True
        self.reuse.remember(event)
        try:
            step = core.apply(event)
        except Exception as error:
            log_fault("the core", error)
            step = Step()
            state.judgment.findings.clear()
        if is_timed:
            self.timer.follow(event, arrived, before)
        return step

    def _decide_in_thread(self, event: Event, arrived: float) -> Steps[Step]:
        self.timer.stop()  # It reads the call from the loop. `publish` sets it again.
        step = yield from in_thread(partial(self._decide, event, arrived))
        # This copy has the event now, so it can be refused only if the copy is dropped.
        yield from self._until_held()
        if self.is_abandoned:
            raise OverloadError(_NOT_HELD)
        return step

    def _until_held(self) -> Steps[None]:
        while not self.may_act() and not self.is_abandoned:
            yield _FOR_THE_LEASE

    def publish(self, event: Event, step: Step, result: Result, arrived: float, ride: bool) -> None:
        """Deliver, store and announce what was decided."""
        result.belief = self.core.state.belief
        for record in step.records:
            record.latency_ms = round((monotonic() - arrived) * 1000, 3)
            result.records.append(record)
            result.steer = self._send(record, ride) or result.steer
        entry = self._entry(event, step, arrived)
        for watcher in self.host.watchers:
            try:
                watcher(self, event, step)
            except Exception as error:
                log_fault("a watcher", error)
        self.host.writer.put(entry)  # With any alert that a watcher has left on the log.
        self._follow_up(event, step)
        if step.has_ended:
            self._on_ended(self)

    def report_delivery(self, record_id: str, status: DeliveryStatus, detail: str | None) -> None:
        self.add(Delivery(call_id=self.call_id, record_id=record_id, status=status, detail=detail))

    def hand_over_guidance(self, how: str | None) -> Directive | None:
        """The current directive. Whoever asks takes it to the agent, so it counts as sent."""
        directive, live = self.core.guidance(), self.core.decisions.steers.live
        if directive and live and live.record.delivery == "pending":
            self.report_delivery(live.record.id, "sent", how)
        return directive and directive.model_copy(deep=True)

    def ask_model(self, trigger: str, doubts: list[Record]) -> None:
        """Asked again while one review is in flight, it runs one more, on the latest state."""
        earlier = self._question[1] if self._question else []
        self._question = trigger, (earlier + doubts)[-_MAX_DOUBTS:]
        self._jobs.start("model", self._review)

    async def settle(self, *jobs: str) -> None:
        """Wait for the queue, and for the named jobs (`model`, `delivery`) or all of them."""
        await self._queues.caught_up(self.call_id)
        while await self._jobs.wait(jobs):
            await self._queues.caught_up(self.call_id)

    async def is_stored(self) -> bool:
        """Waits for the store, which takes a call's events only from the process that owns it."""
        return await self.host.writer.flush_unless_failing() and not self.log.has_gap

    async def _may_deliver(self) -> bool:
        return (not self.host.stores_first or await self.is_stored()) and self.may_act()

    def _check(self, event: Event) -> None:
        state = self.core.state
        if state.seq >= MAX_EVENTS_PER_CALL and (event.type != "call_end" or state.ended):
            raise LimitError(f"the call has reached the limit of {MAX_EVENTS_PER_CALL:,} events")
        is_late_start = event.type == "call_start" and state.seq > 0
        if is_late_start and for_call(state.setup, event, None, self.host.profiles) != state.setup:
            raise EventError(
                "call_start: profile, runtime, scenario, mode and contract are fixed by a call's "
                "first event, and this call has begun"
            )

    def _mask(self, event: Event) -> None:
        real = event.arguments if event.type == "tool_call" else None
        self.redactor.mask(event)
        add_fingerprint(event, real, self.core.state.ledger.specs)

    def _new_id(self) -> str:
        if self.host.is_remote:  # The server numbers the call too.
            return uuid.uuid4().hex[:20]
        event_id = f"{MADE_UP}{self.core.state.seq + 1}"
        while event_id in self.core.seen:
            event_id += "+"
        return event_id

    def _transform(self, result: Result, arrived: float, ride: bool) -> Steps[None]:
        while awaiting := self.core.decisions.awaiting:
            if self.host.transform:
                answer = yield self.host.transform.wait(awaiting, self.core.state)
            else:
                answer = TransformResult(
                    call_id=self.call_id,
                    record_id=awaiting.proposal.record_id,
                    error="the call began under a transform that is no longer set",
                )
            self.redactor.mask(answer)
            self.apply(answer, result, arrived, ride)

    def _take_own(self, event: Event, arrived: float) -> Steps[None]:
        try:
            yield from self._until_held()
            # Refused only at the limit of events, or when the call is another node's.
            with contextlib.suppress(LimitError):
                yield from self.take(event, arrived)
        finally:
            self._own_events -= 1

    def _send(self, record: Record, ride: bool) -> Steer | None:
        if session := self.attached:
            return self.outbox.send(record, session.link, ride, session.interrupts)
        return self.outbox.send(record, None if self.outbox.client else self.host.link, ride, False)

    def _entry(self, event: Event, step: Step, arrived: float) -> Entry:
        log, report, numbered = self.log, None, []
        for record in step.records:
            log.records += 1
            numbered.append((log.records, record, record.model_dump_json()))
        if step.report_changed or arrived - self._reported > _REPORT_SECONDS:
            report, self._reported = self.core.report(), arrived
        state = self.core.state
        saved = self.checkpoints.after(event, self.host.writer) if self.checkpoints else None
        judgment = state.judgment.stored()
        return Entry(log, state.seq, event, numbered, step.updated, report, judgment, (), saved)

    def _follow_up(self, event: Event, step: Step) -> None:
        core = self.core
        while core.reflexes.faults:
            name, error = core.reflexes.faults.pop()
            log_fault(f"the {name} reflex", error)
        if work := self.outbox.work_due():
            self._jobs.start("delivery", work)
        if self.asks_model or step.absences:
            self.questions.follow_up(step)
        is_worth_asking = step.doubts or (step.caller_turn and self.host.reason == "every_turn")
        is_final = event.type != "transcript" or event.final
        if is_worth_asking and is_final and self.asks_model and not self.host.sheds_model:
            self.ask_model(core.state.event_id, step.doubts)
        self.timer.wake(unless_set=not is_final)

    async def _review(self) -> None:
        while self._question and self.host.reasoner and not self.core.state.ended:
            (trigger, doubts), self._question = self._question, None
            reply = await self.host.reasoner.review(self.core, trigger, doubts)
            reply_id = f"reply-{trigger}"[:256]
            reply.id = None if reply_id in self.core.seen else reply_id
            self.add(reply)
            await self._queues.caught_up(self.call_id)


def _without_the_lease() -> None:
    raise OverloadError(_NOT_HELD)


_FOR_THE_LEASE = Wait(partial(asyncio.sleep, 0.1), _without_the_lease, is_ours=False)

Watcher = Callable[[LiveCall, Event, Step], None]
"""Told of every event, masked, once it is decided. It must be quick and change nothing."""
