"""Posts signed messages from threads of its own, so that no call waits, loop or no loop.

The headers and the signature are those of the Standard Webhooks specification.
"""

import base64
import binascii
import hmac
import logging
import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from supafone_sidecar.schema.errors import ConfigError

logger = logging.getLogger(__name__)

RETRY_SECONDS = (1.0, 5.0, 20.0, 60.0)
MAX_WAITING = 1000
_THREADS = 4
_TIMEOUT_SECONDS = 5.0
_SHORTEST_SECRET = 16
_WORTH_RETRYING = frozenset({408, 425, 429})


@dataclass(slots=True, eq=False)
class Message:
    id: str
    tenant: str
    body: bytes
    is_urgent: bool
    attempts: int = 0
    due: float = 0.0


class Sender:
    def __init__(
        self, url: str, secret: str, retry_seconds: Sequence[float], max_waiting: int
    ) -> None:
        import httpx2

        self._url, self._key = _checked(url), _key(secret)
        self._client = httpx2.Client(timeout=_TIMEOUT_SECONDS)
        self._retry_seconds, self._max_waiting = retry_seconds, max_waiting
        self._waiting: list[Message] = []
        self._sending = self._threads = 0
        self._counts: Counter[tuple[str, str]] = Counter()
        self._changed = threading.Condition()
        self._closing = self._is_dropping = False

    def send(self, message: Message) -> None:
        with self._changed:
            # Reports get half of the room, so that a flood of them cannot crowd out an emergency.
            room = self._max_waiting if message.is_urgent else self._max_waiting // 2
            if self._closing or len(self._waiting) + self._sending >= room:
                self._counts[message.tenant, "dropped"] += 1
                if not self._is_dropping:
                    logger.error("alerts are being dropped: the webhook is not keeping up")
                self._is_dropping = True
                return
            self._is_dropping = False
            self._waiting.append(message)
            self._changed.notify_all()
            if self._threads < min(_THREADS, len(self._waiting) + self._sending):
                threading.Thread(target=self._run, name="alerts", daemon=True).start()
                self._threads += 1

    def results(self, tenant: str) -> dict[str, int]:
        names = "delivered", "retried", "failed", "dropped"
        return {name: self._counts[tenant, name] for name in names}

    def close(self, seconds: float = _TIMEOUT_SECONDS) -> None:
        """Give whatever is waiting one last try, for at most this long. Blocks."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not (self._waiting or self._sending), seconds)
            if left := len(self._waiting) + self._sending:
                logger.error("%d alerts were still undelivered at the close", left)
            self._counts.update((message.tenant, "dropped") for message in self._waiting)
            self._waiting.clear()
        self._client.close()

    def _run(self) -> None:
        while message := self._take():
            self._settle(message, *self._post(message))

    def _take(self) -> Message | None:
        with self._changed:
            while self._waiting or not self._closing:
                now = time.monotonic()
                due = [each for each in self._waiting if each.due <= now or self._closing]
                if due:
                    message = min(due, key=lambda each: (not each.is_urgent, each.attempts))
                    self._waiting.remove(message)
                    self._sending += 1
                    return message
                self._changed.wait(min((each.due - now for each in self._waiting), default=None))
            return None

    def _post(self, message: Message) -> tuple[str | None, bool]:
        """What went wrong, if anything, and whether another try might go better."""
        timestamp = str(int(time.time()))
        signed = f"{message.id}.{timestamp}.".encode() + message.body
        signature = base64.b64encode(hmac.digest(self._key, signed, "sha256")).decode()
        headers = {
            "content-type": "application/json",
            "webhook-id": message.id,
            "webhook-timestamp": timestamp,
            "webhook-signature": f"v1,{signature}",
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

    def _settle(self, message: Message, problem: str | None, may_pass: bool) -> None:
        with self._changed:
            self._sending -= 1
            result = "failed" if problem else "delivered"
            has_tries = message.attempts < len(self._retry_seconds) and not self._closing
            if problem and may_pass and has_tries:
                message.due = time.monotonic() + self._retry_seconds[message.attempts]
                message.attempts += 1
                self._waiting.append(message)
                result = "retried"
            elif problem:
                logger.error("alert %s was given up on: %s", message.id, problem)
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
