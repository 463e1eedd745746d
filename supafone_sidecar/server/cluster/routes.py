"""Gets each job to its call's owner, in order, and again if that owner dies."""

import asyncio
import itertools
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from supafone_sidecar.schema.errors import OverloadError, SidecarError
from supafone_sidecar.server.cluster.node import Node
from supafone_sidecar.server.tenant import Send

MAX_UNANSWERED = 20_000
_MAX_UNANSWERED_PER_CALL = 5000
_GIVE_UP_LEASES = 4

Reply = dict[str, Any]
"""`{"value": …}`, or `{"error": [code, message]}`. An event's also has `by_socket`."""


@dataclass(slots=True)
class Job:
    kind: str
    payload: Any
    on_reply: Callable[[Reply], None]
    made: float = field(default_factory=monotonic)


@dataclass(slots=True)
class Route:
    """A call that this node has been sent but does not hold, or does not hold yet."""

    owner: str = ""
    client: Send | None = None
    unsent: deque[Job] = field(default_factory=deque)
    unanswered: dict[int, Job] = field(default_factory=dict)
    active: float = field(default_factory=monotonic)
    is_moving: bool = False
    by_socket: bool = False
    """Its owner has said that it has no way in to the agent but the client's socket."""


def failure(error: SidecarError) -> Reply:
    return {"error": [error.code, str(error)]}


def error_of(reply: Reply) -> SidecarError:
    error = SidecarError(reply["error"][1])
    error.code = reply["error"][0]
    return error


class Routes:
    def __init__(
        self,
        node: Node,
        run_here: Callable[[str, Job, Send | None], Awaitable[None]],
        refusal: Callable[[str], str | None],
        spawn: Callable[[Callable[[], Any]], object],
    ) -> None:
        """`refusal` says why this node would not take a call that nobody holds."""
        self.all: dict[str, Route] = {}
        self.waiting = 0
        self._node, self._run_here, self._refusal, self._spawn = node, run_here, refusal, spawn
        self._numbers = itertools.count()
        self._has_room = asyncio.Event()

    async def send(self, call: str, job: Job, client: Send | None) -> None:
        while self.waiting >= MAX_UNANSWERED:
            self._has_room.clear()
            await self._has_room.wait()
        route = self.all.get(call) or self.all.setdefault(call, Route())
        if len(route.unsent) + len(route.unanswered) >= _MAX_UNANSWERED_PER_CALL:
            raise OverloadError("the call's node is too far behind; send it again")
        if client and route.client and client != route.client:
            self._follow(route)  # To the owner, this node's sockets all look alike.
        route.client, route.active = client or route.client, job.made
        route.unsent.append(job)
        self.waiting += 1
        self._move(call, route)

    def is_only_way_in(self, call: str, client: Send) -> bool:
        """Whether every steer of a call that another node holds has to pass through this socket."""
        route = self.all.get(call)
        return route is not None and route.by_socket and route.client == client

    def fail_all(self, error: SidecarError) -> None:
        for route in self.all.values():
            self._fail(route, error)

    def answered(self, sender: str, call: str, number: int, reply: Reply | None) -> None:
        """A reply of `None`: the sender does not hold the call."""
        route = self.all.get(call)
        if route is None or number not in route.unanswered:
            return
        if reply is None:
            self._send_again(call, route)
        else:
            route.by_socket = reply.get("by_socket", route.by_socket)
            self._finish(route.unanswered.pop(number), reply)

    def check(self, idle_seconds: float) -> None:
        """Send again what a dead or silent owner left unanswered, and forget idle routes."""
        node, now = self._node, monotonic()
        for call, route in list(self.all.items()):
            oldest = next(iter(route.unanswered.values()), None)
            if oldest and now - oldest.made > node.seconds * _GIVE_UP_LEASES:
                self._fail(route, OverloadError("the call's node did not answer; send it again"))
            elif route.is_moving:
                continue
            elif not oldest and now - route.active > (
                idle_seconds if route.client else node.seconds
            ):
                del self.all[call]
            elif not node.is_trusted():
                continue
            elif route.owner not in node.living or (oldest and now - oldest.made > node.seconds):
                if route.client and not oldest:
                    # The next owner has to learn where the call's frames go.
                    self._follow(route)
                self._send_again(call, route)

    def forget_owners(self) -> None:
        """After rejoining under a new name, to which no earlier answer will come."""
        for route in self.all.values():
            route.owner = ""

    def _follow(self, route: Route) -> None:
        route.unsent.append(Job("follow", None, lambda reply: None))
        self.waiting += 1

    def _send_again(self, call: str, route: Route) -> None:
        route.unsent.extendleft(reversed(route.unanswered.values()))
        route.owner, route.unanswered = "", {}
        self._move(call, route)

    def _move(self, call: str, route: Route) -> None:
        if route.is_moving:
            return
        if route.owner:
            self._forward(call, route)
        elif route.unsent:
            route.is_moving = True
            self._spawn(lambda: self._find_owner(call, route))

    async def _find_owner(self, call: str, route: Route) -> None:
        node, refusal = self._node, self._refusal(call)
        route.unsent.extendleft(reversed(route.unanswered.values()))
        route.unanswered = {}
        try:
            owner = await node.owner_of(call, takes=refusal is None)
            if not owner:
                raise OverloadError(refusal or "")
            if owner != node.mail.me:
                route.owner = owner
                node.living.add(owner)
                self._forward(call, route)
                return
            while route.unsent:
                self._make_room()
                await self._run_here(call, route.unsent.popleft(), route.client)
            del self.all[call]
        except SidecarError as error:
            self._fail(route, error)
        finally:
            route.is_moving = False

    def _forward(self, call: str, route: Route) -> None:
        while route.unsent:
            job, number = route.unsent.popleft(), next(self._numbers)
            route.unanswered[number] = job
            self._node.mail.send(route.owner, ["job", call, number, job.kind, job.payload])

    def _fail(self, route: Route, error: SidecarError) -> None:
        jobs = [*route.unanswered.values(), *route.unsent]
        route.owner, route.unanswered = "", {}
        route.unsent.clear()
        for job in jobs:
            self._finish(job, failure(error))

    def _finish(self, job: Job, reply: Reply) -> None:
        self._make_room()
        job.on_reply(reply)

    def _make_room(self) -> None:
        self.waiting -= 1
        self._has_room.set()
