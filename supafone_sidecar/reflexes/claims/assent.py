"""A bare "yes" claims whatever the caller has just asked: "So I'm all set?" "That's right." """

from dataclasses import replace

from supafone_sidecar.core.state import CallState
from supafone_sidecar.reflexes.claims.features import Clause, anchored
from supafone_sidecar.reflexes.claims.lexicon import LEXICONS, SENTENCE_ENDS, Lexicon, split
from supafone_sidecar.reflexes.claims.spotting import Claim, claim_at

_YES = frozenset(word for each in LEXICONS.values() for word in each.cues["affirms"])
_ECHOES = frozenset(
    {
        ("thats", "right"),
        ("thats", "correct"),
        ("it", "is", "."),
        ("it", "did"),
        ("you", "are", "."),
    }
)
_SCORE, _CHARS = 2.0, 400


def assented(words: list[str], call: CallState) -> Claim | None:
    """The caller's question as a claim, if these words of the agent's open by affirming it."""
    if not words or (words[0] not in _YES and _ECHOES.isdisjoint([(*words[:2],), (*words[:3],)])):
        return None
    asked = next(
        (
            turn
            for turn in call.turns.recent(window=4)
            if turn is not call.turn or turn.speaker == "caller"
        ),
        None,
    )
    if asked is None or asked.speaker != "caller":
        return None
    said = split(asked.text[-_CHARS:])
    for at, lexicon, clause in reversed(list(anchored(said, supposed=True))):
        is_last_sentence = SENTENCE_ENDS.isdisjoint(said[clause.end + 1 : -1])
        # "Yes, let me check" answers nothing yet.
        puts_off = any(lexicon.roles.get(word) == "may" for word in words[1:4])
        if is_last_sentence and not puts_off and _asks_if_done(said, at, lexicon, clause):
            claim = claim_at(_SCORE, said, at, lexicon, clause)
            return replace(
                claim,
                own=False,
                past=False,
                implied=False,
                again=False,
                open_ended=False,
                unfinished=False,
            )
    return None


def _asks_if_done(said: list[str], at: int, lexicon: Lexicon, clause: Clause) -> bool:
    if clause.table == "hint" and said[at] not in lexicon.cues["settled"]:
        return False
    if not {"may", "want", "if", "which", "not"}.isdisjoint(clause.left):
        return False
    if clause.group[-1:] in (["we"], ["weve"]) and "is" not in clause.group:
        # "I booked it online" is the caller's own doing.
        return False
    leads = not lexicon.cues["checks"].isdisjoint(said[clause.start : clause.start + 2])
    return leads or clause.closer == "?" or said[at] == "see"
