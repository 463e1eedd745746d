"""One call's end of a websocket, whether it is the application's own or a sideband.

Delivery never waits for an ack. On a wrapped connection the ack is read by the application's
receive loop, which may at that moment be waiting for us to pass its tool result on.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import orjson

from supafone_adapters.sideband import Sideband
from supafone_adapters.wire.budget import Budget
from supafone_adapters.wire.fields import Native
from supafone_adapters.wire.notes import OURS
from supafone_adapters.wire.reader import WireReader, ended
from supafone_sidecar.live.adapter import Frame, Link, Outcome, Steer
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.live.warm_up import is_warm
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.record import DeliveryStatus

if TYPE_CHECKING:
    from supafone_sidecar.live.attached import AttachedCall

logger = logging.getLogger(__name__)

VERDICT_SECONDS = 0.25
"""The longest that the application's tool result waits for a verdict."""


class ChannelDown(Exception):
    """Nothing was sent."""


class Channel(Protocol):
    async def send(self, frame: Frame) -> None: ...
    async def aclose(self) -> None: ...


class SocketLink(Link):
    result_marks: ClassVar[tuple[str, ...]] = ()
    """Text that every outgoing tool result holds. Other frames are never held up."""

    channel: Channel

    def __init__(self, call: "AttachedCall", reader: WireReader) -> None:
        self.call, self.reader = call, reader
        self.budget = Budget(call.adapter.capabilities.budget_chars)
        self.rides = call.adapter.capabilities.rides_in_tool_result
        self.ends_call = True
        self.sideband: Sideband | None = None
        self._in_flight: dict[str, Outcome] = {}
        self._pause: asyncio.TimerHandle | None = None
        self._is_closed = False
        reader.clock = lambda: call.live.core.state.now if call.live else 0.0

    @property
    def verdict_seconds(self) -> float:
        """In a process's first second the encoder is still loading, and that is waited for too."""
        return VERDICT_SECONDS + (0 if is_warm() else self.call.brain.host.limits.read_seconds)

    def frames(self, steer: Steer) -> list[Frame]:
        """What to send for a steer, given what has been sent before."""
        return steer.frames

    def can_carry(self, native: Native) -> bool:
        """Whether the model would see a note in this outgoing tool result."""
        return True

    def put_note(self, native: Frame, tool_call_id: str, note: str) -> None:
        """Write the note into the application's outgoing tool result."""

    def hides(self, native: Native) -> bool:
        """Whether a frame only answers one of ours, and could upset the application."""
        return False

    async def deliver(self, steer: Steer) -> Outcome:
        if self.is_over:
            return Outcome("expired", "the call had ended")
        if refusal := self.budget.spend(steer):
            return refusal
        self._in_flight[steer.record_id] = Outcome("sent")
        try:
            for frame in self.frames(steer):
                await self.channel.send(frame)
            return self._in_flight[steer.record_id]
        except ChannelDown as error:
            return Outcome("failed", f"not sent: {error}")
        except Exception as error:
            cause = f"the connection broke ({type(error).__name__})"
            return Outcome("failed", f"{cause}; it may have arrived, and is not sent again")
        finally:
            del self._in_flight[steer.record_id]

    async def aclose(self) -> None:
        self._is_closed = True
        if self._pause:
            self._pause.cancel()
        await self.channel.aclose()

    @property
    def is_over(self) -> bool:
        live = self.call.live
        return self._is_closed or (live is not None and live.core.state.ended)

    def report(self, record_id: str, status: DeliveryStatus, detail: str | None = None) -> None:
        """Say what became of a steer, after `deliver` has had its say."""
        if record_id in self._in_flight:
            self._in_flight[record_id] = Outcome(status, detail)
        elif live := self.call.live:
            live.report_delivery(record_id, status, detail)

    def see(self, message: Any) -> bool:
        """Take a message that passed in either direction. True: keep it from the application."""
        native = self._parse(message)
        if native is None:
            return False
        self.feed(self._read(native))
        return self.hides(native)

    def is_hidden(self, message: Any) -> bool:
        """What `see` would answer, for a thread that cannot wait for it."""
        mark = OURS if isinstance(message, str) else OURS.encode()
        try:
            return mark in message and self.hides(orjson.loads(message))
        except Exception:
            return False

    def feed(self, events: list[Frame]) -> None:
        for event in events:
            self.call.feed(event)

    def is_result(self, message: Any) -> bool:
        if isinstance(message, bytes) and message.startswith(b"{"):
            return any(mark.encode() in message for mark in self.result_marks)
        return isinstance(message, str) and any(mark in message for mark in self.result_marks)

    async def send_result(self, message: Any, send: Callable[[Any], Awaitable[Any]]) -> Any:
        """Pass the application's tool result on. Only `send` can raise."""
        message, riding = await self.judged(message)
        went = False
        try:
            sent = await send(message)
            went = True
            return sent
        finally:
            await self.confirm(riding, went)

    async def judged(self, message: Any) -> tuple[Any, list[Steer]]:
        try:
            return await self._before_result(message)
        except Exception as error:
            log_fault("judging a tool result", error)
            return message, []

    async def confirm(self, riding: list[Steer], went: bool) -> None:
        try:
            await self._after_result(riding, went)
        except Exception as error:
            log_fault("following up a tool result", error)

    async def _before_result(self, message: str | bytes) -> tuple[str | bytes, list[Steer]]:
        """Judge an outgoing tool result. Returns it as it should go, and the steers now in it."""
        native = self._parse(message)
        if native is None:
            return message, []
        riding, can_ride = [], self.rides and self.can_carry(native)
        for event in self._read(native):
            is_ours_to_carry = can_ride and event.get("name") not in self.call.wrapped_tools
            if event["type"] != "tool_result" or not is_ours_to_carry:
                self.call.feed(event)
            elif steer := await self._verdict(event):
                self.put_note(native, event["tool_call_id"], steer.text)
                riding.append(steer)
        if self.call.adapter.capabilities.rides_in_tool_result and not riding:
            await self._let_steers_out()  # This runtime replies as soon as it has the result.
        if not riding:
            return message, []
        changed = orjson.dumps(native)
        return changed.decode() if isinstance(message, str) else changed, riding

    async def _after_result(self, riding: list[Steer], went: bool) -> None:
        for steer in riding:
            if went:
                self.report(steer.record_id, "sent", "in the tool result")
            else:
                self.report(steer.record_id, "failed", "the tool result could not be sent")
        if riding and went:
            await self.withdraw()
        if went and not self.call.adapter.capabilities.rides_in_tool_result:
            await self._let_steers_out()  # The application's next frame asks for the reply.

    async def _let_steers_out(self) -> None:
        if delivered := self.call.spawn(self.call.delivered):
            await asyncio.wait([delivered], timeout=self.verdict_seconds)

    def closed(self, cleanly: bool) -> None:
        """After a break the call is only idle, since the application may well reconnect."""
        self.feed(self.reader.finish())
        if self.call.brain.calls.has(self.call.call_id) and not self.is_over:
            reason = "the connection closed" if cleanly else "the connection broke"
            self.call.feed({**ended(reason), "idle": not (cleanly and self.ends_call)})

    def missed_some(self) -> None:
        """A result may have gone by unseen, and a tool that has finished must not look stalled."""
        self.feed(self.reader.lost(list(self.reader.open_tools), "unknown"))

    async def _verdict(self, result: Frame) -> Steer | None:
        """The steer that a result calls for. One decided too late takes the native channel."""
        decided: list[Steer] = []
        is_awaited = True

        async def decide() -> None:
            await self.call.caught_up()
            try:
                event = parse_event({**result, "call_id": self.call.call_id})
            except EventError as error:
                self._malformed(error)
                return
            steer = (await self.call.brain.enter(event, ride=True)).steer
            if steer and is_awaited:
                decided.append(steer)
            elif steer:
                await self.deliver_now(steer)

        try:
            if deciding := self.call.spawn(decide):
                await asyncio.wait([deciding], timeout=self.verdict_seconds)
        finally:
            is_awaited = False
        return decided[0] if decided else None

    async def deliver_now(self, steer: Steer) -> None:
        """Deliver and report, for a steer that the delivery queue is not carrying."""
        try:
            async with asyncio.timeout(self.call.brain.host.limits.delivery_seconds):
                outcome = await self.deliver(steer)
        except TimeoutError:
            outcome = Outcome("expired", "not delivered in time; it may still arrive")
        self.report(steer.record_id, *outcome)

    def _parse(self, message: Any) -> Frame | None:
        is_text = isinstance(message, str)
        if not is_text and not (isinstance(message, bytes) and message.startswith(b"{")):
            return None
        try:
            native = orjson.loads(message)
        except orjson.JSONDecodeError:
            native = None
        if isinstance(native, dict):
            return native
        if is_text:  # Binary that merely begins with a brace is audio.
            self._malformed(EventError("the frame is not a JSON object"))
        return None

    def _read(self, native: Mapping[str, Any]) -> list[Frame]:
        fragments = self.reader.fragments
        try:
            self.notice(native)
            events = self.reader.read(native)
        except Exception as error:
            self._malformed(error)
            return []
        while self.reader.faults:
            self._malformed(self.reader.faults.pop())
        self.call.skipped += events is None
        if self.reader.pause_seconds and self.reader.fragments != fragments:
            if self._pause:
                self._pause.cancel()
            self._pause = asyncio.get_running_loop().call_later(
                self.reader.pause_seconds, lambda: self.feed(self.reader.finish())
            )
        return events or []

    def _malformed(self, error: Exception) -> None:
        call = self.call
        call.malformed += 1
        if isinstance(error, EventError):
            logger.warning("call %r: a %s event: %s", call.call_id, call.adapter.name, error)
        else:
            log_fault(f"reading a {call.adapter.name} event of call {call.call_id!r}", error)
