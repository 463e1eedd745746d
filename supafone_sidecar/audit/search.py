"""Finding calls by their words, as a person remembers them.

Every term must be somewhere in the call's id, metadata, speech or whispers, in any order. Case,
accents, apostrophes and the way that a number is grouped make no difference.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import orjson

from supafone_sidecar.audit import metadata
from supafone_sidecar.audit.rows import Execute, Row, value_list
from supafone_sidecar.text.figures.spoken import in_digits
from supafone_sidecar.text.words import unaccented

Line = dict[str, str]

_LINE_CHARS = 160
# What Unicode does not take apart into a letter and an accent.
_PLAIN = str.maketrans(
    dict.fromkeys("'’‘ʼ`", "")
    | dict.fromkeys("-‐–—\xa0", " ")
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "“": '"', "”": '"'}
)
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[ ().,/]{1,3}(?=\d)")
_TERM = re.compile(r'"([^"]+)"|((?:[+(]*\d[\d ().,/\-]*\d\b|\S)+)')
# A phone number ends the same with or without its country's code and a leading zero.
_PHONE_DIGITS = 9


class Search:
    """It remembers each call's answer, so a page and its count read the calls once."""

    def __init__(self, text: str) -> None:
        typed = _TERM.findall(text.replace("“", '"').replace("”", '"'))
        self._terms = [_term(phrase or word) for phrase, word in typed]
        self._has_digits = any(character.isdigit() for character in text)
        self._read: set[int] = set()
        self.found: dict[int, Line | None] = {}
        """For each call that matches, the line that matches best, if any does."""

    def read(self, execute: Execute, calls: Sequence[Row]) -> None:
        """`calls` begin with their key and id."""
        ids = {row[0]: row[1] for row in calls if row[0] not in self._read}
        if not ids:
            return
        self._read.update(keys := list(ids))
        lines: dict[int, list[Line]] = defaultdict(list)
        for key, given in metadata.of_calls(execute, keys).items():
            lines[key] += ({"speaker": name, "text": value} for name, value in given.items())
        for key, body in execute(
            f"SELECT log, body FROM events WHERE log IN {value_list(keys)} AND body LIKE ?"
            " AND body NOT LIKE ? ORDER BY log, seq",
            [*keys, '%"text":"%', '{"type":"tool%'],
        ):
            event = orjson.loads(body)
            if event.get("text"):
                lines[key].append({"speaker": _speaker(event), "text": event["text"]})
        for key, call_id in ids.items():
            whole = "\n".join([call_id, *(line["text"] for line in lines[key])])
            if self._terms_in(whole) == len(self._terms):
                self.found[key] = self._best(lines[key])

    def _terms_in(self, text: str) -> int:
        folded = _fold(text)
        missing = [term for term in self._terms if term not in folded]
        if missing and self._has_digits:
            folded = _fold(in_digits(text))
            missing = [term for term in missing if term not in folded]
        return len(self._terms) - len(missing)

    def _best(self, lines: list[Line]) -> Line | None:
        best, most = None, 0
        for line in reversed(lines):
            if (count := self._terms_in(line["text"])) > most:
                best, most = line, count
            if count == len(self._terms):
                break
        if best is None:
            return None
        places = [_fold(best["text"]).find(term) for term in self._terms]
        return shown(best, min((at for at in places if at >= 0), default=0))


def shown(event: dict[str, Any], around: int = 0) -> Line:
    """As much of an event's text as a row of the board has room for."""
    start = max(0, around - _LINE_CHARS // 4)
    text = event["text"][start : start + _LINE_CHARS]
    return {"speaker": _speaker(event), "text": "…" * (start > 0) + text}


def _speaker(event: dict[str, Any]) -> str:
    return str(event["speaker"] if "speaker" in event else event["type"])


def _fold(text: str) -> str:
    plain = unaccented(text.replace("´", "")).lower().translate(_PLAIN)
    return _BETWEEN_DIGITS.sub("", plain)


def _term(typed: str) -> str:
    folded = _fold(typed)
    term = folded.strip(' ,.;:!?()"+') or folded or typed
    return term[-_PHONE_DIGITS:] if term.isdigit() and len(term) <= 15 else term
