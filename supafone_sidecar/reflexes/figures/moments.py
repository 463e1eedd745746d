"""Judge a time, a date or a day of the week."""

import re
from itertools import pairwise

from supafone_sidecar.reflexes.figures.evidence import Evidence, field_words
from supafone_sidecar.reflexes.figures.referent import (
    DOUBT,
    changed_by_write,
    is_for_another_thing,
    is_named,
    mismatch,
)
from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.clock import NOON
from supafone_sidecar.text.figures.figure import Figure, Given, Mismatch
from supafone_sidecar.text.words import stem

# When a record was made is not something that an agent quotes.
_BOOKKEEPING = v.words("created updated modified timestamp generated fetched requested dob birth")
# Opening hours, deadlines and the like come from the business, unless a field says otherwise.
_OTHER_MOMENTS = v.words(
    """open opens opening close closes closed closing hours until till before after by between
    through cutoff deadline today today's current currently now born birth expires later earlier"""
)
_MADE = v.words("placed created opened made ordered")
# "It should arrive by Friday" quotes an estimate, unlike "cancel by Friday".
_EXPECTED = ("/eta", "estimat", "expected")
_REFUSALS = v.words("unavailable taken full isn't not no wasn't aren't nothing don't can't")
_ZONES = v.words("pacific mountain central eastern your gmt utc")
_RANGES = v.words("open close start end from to until earliest latest hour window")
_RELATIVE = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|next|week|weekend|month|days?|nights?|\d+(?:st|nd|rd|th)"
    rf"|{'|'.join(v.WEEKDAYS)}|mañana|demain|morgen|amanhã|hoy|heute|hoje)\b",
    re.I,
)
_VAGUE_TIME = re.compile(r"\b(?:later|earlier|hours?|minutes|morning|afternoon|evening)\b", re.I)
_ANY_TIME = re.compile(
    rb':\d\d(?<=\d:\d\d)|m\b(?<=[\d ][ap]m)|m\b(?<=[ap]\.m)|clock|noon|night|"minute"'
)
_FRESH_TURNS, _FEW = 2, 4


def judge_moment(said: Figure, evidence: Evidence) -> Mismatch | None:
    if not _REFUSALS.isdisjoint(said.after[:3] + said.before[-4:]):
        return None
    if said.kind == "time" and said.span:
        return _judge_window(said, evidence) if said.span == "from" else None
    if evidence.quotes(_needles(said)):
        return None
    if said.kind == "time" and not evidence.may_give(_ANY_TIME):
        return None
    # The caller's own words stand, unless a write has just answered them.
    is_answered = (
        bool(evidence.uses) and evidence.uses[0].writes and not evidence.age(evidence.uses[0])
    )
    if not is_answered and any(said.text in it.lower() for it in evidence.caller_statements[:6]):
        return None
    given = evidence.given(said.kind)
    if not given or evidence.hides(said.kind) or any(_agrees(said, one) for one in given):
        return None
    low, high = sorted((said.numbers[0], int(said.other_end[0]))) if said.span else (1, 0)
    if "between" in said.before[-6:] and any(low <= int(one.value) <= high for one in given):
        return None
    if moved := changed_by_write(said, evidence):
        return moved
    rivals = [one for one in given if not _is_bookkeeping(one)]
    if not _MADE.isdisjoint(said.before[-3:]) and "was" in said.before and said.kind == "date":
        rivals += [one for one in given if "created" in one.field]
    if other := _OTHER_MOMENTS.intersection(said.before[-4:]):
        stems = {stem(word) for word in other if len(word) > 3}
        stems.update(_EXPECTED if "by" in other and "should" in said.before else ())
        rivals = [one for one in rivals if any(each in one.field for each in stems)]
    if not rivals or _is_known(said, evidence, rivals):
        return None
    age = min(one.age for one in rivals)
    rivals = [one for one in rivals if one.age == age]
    if _caller_moved_on(said, evidence, rivals[0]):
        return None
    rivals.sort(key=lambda one: min(abs(int(one.value) - value) for value in said.numbers))
    confidence = 0.85 if age == 0 else 0.65 if age <= _FRESH_TURNS else DOUBT
    if confidence < 0.65 and any(is_named(said, one) for one in rivals):
        confidence = 0.65
    found = mismatch(said, evidence, rivals, confidence)
    if not _is_same_thing(found, evidence, rivals):
        found.confidence, found.is_only = DOUBT, False
    return found


def _is_same_thing(found: Mismatch, evidence: Evidence, rivals: list[Given]) -> bool:
    said = found.said
    in_turn = {figure.values for figure in evidence.figures if figure.kind == said.kind}
    quoted = {value for values in in_turn for value in values}
    # Beside the record's own date, another is the day after, a deadline or today.
    if all(one.value in quoted for one in rivals):
        return False
    if is_named(said, found.right):
        return True
    if said.kind == "date" and len(in_turn) > 1 and not said.span:
        return False
    if len(in_turn) > _FEW or (found.right.age and is_for_another_thing(said, evidence)):
        return False
    return found.is_only or found.right.age == 0 or len({one.field for one in rivals}) == 1


