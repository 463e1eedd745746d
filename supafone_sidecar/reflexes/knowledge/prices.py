"""A price that the business's own words give otherwise for the very same thing."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from supafone_sidecar.core.state import CallState
from supafone_sidecar.reflexes.knowledge.sources import Ungrounded, results, sources
from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.figure import Figure
from supafone_sidecar.text.figures.reading import read_figures
from supafone_sidecar.text.figures.spoken import may_contain_figures
from supafone_sidecar.text.passages import passages
from supafone_sidecar.text.words import content_stems, stems, words

_CLAUSE = re.compile(r"[,;()]\s|\s(?:and|but|or|while|plus|y|pero|et|und)\s|\s[—–]\s(?=[^\d$€£])")
_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")
_PERCENT = re.compile(r"(?<![\d.])(\d\d?(?:\.\d\d?)?) ?(?:%|percent)")
_PRICED_THING = re.compile(r" (?:for|per) .*|(?: [^\W\d]+){1,3} (?:fee|charge|deposit)\b")
# Every price may be called these, so they name no one thing.
_OF_ANY_PRICE = stems(" ".join(v.MONEY - {"deposit", "copay", "tax", "deductible", "tip"})) | stems(
    "rate run flat standard usual normal regular currently sure course dollars"
)
# With one of these the figure is worked out, a limit or a guess, and is no list price.
_UNLISTED = v.SUMS | v.DIFFERENCES | v.BOUNDS | v.ROUGHLY | v.NEGATIONS | v.EXAMPLES
_UNLISTED |= v.CORRECTIONS | v.words("from start starts starting discount discounted if was were")
_CALLER_TURNS, _QUESTION_CHARS = 12, 200


class _Price(NamedTuple):
    thing: frozenset[str]
    figure: Figure
    is_listed: bool


def wrong_prices(sentence: str, call: CallState) -> Iterator[Ungrounded]:
    if not may_contain_figures(sentence, call.belief.language):
        return
    known = [(at, it) for at, text in sources(call) for it in _listed(text)]
    spoken = [it for it in _prices(sentence, call.belief.language) if it.is_listed] if known else []
    asked = call.turns.last("caller")
    if asked and len(spoken) == 1 and not spoken[0].thing and asked.text.rstrip().endswith("?"):
        # "That's $12" is the price of whatever was asked about.
        spoken = [spoken[0]._replace(thing=frozenset(_named(asked.text[:_QUESTION_CHARS])))]
    for said in (it for it in spoken if it.thing):
        # "A flush" is the water heater flush, but a "weekend flush" is something else.
        about = [(at, it) for at, it in known if said.thing <= it.thing]
        if any(not {*it.figure.values}.isdisjoint(said.figure.values) for _, it in about):
            continue
        named = [(at, it) for at, it in about if len(said.thing) * 2 > len(it.thing)]
        same = [(at, it) for at, it in named if it.thing == said.thing] or named
        if len({it.figure.values[0] for _, it in same}) != 1 or not same[0][1].is_listed:
            continue
        source, right = same[0]
        if not _is_explained(said.figure, right.figure, [it.figure for _, it in known], call):
            shown, wrong = _shown(right.figure), _shown(said.figure)
            reason = f"The business's own information gives {shown} for that, not {wrong}."
            line = f"The price I have here is {shown}."
            yield Ungrounded(f"price:{right.figure.values[0]}", 0.8, reason, source, line=line)


def _is_explained(said: Figure, right: Figure, known: list[Figure], call: CallState) -> bool:
    """A tool may price this caller's case, several cost more than one, and extras may apply."""
    value, listed = said.numbers[0], right.numbers[0]
    rates = (rate for _, text in sources(call) for rate in _PERCENT.findall(text))
    gaps = [*(listed * float(rate) / 100 for rate in rates), *(it.numbers[0] for it in known)]
    if any(abs(abs(value - listed) - gap) < 100 for gap in gaps):
        return True
    if re.search(rf"(?<![\d.]){value // 100}(?:\d\d)?(?!\d)", results(call).replace(",", " ")):
        return True
    if value >= 100_000 and str(value // 100) in results(call).replace(",", ""):
        return True
    heard = " ".join(turn.text[:500] for turn in call.turns.recent("caller", _CALLER_TURNS))
    figures = read_figures(heard, call.belief.language)[0]
    counts = {each.numbers[0] // 100 for each in figures if each.kind == "number"}
    return abs(value - listed) < 100 or any(listed * count == value for count in counts)


@lru_cache(maxsize=64)
def _listed(text: str) -> tuple[_Price, ...]:
    return tuple(price for part in passages(text) for price in _prices(part.text, "en"))


def _prices(sentence: str, language: str) -> Iterator[_Price]:
    if not may_contain_figures(sentence, language):
        return
    figures, text = read_figures(sentence, language)
    amounts = [each for each in figures if each.kind == "amount"]
    for at, figure in enumerate(amounts):
        since = amounts[at - 1].end if at else 0
        until = amounts[at + 1].start if at + 1 < len(amounts) else len(text)
        before = _CLAUSE.split(text[since : figure.start])[-1]
        after = _CLAUSE.split(text[figure.end : until])[0]
        tail = _PRICED_THING.match(after)
        # "Per night" is a unit that many things are sold by, and alone names none of them.
        is_only_a_unit = tail and tail[0].startswith(" per ") and not _named(before)
        thing = set() if is_only_a_unit else _named(before + (tail[0] if tail else ""))
        # The "up" of "check-up" is no bound.
        around = words(_HYPHEN.sub("", f"{before} {after}"))
        is_listed = not figure.span and _UNLISTED.isdisjoint(around)
        yield _Price(frozenset(thing), figure, is_listed and bool(figure.numbers[0]))


def _named(text: str) -> set[str]:
    """A number in a name, as in "60 minute massage", tells one thing from another."""
    return content_stems(text) - _OF_ANY_PRICE | {word for word in words(text) if word.isdigit()}


def _shown(amount: Figure) -> str:
    whole, cents = divmod(amount.numbers[0], 100)
    return amount.unit + (f"{whole:,}.{cents:02}" if cents else f"{whole:,}")
