"""Which of the given figures the agent meant, judged from the words around its own."""

from collections import Counter
from itertools import dropwhile, takewhile

from supafone_sidecar.reflexes.figures.evidence import Evidence
from supafone_sidecar.reflexes.figures.sheet import Sheet
from supafone_sidecar.text.figures.figure import Figure, Given, Mismatch
from supafone_sidecar.text.figures.vocabulary import MONEY_FIELDS, SUMS, words
from supafone_sidecar.text.words import is_grammar, stem, stems

DOUBT = 0.4
"""For a figure that is on no record, where nothing on record is surely the same thing."""

_NEAR, _TURN_CHARS, _MOST_NAMES = 160, 2000, 400
# With these, a result's key still names the same thing as the argument's: time, confirmed_time.
_OUTCOMES = words(
    """confirmed booked scheduled actual new charged refunded paid approved appointment start
    reservation booking final"""
)
_ANY_KEY = stems("date time at on day")
_VERBS = words("is are be costs cost runs run es son cuesta est coûte ist kostet é custa")
_LINKS = _VERBS | words("will would just only about around usually normally you de")
_DEFINITE = words("the your this that these those each el la su le votre der die das ihr o seu sua")
_OF_ANY_PRICE = MONEY_FIELDS | SUMS | words("new current final full")


def mismatch(said: Figure, evidence: Evidence, ranked: list[Given], confidence: float) -> Mismatch:
    """Against the first of `ranked` that is in the row, and under the key, that the agent named."""
    meant = in_named_rows(said, evidence, ranked)
    for word in [*reversed(said.before[-6:]), *said.after[:3]]:
        if len(word) > 3:
            meant = [one for one in meant if stem(word) in stems(one.field)] or meant
    # "The economy fare" is `economy`, and not `basic_economy`.
    spoken = stems(" ".join(said.before + said.after[:3]))
    meant = [one for one in meant if stems(one.field.rpartition("/")[2]) <= spoken] or meant
    # A figure that the turn gives correctly elsewhere is seldom the one that it got wrong.
    quoted = {x for other in evidence.figures if other.kind == said.kind for x in other.values}
    unquoted = [one for one in meant if one.value not in quoted]
    is_only = bool(unquoted) and len({one.value for one in meant}) == 1
    return Mismatch(said, (unquoted or meant)[0], confidence, is_only)


def is_named(said: Figure, given: Given) -> bool:
    """Whether the agent says every word of the key: "your contract ends on" for `contract_end`."""
    key = stems(given.field.rpartition("/")[2]) - _ANY_KEY
    return bool(key) and key <= set(map(stem, said.before))


def is_anchored(said: Figure, evidence: Evidence, given: Given) -> bool:
    """Whether the words near the figure hold a name or another figure from the same result."""
    nearby = evidence.text[max(0, said.end - _NEAR) : said.end + _NEAR]
    others = {
        (figure.kind, value)
        for figure in evidence.figures
        if figure is not said and figure.kind != "number" and abs(figure.end - said.end) < _NEAR
        for value in figure.values
    }
    return any(
        any(name.lower() in nearby for _, name in sheet.names[:_MOST_NAMES])
        or any((one.kind, one.value) in others for one in sheet.figures)
        for sheet in evidence.sheets
        if sheet.source == given.source
    )


def is_for_another_thing(said: Figure, evidence: Evidence) -> bool:
    """In "a gutter clean is $90", the subject is something that the record never mentions."""
    lead = list(dropwhile(_LINKS.__contains__, reversed(said.before)))
    if _VERBS.isdisjoint(said.before[len(lead) :]):
        return False
    subject = list(takewhile(lambda word: word.isalpha() and not is_grammar(word), lead[:4]))
    named = {stem(word) for word in subject if word not in _OF_ANY_PRICE}
    unknown = named - evidence.record_stems
    # "The ticket" and "your ride" point back at the thing in hand, whatever the record calls it.
    points_back = not _DEFINITE.isdisjoint(lead[len(subject) : len(subject) + 1])
    return len(unknown) > points_back and len(unknown) * 2 > len(named)


def in_named_rows(said: Figure, evidence: Evidence, given: list[Given]) -> list[Given]:
    """Those in the rows that the agent's words point at most; all, if they point at none."""
    if len({one.row for one in given}) < 2:
        return given
    earlier = [turn.text[:_TURN_CHARS].lower() for turn in evidence.call.turns.recent("agent", 8)]
    texts = [evidence.text[max(0, said.end - _NEAR) : said.end + _NEAR], *earlier]
    near: dict[tuple[str, int | str], int] = {
        (figure.kind, value): 10 if figure.end < said.end else 9
        for figure in evidence.figures
        if abs(figure.end - said.end) < _NEAR and figure.kind != "number"
        for value in figure.values
    }
    rows: Counter[int] = Counter()
    sources = {one.source for one in given}
    for sheet in [sheet for sheet in evidence.sheets if sheet.source in sources][:4]:
        for row, name in sheet.names[:_MOST_NAMES]:
            lowered = name.lower()
            rows[row] += next((9 - n for n, text in enumerate(texts) if lowered in text), 0)
        for one in sheet.figures:
            rows[one.row] += near.get((one.kind, one.value), 0)
    best = max(rows[one.row] for one in given)
    return [one for one in given if rows[one.row] == best]


def changed_by_write(said: Figure, evidence: Evidence) -> Mismatch | None:
    """The caller asked for three, the booking came back for half past, and the agent says three."""
    use = evidence.uses[0] if evidence.uses else None
    if use is None or not use.writes or use.state != "succeeded" or evidence.age(use):
        return None
    asked = Sheet(use.arguments, "", 0).figures
    keys = {_key(one) for one in asked if one.kind == said.kind and one.value in said.values}
    given = [one for one in evidence.given(said.kind) if one.source == use.result_event]
    changed = [one for one in given if _key(one) in keys and not one.zoned]
    if len(changed) != 1 or any(one.value in said.values for one in given):
        return None
    if said.kind == "amount" and any(changed[0].value == x * 100 for x in said.numbers):
        return None
    is_said_too = any(changed[0].value in other.values for other in evidence.figures)
    return None if is_said_too else Mismatch(said, changed[0], 0.9, True)


def _key(given: Given) -> frozenset[str]:
    return frozenset(given.field.rpartition("/")[2].split()) - _OUTCOMES
