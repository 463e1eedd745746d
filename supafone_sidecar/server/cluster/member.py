"""A tenant whose calls may be on any node."""

import asyncio
import uuid
from typing import Any

import orjson

from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.queue import Ticket
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.parse import event_json
from supafone_sidecar.server import frames
from supafone_sidecar.server.cluster.node import Node, NoLeaseError
from supafone_sidecar.server.cluster.routes import Job, Reply, Routes, error_of
from supafone_sidecar.server.frames import Frame
from supafone_sidecar.server.rate_limit import RateLimit
from supafone_sidecar.server.tenant import Receipt, Send, Tenant


class Member(Tenant):
    def __init__(self, brain: Brain, rate: RateLimit | None, node: Node, routes: Routes) -> None:
        super().__init__(brain, rate)
        self._node, self._routes = node, routes
        brain.host.holds_lease = node.is_trusted

    def key(self, call_id: str) -> str:
        return f"{self.name}/{call_id}"

    async def route(self, event: Event, send: Send | None, stays: bool) -> Ticket[Receipt]:
        key = self.key(event.call_id)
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

    def _is_here(self, key: str) -> bool:
        if not self._node.is_trusted():
            raise NoLeaseError
        return key in self._node.held and key not in self._routes.all
