"""A brain's live calls: begun or resumed on their first event, freed at their end or when idle."""

import asyncio
import contextlib
from collections import OrderedDict
from collections.abc import Sequence
from functools import partial
from time import monotonic
from typing import Literal

from supafone_sidecar.audit.store import Log
from supafone_sidecar.audit.writer import MAX_BACKLOG
from supafone_sidecar.core.call import Call
from supafone_sidecar.live.background import log_fault, running_loop
from supafone_sidecar.live.calls.call import LiveCall, Result
from supafone_sidecar.live.calls.host import Host
from supafone_sidecar.live.calls.queue import Queues, Steps, Wait
from supafone_sidecar.live.calls.sessions import Session, Sessions
from supafone_sidecar.live.calls.setups import changed, for_call
from supafone_sidecar.live.history.checkpoint import Checkpoints, stamp_of
from supafone_sidecar.live.history.reading import Stored, StoreReader
from supafone_sidecar.live.history.resume import resume, resume_now, turn
from supafone_sidecar.live.warm_up import until_warm
from supafone_sidecar.schema.errors import LimitError, OverloadError, SidecarError
from supafone_sidecar.schema.events import CallEnd, CallStart, Event
from supafone_sidecar.schema.setup import Setup

Resume = Literal["own", "same_setup", "any"]
"""Which stored calls an event carries on: this brain's, those begun under its setup, or all."""

_SWEEP_SECONDS = 15.0
_UNSTORED_SECONDS = 2.0
_REMEMBERED = 20_000


