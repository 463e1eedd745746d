"""The caller is frustrated, angry or worried.

Where the words leave a doubt, what has happened on the call may tip it: saying a thing again,
a tool that failed, a raised voice.
"""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import DOUBT, SURE, Finding, Rank, Reflex, scaled
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event, Speech

# Each of these multiplies the odds that the words give.
_REPEATED, _TOOL_FAILED, _LOUDER, _HIGHER = 2.0, 1.5, 2.0, 1.5
_LOUDER_DB, _HIGHER_SEMITONES = 6.0, 3.0
# Worry is often just the reason for the call, and needs no steer.
_WORRY_ODDS = 0.1
_CALM, _SAID_TOO_OFTEN, _CEILING = 0.1, 0.65, 0.97
_REPEATS, _REPEAT_WORDS, _SAME = 3, range(4, 41), 0.93
_TURNS_TO_CALM = 3
_FAILURE_SECONDS, _VOICE_SECONDS = 45.0, 4.0
_MOODS = ("frustrated", "angry", "worried")


class CallerUpset(Reflex):
    name = "caller_upset"
    cues = frozenset({"caller", "speech"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._upset: Turn | None = None
        self._calm_turns = 0
        self._voice: tuple[float, float, str] | None = None
        """When the caller's voice was last raised, what that multiplies by, and the event."""
        self._awaits_voice: tuple[float, Turn] | None = None
        """A turn left in doubt, whose audio may be measured just after its transcript."""

    def notice(self, event: Event, call: CallState) -> Iterator[Finding | BeliefRevision]:
        if isinstance(event, Speech):
            return self._notice_voice(event, call)
        assert call.turn is not None
        return self._judge(call.turn, call)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        # The second steer asks for a change of approach, which wording cannot show.
        is_first = finding.tactical != worded(self.name, "again", 0, Rank.TONE).tactical
        return turn.act("empathy") >= SURE if is_first else None

    def _notice_voice(self, event: Speech, call: CallState) -> Iterator[Finding | BeliefRevision]:
        if event.speaker != "caller" or event.speaking:
            return
        raised = _LOUDER if (event.loudness_rise_db or 0) >= _LOUDER_DB else 1.0
        raised *= _HIGHER if (event.pitch_rise_semitones or 0) >= _HIGHER_SEMITONES else 1.0
        self._voice = (call.now, raised, call.event_id) if raised > 1 else None
        waiting, self._awaits_voice = self._awaits_voice, None
        if self._voice and waiting and call.now - waiting[0] <= _VOICE_SECONDS:
            yield from self._judge(waiting[1], call)

    def _judge(self, turn: Turn, call: CallState) -> Iterator[Finding | BeliefRevision]:
        confidence, kind = max(
            (turn.label("upset"), "frustrated"),
            (scaled(turn.label("worried"), _WORRY_ODDS), "worried"),
        )
        evidence = [turn.event_id]
        if earlier := _said_before(turn, call):
            kind = "repeating" if confidence < SURE else kind
            is_too_often = len(earlier) + 1 >= (self.control.repeats or _REPEATS)
            confidence = max(scaled(confidence, _REPEATED), _SAID_TOO_OFTEN * is_too_often)
            evidence += earlier
        for factor, event_id in self._context(call) if confidence >= _CALM else ():
            confidence = scaled(confidence, factor)
            evidence.append(event_id)
        confidence, self._voice = min(confidence, _CEILING), None
        self._awaits_voice = (call.now, turn) if _CALM <= confidence < SURE else None
        is_again = self._upset is not None and self._upset is not turn
        if confidence >= SURE:
            self._upset, self._calm_turns = self._upset or turn, 0
            if call.belief.urgency != "emergency":
                yield BeliefRevision(emotional_state=kind if kind in _MOODS else "frustrated")
        elif confidence < DOUBT and self._upset:
            yield from self._calm_down(call)
        if confidence >= DOUBT:
            kind = "again" if is_again else kind
            yield worded(
                self.name, kind, confidence, Rank.TONE, evidence=(*evidence,), key=turn.key
            )

    def _context(self, call: CallState) -> Iterator[tuple[float, str]]:
        for use in call.ledger.recent(1):
            is_fresh = call.now - (use.settled_at or 0.0) <= _FAILURE_SECONDS
            if use.state == "failed" and use.result_event and is_fresh:
                yield _TOOL_FAILED, use.result_event
        if self._voice and call.now - self._voice[0] <= _VOICE_SECONDS:
            yield self._voice[1:]

    def _calm_down(self, call: CallState) -> Iterator[BeliefRevision]:
        self._calm_turns += 1
        if self._calm_turns >= _TURNS_TO_CALM:
            self._upset = None
            if call.belief.emotional_state in _MOODS:
                yield BeliefRevision(emotional_state="neutral")


def _said_before(turn: Turn, call: CallState) -> list[str]:
    """Earlier turns with the same request. Details and agreement are given twice as a rule."""
    words = turn.text.split()
    if len(words) not in _REPEAT_WORDS or any(map(str.isdigit, turn.text)):
        return []
    if sum(len(word) == 1 for word in words) > 2:
        return []
    if max(turn.label(label) for label in ("yes", "no", "goodbye")) >= DOUBT:
        return []
    prompt = call.turns.last("agent")
    if prompt and prompt.act("repeat") >= SURE:
        return []
    is_answer = prompt is not None and any(each.asks_for_something for each in prompt.sentences)
    if is_answer and turn.label("request") < SURE:
        return []
    earlier = (each for each in call.turns.recent("caller") if each is not turn)
    return [each.event_id for each in earlier if turn.repeats.get(each.event_id, 0) >= _SAME][::-1]
