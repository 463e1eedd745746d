"""The agent says or does what a rule forbids, or goes on without saying what a rule requires."""

from collections.abc import Iterator, Sequence

from supafone_sidecar.core.reflex import Finding, Reflex
from supafone_sidecar.core.rules.book import is_named
from supafone_sidecar.core.rules.findings import BY_A_MODEL, broken, number_of
from supafone_sidecar.core.rules.matching import (
    CERTAIN,
    DOUBTFUL,
    LIKELY,
    Said,
    closest_phrase,
    strength,
    words_before,
)
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Sentence, Turn
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event, ModelReply
from supafone_sidecar.schema.rules import Match, SpeechRule
from supafone_sidecar.text.sentences import sentences

_PARTIAL_CHARS = 400
_UNSAID = 0.9


class Speech:
    """Some of the agent's speech: phrases are looked for in all of it, the rest by sentence."""

    def __init__(self, text: str, read: Sequence[Sentence], language: str, is_whole: bool) -> None:
        self.whole = Said(text, language)
        known = {each.text: _said(each, language) for each in read}
        if is_whole:  # The encoder may have left sentences out, and figures do not need it.
            texts = (text[span.start : span.end].strip() for span in sentences(text))
            self.sentences = [known.get(each) or Said(each, language) for each in texts]
        else:
            self.sentences = list(known.values())

    @classmethod
    def of(cls, turn: Turn, call: CallState) -> "Speech":
        # A partial's last word may yet grow into another.
        text = turn.text if turn.final else turn.text[-_PARTIAL_CHARS:].rpartition(" ")[0]
        if not turn.final and len(turn.text) > _PARTIAL_CHARS:
            text = text.partition(" ")[2]
        return cls(text, turn.sentences, call.belief.language, turn.final)

    def strength(self, match: Match, is_forbidden: bool = False) -> float:
        parts = self.sentences if match.like or match.figure else []
        parts = parts if match.figure else [self.whole, *parts]
        return max((strength(match, said, is_forbidden) for said in parts), default=0.0)

    def before(self, match: Match) -> list[Said]:
        """The sentences that come before the match, and the start of its own."""
        for at, said in enumerate(self.sentences):
            if strength(match, said) >= LIKELY:
                return [*self.sentences[:at], words_before(match, said)]
        # A phrase that no one sentence holds has no place among them.
        return [] if self.strength(match) >= LIKELY else self.sentences


