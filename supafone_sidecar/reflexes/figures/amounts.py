"""Judge an amount: quoted, rounded, worked out from known ones, about something else, or wrong."""

import re
from collections.abc import Mapping

from supafone_sidecar.reflexes.figures import arithmetic
from supafone_sidecar.reflexes.figures import vocabulary as v
from supafone_sidecar.reflexes.figures.figure import Figure, Given, Mismatch, slips
from supafone_sidecar.reflexes.figures.record import Record, field_words

_FEW, _FRESH_TURNS, _MOST_COUNT = 4, 6, 60
_ASKS_PRICE = re.compile(r"how much|\b(?:cost|price|fare|balance|total|owe|rent)\b", re.I)
_PERIODS = {"year": 12, "annual": 12, "annually": 12, "yearly": 12, "month": 12, "week": 7}
_PAIRS = v.words("both couple pair twice double half round return each")


def numeral(hundredths: int) -> str:
    whole, cents = divmod(hundredths, 100)
    return f"{whole}.{cents:02}" if cents else str(whole)


def answers_price_question(said: Figure, record: Record) -> bool:
    """ "It's ninety three" is an amount when the caller has just asked how much."""
    if said.after or said.numbers[0] < 1000 or len(record.figures) > 1:
        return False
    asked = record.call.turns.last("caller")
    is_plain = not said.before or said.before[-1] in ("is", "it's", "that's", "be", "its")
    return is_plain and asked is not None and _ASKS_PRICE.search(asked.text, 0, 2000) is not None


def judge_amount(said: Figure, record: Record, spoken: Mapping[int, bool]) -> Mismatch | None:
    """`spoken` holds the agent's earlier amounts, and whether each was checked and passed."""
    values = said.numbers
    if 0 in values or any(map(spoken.get, values)) or record.quotes(_needles(values[0])):
        return None
    amounts = [one for one in record.given("amount") if one.value]
    rivals = amounts or _unnamed(said, record)
    if not rivals or record.hides("amount") or _is_known(said, record):
        return None
    about = {word.rstrip("s") for word in said.before + said.after[:5]}
    fields = {word for one in rivals for word in field_words(one)}
    if _is_worked_out(said, record, rivals, spoken):
        return None
    if other := about & v.OTHER_CHARGES:
        rivals = [one for one in rivals if other & field_words(one)]
        if not rivals:
            return None
    rivals.sort(key=lambda one: (one.age, _distance(values, one)))
    is_slip = any(_distance(values, one)[0] <= 1 for one in rivals)
    confidence = 0.9 if is_slip else 0.8
    if not amounts or rivals[0].age > _FRESH_TURNS:
        confidence = 0.6 if is_slip else 0.4
    cues = set(said.before + said.after[:3])
    is_reckoned = any(word.rstrip("s") not in fields for word in cues & (v.SUMS | v.DIFFERENCES))
    # The more there is to add up, the likelier that a sum we cannot find is still a true one.
    if is_reckoned and len({one.field for one in rivals}) > _FEW - 1:
        confidence = 0.35
    return record.mismatch(said, [one for one in rivals if one.age == rivals[0].age], confidence)


def _needles(value: int) -> list[bytes]:
    plain = numeral(value).encode()
    return [b'"%s"' % plain, b":%s," % plain, b":%s}" % plain, b":%s.0," % plain]


def _distance(values: list[int], given: Given) -> tuple[int, int]:
    known = int(given.value)
    return min((slips(numeral(x), numeral(known), 2), abs(x - known)) for x in values[:2])


def _unnamed(said: Figure, record: Record) -> list[Given]:
    """With no field that is plainly money, a fresh number of the same size may be the amount."""
    value = said.numbers[0]
    return [
        one
        for one in record.given("number")
        if not one.text and one.age <= 1 and value / 2 <= int(one.value) <= value * 2
    ]


def _is_known(said: Figure, record: Record) -> bool:
    amounts = {int(one.value) for one in record.given("amount")}
    exact = {int(one.value) for one in record.given("number")}
    for figure in record.callers + record.instructed:
        if figure.kind in ("amount", "number"):
            exact.update(figure.numbers)
    exact.update(int(one.value) for one in record.arguments if one.kind == "amount")
    slack = _slack(said)
    for value in said.numbers:
        # Payment systems give amounts in cents without saying so.
        if value in exact or value in amounts or value * 100 in amounts:
            return True
        for known in amounts:
            is_exact = "." in said.text or "cent" in said.text
            if abs(known - value) <= known * slack or (
                not is_exact and arithmetic.rounds_to(known, value)
            ):
                return True
    return False


