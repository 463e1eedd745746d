"""A tenant whose calls may be on any node."""

import asyncio
import uuid
from functools import partial
from time import monotonic
from typing import Any

import orjson

from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.queue import Steps, Ticket, Wait
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.parse import event_json
from supafone_sidecar.server import frames
from supafone_sidecar.server.cluster.alone import Alone, OnceStored
from supafone_sidecar.server.cluster.node import FarClient, Node, NoLeaseError
from supafone_sidecar.server.cluster.routes import Job, Reply, Routes, error_of
from supafone_sidecar.server.frames import Frame
from supafone_sidecar.server.rate_limit import RateLimit
from supafone_sidecar.server.tenant import Receipt, Send, Tenant


class Member(Tenant):
    def __init__(self, brain: Brain, rate: RateLimit | None, node: Node, routes: Routes) -> None:
        super().__init__(brain, rate)
        self._node, self._routes = node, routes
        self.alone = Alone(brain)
        brain.host.holds_lease = self._may_act

    def key(self, call_id: str) -> str:
        return f"{self.name}/{call_id}"

    async def route(self, event: Event, send: Send | None, stays: bool) -> Ticket[Receipt]:
        key = self.key(event.call_id)
        if self._node.is_cut_off:
            steps = self._decide_alone(event, monotonic(), send, stays)
            return self.brain.put(event.call_id, steps)
        if self._is_here(key):
            self.drop_if_in_doubt(event.call_id)
            return await super().route(event, send, stays)
        # It may be sent more than once, and only an id makes a repeat harmless.
        event.id = event.id or "auto-" + uuid.uuid4().hex[:16]
        about = {"call_id": event.call_id, "id": event.id}
        answer: asyncio.Future[Frame] = asyncio.get_running_loop().create_future()

        def on_reply(reply: Reply) -> None:
            *told, last = reply.get("value") or [frames.error(error_of(reply), about)]
            for frame in [*told, last] if stays else told:
                if send:
                    send(frame)
            if not answer.done():
                answer.set_result(last)

        job = Job("stream" if stays else "event", orjson.loads(event_json(event)), on_reply)
        await self._routes.send(key, job, send if stays else None)
        return Ticket.of(Receipt(event.call_id, event.id, None, None if stays else answer))

    async def at_owner(self, name: str, call_id: str, payload: Any) -> Any:
        key = self.key(call_id)
        if self._node.is_cut_off:
            await self.brain.put(call_id, self.alone.admit(call_id)).outcome()
            answer = await super().at_owner(name, call_id, payload)
            await self.alone.confirm(call_id)
            return answer
        if self._is_here(key):
            self.drop_if_in_doubt(call_id)
            return await super().at_owner(name, call_id, payload)
        replies: asyncio.Queue[Reply] = asyncio.Queue(1)
        await self._routes.send(key, Job(name, payload, replies.put_nowait), None)
        if "error" in (reply := await replies.get()):
            raise error_of(reply)
        return reply["value"]

    async def is_live(self, call_id: str) -> bool:
        key = self.key(call_id)
        if (self.alone.holds(call_id) and self.brain.calls.has(call_id)) or self._is_here(key):
            return await super().is_live(call_id)
        return bool(await self._node.owner_of(key, takes=False))

    def drop_if_in_doubt(self, call_id: str) -> None:
        """A node that is cut off takes over its sockets' calls, so this copy may be behind."""
        call = self.brain.calls.live.get(call_id)
        if call and not call.attached and isinstance(client := call.outbox.client, FarClient):
            is_gone = client.at not in self._node.living
            if is_gone and not self.brain.host.writer.is_failing:
                self.brain.calls.abandon(call)

    def _decide_alone(
        self, event: Event, arrived: float, send: Send | None, stays: bool
    ) -> Steps[Receipt]:
        key = self.key(event.call_id)
        is_only_way = bool(stays and send and self._routes.is_only_way_in(key, send))
        yield from self.alone.admit(event.call_id, is_only_way and self._node.is_long_gone())
        return (yield from self._decide(event, arrived, send, stays))

    def _decide(
        self, event: Event, arrived: float, send: Send | None, stays: bool
    ) -> Steps[Receipt]:
        """Redis may go away after the event has joined its queue, so that is asked only here."""
        host = self.brain.host
        if stays or send is None:
            if send and host.stores_first and not isinstance(send, FarClient):
                send = OnceStored(self.brain, send)
            return (yield from super()._decide(event, arrived, send, stays))
        told: list[Frame] = []
        receipt = yield from super()._decide(event, arrived, told.append, False)
        if host.stores_first and any(frame["type"] == "directive" for frame in told):
            yield Wait(partial(self.alone.confirm, event.call_id), _refuse, is_ours=False)
        for frame in told:
            send(frame)
        return receipt

    def _may_act(self, call_id: str) -> bool:
        return self._node.is_trusted() or self.alone.holds(call_id)

    def _is_here(self, key: str) -> bool:
        if not self._node.is_trusted():
            raise NoLeaseError
        return key in self._node.held and key not in self._routes.all


def _refuse() -> None:
    raise NoLeaseError
