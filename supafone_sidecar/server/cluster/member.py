"""A tenant whose calls may be on any node."""

import asyncio
import uuid
from time import monotonic
from typing import Any

import orjson

from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.queue import Steps, Ticket
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.parse import event_json
from supafone_sidecar.server import frames
from supafone_sidecar.server.cluster.alone import Alone, OnceStored
from supafone_sidecar.server.cluster.node import Node, NoLeaseError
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
        if stays and send and self._node.is_cut_off and not self._routes.is_forwarding(key):
            if call := self.brain.calls.live.get(event.call_id):
                self.alone.keep(call, send)
            return self.brain.put(event.call_id, self._decide_alone(event, monotonic(), send))
        if self._is_here(key):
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
        if self._is_here(key):
            return await super().at_owner(name, call_id, payload)
        replies: asyncio.Queue[Reply] = asyncio.Queue(1)
        await self._routes.send(key, Job(name, payload, replies.put_nowait), None)
        if "error" in (reply := await replies.get()):
            raise error_of(reply)
        return reply["value"]

    async def is_live(self, call_id: str) -> bool:
        key = self.key(call_id)
        if self._is_here(key):
            return await super().is_live(call_id)
        return bool(await self._node.owner_of(key, takes=False))

    def _decide_alone(self, event: Event, arrived: float, send: Send) -> Steps[Receipt]:
        yield from self.alone.admit(event.call_id)
        if not self._node.is_cut_off:  # Redis came back while it waited.
            raise NoLeaseError
        self.alone.calls.add(event.call_id)
        return (yield from self._decide(event, arrived, OnceStored(self.brain, send), True))

    def _may_act(self, call_id: str) -> bool:
        return self._node.is_trusted() or call_id in self.alone.calls

    def _is_here(self, key: str) -> bool:
        if not self._node.is_trusted():
            raise NoLeaseError
        return key in self._node.held and key not in self._routes.all
