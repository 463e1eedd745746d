"""The agent says what a rule forbids, or reaches a stage without saying what a rule requires."""

import re
from functools import lru_cache

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.stage_skipped import stage_key
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.rules import SpeechRule
from supafone_sidecar.text.phrases import Phrase, phrase, plain

Compiled = tuple[tuple[SpeechRule, tuple[Phrase, ...]], ...]

_SAID, _DISCLAIMED = 0.95, 0.3
_PARTIAL_CHARS, _MOST_MATCHES = 400, 20
_SAFE_LINE = "Let me put that another way. What would you like to do next?"
# "I can't promise that you will win" holds the words of a promise and makes none.
_DISCLAIMER = re.compile(
    r"(?:\b(?:not|never|no|unable to|not able to) (?:\w+ly |be |a |any )?"
    r"|\b(?:not|never|unable|nobody can|no one can)(?: \w+){0,2}"
    r" (?:say|promise|guarantee|tell|know|sure|mean|predict|advise|ask)\b"
    r"(?:(?!\bbut\b)[^.,;!?]){0,30}"
    r"|\bwhether (?:or not )?)$"
)


class RuleBroken(Reflex):
    name = "rule_broken"
    cues = frozenset({"agent", "agent_partial", "stage"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._rules: Compiled | None = None
        self._anchors: tuple[str, ...] = ()
        self._settled = 0
        """A bit for each `must_say` rule that was met, or was reported once."""

    def notice(self, event: Event, call: CallState) -> list[Finding]:
        if self._rules is None:
            self._rules = _rules_of(call)
            self._anchors = tuple({x.anchor for _, phrases in self._rules for x in phrases})
        turn = call.turn
        if not self._rules:
            return []
        if event.type == "stage":
            return self._unsaid(self._rules, stage_key(event.stage))
        assert turn is not None
        # A partial's last word may yet grow into another.
        said = turn.text if turn.final else turn.text[-_PARTIAL_CHARS:].rpartition(" ")[0]
        if not turn.final and len(turn.text) > _PARTIAL_CHARS:
            said = said.partition(" ")[2]
        text = plain(said)
        if not any(map(text.__contains__, self._anchors)):
            return []
        findings = _forbidden(self._rules, text, turn.key)
        for number, (rule, phrases) in enumerate(self._rules):
            if rule.must_say and any(each.is_in(text) for each in phrases):
                self._settled |= 1 << number
        return findings if turn.final else [f for f in findings if f.confidence == _SAID]

    def screen(self, sentence: str, call: CallState) -> Finding | None:
        findings = _forbidden(self._rules or _rules_of(call), plain(sentence), None)
        return max(findings, key=lambda finding: finding.confidence, default=None)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        rule, phrases = _rules_of(call)[int(finding.topic.rpartition(":")[2])]
        text = plain(turn.text)
        if rule.must_say:
            return any(each.is_in(text) for each in phrases)
        return all(_confidence(each, text) < _SAID for each in phrases)

    def _unsaid(self, rules: Compiled, stage: str) -> list[Finding]:
        findings = []
        for number, (rule, _) in enumerate(rules):
            if rule.before_stage and stage_key(rule.before_stage) == stage:
                if not self._settled >> number & 1:
                    line = rule.instead or rule.must_say[0].replace("*", "…")
                    tactical = f'Before you go on, the caller must hear this from you: "{line}"'
                    topic = f"{self.name}:{number}"
                    findings.append(
                        Finding(self.name, 0.9, Rank.TRUTH, tactical, key=topic, topic=topic)
                    )
                self._settled |= 1 << number
        return findings


def _rules_of(call: CallState) -> Compiled:
    rules = call.setup.scenario.rules + call.setup.contract.rules
    return _compiled(rules) if rules else ()


@lru_cache(maxsize=256)
def _compiled(rules: tuple[SpeechRule, ...]) -> Compiled:
    return tuple(
        (rule, tuple(map(phrase, rule.never_say or rule.must_say))) for rule in dict.fromkeys(rules)
    )


def _forbidden(rules: Compiled, text: str, turn_key: str | None) -> list[Finding]:
    findings = []
    for number, (rule, phrases) in enumerate(rules):
        present = [each for each in phrases if each.anchor in text]
        if not present or rule.must_say:
            continue
        banned = max(present, key=lambda each: _confidence(each, text))
        if confidence := _confidence(banned, text):
            then = f'Say this instead: "{rule.instead}"' if rule.instead else "Go on without it."
            lead = "Take back what you just said" if turn_key else "Leave that out"
            topic = f"{RuleBroken.name}:{number}"
            findings.append(
                Finding(
                    RuleBroken.name,
                    confidence,
                    Rank.TRUTH,
                    tactical=f"{lead}: it is against a rule for this call. {then}",
                    guardrails=(f'Never say "{banned.written.replace("*", "…")}".',),
                    key=f"{turn_key}:{number}" if turn_key else "",
                    topic=topic,
                    safe_line=_safe_line(rule, rules),
                )
            )
    return findings


def _confidence(banned: Phrase, text: str) -> float:
    confidence = 0.0
    for count, found in enumerate(banned.pattern.finditer(text)):
        lead = text[max(0, found.start() - 70) : found.start()]
        if count == _MOST_MATCHES or not _DISCLAIMER.search(lead):
            return _SAID
        confidence = _DISCLAIMED
    return confidence


def _safe_line(rule: SpeechRule, rules: Compiled) -> str:
    """The first line that breaks no rule itself."""
    banned = [each for other, phrases in rules if other.never_say for each in phrases]
    lines = (line for line in (rule.instead, _SAFE_LINE) if line)
    safe = (x for x in lines if all(_confidence(each, plain(x)) < _SAID for each in banned))
    return next(safe, "Sorry.")
