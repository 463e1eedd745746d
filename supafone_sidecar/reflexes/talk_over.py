"""The agent talks over the caller: it cuts in, or it does not give way.

It is judged when one of the two stops, since only then is the overlap's length known.
"""

from dataclasses import dataclass

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event, Speech

_SECONDS = 1.0
# An agent needs a moment to hear that the caller has begun, so it gets this many times as long.
_TO_GIVE_WAY = 2.0
# Two who start within this of each other have collided, and neither has cut in.
_TOGETHER = 0.5


@dataclass(slots=True)
class _Span:
    start: float
    event_id: str
    end: float | None = None


class TalkOver(Reflex):
    name = "talk_over"
    cues = frozenset({"speech"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._seconds = control.seconds or _SECONDS
        self._spans: dict[str, _Span] = {}
        self._raised_for = ""

    def notice(self, event: Event, call: CallState) -> tuple[Finding, ...]:
        if not isinstance(event, Speech) or event.music:
            return ()
        span, at = self._spans.get(event.speaker), call.event_ts
        if span is None or span.end is not None:
            start = at if event.speaking else at - (event.seconds or 0.0)
            span = self._spans[event.speaker] = _Span(start, call.event_id)
        if event.speaking:
            return ()
        span.end = at
        caller, agent = self._spans.get("caller"), self._spans.get("agent")
        if caller is None or agent is None or agent.event_id == self._raised_for:
            return ()
        until = min(each.end for each in (caller, agent) if each.end is not None)
        overlap = until - max(caller.start, agent.start)
        cut_in = agent.start - caller.start >= _TOGETHER
        if overlap < self._seconds * (1 if cut_in else _TO_GIVE_WAY):
            return ()
        self._raised_for = agent.event_id
        what = "started while the caller was speaking" if cut_in else "talked on over the caller"
        finding = Finding(
            self.name,
            0.8,
            Rank.FLOW,
            tactical=f"You {what}. Invite them to finish, and stop whenever they speak.",
            evidence=(caller.event_id, agent.event_id),
            key=agent.event_id,
        )
        return (finding,)
