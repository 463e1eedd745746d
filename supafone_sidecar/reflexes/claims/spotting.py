"""Find the claims in what the agent says: the places where it words a deed as done."""

from dataclasses import dataclass

from supafone_sidecar.core.tool_words import Action
from supafone_sidecar.reflexes.claims.features import Clause, clause_at, features, opener
from supafone_sidecar.reflexes.claims.lexicon import ANCHORS, Lexicon, likeliest

# However long the text, only its first and last anchors are weighed.
_ANCHORS_WEIGHED = 120
_FAINT = -3.0
_SUBJECT_WORDS = 9


@dataclass(slots=True, frozen=True)
class Claim:
    score: float
    """The log odds, from the words alone, that this says a deed is done."""
    word: str
    action: Action
    thing: str
    """The word for what it was done to, if one is known."""
    things: frozenset[str]
    words: list[str]
    """Its sentence."""
    lexicon: Lexicon
    own: bool
    """The agent has just done it ("I've booked", "is now booked"), as opposed to found it so."""
    again: bool
    """It is told as old news: "already", "still"."""
    implied: bool
    """No deed is named: "your cab is on its way"."""
    open_ended: bool
    """The text stops where "once you confirm" could yet follow."""


def spot(words: list[str], start: int = 0) -> list[Claim]:
    """The claims whose anchors are at `start` or later, including faint ones."""
    if ANCHORS.keys().isdisjoint(words):
        return []
    places = [at for at in range(start, len(words)) if words[at] in ANCHORS]
    if len(places) > _ANCHORS_WEIGHED:
        places = places[: _ANCHORS_WEIGHED // 2] + places[-_ANCHORS_WEIGHED // 2 :]
    claims = []
    for at in places:
        lexicon = likeliest(ANCHORS[words[at]], words[max(0, at - 8) : at + 6])
        clause = clause_at(words, at, lexicon)
        if "not" in clause.group:
            continue
        score = _score(words, at, lexicon, clause)
        if score > _FAINT:
            claims.append(_claim(score, words, at, lexicon, clause))
    return claims


def _score(words: list[str], at: int, lexicon: Lexicon, clause: Clause) -> float:
    if lexicon.anchors[words[at]][0] == "hint" or "question" in features(
        words, at, lexicon, clause
    ):
        return -9.0
    is_stated = {"have", "is", "was", "we", "weve", "its"} & set(clause.group)
    is_unreal = "may" in clause.group or opener(clause) in ("if", "want", "which")
    return 2.5 if is_stated and not is_unreal else -9.0


def _claim(score: float, words: list[str], at: int, lexicon: Lexicon, clause: Clause) -> Claim:
    word, cues = words[at], lexicon.cues
    table, action = lexicon.anchors[word]
    is_active = "we" in clause.group or "weve" in clause.group
    before = words[max(clause.start, at - _SUBJECT_WORDS) : at]
    after = words[at + 1 : min(clause.end, at + 6)]
    if "done" in clause.left[1:]:
        # What stands before an earlier anchor is that claim's subject.
        before = before[-clause.left.index("done", 1) :] if "and" in clause.left else before
    near = after + before if is_active else before + after
    if word == "successfully" and after and after[0] in lexicon.anchors:
        action = lexicon.anchors[after[0]][1]
    if not action:
        named = (lexicon.deeds[each] for each in near if each in lexicon.deeds)
        # "The booking is done" may tell of any write to a booking; "the refund" only of a refund.
        action = next(named, "")
        action = "" if action == "book" and word not in _MAKES else action
        if word.startswith("transf") and not cues["people"].isdisjoint(after):
            action = "handoff"
    thing = next((each for each in near if each in lexicon.things), "")
    sentence = words[clause.start : clause.end]
    is_perfect = is_active or "been" in clause.group or "was" in clause.group
    return Claim(
        score,
        word,
        action,
        thing,
        frozenset([lexicon.things[thing]] if thing else []),
        sentence,
        lexicon,
        own=is_active or table == "outcome" or not cues["own"].isdisjoint(before[-3:] + after),
        again=not cues["again"].isdisjoint(before + after[:2]),
        implied=table == "hint",
        open_ended=not is_perfect and not clause.closer and not clause.right,
    )


_MAKES = frozenset({"made"})
