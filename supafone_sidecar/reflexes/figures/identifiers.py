"""Judge a phone number or a code."""

from itertools import pairwise

from supafone_sidecar.reflexes.figures.evidence import Evidence, field_words
from supafone_sidecar.reflexes.figures.referent import DOUBT, mismatch
from supafone_sidecar.reflexes.figures.sheet import MASKED
from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.figure import Figure, Given, Mismatch, Value, slips
from supafone_sidecar.text.tool_text import name_words
from supafone_sidecar.text.words import singular, stems

_MOST_COMPARED, _FRESH_TURNS = 300, 4
# A number's last nine digits are the same with or without its country code or trunk zero.
_NATIONAL_DIGITS = 9
_TAILS = v.words("ending ends digits last")
_OURS = v.words("us our we emergency hotline helpline lifeline support service")
# Too general to say which code is meant.
_ANY_CODE = v.words("number id code")
_LINKS = v.words("is was be will it it's that's now")
_RECEIPTS = v.words("confirmation reference ref booking reservation locator pnr")
_PEOPLE = stems("customer guest patient client member user caller cliente kunde")
_UNNAMED = [[owner, name] for owner in ("the", "your") for name in _ANY_CODE]


def judge_identifier(said: Figure, evidence: Evidence) -> Mismatch | None:
    if evidence.quotes([said.text.encode(errors="replace")]):
        return None
    readings = [str(value) for value in said.values]
    if said.kind == "phone":
        readings = [reading[-_NATIONAL_DIGITS:] for reading in readings]
    given = (evidence.given("phone") + evidence.given("code"))[:_MOST_COMPARED]
    if not given or any(reading in evidence.characters for reading in readings):
        return None
    whole = str(said.values[0])
    # With no punctuation, whatever number comes next runs on from a phone number.
    phones = [str(one.value)[-10:] for one in given if one.kind == "phone"]
    if len(whole) > 10 and any(phone in whole for phone in phones):
        return None
    # With no pause, whatever is spelled next runs on from a code.
    rests = (whole.removeprefix(code) for one in given if len(code := str(one.value)) > 4)
    if any(len(rest) > 1 and rest != whole and rest in evidence.characters for rest in rests):
        return None
    is_tail = not _TAILS.isdisjoint(said.before[-4:])
    if evidence.hides("tail" if is_tail else said.kind):
        return None
    if is_tail:
        return _judge_tail(said, evidence, given)
    close = sorted((_slips(said, one), one.age, n) for n, one in enumerate(given))
    if close[0][0] == 0:
        return None
    if close[0][0] <= _allowed(whole):
        nearest = [given[n] for distance, _, n in close if distance == close[0][0]]
        found = mismatch(said, evidence, nearest, 0.95 if len(whole) > 5 else 0.75)
        # In a series, as of flight numbers, every code is close to some other.
        series = {one.value for one in given if _shape(one) == _shape(found.right)}
        if said.kind == "code" and (not found.is_only or (len(series) > 2 and _is_dense(series))):
            found.confidence, found.is_only = DOUBT, False
        return found
    if any(MASKED.search(text) for text in evidence.caller_texts):
        return None
    rivals = _same_sort(said, given) or _just_issued(said, evidence, given)
    if not rivals:
        return None
    age = min(one.age for one in rivals)
    is_ours = said.kind == "phone" and not _OURS.isdisjoint(said.before)
    is_ours = is_ours or (said.kind == "phone" and _is_the_callers(said, evidence, rivals[0]))
    confidence = DOUBT if is_ours or age > _FRESH_TURNS else 0.75
    found = mismatch(said, evidence, [one for one in rivals if one.age == age], confidence)
    # Where the record has several, this may be yet another, and none of them is its right value.
    if len({one.value for one in rivals}) > 1 and not (found.is_only and age == 0):
        found.confidence, found.is_only = DOUBT, False
    return found


def _is_the_callers(said: Figure, evidence: Evidence, given: Given) -> bool:
    """The number in a customer's record is no correction for one that they are told to ring."""
    tools = (use.name for use in evidence.uses if use.result_event == given.source)
    about = stems(name_words(" ".join([given.field, *tools])))
    return not _PEOPLE.isdisjoint(about) and "your" not in said.before[-6:]


def _shape(given: Given) -> str:
    return "".join("0" if sign.isdigit() else sign for sign in str(given.value))


def _is_dense(series: set[Value]) -> bool:
    return any(slips(one, other, 2) <= 2 for one, other in pairwise(sorted(map(str, series))))


def _allowed(said: str) -> int:
    return 1 if len(said) < 6 else 2


def _slips(said: Figure, given: Given) -> int:
    known = str(given.value)
    if given.kind == "phone":
        size = min(len(known), len(str(said.values[0])), 10)
        return slips(str(said.values[0])[-size:], known[-size:], 2) if size > 6 else 3
    known_forms = {known, known.lstrip("abcdefghijklmnpqrstuvwxyz")}
    return min(slips(str(value), form, 2) for value in said.values for form in known_forms)


def _same_sort(said: Figure, given: list[Given]) -> list[Given]:
    """The identifiers that the agent's own label for this one points at."""
    lead = [word for word in said.before[-5:] if word not in _ANY_CODE and word not in _LINKS]
    label = {singular(word) for word in lead[-1:] if word in v.CODE_NAMES or _is_label(said)}
    if label & _RECEIPTS:
        label |= _RECEIPTS
    named = [one for one in given if one.kind == "code" and label & field_words(one)]
    if named or said.kind == "code":
        return named
    return [one for one in given if one.kind == "phone"]


def _is_label(said: Figure) -> bool:
    """ "Your job number is" names a code with a word that no list holds."""
    return said.kind == "code" and bool(said.before) and said.before[-1] in _LINKS | _ANY_CODE


def _just_issued(said: Figure, evidence: Evidence, given: list[Given]) -> list[Given]:
    """After a write, "your confirmation number" is the one new code, whatever its key."""
    use = evidence.uses[0] if evidence.uses else None
    if said.kind != "code" or use is None or not use.writes or evidence.age(use):
        return []
    lead = [word for word in said.before[-4:] if word not in _LINKS]
    if _RECEIPTS.isdisjoint(lead[-2:]) and lead[-2:] not in _UNNAMED:
        return []
    sent = {one.value for one in evidence.arguments}
    new = [
        one
        for one in given
        if one.kind == "code" and one.source == use.result_event and one.value not in sent
    ]
    return new if len(new) == 1 else []


def _judge_tail(said: Figure, evidence: Evidence, given: list[Given]) -> Mismatch | None:
    about = {word for word in said.before if len(word) > 3} - _TAILS - _ANY_CODE
    tails = [one for one in given if ({"last", "ending"} | about) & field_words(one)]
    tails = [one for one in tails if one.text[-4:].isdigit()]
    if not tails or len(str(said.values[0])) != 4:
        return None
    cut = [
        Given("code", str(one.value)[-4:], one.text[-4:], one.field, one.row, one.source, one.age)
        for one in tails
    ]
    cut.sort(key=lambda one: _slips(said, one))
    return mismatch(said, evidence, cut, 0.8)