class Calls:
    def __init__(self, host: Host, resume: Resume) -> None:
        self.live: dict[str, LiveCall] = {}
        self.queues = Queues(host.background)
        self.sessions = Sessions()
        self.refusal: str | None = None
        """While set, why no new call is taken."""
        self.resume = resume
        self.remembered: float = _REMEMBERED
        """How many freed calls are still known to be this brain's own."""
        self._host = host
        self._reader = StoreReader(host.writer, host.tenant)
        self._freed: OrderedDict[str, None] = OrderedDict()
        self._lookups: dict[str, asyncio.Task[Stored | None]] = {}
        self._sweeper: tuple[asyncio.AbstractEventLoop, asyncio.TimerHandle] | None = None

    def find(self, event: Event) -> Steps[LiveCall]:
        """The event's call: live, resumed or begun. To be run in the call's queue."""
        yield from until_warm()
        call = self.current(event.call_id)
        if call is None:
            if event.call_id not in self._lookups and not self._may_be_stored(event.call_id):
                return self.begin(event)
            call = yield Wait(partial(self.open, event), partial(self.open_blocking, event))
        if opening := call.reuse.next_call(event, call.core, call.attached):
            return (yield from self._replace(call, opening))
        return call

    def current(self, call_id: str) -> LiveCall | None:
        call = self.live.get(call_id)
        if call is not None and call.log.has_gap and self._can_mend():
            # Rebuilt from what is stored, so that the events that were not can be sent again.
            self.abandon(call)
            return None
        return call

    async def open(self, event: Event) -> LiveCall:
        self._check_room()
        return self._resumed(event, await self._stored(event.call_id))

    async def adopt(self, call_id: str) -> LiveCall | None:
        """Carry on a stored call without waiting for its next event."""
        return self.live.get(call_id) or self._restored(call_id, await self._stored(call_id))

    def has(self, call_id: str) -> bool:
        return call_id in self.live or call_id in self._lookups or call_id in self.queues.waiting

    def open_blocking(self, event: Event) -> LiveCall:
        """Raises `TimeoutError` rather than hold up a running loop for a slow store."""
        call_id = event.call_id
        stored = self._reader.read_blocking(call_id, call_id in self._freed, takes_over=True)
        return self._resumed(event, stored)

    def begin(self, first: Event, setup: Setup | None = None, replaces: int = 0) -> LiveCall:
        self._check_room()
        setup, was_freed = setup or self._setup_for(first), first.call_id in self._freed
        log = Log(self._host.tenant, first.call_id, setup)
        log.date_by(first)
        # A server that could not read its store must not push a stored call aside unseen.
        log.replaces = replaces if self.resume == "any" else None
        call = self._add(self._new(log))
        if (
            first.type != "call_start"
            and (was_freed or self.resume != "own")
            and self._reader.is_unreadable
        ):
            # Its earlier tools may be in the store, so their absence proves nothing.
            unread = CallStart(
                call_id=call.call_id, id="unread-history", sees_every_tool=False, continues=True
            )
            call.apply(unread, Result(call.call_id, "", call.core.state.belief), monotonic())
        return call

    def core(self, call_id: str) -> Call:
        """The call's state, to read: rebuilt if it is only in the store, empty if it is new."""
        call = self.live.get(call_id)
        if call and not (call.reuse.is_in_doubt and call.core.state.ended):
            return call.core
        host, attached = self._host, self.sessions.get(call_id)
        if not call and self._may_be_stored(call_id):
            with contextlib.suppress(TimeoutError, SidecarError):
                stored = self._reader.read_blocking(call_id, call_id in self._freed, False)
                if stored and stored[1] and self._carries_on(*stored):
                    core = Call(call_id, stored[0].setup, host.reflexes)
                    resume_now(core, stored[1])
                    if core.state.idled or not core.state.ended:
                        return core
        return Call(call_id, attached.setup if attached else host.setup, host.reflexes)

    def expect(self, session: Session) -> None:
        """Tie a session to its call, now or when the call's first event comes."""
        self.sessions.add(session)
        if call := self.live.get(session.call_id):
            call.attached, state = session, call.core.state
            session.has_joined |= not (state.turns.all or state.ledger.uses)
        else:
            self.sessions.keep(session)

    def free(self, call: LiveCall) -> None:
        """Drop a call from memory. Its next event, if one comes, rebuilds it from the store."""
        call.timer.stop()
        if self.live.get(call.call_id) is call:
            del self.live[call.call_id]
            self._freed[call.call_id] = None
            if call.attached and call.core.state.idled:
                self.sessions.keep(call.attached)
            if len(self._freed) > self.remembered:
                self._freed.popitem(last=False)

    def abandon(self, call: LiveCall) -> None:
        """Drop a call that another process may now have, with whatever it was about to do."""
        call.is_abandoned = True
        self.free(call)
        if call.attached:
            self.sessions.forget(call.attached)
            self._host.background.spawn(call.attached.detach)

    def sweep(self, now: float) -> None:
        """End the calls that have gone quiet, and free the ended ones that late events revived."""
        idle = self._host.limits.idle_seconds
        for call in list(self.live.values()):
            quiet = now - call.last_heard
            if call.core.state.ended:
                is_unstored = self.resume == "any" and self._host.writer.is_failing
                if quiet >= min(idle, _SWEEP_SECONDS) and not (call.has_jobs or is_unstored):
                    self.free(call)
            elif quiet >= idle:
                call.add(CallEnd(call_id=call.call_id, reason="no events came", idle=True))

    def close(self) -> None:
        if self._sweeper:
            self._sweeper[1].cancel()
        for call in self.live.values():
            call.timer.stop()
        self.live.clear()

    def _replace(self, earlier: LiveCall, opening: list[Event]) -> Steps[LiveCall]:
        """End a call whose id another has taken, and begin that one with all but the last event."""
        earlier.attached = None  # A session that is still there carries the new call.
        if not earlier.core.state.ended:
            end = CallEnd(call_id=earlier.call_id, reason="another call began under its id")
            with contextlib.suppress(LimitError):
                yield from earlier.take(end, monotonic())
        self.free(earlier)
        call = self.begin(opening[0], replaces=earlier.log.key)
        for repeat in opening[:-1]:
            call.outbox.client = earlier.outbox.client
            yield from call.take(repeat, monotonic())
        return call

    def _may_be_stored(self, call_id: str) -> bool:
        host, is_freed = self._host, call_id in self._freed
        if self._reader.is_unreadable or (self.resume == "own" and not is_freed):
            return False
        # Only a server looks on its loop: an application's loop may be carrying the call's audio.
        may_probe = self.resume == "any" and not is_freed
        return not (may_probe and host.writer.store.surely_lacks(host.tenant, call_id))

    async def _look_up(self, call_id: str, is_whole: bool = False) -> Stored | None:
        """Unless it `is_whole`, a server takes the call from its checkpoint."""
        stamp = stamp_of(self._host.reflexes) if self.resume == "any" and not is_whole else None
        stored = await self._reader.take_over(call_id, call_id in self._freed, stamp)
        if stored is None:
            return None
        try:
            async with turn():
                if call := self._to_resume(stored):
                    await resume(call.core, stored[1], call.remember)
        except Exception as error:
            log_fault(f"resuming call {call_id!r}", error)
            return await self._look_up(call_id, True) if stored[1].checkpoint else stored
        # Synchronous code may have resumed it meanwhile.
        if call and call_id not in self.live:
            self._add(call).carry_on()
        return stored

    def _new(self, log: Log) -> LiveCall:
        call = LiveCall(self._host, log, self.queues, self._ended)
        if self.resume == "any":
            call.checkpoints = Checkpoints(
                call.core, self._host.reflexes, call.reuse, call.redactor
            )
        return call

    def _resumed(self, event: Event, stored: Stored | None) -> LiveCall:
        call = self._restored(event.call_id, stored)
        return call or self.begin(event, replaces=stored[0].key if stored else 0)

    def _restored(self, call_id: str, stored: Stored | None) -> LiveCall | None:
        call = self.live.get(call_id)
        if call is not None or not stored:
            return call
        try:
            if not (call := self._to_resume(stored)):
                return None
            resume_now(call.core, stored[1], call.remember)
        except Exception as error:
            log_fault(f"resuming call {call_id!r}", error)
            return None
        self._add(call).carry_on()
        return call

    def _to_resume(self, stored: Stored) -> LiveCall | None:
        log, history = stored
        if log.call_id in self.live or not history or not self._carries_on(log, history):
            return None
        try:
            call = self._new(log)
        except SidecarError as error:  # Such as a runtime whose adapter is not installed here.
            log_fault(f"resuming call {log.call_id!r}", error)
            return None
        if history.checkpoint and call.checkpoints:
            call.checkpoints.restore(history.checkpoint.state)
        return call

    async def _stored(self, call_id: str) -> Stored | None:
        lookup = self._lookups.get(call_id)
        if lookup is None:
            lookup = self._lookups[call_id] = asyncio.ensure_future(self._look_up(call_id))
            lookup.add_done_callback(lambda _: self._lookups.pop(call_id))
        return await asyncio.shield(lookup)

    def _can_mend(self) -> bool:
        writer = self._host.writer
        return self.resume == "any" and not writer.error and writer.backlog < MAX_BACKLOG / 2

    def _carries_on(self, log: Log, events: Sequence[Event]) -> bool:
        if self.resume == "any" or log.call_id in self._freed:
            return True
        if (session := self.sessions.get(log.call_id)) and session.is_new:
            return False
        try:
            setup = self._setup_for(events[0])
            return changed(setup, has_reasoner=log.setup.has_reasoner) == log.setup
        except SidecarError:
            return False

    def _setup_for(self, first: Event) -> Setup:
        attached = self.sessions.get(first.call_id)
        # A server checks its own clients' calls.
        reflexes = None if self._host.is_remote else self._host.reflexes
        setup = attached.setup if attached else self._host.setup
        return for_call(setup, first, reflexes, self._host.profiles)

    def _check_room(self) -> None:
        limit = self._host.limits.live_calls
        if self.refusal:
            raise OverloadError(self.refusal)
        if len(self.live) >= limit:
            raise OverloadError(f"the limit of {limit:,} live calls is reached")

    def _add(self, call: LiveCall) -> LiveCall:
        call.attached = self.sessions.hand_over(call.call_id)
        self._freed.pop(call.call_id, None)
        self.live[call.call_id] = call
        self._keep_sweeping()
        return call

    def _ended(self, call: LiveCall) -> None:
        async def wind_down() -> None:
            await call.settle()
            # Its client sends again what is not acknowledged, which must not begin another call.
            while is_served and not (call.log.has_gap or await self._host.writer.flush()):
                await asyncio.sleep(_UNSTORED_SECONDS)
            if call.core.state.ended:
                self.free(call)
                if call.attached and not call.core.state.idled:
                    await call.attached.detach()

        call.timer.stop()
        is_served = self.resume == "any"
        if is_served or call.has_jobs or call.attached or call.core.decisions.awaiting:
            self._host.background.spawn(wind_down)
        else:
            self.free(call)

    def _keep_sweeping(self) -> None:
        loop = running_loop()
        if loop and self._host.keeps_time and not (self._sweeper and self._sweeper[0] is loop):
            seconds = min(_SWEEP_SECONDS, self._host.limits.idle_seconds / 2)
            self._sweeper = loop, loop.call_later(seconds, self._sweep_again)

    def _sweep_again(self) -> None:
        self._sweeper = None
        self.sweep(monotonic())
        if self.live:
            self._keep_sweeping()
