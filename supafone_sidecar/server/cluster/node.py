"""This process as a member: its heartbeat, and which calls it holds."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import monotonic

from supafone_sidecar.schema.errors import ConfigError, OverloadError
from supafone_sidecar.server.cluster.leases import Leases
from supafone_sidecar.server.cluster.mail import UNREACHABLE, Mail, Message
from supafone_sidecar.server.frames import Frame

logger = logging.getLogger(__name__)

BEATS_PER_LEASE = 5
# It stops trusting its leases this far before Redis would end them.
_TRUSTED_SHARE = 0.8


class NoLeaseError(OverloadError):
    def __init__(self) -> None:
        super().__init__("this node cannot reach Redis, or has lost its leases; send it again")


class Node:
    def __init__(self, url: str, seconds: float) -> None:
        self.seconds = seconds
        self.leases = Leases(url, seconds)
        self.mail = Mail(self.leases)
        self.living: set[str] = set()
        self.held: dict[str, float] = {}
        """Each call that it holds, and since when."""
        self.on_mail: Callable[[str, Message], None] = lambda sender, message: None
        self.on_lost: Callable[[], None] = lambda: None
        self.on_cut_off: Callable[[], None] = lambda: None
        self.on_reconnected: Callable[[], None] = lambda: None
        self.is_cut_off = False
        """Its last heartbeat did not reach Redis. A node that was only paused is not cut off."""
        self._trusted_until = self._reached_at = 0.0
        self._releasing: tuple[set[str], asyncio.Event] | None = None
        self._postmen: list[asyncio.Task[None]] = []
        self._heart: asyncio.Task[None] | None = None
        self._beat_now = asyncio.Event()

    def is_trusted(self) -> bool:
        """Judged on this machine's clock alone, so a node that was paused knows as it wakes."""
        return monotonic() < self._trusted_until

    def is_long_gone(self) -> bool:
        """Every other node has now seen this one's lease end, or has stopped trusting its own."""
        return self.is_cut_off and monotonic() > self._reached_at + 2 * self.seconds

    async def start(self) -> None:
        try:
            await self._join()
        except UNREACHABLE as error:
            raise ConfigError(f"--redis: {self.leases.name}: {type(error).__name__}") from None
        self._heart = asyncio.create_task(self._keep_beating())

    async def owner_of(self, call: str, takes: bool) -> str:
        """Claims the call if it `takes` and nobody has it. Empty when nobody has."""
        if self._releasing and call in self._releasing[0]:
            await self._releasing[1].wait()
        mail = self.mail
        try:
            owner = await self.leases.claim(mail.me, call, takes) if self.is_trusted() else None
        except UNREACHABLE:
            owner = None
        if owner is None or mail is not self.mail:
            raise NoLeaseError
        if owner == mail.me:
            self.held[call] = monotonic()
        return owner

    async def release(self, calls: Iterable[str]) -> None:
        self._releasing = releasing, done = set(calls), asyncio.Event()
        for call in releasing:
            self.held.pop(call, None)
        try:
            # If this fails the leases stay ours, which is safe: the next event claims them again.
            with contextlib.suppress(*UNREACHABLE):
                await self.leases.release(self.mail.me, list(releasing))
        finally:
            self._releasing = None
            done.set()

    async def aclose(self) -> None:
        """Leaving ends every lease at once, so others need not wait for them to run out."""
        self._trusted_until = 0.0
        tasks = [*self._postmen, *filter(None, [self._heart])]
        while tasks := [task for task in tasks if task.cancel()]:
            await asyncio.wait(tasks, timeout=0.1)
        with contextlib.suppress(*UNREACHABLE):
            await self.leases.leave(self.mail.me)
        await self.leases.aclose()

    async def _join(self) -> None:
        asked = monotonic()
        await self.leases.join(self.mail.me)
        self._reached()
        self._postmen = [
            asyncio.create_task(self.mail.keep_sending()),
            asyncio.create_task(self.mail.keep_reading(self.on_mail, self._distrust)),
        ]
        self._trusted_until = asked + self.seconds * _TRUSTED_SHARE

    async def _keep_beating(self) -> None:
        while True:
            try:
                await (self._beat() if self._postmen else self._join())
            except UNREACHABLE as error:
                if not self.is_cut_off:
                    logger.error("Redis cannot be reached (%s)", type(error).__name__)
                    self.is_cut_off = True
                    self.on_cut_off()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self.seconds / BEATS_PER_LEASE):
                    await self._beat_now.wait()
            self._beat_now.clear()

    async def _beat(self) -> None:
        asked = monotonic()
        living = await self.leases.renew(self.mail.me)
        self._reached()
        if living is not None:
            self.living, self._trusted_until = living, asked + self.seconds * _TRUSTED_SHARE
            return
        logger.error("this node's leases ran out; it drops %d calls and rejoins", len(self.held))
        self._trusted_until = 0.0
        for task in self._postmen:
            task.cancel()
        self._postmen, self.held, self.living, self.mail = [], {}, set(), Mail(self.leases)
        self.on_lost()
        await self._join()

    def _reached(self) -> None:
        self._reached_at = monotonic()
        if self.is_cut_off:
            self.is_cut_off = False
            self.on_reconnected()

    def _distrust(self) -> None:
        """Redis may have restarted and forgotten every lease, so none is trusted until renewed."""
        self._trusted_until = 0.0
        self._beat_now.set()


@dataclass(frozen=True, slots=True)
class FarClient:
    """A client whose socket is on another node."""

    node: Node
    at: str
    call: str

    def __call__(self, frame: Frame) -> None:
        self.node.mail.send(self.at, ["frame", self.call, frame])
