"""Claims with no verb for the classifier to stand on: "it now has two", "Status: Cancelled"."""

from itertools import pairwise

from supafone_sidecar.reflexes.claims.features import Clause, clause_at, is_question
from supafone_sidecar.reflexes.claims.lexicon import LEXICONS, is_id
from supafone_sidecar.reflexes.claims.spotting import Claim, claim_at

_ENGLISH = LEXICONS["en"]
_MARKERS = frozenset({"now", "effective", "let", ":"})
_UNSURE = frozenset({"not", "may", "if", "want", "which", "said", "do"})
_STATUSES = frozenset(
    word for word, (table, action) in _ENGLISH.anchors.items() if table == "done" and action
)
_IS = frozenset("is are its thats youre".split())
# What follows "now has" when the news is a setback or a choice.
_NO_GAIN = frozenset("no to only two three several options choice delay wait problem error".split())
_SCORE, _WORDS = 1.6, 400


def new_state(words: list[str]) -> Claim | None:
    if _MARKERS.isdisjoint(words):
        return None
    for at, word in enumerate(words[:_WORDS]):
        if word in _MARKERS and _is_worded_so(
            words[max(0, at - 7) : at], word, words[at + 1 : at + 6]
        ):
            at += word == ":"
            clause = clause_at(words, at, _ENGLISH)
            if _is_stated(clause):
                return claim_at(_SCORE, words, at, _ENGLISH, clause)
    return None


def _is_worded_so(before: list[str], word: str, after: list[str]) -> bool:
    if not before:
        return False
    if word == ":":
        is_label = before[-1] == "status" or is_id(before[-1])
        is_last = after[1:2] in ([], ["."])
        return is_label and is_last and bool(after) and after[0] in _STATUSES
    if word == "effective":
        return before[-1] in _IS and after[:1] in (["immediately"], ["today"], ["now"])
    if word == "let":
        return before[-1] in ("ive", "weve", "have") and "know" in after[1:] and after[0] != "you"
    if after[:1] in (["has"], ["have"], ["includes"]):
        return before[-1] not in ("i", "we", "right") and _NO_GAIN.isdisjoint(after[1:3])
    if before[-1] in _IS and after[:2] in (["on"], ["off"], ["on", "."], ["off", "."]):
        return True
    # "It's on your account now."
    return after[:1] in ([], ["."], [","]) and any(
        verb in _IS and place in ("on", "in", "off") and owner == "your"
        for (verb, place), owner in zip(pairwise(before), before[2:], strict=False)
    )


def _is_stated(clause: Clause) -> bool:
    return _UNSURE.isdisjoint(clause.left[:8]) and not is_question(clause)
