"""One conversation's state, and its line to the audit record. No other conversation sees it."""

import asyncio
import contextlib
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from supafone_sidecar.core.ledger import Ledger, ToolUse
from supafone_sidecar.core.state import CallState
from supafone_sidecar.desk.answers import Activity, RefusedError, Report, ToolRun
from supafone_sidecar.desk.routing.plan import Plan
from supafone_sidecar.desk.specialists.request import Working
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS

ActivityCallback = Callable[[Activity], None]
KEPT = 20
_RECENT = 8

current_job: ContextVar[Working | None] = ContextVar("current_job", default=None)


@contextlib.contextmanager
def outside_job() -> Iterator[None]:
    """Tasks inherit context, but what a steer or a callback sets off is no specialist's work."""
    token = current_job.set(None)
    try:
        yield
    finally:
        current_job.reset(token)


@dataclass(slots=True)
class Memory:
    """One specialist's context."""

    history: deque[tuple[str, str]] = field(default_factory=lambda: deque(maxlen=KEPT))
    state: dict[str, Any] = field(default_factory=dict)
    context_id: str = ""
    task_id: str = ""
    """The remote task that waits for the user's reply."""


@dataclass(slots=True)
class Tally:
    """What has happened in the current turn."""

    decisions: int = 0
    handoffs: int = 0
    reports: list[Report] = field(default_factory=list)
    tool_runs: list[ToolRun] = field(default_factory=list)
    refusals: list[RefusedError] = field(default_factory=list)


class Conversation:
    def __init__(self, id: str, call: AttachedCall, is_call: bool) -> None:
        """`call` is the voice call when `is_call`, and otherwise only holds the audit record."""
        self.id, self.call, self.is_call = id, call, is_call
        self.lock = asyncio.Lock()
        self.history: deque[tuple[str, str]] = deque(maxlen=KEPT)
        self.memories: defaultdict[str, Memory] = defaultdict(Memory)
        self.details: dict[str, str] = {}
        self.answered: set[str] = set()
        self.previous: list[str] = []
        self.ledger = Ledger()
        self.stored_writes: list[ToolUse] = []
        """From before a restart, and so masked."""
        self.plan: Plan | None = None
        self.jobs: list[Working] = []
        """Those at work, and those that wait for the user, in the order that they ask."""
        self.tally = Tally()
        self.on_activity: ActivityCallback | None = None
        self.keeper: object = None
        """Whoever must hear of the call's end, kept alive for as long as a job is."""
        self.own_stage: str | None = None
        self.is_restored = False
        self.last_used = time.monotonic()

    @property
    def asking(self) -> Working | None:
        return next((job for job in self.jobs if job.question is not None), None)

    @property
    def call_state(self) -> CallState | None:
        live = self.call.live if self.is_call else None
        return live.core.state if live else None

    @property
    def stage(self) -> str | None:
        return self.call_state.stage if self.call_state else self.own_stage

    @property
    def language(self) -> str:
        return self.call_state.belief.language if self.call_state else "en"

    def recent(self) -> list[tuple[str, str]]:
        if state := self.call_state:
            turns = state.turns.recent(window=_RECENT)
            return [(turn.speaker, turn.text) for turn in turns][::-1]
        return list(self.history)[-_RECENT:]

    def uses(self) -> list[ToolUse]:
        """The specialists' tool uses, in order among the voice agent's own."""
        own = {use.tool_call_id: use for use in self.ledger.uses}
        shared = self.call_state.ledger.uses if self.call_state else []
        return [own.pop(use.tool_call_id, use) for use in shared] + list(own.values())

    @outside_job()
    def tell(
        self, kind: str, specialist: str | None = None, text: str = "", data: Any = None
    ) -> None:
        if self.is_call:
            shown = {"kind": kind, "specialist": specialist, "text": text[:MAX_TEXT_CHARS]}
            self.call.feed({"type": "desk_activity", **shown, "data": data})
        self._notify(Activity(kind, specialist, text, data))

    def stream(self, specialist: str, text: str) -> None:
        self._notify(Activity("output", specialist, text))

    def abandon(self) -> None:
        """The supervisor has gone: drop the open request and its questions."""
        jobs, self.jobs, self.plan = self.jobs, [], None
        for job in jobs:
            job.orphan()

    def refuse(self, subject: str, cause: str) -> RefusedError:
        return self.record(RefusedError(subject[:80] or "(unnamed)", cause))

    @outside_job()
    def record(self, refusal: RefusedError) -> RefusedError:
        if not refusal.is_recorded:
            refusal.is_recorded = True
            self.tally.refusals.append(refusal)
            self.call.feed({"type": "refusal", "subject": refusal.subject, "cause": refusal.cause})
        return refusal

    def _notify(self, activity: Activity) -> None:
        try:
            if self.on_activity:
                self.on_activity(activity)
        except Exception as error:
            log_fault("on_activity", error)
