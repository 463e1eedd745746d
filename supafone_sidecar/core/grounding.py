"""A surface fact stands on a final caller turn, a tool result or a fact given before the call.

The agent's own words establish nothing.
"""

import heapq
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.text.figures.clock import as_time
from supafone_sidecar.text.figures.dates import year_of
from supafone_sidecar.text.figures.figure import Figure, Value
from supafone_sidecar.text.figures.reading import read_figures
from supafone_sidecar.text.figures.spoken import in_digits
from supafone_sidecar.text.figures.vocabulary import MONTHS
from supafone_sidecar.text.words import WORD, stem, words

# How far back support is looked for, which keeps the cost of a long call constant.
_TURNS, _TOOL_USES, _TURN_CHARS, _CHARS, _CHARS_IN_ALL = 200, 50, 4000, 50_000, 100_000
# A fact with no figure or name cites the best of this many latest sources.
_NEAR = 8

_DIGITS_AND_UNIT = re.compile(r"(\d+)(?:st|nd|rd|th|am|pm|h)")
_MOMENTS = ("time", "date")
_FILLER = frozenset(
    """a an the this that these those it its they their them he his she her i we you your is are was
    were be been has have had do does did not no yes and or but to of for in on at by with from as
    after before about caller callers customer user patient client agent tool am pm s t""".split()
)
# Capitals that a writer adds without naming anything.
_NOT_NAMES = _FILLER | {"id", "usd", "eur", "gbp", "ok", "mr", "mrs", "ms", "dr"}
# An opening word before one of these may be a name or a plain noun, so only its stem must be heard.
_LINKS = frozenset("is was has had will s".split())
_COMMON_SUBJECTS = _NOT_NAMES | set(
    """there nothing account address amount appointment balance booking callback card date delivery
    email name order payment price reason refund request reservation status time total""".split()
)
_SUBJECT_VERBS = frozenset(
    """said says asked asks wants wanted needs called requested prefers told gave agreed
    lives""".split()
)


class Grounds:
    """The evidence of one call, read newest first and only as far back as a fact needs."""

    def __init__(self, call: CallState) -> None:
        self._call = call
        self._read: list[_Heard] = []
        self._unread = _sources(call)

    def cite(self, fact: str) -> list[str] | None:
        """The ids of the events that support the fact, or `None` when it is not grounded."""
        cited: dict[str, None] = {}
        for anchor in _anchors(fact, self._call.belief.language):
            source = next((heard for heard in self._sources() if heard.has(anchor)), None)
            if source is None:
                return None
            cited[source.event_id] = None
        own = set(_tokens(fact)) - _FILLER
        by_agent = max((len(own & said) for said in self._agent_words), default=0)
        supported: set[str] = set()
        closest, most = None, -1
        for count, heard in enumerate(self._sources(), 1):
            shared = own & heard.tokens
            supported |= shared
            if len(shared) > most:
                closest, most = heard.event_id, len(shared)
            is_placed = cited or most * 2 > len(own) or count >= _NEAR
            if is_placed and len(supported) >= by_agent:
                break
        if closest is None or by_agent > len(supported):
            return None
        return list(cited) or [closest]

    def _sources(self) -> Iterator["_Heard"]:
        yield from self._read
        for heard in self._unread:
            self._read.append(heard)
            yield heard

    @cached_property
    def _agent_words(self) -> list[set[str]]:
        return [
            set(_tokens(turn.text[:_TURN_CHARS])) for turn in self._call.turns.recent("agent", 12)
        ]


def _sources(call: CallState) -> Iterator["_Heard"]:
    uses = sorted((use for use in call.ledger.recent(_TOOL_USES) if use.result_event), key=_age)
    room = _CHARS_IN_ALL
    turns: Iterator[Turn | ToolUse] = call.turns.recent("caller", _TURNS)
    for source in heapq.merge(turns, uses, key=_age):
        if isinstance(source, Turn):
            heard = _Heard(source.event_id, source.text[:_TURN_CHARS], call.belief.language)
        else:
            text = _text_of([source.name, source.state, source.result])
            heard = _Heard(source.result_event or "", text)
        yield heard
        if (room := room - heard.length) < 0:
            break
    if call.facts and call.start_event:
        yield _Heard(call.start_event, _text_of(call.facts))


