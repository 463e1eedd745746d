"""Posts signed messages from threads of its own, so that no call waits, loop or no loop.

The headers and the signature are those of the Standard Webhooks specification.
"""

import base64
import binascii
import hashlib
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import urlsplit

from standardwebhooks import Webhook

from supafone_sidecar.audit import forks
from supafone_sidecar.audit.store import Message
from supafone_sidecar.schema.errors import ConfigError

logger = logging.getLogger(__name__)

RETRY_SECONDS = (1.0, 5.0, 20.0, 60.0)
MAX_WAITING = 1000
_THREADS = 4
_TIMEOUT_SECONDS = 5.0
_SHORTEST_SECRET = 16
_WORTH_RETRYING = frozenset({408, 425, 429})


@dataclass(slots=True, eq=False)
class _Pending:
    message: Message
    is_stored: bool
    attempts: int = 0
    due: float = 0.0


class Sender:
    def __init__(
        self, url: str, secret: str, retry_seconds: Sequence[float], max_waiting: int
    ) -> None:
        self._url, self._signer = _checked(url), Webhook(_key(secret))
        self.destination = hashlib.sha256(self._url.encode()).hexdigest()[:16]
        self.on_settled: Callable[[Message], None] = lambda message: None
        """Told of each message that was delivered or given up on."""
        self._retry_seconds, self._max_waiting = retry_seconds, max_waiting
        self._counts: Counter[tuple[str, str]] = Counter()
        self._closing = self._is_full = False
        self._start_empty()
        forks.guard(self)

    def send(self, message: Message, is_stored: bool) -> None:
        """`is_stored`: if there is no room for it here, it will be offered again."""
        with self._changed:
            if message.id in self._held:
                return
            # Reports get half of the room, so that a flood of them cannot crowd out an emergency.
            room = self._max_waiting if message.is_urgent else self._max_waiting // 2
            if self._closing or len(self._held) >= room:
                self._counts[message.tenant, "dropped"] += not is_stored
                if not self._is_full:
                    logger.error("the alert webhook is not keeping up")
                self._is_full = True
                return
            self._is_full = False
            self._held.add(message.id)
            self._waiting.append(_Pending(message, is_stored))
            self._changed.notify_all()
            if self._threads < min(_THREADS, len(self._held)):
                threading.Thread(target=self._run, name="alerts", daemon=True).start()
                self._threads += 1

    def held(self) -> list[str]:
        """The ids of the messages that it has taken and not settled."""
        with self._changed:
            return sorted(self._held)

    def before_fork(self) -> None:
        pass

    def after_fork(self, is_child: bool) -> None:
        if is_child:
            self._start_empty()

    def results(self, tenant: str) -> dict[str, int]:
        names = "delivered", "retried", "failed", "dropped"
        return {name: self._counts[tenant, name] for name in names}

    def close(self, seconds: float = _TIMEOUT_SECONDS) -> None:
        """Give whatever is waiting one last try, for at most this long. Blocks."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not (self._waiting or self._sending), seconds)
            if self._held:
                logger.error("%d alerts were still undelivered at the close", len(self._held))
            unstored = (each for each in self._waiting if not each.is_stored)
            self._counts.update((each.message.tenant, "dropped") for each in unstored)
            self._waiting.clear()
        self._client.close()

    def _start_empty(self) -> None:
        import httpx2

        self._client = httpx2.Client(timeout=_TIMEOUT_SECONDS)
        self._waiting: list[_Pending] = []
        self._held: set[str] = set()
        self._sending = self._threads = 0
        self._changed = threading.Condition()

    def _run(self) -> None:
        while pending := self._take():
            self._settle(pending, *self._post(pending.message))

    def _take(self) -> _Pending | None:
        with self._changed:
            while self._waiting or not self._closing:
                now = time.monotonic()
                due = [each for each in self._waiting if each.due <= now or self._closing]
                if due:
                    pending = min(due, key=lambda each: (not each.message.is_urgent, each.attempts))
                    self._waiting.remove(pending)
                    self._sending += 1
                    return pending
                self._changed.wait(min((each.due - now for each in self._waiting), default=None))
            return None

    def _post(self, message: Message) -> tuple[str | None, bool]:
        """What went wrong, if anything, and whether another try might go better."""
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": message.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message.id, now, message.body.decode()),
        }
        try:
            # Streamed, so that the answer's body is never read, however large it is.
            with self._client.stream(
                "POST", self._url, content=message.body, headers=headers
            ) as answer:
                status = answer.status_code
        except Exception as error:
            return type(error).__name__, True  # Its message may hold the URL, often a secret.
        problem = None if 200 <= status < 300 else f"HTTP {status}"
        return problem, status >= 500 or status in _WORTH_RETRYING

    def _settle(self, pending: _Pending, problem: str | None, may_pass: bool) -> None:
        message = pending.message
        with self._changed:
            self._sending -= 1
            has_tries = bool(problem) and may_pass and pending.attempts < len(self._retry_seconds)
            if has_tries and not self._closing:
                pending.due = time.monotonic() + self._retry_seconds[pending.attempts]
                pending.attempts += 1
                self._waiting.append(pending)
                result = "retried"
            elif has_tries and pending.is_stored:
                result = "retried"  # By the next process.
            else:
                if problem:
                    logger.error("alert %s was given up on: %s", message.id, problem)
                result = "failed" if problem else "delivered"
                self.on_settled(message)
                self._held.remove(message.id)
            self._counts[message.tenant, result] += 1
            self._changed.notify_all()


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web:
        raise ConfigError("the alert URL should be http:// or https://, with a host")
    return url.strip()


def _key(secret: str) -> bytes:
    key = secret.encode()
    if secret.startswith("whsec_"):
        try:
            key = base64.b64decode(secret.removeprefix("whsec_").rstrip("=") + "==")
        except (binascii.Error, ValueError):
            raise ConfigError("the alert secret should be base64 after `whsec_`") from None
    if len(key) < _SHORTEST_SECRET:
        raise ConfigError(f"the alert secret should be at least {_SHORTEST_SECRET} bytes long")
    return key
