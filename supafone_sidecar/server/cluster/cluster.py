"""The owner's side: runs the jobs that reach it, adopts orphaned calls and gives leases back."""

import asyncio
import contextlib
from collections import deque
from functools import partial
from time import monotonic
from typing import Any

from supafone_sidecar.live.background import Background, log_fault
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.schema.errors import OverloadError, SidecarError
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.server import frames
from supafone_sidecar.server.cluster.mail import UNREACHABLE, Message
from supafone_sidecar.server.cluster.member import Member
from supafone_sidecar.server.cluster.node import BEATS_PER_LEASE, FarClient, Node, NoLeaseError
from supafone_sidecar.server.cluster.routes import MAX_UNANSWERED, Job, Reply, Routes, failure
from supafone_sidecar.server.frames import Frame
from supafone_sidecar.server.rate_limit import RateLimit
from supafone_sidecar.server.tenant import Receipt, Send

_ADOPTED_AT_ONCE = 50
_RELEASED_AT_ONCE = 1000


class Cluster:
    def __init__(self, url: str, lease_seconds: float) -> None:
        self.node = Node(url, lease_seconds)
        self.node.on_mail, self.node.on_lost = self._read, self._drop_calls
        self.node.on_cut_off, self.node.on_reconnected = self._go_alone, self._end_alone
        self._background = Background()
        self._routes = Routes(self.node, self._run, self._refusal, self._background.spawn)
        self._members: dict[str, Member] = {}
        self._lanes: dict[str, deque[tuple[str, int, str, Any]]] = {}
        self._in_lanes = 0
        self._unacknowledged = 0

    def member(self, brain: Brain, rate: RateLimit | None = None) -> Member:
        member = self._members[brain.host.tenant] = Member(brain, rate, self.node, self._routes)
        return member

    @property
    def is_busy(self) -> bool:
        """Some event that this node took, or was forwarded, has no answer yet."""
        waiting = self._routes.waiting + self._in_lanes + self._unacknowledged
        return waiting > 0 or not self.node.mail.is_idle

    async def start(self) -> None:
        await self.node.start()
        self._background.spawn(self._keep_house)

    async def aclose(self) -> None:
        """Call once the store has everything: the leases end here."""
        await self._background.aclose()
        await self.node.aclose()

    def _member(self, call: str) -> tuple[Member, str]:
        tenant, _, call_id = call.partition("/")
        if tenant not in self._members:
            raise OverloadError("the call's node does not know this tenant")
        return self._members[tenant], call_id

    def _refusal(self, call: str) -> str | None:
        return self._member(call)[0].brain.calls.refusal

    def _read(self, sender: str, message: Message) -> None:
        kind, call, *rest = message
        self.node.living.add(sender)
        if kind == "reply":
            self._routes.answered(sender, call, *rest)
        elif kind == "frame":
            route = self._routes.all.get(call)
            if route and route.client and route.owner == sender:
                route.client(rest[0])
        elif self._in_lanes >= MAX_UNANSWERED:
            self._reply(
                sender, call, rest[0], failure(OverloadError("the call's node is overloaded"))
            )
        else:
            if call not in self._lanes:
                self._lanes[call] = deque()
                self._background.spawn(partial(self._run_lane, call))
            self._lanes[call].append((sender, rest[0], rest[1], rest[2]))
            self._in_lanes += 1

    async def _run_lane(self, call: str) -> None:
        """One call's forwarded jobs, in order. A call that waits on the store holds up no other."""
        lane, is_checked = self._lanes[call], False
        while lane:
            sender, number, kind, payload = lane.popleft()
            if call not in self.node.held and not is_checked:
                is_checked = True
                with contextlib.suppress(NoLeaseError):
                    await self.node.owner_of(call, takes=False)
            if call in self.node.held:
                job = Job(kind, payload, partial(self._reply, sender, call, number))
                await self._run(call, job, FarClient(self.node, sender, call))
            else:
                self._reply(sender, call, number, None)
            self._in_lanes -= 1
        del self._lanes[call]

    def _reply(self, node: str, call: str, number: int, reply: Reply | None) -> None:
        self.node.mail.send(node, ["reply", call, number, reply])

    async def _run(self, call: str, job: Job, client: Send | None) -> None:
        try:
            member, call_id = self._member(call)
            if call not in self.node.held or not self.node.is_trusted():
                raise NoLeaseError
            member.drop_if_in_doubt(call_id)
            if job.kind in ("event", "stream"):
                told: list[Frame] = []
                stays = job.kind == "stream"
                send = client if stays else told.append
                receipt = await member.decide(parse_event(job.payload), send, stays)
                self._unacknowledged += 1
                self._background.spawn(partial(self._acknowledge, member, receipt, told, job, send))
            elif job.kind == "follow":
                if live := await member.brain.calls.adopt(call_id):
                    live.outbox.connect(client)
                job.on_reply({"value": None})
            else:
                job.on_reply({"value": await member.handlers[job.kind](call_id, job.payload)})
        except SidecarError as error:
            job.on_reply(failure(error))
        except Exception as error:
            log_fault("a forwarded job", error)
            job.on_reply(failure(SidecarError("the event could not be handled")))

    async def _acknowledge(
        self, member: Member, receipt: Receipt, told: list[Frame], job: Job, send: Send | None
    ) -> None:
        call, late = member.brain.calls.live.get(receipt.call_id), None
        if send and job.kind == "stream":
            decided = frames.decided(receipt.call_id, receipt.event_id)
            late = asyncio.get_running_loop().call_later(frames.LATE_SECONDS, send, decided)
        try:
            answers = told + await member.acknowledge([receipt])
            job.on_reply({"value": answers, "by_socket": bool(call and not call.attached)})
        finally:
            if late:
                late.cancel()
            self._unacknowledged -= 1

    def _go_alone(self) -> None:
        for member in self._members.values():
            member.alone.begin()
        self._routes.fail_all(NoLeaseError())

    def _end_alone(self) -> None:
        for member in self._members.values():
            member.alone.end()
        self._drop_unleased()

    def _drop_unleased(self) -> None:
        """Such a call was begun without Redis, or its lease ran out while it was being resumed."""
        for member in self._members.values():
            for call_id, call in list(member.brain.calls.live.items()):
                if member.key(call_id) not in self.node.held and not member.alone.holds(call_id):
                    member.brain.calls.abandon(call)

    def _drop_calls(self) -> None:
        for member in self._members.values():
            for call in list(member.brain.calls.live.values()):
                member.brain.calls.abandon(call)
        self._routes.forget_owners()

    async def _keep_house(self) -> None:
        while True:
            await asyncio.sleep(self.node.seconds / BEATS_PER_LEASE)
            idle = max(member.brain.host.limits.idle_seconds for member in self._members.values())
            self._routes.check(idle)
            self._drop_unleased()
            with contextlib.suppress(SidecarError, *UNREACHABLE):
                await self._release_finished()
                await self._adopt_orphans()

    async def _release_finished(self) -> None:
        since = monotonic() - self.node.seconds / BEATS_PER_LEASE
        done = [call for call, at in self.node.held.items() if at < since and self._is_done(call)]
        for start in range(0, len(done), _RELEASED_AT_ONCE):
            # The next owner reads the log from the store, so all of it must be there first.
            if not await self._member(done[start])[0].brain.host.writer.flush():
                return
            await self.node.release(filter(self._is_done, done[start : start + _RELEASED_AT_ONCE]))

    def _is_done(self, call: str) -> bool:
        member, call_id = self._member(call)
        is_in_hand = call in self._lanes or call in self._routes.all
        return not is_in_hand and not member.brain.calls.has(call_id)

    async def _adopt_orphans(self) -> None:
        """A silent call has timers to run, so it cannot wait for its next event to be rebuilt."""
        for call in await self.node.leases.orphans(self.node.mail.me, _ADOPTED_AT_ONCE):
            if call.partition("/")[0] not in self._members or call in self._routes.all:
                continue
            member, call_id = self._member(call)
            if member.brain.calls.refusal or member.brain.host.writer.error:
                return
            if await self.node.owner_of(call, takes=True) == self.node.mail.me:
                await member.brain.calls.adopt(call_id)
