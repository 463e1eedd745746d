"""Mask JSON: by what each value holds, and by what its key says that it is."""

import csv
import io
import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import orjson

from supafone_sidecar.redaction import checksums
from supafone_sidecar.redaction.births import readings_of
from supafone_sidecar.redaction.keys import label_of_key
from supafone_sidecar.redaction.known import Known
from supafone_sidecar.redaction.labels import SENSITIVE, Label
from supafone_sidecar.redaction.marks import ANY_MARK, MARKS, WITHHELD, card_ending
from supafone_sidecar.redaction.prefilter import prefilter
from supafone_sidecar.redaction.setting import Setting
from supafone_sidecar.redaction.suspects import hits, suspects
from supafone_sidecar.redaction.text import mask_text
from supafone_sidecar.schema import large_json
from supafone_sidecar.schema.limits import MAX_NESTING

_NOT_DIGITS = re.compile(r"\D")
_ONE_TOKEN = re.compile(r"[\w+.:-]{1,64}")
_LOOKS_LIKE_DATA = re.compile(r"[@ ]|\d{3}")
_NUMERAL = re.compile(r"\d[\d -]{4,40}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}")
_HEADER = re.compile(r'(?:"?[\w .]{1,40}"?([,;\t|]))+"?[\w .]{1,40}"?\r?\n')
_NAMES_THE_VALUE = ("name", "key", "field", "label", "type", "slot", "entity")
_THE_VALUE = frozenset({"value", "number", "digits", "text", "answer"})
_ADDRESS = frozenset({"city", "state", "district", "address", "street"})
# Characters of one value that get a close look. Past that, what would need one is withheld, so
# that the largest tool result cannot hold up every call.
_CLOSE_READING = 120_000
_SHORT, _MANY_KEYS = 200, 5000


