"""A tenant's share of one node, as a token bucket."""

import time
from collections.abc import Callable

from supafone_sidecar.schema.errors import OverloadError

_BURST_SECONDS = 2


class RateLimitedError(OverloadError):
    code = "rate_limited"


class RateLimit:
    def __init__(self, per_second: float, now: Callable[[], float] = time.monotonic) -> None:
        self._rate, self._now = per_second, now
        self._tokens = self._burst = max(1.0, per_second * _BURST_SECONDS)
        self._filled = now()

    def take(self, events: int = 1) -> None:
        """A batch larger than the bucket is let in, and is paid for afterwards."""
        now = self._now()
        self._tokens = min(self._burst, self._tokens + (now - self._filled) * self._rate)
        self._filled = now
        if self._tokens < 1:
            raise RateLimitedError(f"past this tenant's {self._rate:g} events a second")
        self._tokens -= events
