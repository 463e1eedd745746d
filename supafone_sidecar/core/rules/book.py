"""A call's rules, and which of them apply now."""

from collections.abc import Callable, Iterator

from supafone_sidecar.core.rules.matching import LIKELY, Said, strength
from supafone_sidecar.core.transcript import Sentence
from supafone_sidecar.schema.rules import Match, SpeechRule
from supafone_sidecar.text.phrases import name_key

Numbered = tuple[int, SpeechRule]
_CLEARED_KEPT = 40


class RuleBook:
    __slots__ = ("_began", "_ended", "all", "cleared", "unjudged")

    def __init__(self, rules: tuple[SpeechRule, ...] = ()) -> None:
        self.all = rules
        self.cleared: tuple[Sentence, ...] = ()
        """What the speech hold has let through of this reply, ahead of its transcript."""
        self.unjudged: dict[str, tuple[str, list[Numbered]]] = {}
        """By event id: the agent's turns that await a model, with the policies then in force."""
        # Each is a set of rule numbers, one to a bit.
        self._began = self._ended = 0

    def in_force(self, sees_tools: bool) -> Iterator[Numbered]:
        for number, rule in enumerate(self.all):
            has_begun = rule.when is None or self._began >> number & 1
            if has_begun and not self._ended >> number & 1 and can_check(rule, sees_tools):
                yield number, rule

    def policies(self, sees_tools: bool) -> list[Numbered]:
        return [each for each in self.in_force(sees_tools) if each[1].policy]

    def hear_caller(self, said: Said) -> None:
        self.cleared = ()
        self._advance(lambda match: strength(match, said) >= LIKELY)

    def see_success(self, tool: str) -> None:
        self._advance(lambda match: is_named(tool, match.tool))

    def enter_stage(self, stage: str) -> None:
        self._advance(lambda match: is_named(stage, match.stage))

    def clear(self, sentences: list[Sentence]) -> None:
        if any(rule.must_say for rule in self.all):
            self.cleared = (*self.cleared, *sentences)[-_CLEARED_KEPT:]

    def _advance(self, has_happened: Callable[[Match], bool]) -> None:
        for number, rule in enumerate(self.all):
            if rule.when and not self._began >> number & 1 and has_happened(rule.when):
                self._began |= 1 << number
            if rule.until and not self._ended >> number & 1 and has_happened(rule.until):
                self._ended |= 1 << number


def can_check(rule: SpeechRule, sees_tools: bool) -> bool:
    """Where tools are hidden, nothing shows whether a rule about one applies or was kept."""
    matches = rule.when, rule.until, rule.never, rule.before
    return sees_tools or not any(match and match.tool for match in matches)


def is_named(name: str, names: tuple[str, ...]) -> bool:
    return bool(names) and name_key(name) in map(name_key, names)
