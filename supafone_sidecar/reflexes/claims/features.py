"""What the classifier sees around one anchor. Training and the reflex share this file.

Everything is local to the anchor, so it needs no punctuation and no end of turn. Function words
are seen by role, so that what is learned from "has been booked" carries over to "has been waived".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

from supafone_sidecar.reflexes.claims.lexicon import (
    ANCHORS,
    LEXICONS,
    SENTENCE_ENDS,
    UNLISTED,
    Lexicon,
    likeliest,
)

_LEFT, _RIGHT = 16, 10
# However long the text, only this many anchors at each end of it are weighed.
_AT_EACH_END = 60
_ENGLISH = (LEXICONS["en"],)
_BEFORE_UNLISTED = frozenset({"been", "ive", "weve", "successfully", "now"})
_MAY_ANCHOR = _BEFORE_UNLISTED | ANCHORS.keys()
# "Will be refunded" and "the updated total".
_NEVER_AFTER = frozenset("be being to get gets the a an any".split())
_ROLES = {
    language: {
        **dict.fromkeys(each.anchors, "done"),
        **dict.fromkeys([*each.things, *each.deeds], "thing"),
        **{mark: mark for mark in ",:¿"},
        **each.roles,
    }
    for language, each in LEXICONS.items()
}
_SUBJECTS = frozenset({"the", "its", "object", "you", "we", "weve"})
_INVERTS = frozenset({"is", "was", "have", "do"})
_CONDITIONS = frozenset("once if when until whether unless sobald wenn falls ob".split())
_STATES_IT = frozenset({"its", "is", "is you", "been have", "been its", "weve", "have we"})
_CONTENT = frozenset({"_", "adverb", "thing", "done"})
_NOUN_PHRASE = _CONTENT | {"the", "object"}
_VERB_GROUP = frozenset("not may have had been is was we weve its adverb object you".split())
_FINITE = frozenset("may have had is was weve its do".split())


@dataclass(slots=True)
class Clause:
    """An anchor and its sentence, as far as is looked."""

    table: str
    """The kind of anchor: `done`, `loose`, `outcome` or `hint`."""
    start: int
    end: int
    left: list[str]
    """The role of each word before the anchor, nearest first."""
    right: list[str]
    group: list[str]
    """The auxiliaries that lead up to the anchor, nearest first: ["been", "not", "have"]."""
    closer: str
    """The mark that ends the sentence, if it is in sight."""


def anchored(
    words: list[str], start: int = 0, supposed: bool = False
) -> Iterator[tuple[int, Lexicon, Clause]]:
    """Each anchor from `start` on, but for those that grammar alone rules out.

    With `supposed`, those in questions and conditions are given too.
    """
    present = _MAY_ANCHOR.intersection(words[max(0, start - 1) :] if start else words)
    if not present:
        return
    places = [at for at, word in enumerate(words) if word in present]
    if len(places) > 2 * _AT_EACH_END:
        places = places[:_AT_EACH_END] + places[-_AT_EACH_END:]
    for place in places:
        for at in (place, place + 1) if words[place] in _BEFORE_UNLISTED else (place,):
            if at < start or not (words[at] in ANCHORS if at == place else _is_unlisted(words, at)):
                continue
            lexicon = likeliest(ANCHORS.get(words[at], _ENGLISH), words[max(0, at - 8) : at + 6])
            needs = lexicon.only_after.get(words[at])
            if needs is not None and needs.isdisjoint(words[max(0, at - 2) : at]):
                continue
            is_participle = lexicon.anchors.get(words[at], UNLISTED)[0] == "done"
            if is_participle and at and words[at - 1] in _NEVER_AFTER and lexicon is _ENGLISH[0]:
                continue
            clause = clause_at(words, at, lexicon)
            if not _is_denied(clause.group) and (
                supposed or not _is_supposed(words, clause, lexicon)
            ):
                yield at, lexicon, clause


def _is_unlisted(words: list[str], at: int) -> bool:
    """No list holds every business's verbs, so any "has been …ed" or "I've …ed" is weighed too."""
    word = words[at] if at < len(words) else ""
    return word[-2:] == "ed" and word not in ANCHORS and word not in _ENGLISH[0].cues["no_deed"]


def _is_denied(group: list[str]) -> bool:
    """ "Has not been" and "I never" are; in "no it's booked", the "no" is another clause's."""
    if "not" not in group:
        return False
    return {"we", "weve", "its"}.isdisjoint(group[: group.index("not")])


def _is_supposed(words: list[str], clause: Clause, lexicon: Lexicon) -> bool:
    """Whether it has one verb, in "once your table is booked" or "is your table booked"."""
    left = clause.left
    verbs = [position for position, role in enumerate(left) if role in _FINITE]
    if not verbs or lexicon.language not in ("en", "de"):
        return False
    at = clause.start + len(left)
    for position, role in enumerate(left[: verbs[1] if len(verbs) > 1 else len(left)]):
        if role in (",", ":", "and", "done"):
            return False
        leads_subject = position > 0 and left[position - 1] in _SUBJECTS
        if leads_subject and role == "if" and words[at - 1 - position] in _CONDITIONS:
            # In "if you like your table is booked", the condition has ended.
            return left[position - 1] != "you"
    is_first = verbs == [len(left) - 1] and (clause.start == 0 or words[clause.start - 1] in ".?")
    return is_first and len(left) > 1 and left[-1] in _INVERTS and left[-2] in _SUBJECTS


