"""A brain whose decisions are made by a server. When that is down, there is no guidance."""

import asyncio
import contextlib
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx2

from supafone_sidecar.core.decisions import Step
from supafone_sidecar.core.reflex import Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.call import LiveCall, Result
from supafone_sidecar.live.calls.host import Host
from supafone_sidecar.live.calls.queue import Steps
from supafone_sidecar.live.remote.client import Frame, Remote, RemoteError, StreamClient
from supafone_sidecar.live.remote.relay import Relayed, relay
from supafone_sidecar.schema.errors import UnknownCallError
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.parse import CLIENT_EVENTS, event_fields
from supafone_sidecar.schema.record import Alert, CallReport, Record

_HTTP_SECONDS = 10.0
_STALE_SECONDS = 10.0
_CLOSING_SECONDS = 3.0
_CALLS_REMEMBERED = 50_000


@dataclass(slots=True)
class _Awaited:
    """An event that the server has yet to answer."""

    decided: asyncio.Event = field(default_factory=asyncio.Event)
    done: asyncio.Event = field(default_factory=asyncio.Event)
    """It is stored too, or was refused."""
    result: Result | None = None
    ride: bool = False

    def finish(self) -> None:
        self.decided.set()
        self.done.set()


class RemoteBrain(Brain):
    def __init__(self, host: Host, remote: Remote) -> None:
        # Only the reflexes that the speech hold asks are needed here.
        host.reflexes = [kind for kind in host.reflexes if kind.screen is not Reflex.screen]
        host.is_remote = True
        # The copy cannot be rebuilt from a store, so it is kept through any likely silence.
        host.limits = replace(host.limits, idle_seconds=max(host.limits.idle_seconds, 4 * 3600))
        super().__init__(host)
        self._opened: dict[str, None] = {}
        self.calls.remembered = 0
        self.client = StreamClient(remote, self._queue)
        self._remote = remote
        self._awaited: dict[tuple[str, str], _Awaited] = {}
        self._connection: asyncio.Task[None] | None = None
        host.watchers.insert(0, self._forward)

    async def enter(self, event: Event, ride: bool = False) -> Result:
        result = await super().enter(event, ride)
        awaited = self._awaited.get((result.call_id, result.event_id))
        if awaited and not self.host.background.elsewhere() and event.type != "delivery":
            awaited.result, awaited.ride = result, ride
            try:
                await self._wait_for([awaited.decided])
            finally:
                # A steer that comes later goes by the link.
                awaited.result, awaited.ride = None, False
        return result

    async def caught_up(self, call_id: str) -> None:
        await super().caught_up(call_id)
        if not self.host.background.elsewhere():
            await self._wait_for([it.decided for it in self._unanswered(call_id)])

    async def records(self, call_id: str) -> list[Record]:
        call_id = str(call_id)
        await self.settle(call_id)
        records: list[Record] = []
        with contextlib.suppress(UnknownCallError):
            page = {"next": ""}
            while page["next"] is not None:
                page = await self._get(call_id, f"records?after={page['next']}")
                records += map(Record.model_validate, page["items"])
        return records

    async def report(self, call_id: str) -> CallReport:
        call_id = str(call_id)
        await self.caught_up(call_id)
        if not self.host.background.elsewhere():
            await self._wait_for([it.done for it in self._unanswered(call_id)])
        return CallReport.model_validate(await self._get(call_id, "report"))

    async def settle(self, call_id: str | None = None) -> None:
        """Waits for the server's answers and for delivery, but not for the server's model."""
        call_id = None if call_id is None else str(call_id)
        await super().settle(call_id)
        await self._wait_for([it.done for it in self._unanswered(call_id)])

    async def aclose(self) -> None:
        if not self._closed:
            await self.settle()
            await self.client.flush(_CLOSING_SECONDS)
        await super().aclose()

    def _forward(self, call: LiveCall, event: Event, step: Step) -> None:
        if self._connection is None or self._connection.done():
            self._connection = self.host.background.spawn(self._stay_connected)
        for record in step.records:
            if record.directive is None:
                self._report_unsent(record, record.reason)
        if event.type not in CLIENT_EVENTS:
            return
        fields = event_fields(event)
        if call.core.state.seq == 1 and event.type == "call_start":
            fields |= _opening(call, fields.get("tools", []))
        elif call.core.state.seq == 1 and call.attached and call.attached.is_new:
            self.client.send(_opening(call, []) | {"ts": event.ts})
        elif call.call_id not in self._opened and event.type != "delivery":
            implied = {"id": "opening", "ts": event.ts, "continues": True}
            self.client.send(_opening(call, []) | implied)
        if call.core.state.seq > 1 and event.type == "call_start":
            fields["continues"] = True
        self._opened[call.call_id] = None
        if len(self._opened) > _CALLS_REMEMBERED:
            del self._opened[next(iter(self._opened))]
        key = call.call_id, self.client.send(fields)
        if key in self.client.unacknowledged:
            self._awaited[key] = _Awaited()
        if len(self._awaited) > self._remote.max_buffered:
            self._awaited.pop(next(iter(self._awaited))).finish()

    def _report_unsent(self, record: Record, why: str | None) -> None:
        unsent = {"record_id": record.id, "status": "expired", "detail": why}
        self.client.send({"type": "delivery", "call_id": record.call_id, **unsent})

    def _announce_report(self, call: LiveCall) -> None:
        """A call's report is the server's to give, so the copy's own is not announced."""

        async def fetch() -> None:
            self._notices.announce(await self.report(call.call_id))

        if self._notices.wants_reports:
            self._notices.finish(fetch())

    async def _stay_connected(self) -> None:
        # With no loop yet, each event has left this to be run; only the first goes on.
        if self._connection in (None, asyncio.current_task()):
            self._connection = asyncio.current_task()
            await self.client.run()

    def _queue(self, frame: Frame) -> None:
        """A call's frames are handled in order, and its transform holds up no other call."""
        ticket = self.calls.queues.put(frame.get("call_id", ""), self._handle(frame))
        ticket.when_failed(partial(log_fault, "handling a frame"))

    def _handle(self, frame: Frame) -> Steps[None]:
        if frame["type"] not in ("directive", "finding"):
            self._answer(frame)
            return
        record = Record.model_validate(frame["record"])
        awaited = self._awaited.get((record.call_id, record.trigger)) or _Awaited()
        call = self.calls.live.get(record.call_id)
        if frame["type"] == "finding":
            self._notices.announce(Alert.model_validate(frame))
        elif call is None or _is_overtaken(record, call.core.state):
            self._report_unsent(record, "the call had moved on")
        else:
            relayed = yield from relay(call, Relayed.model_validate(frame), lambda: awaited.ride)
            record = relayed.records[0].model_copy(update={"alert": record.alert})
            if awaited.result:
                awaited.result.steer = relayed.steer or awaited.result.steer
        if (result := awaited.result) and all(record.id != known.id for known in result.records):
            result.records.append(record)
            result.belief = record.belief

    def _answer(self, frame: Frame) -> None:
        key = frame.get("call_id", ""), frame.get("id", "")
        if key in self._awaited and frame["type"] == "decided":
            self._awaited[key].decided.set()
        elif key in self._awaited:
            self._awaited.pop(key).finish()

    def _unanswered(self, call_id: str | None) -> list[_Awaited]:
        return [it for key, it in self._awaited.items() if call_id in (None, key[0])]

    async def _wait_for(self, events: list[asyncio.Event]) -> None:
        """While the server is known to be away or slow, nobody waits for it."""
        if self.client.is_down or not events:
            return
        try:
            async with asyncio.timeout(self._remote.seconds):
                for event in events:
                    await event.wait()
        except TimeoutError:
            self.client.is_down = True

    async def _get(self, call_id: str, what: str) -> Any:
        url = f"{self.client.url}/v1/calls/{quote(call_id, safe='')}/{what}"
        try:
            async with httpx2.AsyncClient(
                headers=self.client.headers, timeout=_HTTP_SECONDS
            ) as http:
                response = await http.get(url)
            body = response.json()
        except (httpx2.HTTPError, ValueError) as error:
            raise RemoteError("unreachable", f"no server: {type(error).__name__}") from None
        if response.status_code == 404:
            raise UnknownCallError(call_id)
        if response.status_code != 200:
            raise RemoteError(body.get("code", "error"), body.get("message", "refused"))
        return body


def _is_overtaken(record: Record, state: CallState) -> bool:
    """After an outage the server decides on events that are long past."""
    turn = state.turns.last("agent")
    moves = [use.settled_at or 0.0 for use in state.ledger.recent(4)] + [turn.ts if turn else 0.0]
    return state.ended or (max(moves) > record.ts and state.now > record.ts + _STALE_SECONDS)


def _opening(call: LiveCall, tools: list[Any]) -> Frame:
    """The brain's own settings, as this call's `call_start`."""
    setup = call.log.setup
    declared = [tool.model_dump(mode="json", exclude_unset=True) for tool in setup.tools]
    return {
        "type": "call_start",
        "call_id": call.call_id,
        "tools": declared + tools,
        "sees_tools": call.core.state.sees_tools,
        "runtime": setup.runtime,
        "scenario": None if setup.scenario.name == "generic" else setup.scenario.name,
        "mode": setup.mode,
        "contract": setup.contract.model_dump(mode="json", exclude_unset=True),
    }