class DataMask:
    """One for each value masked. `own` is the application's masking, made safe to call."""

    __slots__ = ("_as_said", "_echoes", "_known", "_left", "_own", "_suspect")

    def __init__(
        self, known: Known, own: Callable[[str], str] | None, echoes: bool, as_said: bool = False
    ) -> None:
        self._known, self._own, self._as_said = known, own, as_said
        self._left = _CLOSE_READING
        self._suspect: set[str] = set()
        self._echoes = echoes and bool(known.secrets or known.aliases)
        """The value may repeat, under any key, a short secret that the caller gave."""

    def mask(self, value: Any) -> Any:
        if self._survey(value) or self._own or self._echoes:
            return self._walk(value, None, 0)
        return value

    def _survey(self, value: Any) -> bool:
        """Scan all its strings at once. Most tool data has no suspect one, and no telling key."""
        keys: set[str] = set()
        texts: set[str] = set()
        _gather([value], keys, texts)
        short = [*keys, *(text for text in texts if len(text) <= _SHORT)]
        ends = list(accumulate(len(text) + 4 for text in short))
        found = {short[bisect_right(ends, at)] for at in hits("||||".join(short), self._known)}
        found.update(
            text for text in texts if len(text) > _SHORT or text[0] in "{[" or "\n" in text
        )
        self._suspect |= found
        is_telling = any(label_of_key(key) not in (None, "reference") for key in keys)
        return bool(found) or is_telling or not _THE_VALUE.isdisjoint(keys)

    def _walk(self, value: Any, label: Label | None, depth: int) -> Any:
        if isinstance(value, str):
            return self._string(value, label, depth)
        if isinstance(value, dict):
            return self._object(value, label, depth)
        if isinstance(value, list):
            is_spelled = len(value) > 2 and label in SENSITIVE and label != "account"
            if is_spelled and all(str(item).isdigit() and len(str(item)) < 5 for item in value):
                return self._built_in("".join(map(str, value)), label)
            return [self._walk(item, label, depth + 1) for item in value]
        if value is None or isinstance(value, bool):
            return value
        if label in (None, "reference") and not self._echoes and abs(value) < 1e7:
            return value
        if label != "password" and value != int(value):
            return value
        digits = str(int(value))
        masked = self._built_in(digits, label)
        return value if masked == digits else masked

    def _object(self, value: dict[str, Any], outer: Label | None, depth: int) -> dict[str, Any]:
        masked: dict[str, Any] = {}
        for key, item in value.items():
            label = label_of_key(key)
            if label or outer or key in _THE_VALUE:
                label = _label_within(key, label, outer, value)
            name = self._string(key, None, MAX_NESTING) if key in self._suspect else key
            if self._own and name is key and _LOOKS_LIKE_DATA.search(key):
                name = self._own(key)
            if name in masked:
                name = f"{name} {len(masked)}"
            masked[name] = self._walk(item, label, depth + 1)
        return masked

    def _string(self, text: str, label: Label | None, depth: int) -> str:
        if label or self._echoes or text in self._suspect:
            if text.lstrip()[:1] in ("{", "[") and depth < MAX_NESTING and label != "password":
                try:
                    inner = large_json.loads(text)
                except orjson.JSONDecodeError:
                    pass
                else:
                    is_clean = not (self._survey(inner) or label or self._own or self._echoes)
                    masked = inner if is_clean else self._walk(inner, label, depth + 1)
                    if masked is inner:
                        return text
                    dumps = large_json.dumps if len(text) > large_json.SLICE else orjson.dumps
                    written = dumps(masked)
                    return text if written == dumps(inner) else written.decode()
            text = self._built_in(text, label)
        return self._own(text) if self._own and text else text

    def _built_in(self, text: str, label: Label | None) -> str:
        if not text or (text[0] == "[" and ANY_MARK.fullmatch(text)):
            return text
        if label in SENSITIVE or (label == "bank" and _NUMERAL.fullmatch(text)):
            return self._named(text, label)
        if repeat := self._repeat(text, label):
            return repeat
        if label == "reference" and _ONE_TOKEN.fullmatch(text) and text.replace("-", "").isdigit():
            return text
        if text not in self._suspect:
            return text
        is_bare = label is None and text.isascii() and text.isdigit()
        if is_bare and not (checksums.is_card(text) or checksums.is_national_id(text, text)):
            return text
        if label == "reference" and len(text) < 65 and checksums.LETTERED_ID.fullmatch(text):
            return text
        return self._prose(self._table(text), None if label == "reference" else label)

    def _repeat(self, text: str, label: Label | None) -> str | None:
        """The mark for a value that was masked before, under a key that does not say what it is."""
        known = self._known
        if not 2 < len(text) < 45 or not (known.secrets or known.aliases):
            return None
        if _DATE.fullmatch(text):
            alias = known.find_birth(readings_of(text)) if self._echoes else None
        else:
            alias = known.aliases.get(text)
        if alias:
            return self._alias(alias, text)
        is_short_echo = self._echoes and label != "reference"
        if text in known.secrets and (is_short_echo or len(text) > 7):
            return card_ending(text) if checksums.is_card(text) else MARKS["secret"]
        return None

    def _named(self, text: str, label: Label | None) -> str:
        """A value whose key says that it is to be masked."""
        if label == "password":
            self._known.add_credential(text)
            return MARKS["secret"]
        digits = _NOT_DIGITS.sub("", text)
        if label == "birth" and len(text) <= 42:
            readings = readings_of(text)
            if readings or len(digits) > 3:
                return self._alias(self._known.birth(readings), text)
        if len(digits) < 3 or len(text) > 42:
            return self._closely(text, label)
        if label in ("card", "account") and len(digits) <= 4:
            return text
        # With letters in it, it is a customer's account and not a bank's, unless it is an IBAN.
        if label == "account" and len(text) < 15 and any(map(str.isalpha, text)):
            return text
        self._known.add_secret(digits)
        if label in ("account", "bank"):
            return self._alias(self._known.account(digits), text)
        is_card = label == "card" and checksums.is_card(digits)
        return card_ending(digits) if is_card else MARKS[label or "secret"]

    def _alias(self, mark: str, text: str) -> str:
        is_shared = mark in self._known.spoken and " X" in mark
        return text if self._as_said and not is_shared else mark

    def _table(self, text: str) -> str:
        """In CSV, a column's heading is the key of every value under it."""
        header = _HEADER.match(text[:1000]) if "\n" in text else None
        if header is None:
            return text
        labels = [label_of_key(name.strip()) for name in header[0].split(header[1])]
        columns = [(at, label) for at, label in enumerate(labels) if label in SENSITIVE]
        if not columns:
            return text
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=header[1]))
        for row in rows[1:]:
            for at, label in columns:
                if at < len(row):
                    row[at] = self._built_in(row[at].strip(), label)
        written = io.StringIO()
        csv.writer(written, delimiter=header[1], lineterminator="\n").writerows(rows)
        return written.getvalue()

    def _prose(self, text: str, label: Label | None) -> str:
        if len(text) <= _SHORT:
            return self._closely(text, label)
        pieces, position = [], 0
        for start, end in suspects(text, self._known):
            pieces += [text[position:start], self._closely(text[start:end], label)]
            position = end
        return "".join([*pieces, text[position:]]) if pieces else text

    def _closely(self, text: str, label: Label | None) -> str:
        self._left -= len(text) + 10
        if self._left < 0:
            return WITHHELD
        seen = prefilter(text, self._known)
        return mask_text(text, Setting(self._known, lambda: label), seen) if seen else text


def _label_within(
    key: str, label: Label | None, outer: Label | None, siblings: dict[str, Any]
) -> Label | None:
    """A key's label, given the key above it and those beside it."""
    if label is None and key in _THE_VALUE:
        names = (siblings.get(name) for name in _NAMES_THE_VALUE)
        named = (label_of_key(name) for name in names if isinstance(name, str))
        whole: Label | None = "card" if outer == "payment" else outer
        return next(filter(None, named), whole)
    if outer == "payment" and key in ("code", "id"):
        return "secret" if key == "code" else outer
    if label is None and outer == "password":
        return outer
    if outer == "birth" and key in ("year", "month", "day"):
        return "password"
    # In an Indian address, the PIN code is the postcode.
    is_pin_code = label == "secret" and "code" in key.lower() and "pin" in key.lower()
    return "reference" if is_pin_code and not _ADDRESS.isdisjoint(siblings) else label


def _gather(values: Any, keys: set[str], texts: set[str]) -> None:
    for item in values:
        if isinstance(item, str):
            if len(item) > 5:
                texts.add(item)
        elif isinstance(item, dict):
            # Fed by a generator, `update` lets other threads run.
            keys.update(item if len(item) < _MANY_KEYS else (key for key in item))
            _gather(item.values(), keys, texts)
        elif isinstance(item, list):
            _gather(item, keys, texts)
        elif item and abs(item) >= 1e7:
            texts.add(str(item).removesuffix(".0"))
