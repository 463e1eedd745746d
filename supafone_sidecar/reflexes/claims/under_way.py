"""Just after the refund has failed, "your refund is being processed" is as false as "is done"."""

from supafone_sidecar.core.state import CallState
from supafone_sidecar.reflexes.claims.features import clause_at, is_question
from supafone_sidecar.reflexes.claims.lexicon import LEXICONS
from supafone_sidecar.reflexes.claims.requests import exchange_start
from supafone_sidecar.reflexes.claims.spotting import Claim, claim_at

_ENGLISH = LEXICONS["en"]
_SCORE, _WORDS = 0.5, 400


def said_to_be_under_way(words: list[str], call: CallState) -> Claim | None:
    """Before a write, or while it runs, the same words are only a promise."""
    use = next(call.ledger.recent(1), None)
    if use is None or use.state != "failed" or not use.writes or "being" not in words[1:_WORDS]:
        return None
    at = words.index("being", 1) + 1
    if at == len(words) or _ENGLISH.anchors.get(words[at], ("",))[0] != "done":
        return None
    clause = clause_at(words, at, _ENGLISH)
    is_stated = clause.group[:2] in (["may", "is"], ["may", "its"]) and "if" not in clause.left
    if not is_stated or is_question(clause) or clause.right[:1] == ["if"]:
        return None
    # "That record is being updated by a colleague" is the reason for the failure.
    if "by" in words[at : at + 2] or use.seq < exchange_start(call):
        return None
    claim = claim_at(_SCORE, words, at, _ENGLISH, clause)
    return claim if claim.action in ("", use.kind.action) else None
