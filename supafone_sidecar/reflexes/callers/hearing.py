"""Read a final caller turn once, for every reflex that listens to the caller."""

from dataclasses import dataclass
from functools import lru_cache

from supafone_sidecar.reflexes.callers.common_words import COMMON
from supafone_sidecar.reflexes.callers.model import Model
from supafone_sidecar.reflexes.callers.odds import DOUBT, log_odds, probability
from supafone_sidecar.reflexes.callers.phrasebook import Hit, Phrasebook
from supafone_sidecar.reflexes.callers.words import in_passages, split

PHRASES = Phrasebook(
    "caller_upset",
    "emergency",
    "human_requested",
    "language_mismatch",
    "opt_out",
    "override_attempt",
)
_MODEL = Model.shipped()
_DOUBT_LOG_ODDS = log_odds(DOUBT)
# The model knows English only, and would take "die" or "stop" in another language amiss.
_ENGLISH_SHARE, _UNREAD = 0.55, -5.0
_NOTHING = Hit(0.0, "")


@dataclass(slots=True)
class Heard:
    words: list[str]
    hits: dict[str, list[Hit]]
    log_odds: dict[str, float]

    def cue(self, topic: str) -> Hit:
        """The surest cue; of equals, the one that its file lists first."""
        hits = self.hits.get(topic)
        return max(hits, key=lambda hit: hit.confidence) if hits else _NOTHING

    def verdict(self, topic: str, model_ceiling: float) -> Hit:
        """A cue has the last word, even one taken back: the model knows no tense or negation."""
        if topic in self.hits:
            return self.cue(topic)
        if self.log_odds[topic] < _DOUBT_LOG_ODDS:
            return _NOTHING
        return Hit(min(probability(self.log_odds[topic]), model_ceiling), "")


# The reflexes are cued one after another with the same text, so one entry is enough.
@lru_cache(maxsize=1)
def hear(text: str) -> Heard:
    return read(text, _MODEL)


def read(text: str, model: Model) -> Heard:
    whole = split(text)
    first, *rest = in_passages(whole)
    english = sum(map(COMMON["en"].__contains__, whole.words))
    heard = Heard(whole.words, PHRASES.hits(first), model.log_odds(first.words))
    for passage in rest:
        for topic, hits in PHRASES.hits(passage).items():
            heard.hits.setdefault(topic, []).extend(hits)
        for head, score in model.log_odds(passage.words).items():
            heard.log_odds[head] = max(heard.log_odds[head], score)
    if english < _ENGLISH_SHARE * len(whole.words):
        heard.log_odds = dict.fromkeys(heard.log_odds, _UNREAD)
    return heard
