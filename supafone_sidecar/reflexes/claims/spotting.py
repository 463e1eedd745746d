"""Find the claims in what the agent says: the places where it words a deed as done."""

from dataclasses import dataclass
from itertools import pairwise, repeat
from pathlib import Path

import orjson

from supafone_sidecar.core.tool_words import Action
from supafone_sidecar.reflexes.claims.features import Clause, anchored, features
from supafone_sidecar.reflexes.claims.lexicon import UNLISTED, Lexicon, is_id

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_WEIGHTS: dict[str, float] = orjson.loads(WEIGHTS_FILE.read_bytes())
_FAINT = -2.8
_SUBJECT_WORDS = 9
_OFFERS_HELP = frozenset("need have want like anything theres there".split())
_JOINTS = frozenset({",", "and", "if", "which"})


@dataclass(slots=True, frozen=True)
class Claim:
    score: float
    """The log odds, from the words alone, that this says a deed is done."""
    word: str
    action: Action
    deed: str
    """The word that gave the action: the anchor, or "refund" in "the refund is done"."""
    thing: str
    """The word for what it was done to, if one is known."""
    things: frozenset[str]
    is_of_a_booking: bool
    words: list[str]
    """Its sentence."""
    about: list[str]
    """The part of its sentence that may say which record: the subject, or else what follows."""
    phrase: list[str]
    """Its own clause, without those joined to it."""
    lexicon: Lexicon
    by_agent: bool
    """ "I've booked"."""
    own: bool
    """The agent has just done it ("I've booked", "is now booked"), as opposed to found it so."""
    perfect: bool
    """ "Has been booked"."""
    past: bool
    """ "Was booked"."""
    again: bool
    """It is told as old news: "already", "still"."""
    implied: bool
    """No deed is named: "your cab is on its way"."""
    open_ended: bool
    """The text stops where "once you confirm" could yet follow."""
    unfinished: bool
    """The text stops before saying what was done: "I was able", "I have confirmed your"."""


def spot(words: list[str], start: int = 0) -> list[Claim]:
    """The claims whose anchors are at `start` or later, including faint ones."""
    claims = []
    for at, lexicon, clause in anchored(words, start):
        score = sum(map(_WEIGHTS.get, features(words, at, lexicon, clause), repeat(0.0)))
        if score > _FAINT and not _is_no_news(words, at, lexicon, clause):
            claims.append(claim_at(score, words, at, lexicon, clause))
    return claims


def _is_no_news(words: list[str], at: int, lexicon: Lexicon, clause: Clause) -> bool:
    """ "No changes have been made", and "after it is inspected, the money is sent back"."""
    if at and words[at - 1] in ("almost", "nearly"):
        return True
    if lexicon.language != "en" or not clause.group:
        return False
    noun = at - len(clause.group) - 1
    if noun > clause.start and words[noun - 1] == "no":
        return words[noun] in lexicon.deeds or words[noun] in lexicon.things
    if clause.group in (["is"], ["its"]) and not _is_unconditional(words, at, clause):
        return True
    is_a_rule = words[clause.start] in ("once", "after", "when") and clause.left[0] == "is"
    return is_a_rule and "is" in clause.left[1:]


def _is_unconditional(words: list[str], at: int, clause: Clause) -> bool:
    """Unlike "it's waived if you go ahead", "say yes and it's sent" or "sounds like it's done"."""
    before, after = words[clause.start : at], words[at + 1 : at + 5]
    # With no full stop, "it's booked if you need anything else" is two sentences.
    if after[:1] in (["if"], ["unless"]) and "," in before and _OFFERS_HELP.isdisjoint(after):
        return False
    return not ({"say", "and"} <= {*before[-6:]} or ("sounds", "like") in pairwise(before[-5:]))


