"""How like each of a rule's `like` examples something said is, for the read step."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.encoder import Encoded
from supafone_sidecar.nlu.texts import Encode
from supafone_sidecar.schema.rules import Match, SpeechRule

# Likeness from which a text may match, does, and surely does. `benchmarks/rule_meanings.py`
# measures them, and is to be run whenever the encoder changes.
MAY_MATCH, MATCHES, SURELY_MATCHES = 0.55, 0.65, 0.85


class Meanings:
    """One speaker's examples. They are encoded on first use, and shared by every call."""

    def __init__(self, matches: Iterable[Match | None]) -> None:
        self._matches = {match.key: match for match in matches if match and match.like}
        self._encoded: dict[str, Encoded] = {}

    def __bool__(self) -> bool:
        return bool(self._matches)

    def of(self, texts: Iterable[str], encode: Encode) -> dict[str, float]:
        """By match: the likeness of the closest text that is not closer to an `unlike`."""
        said = [read for read in map(encode, texts) if read] if self._matches else []
        found = {}
        for key, match in self._matches.items():
            like, unlike = (self._examples(each, encode) for each in (match.like, match.unlike))
            if len(like) + len(unlike) < len(match.like + match.unlike):
                continue
            pairs = ((_closest(each, like), _closest(each, unlike)) for each in said)
            best = max((ours for ours, theirs in pairs if ours > theirs), default=0.0)
            if best >= MAY_MATCH:
                found[key] = round(best, 3)
        return found

    def _examples(self, texts: Sequence[str], encode: Encode) -> list[Encoded]:
        for text in texts:
            if text not in self._encoded and (read := encode(inputs.speech(text))):
                self._encoded[text] = read
        return [self._encoded[text] for text in texts if text in self._encoded]


@lru_cache(maxsize=256)
def meanings_of(rules: tuple[SpeechRule, ...]) -> tuple[Meanings, Meanings]:
    """For the caller's words, and for the agent's."""
    return (
        Meanings(match for rule in rules for match in (rule.when, rule.until)),
        Meanings(match for rule in rules for match in (rule.forbidden, rule.required, rule.before)),
    )


def _closest(said: Encoded, examples: Sequence[Encoded]) -> float:
    return max(map(said.likeness, examples), default=0.0)
