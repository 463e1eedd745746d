"""What a store does. Every method blocks, so async code calls it in a thread."""

import itertools
import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from supafone_sidecar.audit.history import Checkpoint, History
from supafone_sidecar.schema.events import Event, epoch_seconds
from supafone_sidecar.schema.record import CallReport, Record
from supafone_sidecar.schema.setup import Setup

DEFAULT_TENANT = "default"
MAX_PAGE = 1000
LAST_KEY = 2**63 - 1

_Item = TypeVar("_Item")
_key_lock = threading.Lock()
_last_key = 0
_KEYS_A_SECOND = 1_000_000 << 11
_past_keys = itertools.count(random.randrange(_KEYS_A_SECOND))
# Nearer than this, a first event's date is a clock's error or a resend, and not a recording's.
_LIVE_WITHIN_SECONDS = 600


def log_key_at(seconds: float) -> int:
    """The least key of a call that starts then, so a span of time is a span of keys."""
    return min(max(int(seconds * 1_000_000), 0) << 11, LAST_KEY)


def new_log_key() -> int:
    """Ordered by time, and unique across processes without asking the store."""
    global _last_key
    with _key_lock:
        _last_key = max(_last_key + 1, log_key_at(time.time()) | random.getrandbits(11))
        return _last_key


@dataclass(slots=True, eq=False)
class Message:
    """A message about a call, such as an alert, that is kept until its receiver has it."""

    id: str
    tenant: str
    destination: str
    """A digest of where it goes, so that only a sender for that place takes it over."""
    body: bytes
    is_urgent: bool
    is_settled: bool = False
    """Delivered or given up on, so there is no need to store it."""


@dataclass(slots=True, eq=False)
class Log:
    """One call's place in the store."""

    tenant: str
    call_id: str
    setup: Setup
    key: int = field(default_factory=new_log_key)
    started: float = field(default_factory=time.time)
    records: int = 0
    """How many records it has had."""
    is_stored: bool = False
    """Its row in the table of calls exists."""
    has_gap: bool = False
    """An event was lost, so nothing more of this call is acknowledged."""
    is_taken: bool = False
    """The gap is there because another process now writes the call."""
    replaces: int | None = None
    """The key of the one earlier call whose id it may take: 0 for none, `None` for any."""
    age: float = 0.0
    """For a recording: how long before it was entered it took place."""
    outbox: list[Message] | None = None
    """Messages to store with its next entry."""

    def date_by(self, first: Event) -> None:
        """A recording whose events have dates is filed under its own, and not under today's."""
        then = epoch_seconds(first.ts) if isinstance(first.ts, str) else first.ts or 0.0
        then = then / 1000 if then >= 1e11 else then
        if 1e9 <= then < self.started - _LIVE_WITHIN_SECONDS:
            self.age, self.started = self.started - then, then
            # Many recordings give the very same second.
            self.key = log_key_at(int(then)) + next(_past_keys) % _KEYS_A_SECOND


class Entry(NamedTuple):
    """One event and all that it led to. A store writes it whole or not at all."""

    log: Log
    seq: int
    event: Event
    records: Sequence[tuple[int, Record, str]]
    """Each new record's number in the call, the record, and its JSON as it was decided."""
    updated: Sequence[Record]
    report: CallReport | None
    judgment: str | None = None
    """What the detectors made of the event, as JSON, if anything."""
    messages: Sequence[Message] = ()
    checkpoint: Checkpoint | None = None


@dataclass(slots=True, frozen=True)
class Page(Generic[_Item]):
    items: list[_Item]
    next: str | None = None
    """Pass as `after` for the page that follows."""


class Store(ABC):
    name: str
    """Where it is, with no password."""

    @abstractmethod
    def append(self, entries: Sequence[Entry]) -> None:
        """Write in one transaction. Writing the same entries again changes nothing."""

    @abstractmethod
    def load(self, tenant: str, call_id: str) -> tuple[Log, History] | None:
        """A call's whole log, in order."""

    def surely_lacks(self, tenant: str, call_id: str) -> bool:
        """Whether the call is known not to be stored, if that can be told without waiting."""
        return False

    @abstractmethod
    def stored_among(self, tenant: str, call_ids: Sequence[str]) -> set[str]:
        """Far quicker than `load`, so that a new call does not wait behind resumed ones."""

    @abstractmethod
    def take_over(
        self, tenant: str, call_ids: Sequence[str], stamp: str | None = None
    ) -> dict[str, tuple[Log, History]]:
        """`load`, in order to carry the calls on. No other process can add to them afterwards.

        A call that has a checkpoint with this `stamp` comes with that, and only the events since.
        """

    @abstractmethod
    def calls(
        self, tenant: str, after: str | None = None, limit: int = 100
    ) -> Page[dict[str, Any]]:
        """Call reports with `started_at` and `updated_at`, newest first."""

    @abstractmethod
    def call(self, tenant: str, call_id: str) -> dict[str, Any]:
        """One such report. Like `events` and `records`, raises `UnknownCallError`."""

    @abstractmethod
    def events(
        self, tenant: str, call_id: str, after: str | None = None, limit: int = MAX_PAGE
    ) -> Page[dict[str, Any]]: ...

    @abstractmethod
    def records(
        self, tenant: str, call_id: str, after: str | None = None, limit: int = MAX_PAGE
    ) -> Page[Record]: ...

    @abstractmethod
    def close(self) -> None: ...

    def all_records(self, tenant: str, call_id: str) -> list[Record]:
        page = self.records(tenant, call_id)
        records = page.items
        while page.next:
            page = self.records(tenant, call_id, page.next)
            records += page.items
        return records
