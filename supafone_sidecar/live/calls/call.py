"""One live call: stamps and masks each event, applies it, and acts on what the core decided."""

import asyncio
import contextlib
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING, Any

from supafone_sidecar.audit.store import Entry, Log
from supafone_sidecar.core.decisions import Step
from supafone_sidecar.live.adapter import Steer, find_adapter
from supafone_sidecar.live.background import Work, log_fault, running_loop
from supafone_sidecar.live.calls.host import Host
from supafone_sidecar.live.calls.setups import for_call
from supafone_sidecar.live.delivery.queue import DeliveryQueue
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.schema.belief import Belief
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.errors import EventError, LimitError, OverloadError
from supafone_sidecar.schema.events import SIGNS_OF_LIFE, Delivery, Event, Tick, TransformResult
from supafone_sidecar.schema.limits import MAX_EVENTS_PER_CALL
from supafone_sidecar.schema.record import DeliveryStatus, Record

if TYPE_CHECKING:
    from supafone_sidecar.live.attached import AttachedCall

# The stored report also holds counts that every event changes; this bounds how far they lag.
_REPORT_SECONDS = 5.0
_WORTH_INTERRUPTING = frozenset({"unverified_claim", "value_mismatch"})
_MAX_DOUBTS = 8
_TIMER_SLACK = 0.02
_LEASE_POLL_SECONDS = 0.1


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
    def __init__(self, host: Host, log: Log, on_ended: Callable[["LiveCall"], None]) -> None:
        self.host, self.log, self.call_id = host, log, log.call_id
        self.core = host.core(log.call_id, log.setup, host.reflexes)
        self.adapter = find_adapter(log.setup.runtime)
        self.attached: AttachedCall | None = None
        self.client: Callable[[dict[str, Any]], None] | None = None
        """Where the server sends this call's frames."""
        self.is_abandoned = False
        """Another process may have the call now, so this copy does nothing more."""
        self.keeps_time = host.keeps_time
        self.asks_model = host.reasoner is not None
        self.last_heard = self._started = self._origin = monotonic()
        self._on_ended = on_ended
        self._redactor = Redactor(host.redact)
        self._deliveries: DeliveryQueue | None = None
        self._lock = asyncio.Lock() if host.transform else None
        self._jobs: dict[str, asyncio.Task[None] | None] = {}
        self._own_events: deque[Event] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._due: float | None = None
        self._question: tuple[str, list[Record]] | None = None
        self._reported = 0.0
        self._client_keeps_time = False

    def restore(self, log: list[Event]) -> None:
        """Rebuild from the store. Nothing is stored, sent or announced again."""
        for event in log:
            self._redactor.remember(event)
            self.core.apply(event)
        self.core.reflexes.faults.clear()
        self._origin, self._client_keeps_time = monotonic() - self.core.state.now, True

        if self.keeps_time:
            self._wake_at(self.core.deadline())

    def may_act(self) -> bool:
        holds_lease = self.host.holds_lease
        return not self.is_abandoned and (holds_lease is None or holds_lease())

    @property
    def is_busy(self) -> bool:
        """A transform is running, so the next event must wait its turn."""
        return self._lock is not None and self._lock.locked()

    @property
    def has_jobs(self) -> bool:
        return bool(self._jobs)

    async def observe(self, event: Event, ride: bool = False) -> Result:
        """`ride`: the caller hands the steer over itself, so the link does not."""
        if self._lock is None or self.host.transform is None:
            return self.observe_now(event, ride)
        try:
            async with self._lock:
                # First whatever a crash or a cancellation left half decided.
                await self._transform(Result(self.call_id, "", self.core.state.belief), False)
                result = self._admit(event, ride)
                await self._transform(result, ride)
                return result
        except asyncio.CancelledError:
            # Nobody wants the answer now, but its alert and its record are still due.
            self._start("own events", self._enter_own_events)
            raise

    def observe_now(self, event: Event, ride: bool = False) -> Result:
        result = self._admit(event, ride)
        while awaiting := self.core.decisions.awaiting:
            if self.host.transform:
                answer = self.host.transform.run_blocking(awaiting, self.core.state)
            else:
                answer = TransformResult(
                    call_id=self.call_id,
                    record_id=awaiting.proposal.record_id,
                    error="the call began under a transform that is no longer set",
                )
            self._take(answer, result, ride)
        return result

    def steer_of(self, record: Record) -> Steer | None:
        """The record's steer, if it is one to send."""
        if record.directive is None or record.delivery == "shadow":
            return None
        return self._compile(record.directive, record)

    def report_delivery(self, record_id: str, status: DeliveryStatus, detail: str | None) -> None:
        self.add(Delivery(call_id=self.call_id, record_id=record_id, status=status, detail=detail))

    def add(self, event: Event) -> None:
        """Enter an event of the sidecar's own, after whatever is being decided now."""
        if self._own_events is None:
            self._own_events = deque()
        self._own_events.append(event)
        self._start("own events", self._enter_own_events)

    def ask_model(self, trigger: str, doubts: list[Record]) -> None:
        """Asked again while one review is in flight, it runs one more, on the latest state."""
        earlier = self._question[1] if self._question else []
        self._question = trigger, (earlier + doubts)[-_MAX_DOUBTS:]
        self._start("model", self._review)

    async def settle(self, *jobs: str) -> None:
        """Wait for the named jobs (`model`, `delivery`, `own events`), or for all of them."""
        loop = running_loop()
        while tasks := [
            task
            for name, task in self._jobs.items()
            if task and task.get_loop() is loop and (not jobs or name in jobs)
        ]:
            await asyncio.wait(tasks)

    def release(self) -> None:
        """Stop the timer."""
        if self._timer:
            self._timer.cancel()
        self._timer = self._due = None

    async def _transform(self, result: Result, ride: bool) -> None:
        while self.host.transform and (awaiting := self.core.decisions.awaiting):
            self._take(await self.host.transform.run(awaiting, self.core.state), result, ride)

    def _admit(self, event: Event, ride: bool) -> Result:
        core, state = self.core, self.core.state
        if not self.may_act():
            raise OverloadError("this node no longer holds the call; send it again")
        if event.id in core.seen:
            return Result(self.call_id, event.id or "", state.belief, repeat=True)
        if state.seq >= MAX_EVENTS_PER_CALL and (event.type != "call_end" or state.ended):
            raise LimitError(f"the call has reached the limit of {MAX_EVENTS_PER_CALL:,} events")
        is_late_start = event.type == "call_start" and state.seq > 0
        if is_late_start and for_call(state.setup, event) != state.setup:
            raise EventError(
                "call_start: runtime, scenario, mode and contract are fixed by a call's "
                "first event, and this call has begun"
            )
        self._started = monotonic()
        if event.type != "tick":
            self.last_heard = self._started
        result = Result(self.call_id, "", state.belief)
        self._take(event, result, ride)
        result.event_id = event.id or ""
        return result

    def _take(self, event: Event, result: Result, ride: bool) -> None:
        core, state = self.core, self.core.state
        is_timed, before = event.ts is not None, state.now
        self._stamp(event)
        self._redactor.mask(event)
        try:
            step = core.apply(event)
        except Exception as error:
            log_fault("the core", error)
            step = Step()
        if is_timed and event.type != "tick" and state.event_ts >= before:
            self._origin, self._client_keeps_time = self._started - state.now, True
        elif is_timed and state.now > self._started - self._origin:
            self._origin = self._started - state.now
        result.belief = state.belief
        if step.records:
            result.records += step.records
            result.steer = self._send(step.records, ride) or result.steer
        self._store(event, step)
        for watcher in self.host.watchers:
            try:
                watcher(self, event, step)
            except Exception as error:
                log_fault("a watcher", error)
        self._follow_up(event, step)
        if step.has_ended:
            self._on_ended(self)

    def _stamp(self, event: Event) -> None:
        state = self.core.state
        if event.id is None and self.host.has_unique_ids:
            event.id = uuid.uuid4().hex[:20]
        elif event.id is None:
            event_id = f"auto-{state.seq + 1}"
            while event_id in self.core.seen:
                event_id += "+"
            event.id = event_id
        if event.ts is None:
            is_the_calls = event.type in SIGNS_OF_LIFE or event.type == "tick"
            moves = self.keeps_time and (is_the_calls or not self._client_keeps_time)
            now = round(self._started - self._origin, 3) if moves else 0.0
            # Set directly, which costs a tenth of what pydantic's setter does.
            event.__dict__["ts"] = now if now > state.now else state.now
            event.__pydantic_fields_set__.add("ts")

    def _compile(self, directive: Directive, record: Record) -> Steer:
        return Steer.of(directive.model_copy(deep=True), self.call_id, record.id, self.adapter)

    def _send(self, records: list[Record], ride: bool) -> Steer | None:
        sent = None
        for record in records:
            record.latency_ms = round((monotonic() - self._started) * 1000, 3)
            if record.directive is None:
                continue
            try:
                steer = self._compile(record.directive, record)
            except Exception as error:
                log_fault(f"the {self.adapter.name} adapter", error)
                self.report_delivery(record.id, "failed", "the steer could not be compiled")
                continue
            record.steer = steer.frames
            sent = steer if record.delivery != "shadow" else None
            if (
                record.delivery == "pending"
                and not ride
                and (deliveries := self._find_deliveries())
            ):
                deliveries.send(steer, self._interrupts(record))
        return sent

    def _find_deliveries(self) -> DeliveryQueue | None:
        link = self.attached.link if self.attached else self.host.link
        if link is None:
            return None
        if self._deliveries is None or self._deliveries.link is not link:
            self._deliveries = DeliveryQueue(
                link, self.host.limits.delivery_seconds, self.report_delivery, self.may_act
            )
        return self._deliveries

    def _interrupts(self, record: Record) -> bool:
        turn = self.core.state.turn
        is_spoken = turn is not None and turn.event_id == record.trigger
        is_wanted = self.attached is not None and self.attached.interrupts
        return is_wanted and is_spoken and not _WORTH_INTERRUPTING.isdisjoint(record.findings)

    def _store(self, event: Event, step: Step) -> None:
        log, report, numbered = self.log, None, []
        for record in step.records:
            log.records += 1
            numbered.append((log.records, record, record.model_dump_json()))
        if step.report_changed or self._started - self._reported > _REPORT_SECONDS:
            report, self._reported = self.core.report(), self._started
        self.host.writer.put(Entry(log, self.core.state.seq, event, numbered, step.updated, report))

    def _follow_up(self, event: Event, step: Step) -> None:
        core, state = self.core, self.core.state
        while core.reflexes.faults:
            name, error = core.reflexes.faults.pop()
            log_fault(f"the {name} reflex", error)
        if deliveries := self._deliveries:
            steers = core.decisions.steers
            if state.ended or not (steers.live or steers.holds):
                deliveries.withdraw()
            if deliveries.has_work:
                self._start("delivery", deliveries.work)
        is_worth_asking = step.doubts or (step.caller_turn and self.host.reason == "every_turn")
        can_ask = self.asks_model and not self.host.sheds_model
        is_final = event.type != "transcript" or event.final
        if is_worth_asking and can_ask and is_final:
            self.ask_model(state.event_id, step.doubts)
        if self.keeps_time and (is_final or self._due is None):
            self._wake_at(core.deadline())

    def _wake_at(self, due: float | None) -> None:
        # A timer set for earlier is left to ring: most deadlines only ever move later.
        if due is None or (self._due is not None and self._due <= due):
            return
        if (loop := running_loop()) is None:
            return
        self.release()
        self._due, self._timer = due, loop.call_later(self._origin + due - monotonic(), self._ring)

    def _ring(self) -> None:
        due = self.core.deadline()
        self._timer = self._due = None
        if due is not None and due <= monotonic() - self._origin + _TIMER_SLACK:
            # Named after its time, so that a resumed call gives the same record ids.
            self.add(Tick(call_id=self.call_id, id=f"tick-{due:.3f}", ts=due))
        else:
            self._wake_at(due)

    async def _review(self) -> None:
        while self._question and self.host.reasoner and not self.core.state.ended:
            (trigger, doubts), self._question = self._question, None
            reply = await self.host.reasoner.review(self.core, trigger, doubts)
            reply_id = f"reply-{trigger}"[:256]
            reply.id = None if reply_id in self.core.seen else reply_id
            await self._observe_own(reply)

    async def _enter_own_events(self) -> None:
        if self._lock and self.core.decisions.awaiting:
            async with self._lock:
                await self._transform(Result(self.call_id, "", self.core.state.belief), False)
        while self._own_events:
            await self._observe_own(self._own_events.popleft())
        self._own_events = None

    async def _observe_own(self, event: Event) -> None:
        while not self.may_act():
            if self.is_abandoned:
                return
            await asyncio.sleep(_LEASE_POLL_SECONDS)
        # Refused only at the limit of events, or when the lease has just lapsed.
        with contextlib.suppress(LimitError):
            await self.observe(event)

    def _start(self, name: str, work: Work) -> None:
        async def job() -> None:
            try:
                await work()
            finally:
                del self._jobs[name]

        if name not in self._jobs:
            self._jobs[name] = None
            task = self.host.background.spawn(job)
            if name in self._jobs:
                self._jobs[name] = task