def _slack(said: Figure) -> float:
    if not v.BOUNDS.isdisjoint(said.before[-2:]):
        return 0.5
    is_offer = said.before[-2:] in (["how", "about"], ["what", "about"])
    is_rough = not v.ROUGHLY.isdisjoint(said.before[-1:]) or said.before[-2:] == ["close", "to"]
    return 0.1 if (is_rough and not is_offer) or said.after[:2] == ["or", "so"] else 0.0


def _is_worked_out(
    said: Figure, record: Record, rivals: list[Given], spoken: Mapping[int, bool]
) -> bool:
    """The wider the search, the more wrong figures it excuses, so the wording sets its width."""
    cues = set(said.before + said.after[:4])
    adds, subtracts = not cues.isdisjoint(v.SUMS), not cues.isdisjoint(v.DIFFERENCES)
    in_turn = [f.numbers[0] for f in record.figures if f.kind == "amount" and f is not said]
    by_caller = [f.numbers[0] for f in record.callers if f.kind == "amount"][:3]
    voiced = [x for x in (*in_turn[::-1], *reversed(list(spoken))) if x not in said.values]
    voiced = list(dict.fromkeys(voiced))[:9] + by_caller
    given = list(dict.fromkeys(int(one.value) for one in rivals))
    bills = arithmetic.bill_totals(rivals, record.given("number"))
    totals = arithmetic.sums(voiced, 4 if adds or subtracts else 2) | bills
    if adds or len(given) <= _FEW:
        totals |= arithmetic.sums(given[:8] + voiced[:4], 3 if adds else 2)
    totals.update(given[:200])
    policy = [f.numbers[0] for f in record.instructed if f.kind == "amount"][:12]
    totals |= {base + extra for base in given[:8] + voiced for extra in policy}
    counts, rates = _counts(said, record), _rates(record)
    slack, is_exact = _slack(said), "." in said.text
    for value in said.numbers:
        if value in totals or arithmetic.is_multiple(value, totals, counts):
            return True
        if arithmetic.is_share(value, given[:8] + voiced + list(bills)[:60], rates):
            return True
        gaps = totals if subtracts else set(voiced + (given if len(given) < 3 else []))
        if arithmetic.is_difference(value, gaps):
            return True
        if subtracts and any(
            value % count == 0 and arithmetic.is_difference(value // count, gaps)
            for count in counts
        ):
            return True
        near = [base * count for base in given[:8] + list(bills)[:60] for count in (1, *counts)]
        if any(abs(total - value) <= total * slack for total in near):
            return True
        if not is_exact and any(x % 100 and arithmetic.rounds_to(x, value) for x in near):
            return True
    return False


def _counts(said: Figure, record: Record) -> set[int]:
    """How many of something the call has spoken of: nights, tickets, people."""
    heard = [f for f in record.figures + record.callers[:12] if f.kind == "number"]
    hundredths = {figure.numbers[0] for figure in heard}
    listed = [one for one in record.given("number") + record.arguments if one.kind == "number"]
    hundredths.update(int(one.value) for one in listed[:200] if "rating" not in one.field)
    counts = {x // 100 for x in hundredths if x % 100 == 0 and 200 <= x <= _MOST_COUNT * 100}
    counts.update(record.list_lengths)
    around = said.before + said.after[:4]
    counts.update(_PERIODS[word] for word in around if word in _PERIODS)
    counts.update([] if _PAIRS.isdisjoint(around) else [2])
    if not v.SUMS.isdisjoint(around):
        counts.update((2, 3, 4))
    elif said.after[:1] in (["per"], ["each"]) and "total" not in record.given_fields:
        return set()
    return counts


def _rates(record: Record) -> list[float]:
    rates = [f.numbers[0] / 10_000 for f in record.figures + record.callers if _is_percent(f)]
    rates += [f.numbers[0] / 10_000 for f in record.instructed if _is_percent(f)]
    for one in record.given("number") + record.given("amount"):
        if any(word in one.field for word in ("percent", "pct", "%", "rate", "discount", "tax")):
            rates += [int(one.value) / 10_000, int(one.value) / 100]
    return [rate for rate in rates if 0 < rate < 1][:8]


def _is_percent(figure: Figure) -> bool:
    return figure.kind == "number" and figure.after[:1] in (["%"], ["percent"])
