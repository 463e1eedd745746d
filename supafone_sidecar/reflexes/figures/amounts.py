"""Judge an amount: quoted, rounded, worked out from known ones, about something else, or wrong."""

import re
from collections.abc import Mapping
from dataclasses import replace

from supafone_sidecar.reflexes.figures import arithmetic
from supafone_sidecar.reflexes.figures.evidence import Evidence, field_words
from supafone_sidecar.reflexes.figures.referent import (
    DOUBT,
    changed_by_write,
    in_named_rows,
    is_anchored,
    is_for_another_thing,
    is_named,
    mismatch,
)
from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.figure import Figure, Given, Mismatch, slips
from supafone_sidecar.text.words import singular

_FEW, _FRESH_TURNS, _MOST_COUNT, _MOST_RIVALS, _MOST_PAIRED = 4, 6, 60, 200, 24
_ASKS_PRICE = re.compile(r"how much|\b(?:cost|price|fare|balance|total|owe|rent)\b", re.I)
_PERIODS = {"year": 12, "annual": 12, "annually": 12, "yearly": 12, "month": 12, "week": 7}
_ALONG = v.words("with without no including include included")
_SHARES = v.words("each per split apiece half month monthly instalments installments payments")
_NOT_COUNTS = ("rating", "available", "stock", "stop", "transfer", "star", "duration", "page")
_PAIRS = v.words("both couple pair twice double half round return each")


def numeral(hundredths: int) -> str:
    whole, cents = divmod(hundredths, 100)
    return f"{whole}.{cents:02}" if cents else str(whole)


def answers_price_question(said: Figure, evidence: Evidence) -> bool:
    """ "It's ninety three" is an amount when the caller has just asked how much."""
    if said.after or said.numbers[0] < 1000 or len(evidence.figures) > 1:
        return False
    if said.before and said.before[-1] not in ("is", "it's", "that's", "be", "its", "to"):
        return False
    if said.before[-2:] == ["comes", "to"]:
        return True
    asked = evidence.call.turns.last("caller")
    if asked is not None and _ASKS_PRICE.search(asked.text, 0, 2000):
        return said.before[-1:] != ["to"]
    # "That will be four ninety" could as well be a time, if the record held one.
    return said.before[-1:] == ["be"] and len(said.values) > 1 and not evidence.given("time")


def judge_amount(said: Figure, evidence: Evidence, spoken: Mapping[int, bool]) -> Mismatch | None:
    """`spoken` holds the agent's earlier amounts, and whether each was checked and passed."""
    values = said.numbers
    if 0 in values or evidence.quotes(_needles(values[0])):
        return None
    if changed := changed_by_write(said, evidence):
        return changed
    if any(map(spoken.get, values)):
        return None
    amounts = [one for one in evidence.given("amount") if one.value]
    # Whatever its key, a number that the agent names and gives in dollars is money.
    named = [one for one in evidence.given("number") if not one.text and is_named(said, one)]
    amounts += [one for one in named if not _is_far(values, one)]
    rivals = amounts or _unnamed(said, evidence)
    if not rivals or evidence.hides("amount") or _is_known(said, evidence):
        return None
    low, high = sorted((values[0], int(said.other_end[0]))) if said.span else (1, 0)
    if any(low <= int(one.value) <= high for one in amounts):
        return None
    if in_cents := _as_cents(values, amounts):
        if any(_is_near(said, int(one.value)) for one in in_cents):
            return None
        rivals = in_cents
    if _is_worked_out(said, evidence, rivals, spoken):
        return None
    if other := _other_charges(said):
        # A bill's lines name their charges in a value: {"label": "late fee", "amount": 12}.
        rows = {
            row
            for sheet in evidence.sheets
            for row, name in sheet.names
            if not other.isdisjoint(lowered := name.lower().split())
            and {*lowered} <= {*said.before, *said.after}
        }
        rivals = [one for one in rivals if other & field_words(one) or one.row in rows]
        if not rivals:
            return None
    return _weighed(said, evidence, rivals, is_money=bool(amounts))


