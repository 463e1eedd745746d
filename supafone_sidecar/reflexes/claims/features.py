"""What the classifier sees around one anchor. Training and the reflex share this file.

Everything is local to the anchor, so it needs no punctuation and no end of turn. Function words
are seen by role, so that what is learned from "has been booked" carries over to "has been waived".
"""

from collections.abc import Iterator
from dataclasses import dataclass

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
_BEFORE_UNLISTED = frozenset({"been", "ive", "weve", "successfully"})
_MAY_ANCHOR = _BEFORE_UNLISTED | ANCHORS.keys()
_MARKS = {mark: mark for mark in ",:¿"}
_VERB_GROUP = frozenset("not may have had been is was we weve its adverb object you".split())
_FINITE = frozenset("may have had is was weve its do".split())


@dataclass(slots=True)
class Clause:
    """An anchor and its sentence, as far as is looked."""

    table: str
    """The kind of anchor: `done`, `outcome` or `hint`."""
    start: int
    end: int
    left: list[str]
    """The role of each word before the anchor, nearest first."""
    right: list[str]
    group: list[str]
    """The auxiliaries that lead up to the anchor, nearest first: ["been", "not", "have"]."""
    closer: str
    """The mark that ends the sentence, if it is in sight."""


def anchored(words: list[str], start: int = 0) -> Iterator[tuple[int, Lexicon, Clause]]:
    """Each anchor from `start` on, but for those that are plainly denied."""
    if _MAY_ANCHOR.isdisjoint(words):
        return
    places = [at for at, word in enumerate(words) if word in ANCHORS and at >= start]
    if not _BEFORE_UNLISTED.isdisjoint(words):
        places = sorted(places + _unlisted(words, start))
    if len(places) > 2 * _AT_EACH_END:
        places = places[:_AT_EACH_END] + places[-_AT_EACH_END:]
    for at in places:
        lexicon = likeliest(ANCHORS.get(words[at], _ENGLISH), words[max(0, at - 8) : at + 6])
        needs = lexicon.only_after.get(words[at])
        if needs is None or not needs.isdisjoint(words[max(0, at - 2) : at]):
            clause = _clause_at(words, at, lexicon)
            if not _is_denied(clause.group):
                yield at, lexicon, clause


def _unlisted(words: list[str], start: int) -> list[int]:
    """No list holds every business's verbs, so any "has been …ed" or "I've …ed" is weighed too."""
    return [
        at
        for at in range(max(1, start), len(words))
        if words[at - 1] in _BEFORE_UNLISTED and words[at][-2:] == "ed" and words[at] not in ANCHORS
    ]


def _is_denied(group: list[str]) -> bool:
    """ "Has not been" and "I never" are; in "no it's booked", the "no" is another clause's."""
    if "not" not in group:
        return False
    return {"we", "weve", "its"}.isdisjoint(group[: group.index("not")])


def _clause_at(words: list[str], at: int, lexicon: Lexicon) -> Clause:
    start, floor = at, max(0, at - _LEFT)
    while start > floor and words[start - 1] not in SENTENCE_ENDS:
        start -= 1
    end, ceiling = at + 1, min(len(words), at + 1 + _RIGHT)
    while end < ceiling and words[end] not in SENTENCE_ENDS:
        end += 1
    roles, things, deeds, anchors = lexicon.roles, lexicon.things, lexicon.deeds, lexicon.anchors
    seen = [
        roles.get(word)
        or _MARKS.get(word)
        or ("thing" if word in deeds or word in things else "done" if word in anchors else "_")
        for word in words[start:end]
    ]
    left = seen[: at - start][::-1]
    group = []
    for role in left:
        if role not in _VERB_GROUP:
            break
        if role != "adverb":
            group.append(role)
    closer = words[end] if end < len(words) and words[end] in SENTENCE_ENDS else ""
    table = anchors.get(words[at], UNLISTED)[0]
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
    l1, l2, l3 = (*before[:3], "^", "^", "^")[:3]
    r1, r2 = (*words[at + 1 : min(clause.end, at + 3)], "$", "$")[:2]
    next_role = right[0] if right else "$"
    group = " ".join(clause.group[:3])
    frame = [role for role in left if role not in ("_", "adverb", "thing", "done")]
    frame += ("^", "^", "^", "^")
    found = [
        sort,
        f"w {word}",
        f"wg {word} {group}",
        f"wl {word} {l1}",
        f"wll {word} {l1} {l2}",
        f"wr {word} {r1}",
        f"wrr {word} {r1} {r2}",
        f"g {sort} {group}",
        f"gr {sort} {group} {next_role}",
        f"l {sort} {l1}",
        f"ll {sort} {l1} {l2}",
        f"lll {sort} {l1} {l2} {l3}",
        f"r {sort} {r1}",
        f"rr {sort} {r1} {r2}",
        f"rc {sort} {' '.join(right[:2])}",
        f"f1 {sort} {frame[0]}",
        f"f2 {sort} {frame[0]} {frame[1]}",
        f"f3 {sort} {frame[0]} {frame[1]} {frame[2]}",
        f"f4 {sort} {frame[0]} {frame[1]} {frame[2]} {frame[3]}",
        f"o {lexicon.language} {_opener(clause)}",
    ]
    found += [f"b {near}" for near in before[:6]]
    found += [f"a {near}" for near in words[at + 1 : min(clause.end, at + 5)]]
    if table != "done":
        found += [f"wa {word} {near}" for near in words[at + 1 : min(clause.end, at + 4)]]
        found += [f"wb {word} {near}" for near in before[:6]]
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


_LEXICAL = frozenset("w wg wl wll wr wrr wa wb l ll lll r rr a b".split())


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
