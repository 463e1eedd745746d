"""Under overload, give up the least first: the model, then partials, then new calls."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterable
from enum import IntEnum

from supafone_sidecar.audit.writer import MAX_BACKLOG
from supafone_sidecar.server.tenant import Tenant

logger = logging.getLogger(__name__)

_SAMPLE_SECONDS = 0.1
# The least of this many samples counts, so that one pause is not taken for overload.
_SAMPLES = 10
_LAG_SECONDS = (0.1, 0.25, 0.5)
_BACKLOG_SHARES = (0.1, 0.25, 0.5)


class Shed(IntEnum):
    NOTHING = 0
    MODEL = 1
    PARTIALS = 2
    NEW_CALLS = 3


class LoadShedder:
    def __init__(self, tenants: Iterable[Tenant]) -> None:
        self.level = Shed.NOTHING
        self.is_draining = False
        self._tenants = tenants
        self._lags: deque[float] = deque([0.0], maxlen=_SAMPLES)

    async def watch(self) -> None:
        while True:
            before = time.monotonic()
            await asyncio.sleep(_SAMPLE_SECONDS)
            # A store that is down is not load: refusing calls would not bring it back.
            writers = (tenant.brain.host.writer for tenant in self._tenants)
            backlog = max((writer.backlog for writer in writers if not writer.error), default=0)
            self.sample(time.monotonic() - before - _SAMPLE_SECONDS, backlog)

    def sample(self, lag: float, backlog: int) -> None:
        self._lags.append(lag)
        level = Shed(
            max(
                sum(min(self._lags) >= seconds for seconds in _LAG_SECONDS),
                sum(backlog >= share * MAX_BACKLOG for share in _BACKLOG_SHARES),
            )
        )
        if level != self.level:
            logger.warning("load: now shedding %s", level.name.lower().replace("_", " "))
            self.level = level
            self._apply()

    def drain(self) -> None:
        self.is_draining = True
        self._apply()

    @property
    def refusal(self) -> str | None:
        """Why no new call is taken, if none is."""
        if self.is_draining:
            return "this node is shutting down"
        return "this node is overloaded" if self.level >= Shed.NEW_CALLS else None

    def _apply(self) -> None:
        for tenant in self._tenants:
            tenant.brain.host.sheds_model = self.level >= Shed.MODEL
            tenant.sheds_partials = self.level >= Shed.PARTIALS
            tenant.brain.calls.refusal = self.refusal
