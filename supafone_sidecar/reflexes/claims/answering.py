"""Just after a write that has not succeeded, "I've left a message" tells of that write.

Anywhere else such verbs mean too many things for the classifier to stand on them.
"""

from supafone_sidecar.core.state import CallState
from supafone_sidecar.reflexes.claims.features import clause_at, is_question
from supafone_sidecar.reflexes.claims.lexicon import LEXICONS
from supafone_sidecar.reflexes.claims.requests import exchange_start
from supafone_sidecar.reflexes.claims.spotting import Claim, claim_at

_ENGLISH = LEXICONS["en"]
_DEEDS = frozenset(
    "asked used included left given split told handed written informed advised selected".split()
)
# "I've told you", "I've left it as it was" and "I've asked the system" change nothing.
_NO_CHANGE = frozenset("as unchanged alone untouched system again".split())
_SCORE, _WORDS = 0.3, 400


def own_deed(words: list[str], call: CallState) -> Claim | None:
    use = next(call.ledger.recent(1), None)
    if use is None or use.state == "succeeded" or not use.writes or _DEEDS.isdisjoint(words):
        return None
    if use.seq < exchange_start(call):
        return None
    for at, word in enumerate(words[:_WORDS]):
        if word not in _DEEDS:
            continue
        clause = clause_at(words, at, _ENGLISH)
        after = words[at + 1 : min(clause.end, at + 5)]
        is_perfect = clause.group[:1] == ["weve"] or clause.group[:2] == ["have", "we"]
        is_talk = after[:1] == ["you"] and word in ("told", "asked", "informed", "advised")
        is_stated = "if" not in clause.left and not is_question(clause)
        if is_perfect and is_stated and not is_talk and _NO_CHANGE.isdisjoint(after):
            return claim_at(_SCORE, words, at, _ENGLISH, clause)
    return None
