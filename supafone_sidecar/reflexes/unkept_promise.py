"""The agent says that it will do something, and no tool call follows."""

from collections.abc import Iterable
from dataclasses import dataclass

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.tool_kind import ToolKind
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.claims.admissions import admits_fault
from supafone_sidecar.reflexes.claims.lexicon import Lexicon, split
from supafone_sidecar.reflexes.claims.matching import declared_writes, fit
from supafone_sidecar.reflexes.claims.prohibitions import Prohibitions
from supafone_sidecar.reflexes.claims.promises import Promise, promise_in
from supafone_sidecar.reflexes.claims.requests import exchange_start
from supafone_sidecar.reflexes.claims.wording import say
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import CallEnd, Event

_SECONDS = 10.0
# A transcript may be stamped when its speech begins, so the time to say it is allowed too.
_WORDS_A_SECOND = 2.5
_UNKEPT, _PERHAPS_DROPPED = 0.8, 0.4


@dataclass(slots=True)
class _Open:
    promise: Promise
    turn_key: str
    event_id: str
    due: float | None
    """`None` while the agent is still asking for what it needs."""


class UnkeptPromise(Reflex):
    name = "unkept_promise"
    cues = frozenset({"agent", "caller", "tool_call", "tool_result", "tick", "call_end"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._seconds = control.seconds or _SECONDS
        self._open: _Open | None = None
        self._raised = Prohibitions()

    def notice(self, event: Event, call: CallState) -> Iterable[Finding]:
        if not (call.sees_tools and call.sees_every_tool):
            return ()
        if event.type == "tool_call" or event.type == "tool_result":
            return self._after_tool(call)
        if event.type == "transcript" and call.turn is not None:
            if event.speaker == "agent":
                return self._after_agent(call.turn, call)
            self._after_caller(call.turn, call)
        if self._open is None:
            return ()
        if isinstance(event, CallEnd):
            # A runtime may carry out a transfer itself, and tell of it only here.
            reason = (event.reason or "").lower()
            if "transfer" in reason or "forward" in reason:
                self._open = None
                return ()
            return self._unkept(_PERHAPS_DROPPED if self._open.due is None else _UNKEPT)
        is_overdue = self._open.due is not None and call.now >= self._open.due
        return self._unkept(_UNKEPT) if is_overdue else ()

    def deadline(self, call: CallState) -> float | None:
        return self._open.due if self._open else None

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        if finding.lifts:
            return None
        is_called = any(
            use.writes and use.seq > exchange_start(call) for use in call.ledger.recent()
        )
        return is_called or admits_fault(split(turn.text)) or None

    def _after_tool(self, call: CallState) -> Iterable[Finding]:
        use, waiting = call.tool, self._open
        assert use is not None
        if waiting and use.writes and fit(waiting.promise.action, use.kind):
            self._open = None
        elif waiting and waiting.due is not None:
            waiting.due = call.now + self._seconds
        return self._raised.lifted_by(use, self.name)

    def _after_caller(self, turn: Turn, call: CallState) -> None:
        waiting = self._open
        if waiting is None:
            return
        opening = split(turn.text[:60])[:3]
        if not waiting.promise.lexicon.cues["stop"].isdisjoint(opening):
            self._open = None
        elif waiting.due is not None and call.now < waiting.due:
            waiting.due = max(waiting.due, call.now + self._seconds / 2)

    def _after_agent(self, turn: Turn, call: CallState) -> Iterable[Finding]:
        words, waiting = split(turn.text), self._open
        promise = promise_in(words)
        if promise and _is_under_way(promise, call):
            promise = None
        if waiting and not (promise and waiting.due is None) and waiting.turn_key != turn.key:
            lexicon = waiting.promise.lexicon
            if admits_fault(words):
                self._open = None
            elif _asks_for_more(words, lexicon):
                waiting.due = None
            elif not promise and not lexicon.cues["closing"].isdisjoint(words):
                return self._unkept(_PERHAPS_DROPPED if waiting.due is None else _UNKEPT)
            elif waiting.due is not None and call.now >= waiting.due:
                return self._unkept(_UNKEPT)
            if self._open and (not promise or promise.action == waiting.promise.action):
                # Saying it again buys no more time.
                return ()
        if promise:
            due = call.now + self._seconds + len(words) / _WORDS_A_SECOND
            is_deferred = _asks_for_more(words, promise.lexicon)
            self._open = _Open(promise, turn.key, turn.event_id, None if is_deferred else due)
        return ()

    def _unkept(self, confidence: float) -> tuple[Finding]:
        waiting, self._open = self._open, None
        assert waiting is not None
        action = waiting.promise.action
        finding = Finding(
            self.name,
            confidence,
            Rank.TRUTH,
            tactical=say(self.name, "open", action),
            evidence=(waiting.event_id,),
            key=waiting.turn_key,
            topic=f"promise:{action}",
        )
        self._raised.add(finding.topic, ToolKind(True, action, guessed=True))
        return (finding,)


def _is_under_way(promise: Promise, call: CallState) -> bool:
    """Whether the tool call came first, as it often does, or the deed follows from one."""
    since = exchange_start(call)
    has_own_tool = promise.action == "handoff" or any(
        kind.action == promise.action for kind in declared_writes(call.ledger)
    )
    for use in call.ledger.recent(8):
        is_live = use.state == "pending" or (use.seq > since and use.state != "failed")
        is_it = use.kind.action in (promise.action, "") or not promise.action
        if use.writes and is_live and (is_it or not has_own_tool):
            return True
    return False


def _asks_for_more(words: list[str], lexicon: Lexicon) -> bool:
    cues = lexicon.cues
    is_asking = "?" in words or not cues["needs"].isdisjoint(words)
    return is_asking and cues["closing"].isdisjoint(words[-12:])