def _as_cents(values: list[int], amounts: list[Given]) -> list[Given]:
    """Payment systems give cents without saying so. It shows when only that reading is in scale."""
    if any(int(one.value) % 100 or not _is_far(values, one) for one in amounts):
        return []
    scaled = [replace(one, value=int(one.value) // 100) for one in amounts]
    most = 2 if values[0] % 100 else 1
    return scaled if any(_distance(values, one)[0] <= most for one in scaled) else []


def _other_charges(said: Figure) -> set[str]:
    """Those that the figure is for, and not those that it comes with."""
    around = [singular(word) for word in [*said.before, "", *said.after[:5]]]
    return {
        word
        for at, word in enumerate(around)
        if word in v.OTHER_CHARGES and _ALONG.isdisjoint(around[max(0, at - 2) : at])
    }


def _is_about(said: Figure, evidence: Evidence, rivals: list[Given]) -> bool:
    """Later in the call, an amount may well be the price of something else."""
    asked = evidence.caller_texts[0] if evidence.caller_texts else ""
    words = {singular(word) for word in said.before + said.after if len(word) > 3}
    if any(words & field_words(one) for one in rivals):
        return True
    if all("balance" in one.field for one in rivals):
        return "balance" in asked.lower()
    if "you said" in asked.lower() and len(rivals) == 1:
        return True
    return _ASKS_PRICE.search(asked) is not None or in_named_rows(said, evidence, rivals) != rivals


def _weighed(said: Figure, evidence: Evidence, rivals: list[Given], is_money: bool) -> Mismatch:
    """Sure only where the record gives another amount for the thing that the agent speaks of."""
    values = said.numbers
    rivals = sorted(rivals[:_MOST_RIVALS], key=lambda one: (one.age, _distance(values, one)))
    latest = [one for one in rivals if one.age == rivals[0].age]
    found = mismatch(said, evidence, latest, DOUBT)
    right = found.right
    is_slip = _distance(values, right)[0] <= 1
    if not _is_same_thing(found, evidence, latest, is_slip) or not (is_money or is_slip):
        found.is_only = False
        return found
    found.confidence = 0.6 if not is_money or right.age > _FRESH_TURNS else 0.9 if is_slip else 0.8
    # A total for several is not put right by quoting the price of one.
    may_be_total = values[0] > int(right.value) * 1.5 and bool(_counts(said, evidence, False))
    # Later on, an amount to send is no misquote of the balance.
    is_asked = _ASKS_PRICE.search("".join(evidence.caller_texts[:1])) is not None
    is_meant = right.age == 0 or is_asked or is_named(said, right)
    found.is_only = found.is_only and (is_slip or (is_meant and not may_be_total))
    return found


def _is_same_thing(found: Mismatch, evidence: Evidence, rivals: list[Given], is_slip: bool) -> bool:
    said, right = found.said, found.right
    is_keyed = found.is_only and is_named(said, right)
    in_turn = {figure.values for figure in evidence.figures if figure.kind == "amount"}
    # Beside the record's own amount, another is for something else.
    if said.span or (any(right.value in values for values in in_turn) and not is_keyed):
        return False
    if is_for_another_thing(said, evidence) and not is_anchored(said, evidence, right):
        return False
    if not is_slip and all(_is_far(said.numbers, one) for one in rivals):
        return False
    if right.age > _FRESH_TURNS:
        return is_slip and is_keyed
    # The agent's prompt, which may be unseen, has prices too.
    is_fresh = right.age == 0 or (is_slip and evidence.call.instructions is not None)
    if not (is_fresh or _is_about(said, evidence, rivals) or evidence.is_check):
        return False
    fields, known = {one.field for one in rivals}, {one.value for one in rivals}
    cues = (v.SUMS | v.DIFFERENCES).intersection(said.before + said.after[:3])
    is_reckoned = any(all(singular(cue) not in field for field in fields) for cue in cues)
    # Among many amounts, one that is on no record is most often a sum that we did not find.
    if len(in_turn) > _FEW:
        return is_slip and found.is_only and len(fields) == 1 and not is_reckoned
    if not is_slip and any(said.numbers[0] - int(value) in known for value in known):
        return False
    if len(fields) == 1 or len(known) == 1:
        return True
    if len(known) <= _FEW:
        return is_keyed or is_slip
    return is_keyed and not is_reckoned and (is_slip or len(known) <= 3 * _FEW)


def _is_far(values: list[int], given: Given) -> bool:
    return not any(value / 10 < int(given.value) < value * 10 for value in values[:2])


def _needles(value: int) -> list[bytes]:
    plain = numeral(value).encode()
    return [b'"%s"' % plain, b":%s," % plain, b":%s}" % plain, b":%s.0," % plain]


def _distance(values: list[int], given: Given) -> tuple[int, int]:
    known = int(given.value)
    return min((slips(numeral(x), numeral(known), 2), abs(x - known)) for x in values[:2])


def _unnamed(said: Figure, evidence: Evidence) -> list[Given]:
    """With no field that is plainly money, a fresh number of the same size may be the amount."""
    value = said.numbers[0]
    return [
        one
        for one in evidence.given("number")
        if not one.text and one.age <= 1 and value / 2 <= int(one.value) <= value * 2
    ]


def _is_known(said: Figure, evidence: Evidence) -> bool:
    amounts = {int(one.value) for one in evidence.given("amount")}
    exact = {int(one.value) for one in evidence.given("number")}
    for figure in evidence.callers + evidence.instructed:
        if figure.kind in ("amount", "number"):
            exact.update(figure.numbers)
    exact.update(int(one.value) for one in evidence.arguments if one.kind == "amount")
    # Payment systems give amounts in cents without saying so.
    if any(x in exact or x in amounts or x * 100 in amounts for x in said.numbers):
        return True
    # In a long list some price is always near, so only the item in hand may be rounded.
    near = [one for one in evidence.given("amount") if _is_near(said, int(one.value))]
    if not near or len(amounts) <= _FEW:
        return bool(near)
    rows = {one.row for one in in_named_rows(said, evidence, evidence.given("amount"))}
    return any(one.row in rows for one in near) or _slack(said) > 0.1


def _is_near(said: Figure, known: int) -> bool:
    slack, is_exact = _slack(said), "." in said.text or said.numbers[0] % 100 > 0
    return any(
        abs(known - value) <= known * slack or (not is_exact and arithmetic.rounds_to(known, value))
        for value in said.numbers[:2]
    )


def _slack(said: Figure) -> float:
    if not v.BOUNDS.isdisjoint(said.before[-2:]):
        return 0.5
    is_offer = said.before[-2:] in (["how", "about"], ["what", "about"])
    is_rough = not v.ROUGHLY.isdisjoint(said.before[-1:]) or said.before[-2:] == ["close", "to"]
    return 0.1 if (is_rough and not is_offer) or said.after[:2] == ["or", "so"] else 0.0


def _is_worked_out(
    said: Figure, evidence: Evidence, rivals: list[Given], spoken: Mapping[int, bool]
) -> bool:
    """The wider the search, the more wrong figures it excuses, so the wording sets its width."""
    cues = set(said.before + said.after[:4])
    is_equation = "=" in evidence.text[max(0, said.end - 16) : said.end]
    adds = is_equation or not cues.isdisjoint(v.SUMS)
    subtracts = is_equation or not cues.isdisjoint(v.DIFFERENCES)
    voiced = _voiced(said, evidence, spoken)
    given = list(dict.fromkeys(int(one.value) for one in rivals))
    is_small = len(given) <= _FEW
    bills = arithmetic.bill_totals(rivals, evidence.given("number"))
    plain = {*given[:200], *voiced, *bills}
    totals = plain | arithmetic.sums(voiced if adds or subtracts else voiced[:3], 4)
    if adds or is_small:
        totals |= arithmetic.sums(given[:8] + voiced[:4], 3 if adds else 2)
    if adds or subtracts:
        terms = [f for f in evidence.figures if f.kind in ("amount", "number") and f.end < said.end]
        totals |= arithmetic.signed_sums([term.numbers[0] for term in reversed(terms)])
        totals |= arithmetic.signed_sums(voiced[:2] + given if is_small else voiced[:4])
    totals |= _bundles(said, evidence, rivals)
    policy = [f.numbers[0] for f in evidence.instructed if f.kind == "amount"][:12]
    totals |= {base + extra for base in given[:8] + voiced for extra in policy} | {*policy}
    counts, rates = _counts(said, evidence, adds), _rates(evidence)
    gaps = totals if subtracts else set(voiced[:3] + (given if len(given) < 3 else []))
    if _is_price_gap(said.numbers[0], rivals):
        return True
    bases = given[:8] + voiced + sorted(bills)[:60]
    for value in said.numbers[:2]:
        if (
            value in totals
            or arithmetic.is_difference(value, gaps)
            or arithmetic.is_multiple(value, totals if adds else plain, counts)
            or arithmetic.is_percentage(value, bases, rates)
            or (not cues.isdisjoint(_SHARES) and arithmetic.is_split(value, bases, counts))
        ):
            return True
        each = [value // count for count in counts if value % count == 0]
        if subtracts and any(arithmetic.is_difference(one, gaps) for one in each):
            return True
    if not (adds or is_small):
        return False
    worked = {base * count for base in bases for count in (1, *counts)} - set(given)
    is_rough = _slack(said) > 0
    return any(_is_near(said, total) for total in worked if total % 100 or is_rough)


def _is_price_gap(value: int, rivals: list[Given]) -> bool:
    """A gap between two prices that is right to the cent needs no word to announce it."""
    columns: dict[str, set[int]] = {}
    for one in rivals[:_MOST_PAIRED] if value % 100 else ():
        columns.setdefault(one.field.rpartition("/")[2], set()).add(int(one.value))
    return any(arithmetic.is_difference(value, column) for column in columns.values())


def _bundles(said: Figure, evidence: Evidence, rivals: list[Given]) -> set[int]:
    """One price after several items' codes is their sum."""
    codes = {
        figure.values[0]
        for figure in evidence.figures
        if figure.kind == "code" and 0 < said.end - figure.end < 120
    }
    rows = {one.row for one in evidence.given("code") if one.value in codes}
    columns: dict[str, dict[int, None]] = {}
    for one in rivals if len(codes) > 1 else ():
        if one.row in rows:
            columns.setdefault(one.field, {})[int(one.value)] = None
    return {total for column in [*columns.values()][:6] for total in arithmetic.sums(column, 3)}


def _voiced(said: Figure, evidence: Evidence, spoken: Mapping[int, bool]) -> list[int]:
    """The amounts under discussion, the nearest first."""
    in_turn = [figure for figure in evidence.figures if figure.kind == "amount"]
    in_turn.sort(key=lambda figure: (figure.end > said.end, abs(figure.end - said.end)))
    own = [*(figure.numbers[0] for figure in in_turn), *reversed([*spoken])]
    by_caller = [figure.numbers[0] for figure in evidence.callers if figure.kind == "amount"]
    return [x for x in dict.fromkeys(own) if x not in said.values][:9] + by_caller[:3]


def _counts(said: Figure, evidence: Evidence, adds: bool) -> set[int]:
    """How many of something the call has spoken of: nights, tickets, people."""
    heard = [f for f in evidence.figures[:24] + evidence.callers[:12] if f.kind == "number"]
    hundredths = {figure.numbers[0] for figure in heard}
    for one in evidence.given("number")[:200] + evidence.arguments[:50]:
        if one.kind == "number" and not any(word in one.field for word in _NOT_COUNTS):
            hundredths.add(int(one.value))
    counts = {x // 100 for x in hundredths if x % 100 == 0 and 200 <= x <= _MOST_COUNT * 100}
    around = said.before + said.after[:4]
    counts.update(evidence.list_lengths, (_PERIODS[word] for word in around if word in _PERIODS))
    counts.update([] if _PAIRS.isdisjoint(around) else [2], (2, 3, 4) if adds else ())
    return counts


def _rates(evidence: Evidence) -> list[float]:
    heard = evidence.figures + evidence.callers + evidence.instructed
    rates = [figure.numbers[0] / 10_000 for figure in heard if figure.kind == "percent"]
    for one in evidence.given("number") + evidence.given("amount"):
        if any(word in one.field for word in ("percent", "pct", "%", "rate", "discount", "tax")):
            rates += [int(one.value) / 10_000, int(one.value) / 100]
    return [rate for rate in rates if 0 < rate < 1][:8]