def clause_at(words: list[str], at: int, lexicon: Lexicon) -> Clause:
    start, floor = at, max(0, at - _LEFT)
    while start > floor and words[start - 1] not in SENTENCE_ENDS:
        start -= 1
    end, ceiling = at + 1, min(len(words), at + 1 + _RIGHT)
    while end < ceiling and words[end] not in SENTENCE_ENDS:
        end += 1
    seen = list(map(_ROLES[lexicon.language].get, words[start:end], repeat("_")))
    left = seen[: at - start][::-1]
    group: list[str] = []
    for role in left:
        if lexicon.verb_last and role in _NOUN_PHRASE and _FINITE.isdisjoint(group):
            continue
        if role not in _VERB_GROUP:
            break
        if role != "adverb":
            group.append(role)
    closer = words[end] if end < len(words) and words[end] in SENTENCE_ENDS else ""
    table = lexicon.anchors.get(words[at], UNLISTED)[0]
    if table == "done" and words[at].endswith(lexicon.first_person):
        group.append("weve")
    return Clause(table, start, end, left, seen[at - start + 1 :], group, closer)


def features(words: list[str], at: int, lexicon: Lexicon, clause: Clause) -> list[str]:
    word, left, right = words[at], clause.left, clause.right
    table = clause.table
    # Participles share what they learn; any other anchor means something only in its own phrases.
    sort = table if table == "done" else word
    if lexicon.language != "en":
        sort = f"{lexicon.language}:{sort}"
    before = words[clause.start : at][::-1]
    l1, l2 = (*before[:2], "^", "^")[:2]
    r1, r2 = (*words[at + 1 : min(clause.end, at + 3)], "$", "$")[:2]
    next_role = right[0] if right else "$"
    group = " ".join(clause.group[:3])
    frame = [role for role in left if role not in _CONTENT]
    opener = _opener(clause)
    frame += ("^", "^", "^")
    found = [
        sort,
        f"w {word}",
        f"wg {word} {group}",
        f"wr {word} {r1}",
        f"g {sort} {group}",
        f"gr {sort} {group} {next_role}",
        f"l {sort} {l1}",
        f"ll {sort} {l1} {l2}",
        f"r {sort} {r1}",
        f"wrr {word} {r1} {r2}",
        f"rc {sort} {next_role} {right[1] if len(right) > 1 else '_'}",
        f"f1 {sort} {frame[0]}",
        f"f2 {sort} {frame[0]} {frame[1]}",
        f"f3 {sort} {frame[0]} {frame[1]} {frame[2]}",
        f"o {lexicon.language} {opener}",
        f"og {sort} {opener} {group}",
    ]
    found += [f"b {near}" for near in dict.fromkeys(before[:6])]
    after = words[at + 1 : min(clause.end, at + 5)]
    if table == "done":
        found += [f"a {near}" for near in after if near in lexicon.cues["telling"]]
    else:
        found.append(f"wl {word} {l1}")
        found += [f"wa {word} {near}" for near in after]
        found += [f"wb {word} {near}" for near in before[:5]]
    if table == "done" and opener in ("^", ",", "and") and group in _STATES_IT:
        # The plainest wording, which no sum of its parts tells from "once it is booked".
        is_qualified = not lexicon.cues["telling"].isdisjoint(after[:2]) or is_question(clause)
        if not is_qualified and l1 not in ("already", "fully"):
            found += (f"plain {sort}", f"plain {sort} {group}")
    if word not in lexicon.anchors:
        found.append("unlisted")
    if "thing" in left[:8]:
        found.append(f"thing {sort}")
    if is_question(clause):
        found.append(f"question {lexicon.language}")
    return found


def is_lexical(feature: str) -> bool:
    """Whether it names particular words, as opposed to their roles."""
    return feature.partition(" ")[0] in _LEXICAL


_LEXICAL = frozenset("w wg wl wr wrr l ll r b".split())


def _opener(clause: Clause) -> str:
    """What stands before the subject: "if" in "once your table is booked", else mostly nothing."""
    has_verb = False
    for position, role in enumerate(clause.left):
        if role in ("if", "want", "which", "said", "not", "¿", ",", ":", "and"):
            return role
        if role in _FINITE:
            if has_verb and position and clause.left[position - 1] not in _VERB_GROUP:
                return role
            has_verb = True
    return "^"


def is_question(clause: Clause) -> bool:
    """Whether the mark belongs to this clause, and not to "is there anything else?" after it."""
    if "¿" in clause.left:
        return True
    return clause.closer == "?" and not any(
        role in _FINITE or role in (",", "¿", "which") for role in clause.right
    )
