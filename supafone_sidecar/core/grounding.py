"""A surface fact stands on a final caller turn, a tool result or a fact given before the call.

The agent's own words establish nothing.
"""

import heapq
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from text_to_num import alpha2digit

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn

# How far back support is looked for, which keeps the cost of a long call constant.
_TURNS, _TOOL_USES, _TURN_CHARS, _CHARS, _CHARS_IN_ALL = 200, 50, 4000, 50_000, 100_000
# A fact with no figure or name cites the best of this many latest sources.
_NEAR = 8

_TOKEN = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")
_DIGITS_AND_UNIT = re.compile(r"\b(\d+)(?:st|nd|rd|th|am|pm|h)\b", re.I)
_ISO_DATE = re.compile(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d")
_AFTERNOON = re.compile(r"(?<!\d)(1[3-9]|2[0-3]):\d\d")
_SPOKEN_PM = re.compile(r"\b(\d|1[01])(?::\d\d)? ?p\.?m\b", re.I)
_ON_THE_HOUR = re.compile(r"(?<=\d):00\b")
_MONTHS = "january february march april may june july august september october november december"
_NUMBER_LANGUAGES = frozenset({"en", "es", "fr", "de", "pt", "it", "nl"})
_FILLER = frozenset(
    """a an the this that these those it its they their them he his she her i we you your is are was
    were be been has have had do does did not no yes and or but to of for in on at by with from as
    after before about caller callers customer user patient client agent tool am pm s t""".split()
)
# Capitals that a writer adds without naming anything.
_NOT_NAMES = _FILLER | {"id", "usd", "eur", "gbp", "ok", "mr", "mrs", "ms", "dr"}
# An opening word before one of these may be a name or a plain noun, so only its stem must be heard.
_LINKS, _STEM = frozenset("is was has had will s".split()), 5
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
        words = set(_tokens(fact)) - _FILLER
        by_agent = max((len(words & said) for said in self._agent_words), default=0)
        supported: set[str] = set()
        closest, most = None, -1
        for count, heard in enumerate(self._sources(), 1):
            shared = words & heard.tokens
            supported |= shared
            if len(shared) > most:
                closest, most = heard.event_id, len(shared)
            is_placed = cited or most * 2 > len(words) or count >= _NEAR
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
    """One source's tokens, with the other ways of writing the same figures."""

    def __init__(self, event_id: str, text: str, spoken_in: str | None = None) -> None:
        self.event_id, self.length = event_id, len(text)
        self._forms = {text} if spoken_in is None else {text, _with_digits(text, spoken_in, 0)}
        self.tokens: set[str] = set()
        for form in self._forms:
            self.tokens.update(_tokens(form))
            self.tokens.update(str(int(hour) - 12) for hour in _AFTERNOON.findall(form))
            self.tokens.update(str(int(hour) + 12) for hour in _SPOKEN_PM.findall(form))
        self.tokens.update(_MONTHS.split()[int(month) - 1] for month in _ISO_DATE.findall(text))

    def has(self, token: str) -> bool:
        if token.endswith("*"):
            return any(own.startswith(token[:-1]) for own in self.tokens)
        return token in self.tokens or (token in self._squeezed and token in self._runs)

    @cached_property
    def _squeezed(self) -> str:
        return " ".join("".join(_TOKEN.findall(form.lower())) for form in self._forms)

    @cached_property
    def _runs(self) -> set[str]:
        return {run for form in self._forms for run in _joined_runs(_TOKEN.findall(form.lower()))}


def _text_of(value: Any) -> str:
    leaves, room = [], _CHARS
    for leaf in _leaves(value):
        leaves.append(leaf[:room])
        if (room := room - len(leaf) - 3) <= 0:
            break
    return " | ".join(leaves)


def _anchors(fact: str, language: str) -> Iterator[str]:
    """The fact's numbers, ids and names."""
    written = _TOKEN.findall(_plain_figures(_with_digits(fact, language, 2)))
    for position, token in enumerate(written):
        following = written[position + 1] if position + 1 < len(written) else ""
        opens_with_name = following in _SUBJECT_VERBS or following.istitle() or token.isupper()
        is_name = token[0].isupper() and (position > 0 or opens_with_name)
        if any(map(str.isdigit, token)) or (is_name and token.lower() not in _NOT_NAMES):
            yield _canonical(token)
        elif token.istitle() and following in _LINKS and token.lower() not in _COMMON_SUBJECTS:
            yield token.lower()[:_STEM] + "*"


def _tokens(text: str) -> list[str]:
    distinct = set(_TOKEN.findall(_plain_figures(text).lower()))
    return [_canonical(token) if token[0].isdigit() else token for token in distinct]


def _plain_figures(text: str) -> str:
    return _DIGITS_AND_UNIT.sub(r"\1", _ON_THE_HOUR.sub("", text))


def _canonical(token: str) -> str:
    if not token[0].isdigit():
        return token.lower()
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


def _with_digits(text: str, language: str, smallest: int) -> str:
    base = language.lower().partition("-")[0]
    return str(alpha2digit(text, base if base in _NUMBER_LANGUAGES else "en", smallest))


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