def _judge_window(said: Figure, evidence: Evidence) -> Mismatch | None:
    """A range is true if it holds a time on record, or lies within a range on record."""
    spans = [(low, int(high)) for low in said.numbers for high in said.other_end]
    spans = [(low, high) for low, high in spans if 0 < high - low <= NOON]
    stated = (f for f in evidence.callers + evidence.instructed if f.span == "from")
    if not spans or any((f.values[0], f.other_end[0]) in spans for f in stated):
        return None
    given = [one for one in evidence.given("time") if not _is_bookkeeping(one)]
    if evidence.hides("time") or any(one.zoned for one in given):
        return None
    ends = [one for one in given if _RANGES & field_words(one)]
    windows = [
        (start, end)
        for start, end in pairwise(ends)
        if start.row == end.row and int(start.value) < int(end.value)
    ]
    for low, high in spans:
        if any(int(start.value) <= low and high <= int(end.value) for start, end in windows):
            return None
        if any(low <= int(one.value) <= high for one in given if not windows or one not in ends):
            return None
    other = _OTHER_MOMENTS.intersection(said.before[-5:]) - {"between", "today"}
    windows = [it for it in windows if all(word[:4] in it[0].field for word in other)]
    if not windows:
        return None
    start, end = windows[0]
    is_sure = start.age == 0 or (start.age <= _FRESH_TURNS and len(windows) == 1)
    return Mismatch(said, start, 0.8 if is_sure else DOUBT, is_sure and len(windows) == 1, end)


def _is_bookkeeping(given: Given) -> bool:
    return not _BOOKKEEPING.isdisjoint(given.field.replace("/", " ").split())


def _needles(said: Figure) -> list[bytes]:
    if said.kind == "weekday":
        return [said.text.encode()]
    if said.kind == "time":
        return [b"%s%02d:%02d" % (x, *divmod(n, 60)) for n in said.numbers for x in (b'"', b"t")]
    return [b"-%02d-%02d" % divmod(value, 100) for value in said.numbers]


def _agrees(said: Figure, given: Given) -> bool:
    known = int(given.value)
    is_zoned = given.zoned or not _ZONES.isdisjoint(said.after[:1])
    for value in said.numbers:
        if said.kind == "time":
            is_rough = not v.ROUGHLY.isdisjoint(said.before[-1:]) and said.before[-2:-1] != ["how"]
            if abs(value - known) <= 15 * is_rough or (is_zoned and (value - known) % 60 == 0):
                return True
        elif said.kind == "date" and min(value, known) < 100:
            if value % 100 == known % 100:
                return True
        elif value == known or (given.zoned and abs(value - known) in (1, 6)):
            return True
    return False


def _is_known(said: Figure, evidence: Evidence, rivals: list[Given]) -> bool:
    values = set(said.numbers)
    if any(one.kind == said.kind and _agrees(said, one) for one in evidence.arguments):
        return True
    for figure in evidence.callers + evidence.instructed:
        if figure.kind == said.kind and not values.isdisjoint(figure.values):
            return True
    for figure in evidence.callers:
        heard = {n % 100 if figure.kind == "date" else n // 100 for n in figure.numbers}
        if said.kind == "date" and figure.kind in ("date", "number"):
            if any(value % 100 in heard for value in values):
                return True
        elif said.kind == "time" and figure.kind == "number":
            clocks = {n * 60 if n < 25 else n // 100 * 60 + n % 100 for n in heard}
            if any((clock - value) % 720 == 0 for clock in clocks for value in values):
                return True
    ends = [int(one.value) for one in rivals if _RANGES & field_words(one)]
    if len(set(ends)) > 1 and any(min(ends) < value < max(ends) for value in values):
        is_offer = not {"at", "on"}.isdisjoint(said.before[-2:]) or said.kind == "weekday"
        if is_offer and len(ends) == 2:
            return True
    return _is_offset(said, evidence, rivals)


def _is_offset(said: Figure, evidence: Evidence, rivals: list[Given]) -> bool:
    """A known moment moved by a known span: "fifteen minutes early", a stay of three nights."""
    sizes = {"minute": 1, "hour": 60, "duration": 1} if said.kind == "time" else {}
    sizes = sizes or {"day": 1, "night": 1, "week": 7, "length": 1}
    spans = {
        figure.numbers[0] * size // 100
        for figure in evidence.figures + evidence.callers[:8]
        for unit, size in sizes.items()
        if figure.kind == "number" and any(unit in word for word in figure.after[:2])
    }
    for one in evidence.given("number")[:200]:
        spans.update(
            int(one.value) * size // 100 for unit, size in sizes.items() if unit in one.field
        )
    if "an hour" in evidence.text:
        spans.update((30, 60))
    if said.kind == "date" and "am" in said.before[-3:]:
        spans.add(1)  # An overnight journey ends on the next day.
    period = {"time": 1440, "weekday": 7}.get(said.kind, 365)
    gaps = {
        (_ordinal(value, said) - _ordinal(int(one.value), said)) % period
        for value in said.numbers
        for one in rivals[:40]
    }
    return any(span % period in gaps or -span % period in gaps for span in spans)


def _ordinal(value: int, said: Figure) -> int:
    if said.kind != "date":
        return value
    month, day = divmod(value, 100)
    return sum((31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)[: max(0, month - 1)]) + day


def _caller_moved_on(said: Figure, evidence: Evidence, rival: Given) -> bool:
    """After "make it next Friday", the agent's date is its reading of that, not a quotation."""
    wording = _VAGUE_TIME if said.kind == "time" else _RELATIVE
    is_fact = rival.source == evidence.call.start_event
    since = evidence.caller_statements[: 3 if is_fact else rival.age]
    if said.kind == "weekday":
        since = [text for text in since if "?" not in text]
    return any(wording.search(text) for text in since)