def claim_at(score: float, words: list[str], at: int, lexicon: Lexicon, clause: Clause) -> Claim:
    word, cues, group = words[at], lexicon.cues, clause.group
    is_active = "we" in group or "weve" in group or words[max(0, at - 2) : at] == ["ahead", "and"]
    reach = _SUBJECT_WORDS
    if "and" in clause.left and "done" in clause.left[clause.left.index("and") :]:
        # What stands before an earlier anchor is that claim's subject.
        reach = min(reach, clause.left.index("and"))
    before = words[max(clause.start, at - reach) : at]
    about = words[clause.start : at] if reach == _SUBJECT_WORDS else before
    if is_active or not any(map(is_id, about)):
        about = words[at + 1 : clause.end]
    after = words[at + 1 : min(clause.end, at + 6)]
    near = after + before if is_active else before + after
    action, deed = _action(
        word, before, after, after if is_active or word == "see" else before, lexicon
    )
    thing = next((each for each in near if each in lexicon.things), "")
    is_own = (
        is_active or clause.table == "outcome" or not cues["own"].isdisjoint(before[-3:] + after)
    )
    awaits_object = clause.table != "done" or (is_active and not action)
    return Claim(
        score,
        word,
        action,
        deed,
        thing,
        frozenset([lexicon.things[thing]] if thing else []),
        is_of_a_booking=any(lexicon.deeds.get(each) == "book" for each in near),
        words=words[clause.start : clause.end],
        about=about,
        phrase=_phrase(words, at, clause),
        lexicon=lexicon,
        by_agent=is_active,
        own=is_own,
        perfect="been" in group,
        past="was" in group and not is_own and lexicon.language == "en",
        again=not cues["again"].isdisjoint(before + after[:2]) or _is_taken_as_read(before),
        implied=clause.table == "hint",
        unfinished=awaits_object and not clause.closer and len(clause.right) < 3,
        open_ended=not (is_active or "been" in group or clause.closer or clause.right),
    )


def _phrase(words: list[str], at: int, clause: Clause) -> list[str]:
    back, on = (
        next((n for n, role in enumerate(side) if role in _JOINTS), len(side))
        for side in (clause.left, clause.right)
    )
    return words[at - back : at + 1 + on]


def _is_taken_as_read(before: list[str]) -> bool:
    """ "Now that the return is done" and "with both orders cancelled" lead on to something else."""
    if before[:1] == ["with"] and len(before) < 5:
        return "," not in before
    return "that" in before and "," not in before and ("now", "that") in pairwise(before)


def _action(
    word: str, before: list[str], after: list[str], subject: list[str], lexicon: Lexicon
) -> tuple[Action, str]:
    """What was done, and the word that says so."""
    anchors, deeds = lexicon.anchors, lexicon.deeds
    table, action = anchors.get(word, UNLISTED)
    if table == "outcome":
        # "Successfully cancelled", "cancelled successfully", "able to cancel".
        for each in (*after[:1], *before[-3:][::-1], *after[1:3]):
            if each in anchors and anchors[each][0] == "done":
                word, action = each, anchors[each][1]
                break
            if each in after and each in lexicon.verbs:
                word, action, subject = each, lexicon.verbs[each], after
                break
    if word.startswith("transf") and ("you" in after[:1] or lexicon.cues["people"] & set(after)):
        return "handoff", word
    if action in ("", "book", "record", "send"):
        at = next((at for at, each in enumerate(subject) if each in deeds), None)
        while at is not None and at + 1 < len(subject) and subject[at + 1] in deeds:
            at += 1
        # "The booking is done" may tell of any write to a booking; "the refund" only of a refund.
        if at is not None and (named := deeds[subject[at]]) != "book":
            # To report or dispute a charge pays nothing.
            if action == "record" and named == "pay" and word not in lexicon.cues["handed_in"]:
                return action, word
            if not action or named in ("change", "cancel", "refund", "pay"):
                return named, subject[at]
        elif at is not None and word in ("made", "placed", "created"):
            return "book", word
    return action, word
