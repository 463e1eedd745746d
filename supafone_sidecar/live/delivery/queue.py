"""Carries one call's steers to its runtime, one at a time and against a deadline."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import get_args

from supafone_sidecar.live.adapter import Link, Outcome, Steer
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.schema.errors import SidecarError
from supafone_sidecar.schema.record import DeliveryStatus

Report = Callable[[str, DeliveryStatus, str | None], None]


class DeliveryQueue:
    def __init__(
        self, link: Link, seconds: float, report: Report, may_act: Callable[[], Awaitable[bool]]
    ) -> None:
        self._may_act = may_act
        self.link = link
        self._seconds = seconds
        self._report = report
        self._next: Steer | None = None
        self._interrupt = self._withdraw = self._in_place = False

    @property
    def has_work(self) -> bool:
        return self._next is not None or self._withdraw

    def send(self, steer: Steer, interrupt: bool) -> None:
        self._drop("a newer steer took its place")
        self._next, self._interrupt, self._withdraw = steer, interrupt, False

    def withdraw(self) -> None:
        self._drop("its moment had passed")
        self._withdraw = self._in_place

    async def work(self) -> None:
        while self.has_work:
            steer, self._next, self._withdraw = self._next, None, False
            self._in_place = steer is not None
            status, detail = await self._attempt(steer)
            if steer is not None:
                self._report(steer.record_id, status, detail)

    async def _attempt(self, steer: Steer | None) -> tuple[DeliveryStatus, str | None]:
        if not await self._may_act():
            return "expired", "this node no longer held the call"
        try:
            async with asyncio.timeout(self._seconds):
                if steer is None:
                    await self.link.withdraw()
                    return "expired", None
                if self._interrupt:
                    await self._cut_in()
                outcome = await self.link.deliver(steer)
        except TimeoutError:
            return "expired", f"not delivered within {self._seconds:g} s; it may still arrive"
        except Exception as error:
            log_fault("delivery", error)
            return "failed", _cause(error)
        status, detail = outcome if isinstance(outcome, Outcome) else (outcome, None)
        if status not in get_args(DeliveryStatus):
            return "failed", "the adapter gave no delivery status"
        return status, detail

    async def _cut_in(self) -> None:
        try:
            await self.link.interrupt()
        except Exception as error:
            log_fault("the interrupt", error)

    def _drop(self, why: str) -> None:
        dropped, self._next = self._next, None
        if dropped is not None:
            self._report(dropped.record_id, "expired", why)


def _cause(error: Exception) -> str:
    """Only our own messages are kept. Another library's may quote a URL with a key in it."""
    return str(error)[:300] if isinstance(error, SidecarError) else type(error).__name__
