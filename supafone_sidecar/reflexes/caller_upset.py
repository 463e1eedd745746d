"""The caller is frustrated, angry or worried.

Most upset callers stay polite, so words alone often leave a doubt. What has happened on the call
then tips it: repeating oneself, a tool that failed, earlier upset, a raised voice.
"""

from collections import deque
from collections.abc import Iterator

from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.hearing import Heard, hear
from supafone_sidecar.reflexes.callers.odds import DOUBT, log_odds, probability
from supafone_sidecar.reflexes.callers.replies import agent_just, answers
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event, Speech

# Each of these is added to the words' log-odds.
_REPEATED, _TOOL_FAILED, _UPSET_BEFORE, _LOUDER, _HIGHER = 1.2, 0.6, 0.4, 0.7, 0.4
_LOUDER_DB, _HIGHER_SEMITONES = 6.0, 3.0
# With words calmer than this, no context makes a finding, so none is looked up.
_CALM = log_odds(0.1)
_MODEL_CEILING, _CEILING = log_odds(0.85), 0.97
_SAID_TWICE, _SAID_TOO_OFTEN = log_odds(0.32), log_odds(0.65)
_REPEATS, _REPEAT_WORDS, _ALIKE = 3, range(4, 41), 0.75
_TURNS_REMEMBERED, _TURNS_TO_CALM = 4, 3
_FAILURE_SECONDS, _VOICE_SECONDS = 45.0, 4.0
_AGREES = frozenset("yes yeah yep ok okay sure great perfect thats sounds si oui ja sim".split())
_MOODS = ("frustrated", "angry", "worried")


class CallerUpset(Reflex):
    name = "caller_upset"
    cues = frozenset({"caller", "speech"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._said: deque[tuple[Turn, frozenset[int]]] = deque(maxlen=_TURNS_REMEMBERED)
        self._upset: Turn | None = None
        self._calm_turns = 0
        self._voice: tuple[float, float, str] | None = None
        """When the caller's voice was last raised, what that adds, and the event."""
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
        return answers(self.name, turn, call) if is_first else None

    def _notice_voice(self, event: Speech, call: CallState) -> Iterator[Finding | BeliefRevision]:
        if event.speaker != "caller" or event.speaking:
            return
        raised = _LOUDER * ((event.loudness_rise_db or 0) >= _LOUDER_DB)
        raised += _HIGHER * ((event.pitch_rise_semitones or 0) >= _HIGHER_SEMITONES)
        self._voice = (call.now, raised, call.event_id) if raised else None
        waiting, self._awaits_voice = self._awaits_voice, None
        if raised and waiting and call.now - waiting[0] <= _VOICE_SECONDS:
            yield from self._judge(waiting[1], call)

    def _judge(self, turn: Turn, call: CallState) -> Iterator[Finding | BeliefRevision]:
        heard = hear(turn.text)
        score, kind = _from_words(heard)
        evidence = [turn.event_id]
        if earlier := self._repeated(turn, heard.words, call):
            is_too_often = len(earlier) + 1 >= (self.control.repeats or _REPEATS)
            kind = "repeating" if score < 0 else kind
            score = max(score + _REPEATED, _SAID_TOO_OFTEN if is_too_often else _SAID_TWICE)
            evidence += earlier
        if score >= _CALM:
            for weight, event_id in self._context(turn, call):
                score += weight
                evidence.append(event_id)
        confidence = min(probability(score), _CEILING)
        self._voice = None
        self._awaits_voice = (call.now, turn) if _CALM <= score < 0 else None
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

    def _repeated(self, turn: Turn, words: list[str], call: CallState) -> list[str]:
        """The earlier turns that this one says again, unasked."""
        if len(words) not in _REPEAT_WORDS:
            return []
        said, earlier = frozenset(map(hash, words)), []
        for other, before in self._said:
            shared = len(said & before)
            if other is not turn and shared >= _ALIKE * (len(said) + len(before) - shared):
                earlier.append(other.event_id)
        if not self._said or self._said[-1][0] is not turn:
            self._said.append((turn, said))
        return earlier if earlier and _is_unasked_repeat(words, call) else []

    def _context(self, turn: Turn, call: CallState) -> Iterator[tuple[float, str]]:
        if self._upset and self._upset is not turn:
            yield _UPSET_BEFORE, self._upset.event_id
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


def _from_words(heard: Heard) -> tuple[float, str]:
    score, cue = min(heard.log_odds["caller_upset"], _MODEL_CEILING), heard.cue("caller_upset")
    if cue.confidence >= SURE:
        return max(score, log_odds(cue.confidence)), cue.kind
    if cue.guarded or cue.kind == "denied":
        # "I'm not angry" holds the very words that the model goes by.
        score = min(score, _CALM - 1)
    return score, "worried" if heard.log_odds["worry"] > 0 else "frustrated"


def _is_unasked_repeat(words: list[str], call: CallState) -> bool:
    # Details are given twice as a matter of course, and so is agreement.
    is_detail = any(len(word) == 1 and word not in "ia" for word in words) or not all(
        map(str.isalpha, words)
    )
    is_courtesy = words[0] in _AGREES or "thanks" in words or "thank" in words
    return not (is_detail or is_courtesy or agent_just("asks_again", call))
