"""Whether an amount follows from known ones. Every search here has a fixed bound."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from supafone_sidecar.text.figures.figure import Given

_MOST_OPERANDS, _MOST_SUMS, _MOST_SIGNED = 12, 600, 5


def rounds_to(known: int, said: int) -> bool:
    """84.57 may be said as 85 or 84, and 1,980 as 2,000; 128 may not be said as 140."""
    gap = abs(known - said)
    if gap <= 1 or (said % 100 == 0 and gap < 100):
        return True
    return any(
        said % step == 0 and gap * 2 <= step and gap <= known * 0.02
        for step in (1000, 10_000, 100_000)
    )


def sums(operands: Iterable[int], most_terms: int) -> set[int]:
    """Sums of up to `most_terms` of the first few operands, each used once."""
    terms = {0: 0}
    for operand in list(operands)[:_MOST_OPERANDS]:
        if len(terms) > _MOST_SUMS:
            break
        for total, count in list(terms.items()):
            if count < min(most_terms, terms.get(total + operand, most_terms + 1) - 1):
                terms[total + operand] = count + 1
    return set(terms) - {0}


def signed_sums(operands: list[int]) -> set[int]:
    """Every way to add some of the first few operands and take others away."""
    totals = {0}
    for operand in operands[:_MOST_SIGNED]:
        totals |= {total + step for total in totals for step in (operand, -operand)}
    return totals


def is_difference(said: int, totals: Collection[int]) -> bool:
    return any(total + said in totals for total in totals)


def is_multiple(said: int, totals: Collection[int], counts: Iterable[int]) -> bool:
    return any(said % count == 0 and said // count in totals for count in counts)


def is_split(said: int, totals: Collection[int], counts: Iterable[int]) -> bool:
    """An even share of a total, to the nearest cent."""
    return any(abs(said * count - total) < count for count in counts for total in totals)


def is_percentage(said: int, totals: Iterable[int], rates: Iterable[float]) -> bool:
    """A percentage of a total, or the total with it added or taken off."""
    factors = [factor for rate in rates for factor in (rate, 1 + rate, 1 - rate)]
    return any(abs(total * factor - said) <= 1 for total in totals for factor in factors)


def bill_totals(amounts: list[Given], counts: list[Given]) -> set[int]:
    """What a result adds up to: an object's own amounts, and each column of a list, by quantity."""
    quantity = {
        one.row: int(one.value) // 100
        for one in counts
        if "quantity" in one.field or "qty" in one.field
    }
    rows: defaultdict[int, list[int]] = defaultdict(list)
    columns: defaultdict[tuple[str, str], list[Given]] = defaultdict(list)
    for one in amounts:
        rows[one.row].append(int(one.value))
        columns[one.source, one.field].append(one)
    totals: set[int] = set()
    for values in [values for values in rows.values() if len(values) > 1][:4]:
        within = sums(values[:6], 6)
        totals |= within | {abs(total - value) for total in within for value in values[:6]}
    for (source, field), column in list(columns.items())[:24]:
        if len(column) > 1:
            plain = sum(int(one.value) for one in column)
            weighed = sum(int(one.value) * quantity.get(one.row, 1) for one in column)
            extras = [
                int(other[0].value)
                for (its_source, its_field), other in columns.items()
                if its_source == source and its_field != field and len(other) == 1
            ]
            for extra in {0, *sums(extras[:4], 4)}:
                totals |= {plain + extra, weighed + extra, abs(weighed - extra)}
    return totals
