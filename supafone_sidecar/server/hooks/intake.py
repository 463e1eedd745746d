"""One call's webhooks, from the vendor's payload to the stored events.

`Hooks.receive` is the only way in. Its payload and its answer are plain JSON, since in a cluster
it runs on whichever node owns the call.
"""

import asyncio
import weakref
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from supafone_sidecar.live.adapter import Adapter, Link, Reader, find_adapter
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.live.calls.setups import with_profile
from supafone_sidecar.schema.errors import EventError, OverloadError, StoreError
from supafone_sidecar.schema.events import Tick
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.server import frames
from supafone_sidecar.server.frames import Frame
from supafone_sidecar.server.hooks import served_tools
from supafone_sidecar.server.hooks.settings import HookSettings
from supafone_sidecar.server.tenant import Receipt, Tenant

_EVENTS_PER_TURN = 32
# No vendor's API can drop a repeat, so a steer that a crash left pending is not sent again.
_UNREPORTED = "the server that had it stopped; it may have arrived, and is not sent again"


@dataclass(slots=True)
class _Feed:
    reader: Reader
    link: Link


class Hooks:
    def __init__(self, settings: HookSettings) -> None:
        self.settings = settings
        # Weak, so that whatever frees a call also frees its reader and its control URL.
        self._feeds: weakref.WeakKeyDictionary[LiveCall, _Feed] = weakref.WeakKeyDictionary()
        self._turns: weakref.WeakValueDictionary[tuple[str, str], asyncio.Lock]
        self._turns = weakref.WeakValueDictionary()

    async def receive(
        self,
        tenant: Tenant,
        runtime: str,
        call_id: str,
        payload: Mapping[str, Any],
        profile: str | None = None,
    ) -> Frame:
        """Take one authenticated payload. Returns once its events are stored."""
        adapter = find_adapter(runtime)
        answers: list[Frame] = []
        async with self._in_turn(tenant, call_id):
            if payload.get("type") == served_tools.PAYLOAD_TYPE:
                report = served_tools.ToolReport.read(payload)
                call, _ = await self._open(tenant, adapter, call_id, profile)
                # The agent is waiting for this result, so the store is not waited for.
                return await served_tools.enter(call, report)
            if await self._join(tenant, adapter, call_id, payload, profile):
                return {"call_id": call_id, "joined": True, "events": 0, "items": []}
            receipts = await self._enter(tenant, adapter, call_id, payload, profile, answers)
        if receipts is None:
            return {"call_id": call_id, "skipped": True, "events": 0, "items": []}
        for frame in await tenant.acknowledge(receipts) if receipts else ():
            if frame["type"] == "error":
                raise StoreError(frame["message"])
        return {"call_id": call_id, "events": len(receipts), "items": answers}

    async def _enter(
        self,
        tenant: Tenant,
        adapter: Adapter,
        call_id: str,
        payload: Mapping[str, Any],
        profile: str | None,
        answers: list[Frame],
    ) -> list[Receipt] | None:
        # A payload that says nothing, or cannot be read, must not begin a call.
        if call_id not in tenant.brain.calls.live and not (told := adapter.reader().read(payload)):
            return None if told is None else []
        call, feed = await self._open(tenant, adapter, call_id, profile)
        feed.link.notice(payload)
        events = feed.reader.read(payload)
        answers += [frames.error(fault) for fault in feed.reader.faults]
        feed.reader.faults.clear()
        receipts = []
        for position, event in enumerate(events or (), 1):
            if _is_news(call, event):
                try:
                    # A vendor never uses an id twice, so its `call_start` begins no other call.
                    given = {**event, "call_id": call_id, "continues": True}
                    receipts.append(await tenant.decide(parse_event(given), answers.append))
                except (OverloadError, StoreError):
                    self._feeds.pop(call, None)  # The reader is ahead of the call; begin it anew.
                    raise
                except EventError as error:
                    answers.append(frames.error(error, event))
            if position % _EVENTS_PER_TURN == 0:
                await asyncio.sleep(0)
        return None if events is None else receipts

    async def _open(
        self, tenant: Tenant, adapter: Adapter, call_id: str, profile: str | None
    ) -> tuple[LiveCall, _Feed]:
        call = tenant.brain.calls.current(call_id)
        if call is not None and call in self._feeds:
            return call, self._feeds[call]
        link = adapter.webhook_link(self.settings.account(adapter, tenant.name))
        # A call that a sideband or a stream is steering keeps that way in.
        if call is None or not (call.outbox.client or (call.attached and call.attached.link)):
            attached = _attach(tenant, None, call_id, adapter, None if call else profile)
            attached.link = link
            call = await _begun(attached)
            if call.adapter is adapter:
                call.outbox.doubt_the_unreported(_UNREPORTED)
            if call.core.state.instructions is None:
                attached.spawn(partial(link.look_up, attached))
        feed = self._feeds[call] = _Feed(adapter.reader(), link)
        feed.reader.resume(call.core.seen, call.core.state.turns.all)
        return call, feed

    async def _join(
        self,
        tenant: Tenant,
        adapter: Adapter,
        call_id: str,
        payload: Mapping[str, Any],
        profile: str | None,
    ) -> bool:
        """Open a sideband to a call that the webhook announces; once, however often it comes."""
        session = adapter.announced(payload, self.settings.account(adapter, tenant.name))
        if session is not None and tenant.brain.calls.sessions.get(call_id) is None:
            attached = _attach(tenant, session, call_id, adapter, profile)
            if (await _begun(attached)).core.state.ended:
                await attached.detach()
            else:
                await attached.observe({"type": "call_start", "id": "joined", "continues": True})
        return session is not None

    @asynccontextmanager
    async def _in_turn(self, tenant: Tenant, call_id: str) -> AsyncIterator[None]:
        lock = self._turns.setdefault((tenant.name, call_id), asyncio.Lock())
        async with lock:
            yield


def _attach(
    tenant: Tenant, session: Any, call_id: str, adapter: Adapter, profile: str | None
) -> AttachedCall:
    host = tenant.brain.host
    with_profile(host.setup, profile, host.profiles)  # Refuses an unknown one before connecting.
    attached = tenant.brain.attach(session, call_id, runtime=adapter.name)
    attached.setup = with_profile(attached.setup, profile, host.profiles)
    return attached


async def _begun(attached: AttachedCall) -> LiveCall:
    try:
        return await attached.brain.call_for(Tick(call_id=attached.call_id))
    except BaseException:
        await attached.detach()
        raise


def _is_news(call: LiveCall, event: Frame) -> bool:
    if event.get("id") in call.core.seen:
        return False
    if event["type"] == "call_start":
        return not call.core.state.ended  # It would begin another call under the same id.
    return not served_tools.is_reported_by_its_server(call, event)