def _age(source: Turn | ToolUse) -> int:
    return -source.seq


class _Heard:
    """One source's words and figures."""

    def __init__(self, event_id: str, text: str, spoken_in: str | None = None) -> None:
        self.event_id, self.length = event_id, len(text)
        self._text, self._language = text, spoken_in or "en"
        self._forms = {text} if spoken_in is None else {text, in_digits(text, spoken_in, True)}
        self.tokens = {token for form in self._forms for token in _tokens(form)}

    def has(self, anchor: str | Figure) -> bool:
        if isinstance(anchor, Figure):
            return any((anchor.kind, value) in self._moments for value in anchor.values)
        if anchor.endswith("*"):
            return anchor[:-1] in map(stem, self.tokens)
        return anchor in self.tokens or (anchor in self._squeezed and anchor in self._runs)

    @cached_property
    def _moments(self) -> set[tuple[str, Value]]:
        found: set[tuple[str, Value]] = set()
        for part in dict.fromkeys(self._text.split(" | ")):
            for figure in read_figures(part, self._language)[0]:
                found.update((figure.kind, value) for value in figure.values)
                found.update(("time", value) for value in as_time(figure))
                if figure.kind == "date":
                    found.add(("date", figure.numbers[0] % 100))
        return found

    @cached_property
    def _squeezed(self) -> str:
        return " ".join("".join(words(form)) for form in self._forms)

    @cached_property
    def _runs(self) -> set[str]:
        return {run for form in self._forms for run in _joined_runs(words(form))}


def _text_of(value: Any) -> str:
    leaves, room = [], _CHARS
    for leaf in _leaves(value):
        leaves.append(leaf[:room])
        if (room := room - len(leaf) - 3) <= 0:
            break
    return " | ".join(leaves)


def _anchors(fact: str, language: str) -> Iterator[str | Figure]:
    """The fact's times, dates, numbers, ids and names."""
    figures, text = read_figures(fact, language)
    moments = [figure for figure in figures if figure.kind in _MOMENTS]
    yield from moments
    for figure in moments:
        year = str(year_of(figure.text) or "").ljust(figure.end - figure.start)
        text = text[: figure.start] + year + text[figure.end :]
    yield from (token for token in _tokens(text) if any(map(str.isdigit, token)))
    rest, written = set(_tokens(text)), WORD.findall(fact.replace("’", "'").replace("'s", " s"))
    for position, token in enumerate(written):
        following = written[position + 1] if position + 1 < len(written) else ""
        opens_with_name = following in _SUBJECT_VERBS or following.istitle() or token.isupper()
        is_name = token[0].isupper() and (position > 0 or opens_with_name)
        if _canonical(token) not in rest or (moments and token.lower() in MONTHS):
            continue
        if is_name and token.lower() not in _NOT_NAMES:
            yield _canonical(token)
        elif token.istitle() and following in _LINKS and token.lower() not in _COMMON_SUBJECTS:
            yield stem(token.lower()) + "*"


def _tokens(text: str) -> list[str]:
    return [_canonical(word.removesuffix("'s")) for word in dict.fromkeys(words(text))]


def _canonical(token: str) -> str:
    if not token[0].isdigit():
        return token.lower()
    if with_unit := _DIGITS_AND_UNIT.fullmatch(token):
        token = with_unit[1]
    token = re.sub(r",(?=\d{3}(?!\d))", "", token).replace(",", ".")
    if token.count(".") == 1:
        token = token.rstrip("0").rstrip(".")
    return token.lower().lstrip("0") or "0"


def _joined_runs(tokens: list[str]) -> Iterator[str]:
    """ "4 1 5 5 5 5" also says 415, 555 and 415555; "b 5 0" also says B50."""
    for start in range(len(tokens)):
        joined = ""
        for token in tokens[start : start + 12]:
            if len(token) > 1 and not token.isdigit():
                break
            joined += token
            if len(joined) > 2:
                yield joined.lstrip("0")


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield key
            yield from _leaves(item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)
