"""A circuit breaker, so that a failing model is not asked on every turn of every call."""

import time
from collections.abc import Callable


class Breaker:
    def __init__(
        self,
        failures: int = 5,
        rest_seconds: float = 30.0,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self._limit, self._rest, self._now = failures, rest_seconds, now
        self._failures = 0
        self._next_try = 0.0

    def allows(self) -> bool:
        """While open, one request per rest is let through to test the model."""
        if self._failures < self._limit:
            return True
        if self._now() < self._next_try:
            return False
        self._next_try = self._now() + self._rest
        return True

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self) -> None:
        self._failures += 1
        self._next_try = self._now() + self._rest