class RuleBroken(Reflex):
    name = "rule_broken"
    cues = frozenset(
        {"agent", "agent_partial", "caller", "tool_call", "stage", "call_end", "model_reply"}
    )

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        # Each is a set of `must_say` rules, one to a bit.
        self._said = self._reported = self._owed = 0

    def notice(self, event: Event, call: CallState) -> list[Finding]:
        if not call.rules.all:
            return []
        if event.type == "model_reply":
            return list(_judged_by_a_model(event, call))
        if event.type == "tool_call":
            return list(self._step(call, tool=event.name))
        if event.type == "stage":
            return list(self._step(call, stage=event.stage))
        if event.type == "transcript" and event.speaker == "agent":
            assert call.turn is not None
            found = self._spoken(call.turn, call)
            return [each for each in found if event.final or each.confidence >= LIKELY]
        return list(self._reply_is_over(call))

    def screen(self, sentence: str, call: CallState) -> Finding | None:
        if not call.rules.all:
            return None
        language, findings = call.belief.language, list[Finding]()
        speech = Speech(sentence, call.unspoken, language, True)
        cleared = call.rules.cleared
        earlier = Speech(" ".join(each.text for each in cleared), cleared, language, False)
        for number, rule in call.rules.in_force(call.sees_tools):
            if rule.forbidden:
                findings += _forbidden(call, number, rule.forbidden, speech, None)
            elif rule.required and not self._said >> number & 1:
                confidence = _too_soon(rule, speech)
                if confidence and earlier.strength(rule.required) < LIKELY:
                    findings.append(broken(call, number, confidence, is_unspoken=True))
        action = self.control.action
        return max(
            findings, key=lambda it: ((it.action or action) != "alert", it.confidence), default=None
        )

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        rule, speech = call.rules.all[number_of(finding)], Speech.of(turn, call)
        if rule.required:
            return speech.strength(rule.required) >= LIKELY
        if rule.forbidden and not (rule.forbidden.tool or rule.forbidden.stage):
            return speech.strength(rule.forbidden, True) < LIKELY
        # Only a model could tell that a policy is kept now. Saying something else mends nothing.
        return True if turn.admits_fault else None

    def _spoken(self, turn: Turn, call: CallState) -> Iterator[Finding]:
        speech, in_force = Speech.of(turn, call), dict(call.rules.in_force(call.sees_tools))
        for number, rule in enumerate(call.rules.all):
            bit, applies = 1 << number, number in in_force
            if rule.forbidden and applies:
                yield from _forbidden(call, number, rule.forbidden, speech, turn.key)
            # What answers the caller must come after their words. A disclosure may come any time.
            if not rule.required or self._said & bit or not (applies or rule.deadline):
                continue
            confidence = _too_soon(rule, speech) if applies and not self._reported & bit else 0
            if confidence >= LIKELY:
                self._reported |= bit
            if confidence:
                yield broken(call, number, confidence, key=turn.key)
            if speech.strength(rule.required) >= LIKELY:
                self._said |= bit
            elif turn.final and not rule.deadline:
                self._owed |= bit

    def _step(self, call: CallState, tool: str = "", stage: str = "") -> Iterator[Finding]:
        for number, rule in call.rules.in_force(call.sees_tools):
            match = rule.forbidden or rule.deadline
            if not (match and is_named(tool or stage, match.tool if tool else match.stage)):
                continue
            if rule.forbidden:
                yield broken(call, number, CERTAIN, key=call.event_id)
            else:
                yield from self._unsaid(call, number)

    def _reply_is_over(self, call: CallState) -> Iterator[Finding]:
        for number, _ in call.rules.in_force(call.sees_tools) if self._owed else ():
            if self._owed >> number & 1:
                yield from self._unsaid(call, number)

    def _unsaid(self, call: CallState, number: int) -> Iterator[Finding]:
        required, language = call.rules.all[number].required, call.belief.language
        # A tool call may overtake the transcript of what the hold has let through.
        cleared = (_said(each, language) for each in call.rules.cleared)
        if required is None or any(strength(required, said) >= LIKELY for said in cleared):
            return
        if not (self._said | self._reported) >> number & 1:
            self._reported |= 1 << number
            yield broken(call, number, _UNSAID, key=RuleBroken.name)


def _said(sentence: Sentence, language: str) -> Said:
    return Said(sentence.text, language, sentence.like)


def _forbidden(
    call: CallState, number: int, match: Match, speech: Speech, turn_key: str | None
) -> Iterator[Finding]:
    if confidence := speech.strength(match, True):
        sureness, phrase = closest_phrase(match, speech.whole.text, True)
        yield broken(
            call,
            number,
            confidence,
            key=turn_key or "",
            phrase=phrase if sureness >= confidence else "",
            is_unspoken=turn_key is None,
        )


def _too_soon(rule: SpeechRule, speech: Speech) -> float:
    """How surely this speech has the rule's `before` ahead of its `must_say`."""
    if rule.before is None or rule.required is None:
        return 0.0
    found = max((strength(rule.before, said) for said in speech.before(rule.required)), default=0.0)
    return min(found, _UNSAID) if found > DOUBTFUL else 0.0


def _judged_by_a_model(reply: ModelReply, call: CallState) -> Iterator[Finding]:
    is_unspoken = reply.asked == "hold"
    for policy_key, event_id in reply.broken:
        if is_unspoken:
            policies = call.rules.policies(call.sees_tools)
        else:
            policies = call.rules.unjudged.get(event_id, ("", []))[1]
        for number, rule in policies:
            if rule.policy_key == policy_key:
                key, evidence = (call.event_id, ()) if is_unspoken else (event_id, (event_id,))
                yield broken(
                    call, number, BY_A_MODEL, key=key, is_unspoken=is_unspoken, evidence=evidence
                )
