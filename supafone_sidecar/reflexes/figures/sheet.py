"""The figures in one tool result, each with its kind, found from its shape and its keys."""

import marshal
import re
import zlib
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import Any, Self

import orjson

from supafone_sidecar.schema.large_json import loads
from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.figure import Given, Kind, Value
from supafone_sidecar.text.figures.reading import MOST_FIGURES, bare_code, read_figures
from supafone_sidecar.text.figures.spoken import may_contain_figures
from supafone_sidecar.text.tool_text import name_words

# A result with more than this is not read to its end, and then no figure is called wrong.
_MOST_VALUES, _MOST_PROSE = 3000, 20_000

_NUMERAL = re.compile(r"-?\d{1,15}(?:\.\d{1,20})?")
_MOMENT = re.compile(
    r"(?:(\d{4})-(\d\d)-(\d\d))?[T ]?(?:(\d\d):(\d\d)(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?"
)
_PHONE = re.compile(r"\+?[\d(][\d ().-]{6,20}")
_ONE_CODE = re.compile(r"#?[A-Za-z0-9][\w-]{3,39}")
_HAS_FIGURE = re.compile(r"\d|day\b")
_PART = re.compile(r"-?[0-9]{1,12}")
_PACKED_DATE = re.compile(r"(20\d\d)(0[1-9]|1[0-2])([0-3]\d)")
_DATE_KEY = re.compile(r"date|day|expir|due|eta|start|end|until|arriv|depart|deliver|check")
# How many of each make one dollar, pound or rupee.
_PARTS = dict.fromkeys((*v.CENTS, "minor", "pennies", "paise"), 100) | {"micros": 1_000_000}
# What stands under these marks is masked in the agent's speech too, so they hide no other figure.
_OWN_MARK = re.compile(r"\[(?:card|national id|secret|account|date of birth)[\w ]{0,20}\]")
MASKED = re.compile(
    f"(?!{_OWN_MARK.pattern})"
    r"\[[A-Za-z][\w ]{1,30}\]|<[A-Z_]{3,30}>|[*•█#]{3}|[Xx]{4}|REDACTED"
)


@lru_cache(maxsize=2048)
def _key(key: str) -> tuple[str, Kind | None]:
    """A key's words, and the kind of figure that they announce."""
    parts = name_words(re.sub(r"\d+", " ", key)).split()
    kind: Kind | None = None
    head = parts[: parts.index("per")] if "per" in parts else parts
    if not {"phone", "telephone", "tel", "mobile", "cell", "fax", "callback"}.isdisjoint(parts):
        kind = "phone"
    elif not v.MONEY_FIELDS.isdisjoint(head) and v.NOT_MONEY_FIELDS.isdisjoint(head[-1:]):
        kind = "amount"
    elif head and head[-1] in v.CODE_NAMES | {"four", "last", "no", "zip", "postcode"}:
        kind = "code"
    elif not v.NOT_MONEY_FIELDS.isdisjoint(head):
        kind = "number"
    return " ".join(parts), kind


class Sheet:
    __slots__ = ("_age", "_prose", "_rows", "_values", "figures", "hidden", "names", "source")

    def __init__(self, result: Any, source: str, age: int, first_row: int = 0) -> None:
        self.figures: list[Given] = []
        self.names: list[tuple[int, str]] = []
        """Each row's plain strings, by which the agent may say which row it means."""
        self.hidden: set[str] = set()
        """Kinds of figure that were masked or not reached, so that none can be called wrong."""
        self.source, self._age, self._rows = source, age, first_row
        self._values = self._prose = 0
        self._walk(result, "", None, first_row, 0)

    def packed(self) -> bytes:
        """A small fraction of the sheet's size, and far quicker to `unpack` than to read again."""
        figures = [(x.kind, x.value, x.text, x.field, x.row, x.zoned) for x in self.figures]
        return zlib.compress(marshal.dumps((figures, self.names, self.hidden)), 1)

    @classmethod
    def unpack(cls, packed: bytes, source: str, age: int, first_row: int) -> Self:
        sheet = cls(None, source, age)
        figures, names, sheet.hidden = marshal.loads(zlib.decompress(packed))
        sheet.names = [(first_row + row, name) for row, name in names]
        sheet.figures = [
            Given(kind, value, text, field, first_row + row, source, age, zoned)
            for kind, value, text, field, row, zoned in figures
        ]
        return sheet

    def _walk(self, value: Any, field: str, kind: Kind | None, row: int, depth: int) -> None:
        self._values += 1
        if isinstance(value, str):
            self._string(value.strip(), field, kind, row, depth)
        elif isinstance(value, dict) and len(value) < 5 and (whole := _joined(value)):
            self._string(whole, field, "amount" if "nanos" in value else kind, row, depth)
        elif isinstance(value, dict):
            # A table of prices belongs to the row that holds it.
            if kind != "amount" or not field:
                self._rows = row = self._rows + 1
            outer = field.rpartition("/")[2]
            for key, item in value.items():
                if self._is_full():
                    return
                name, own = (
                    _key(key[:60]) if not _HAS_FIGURE.search(key) else self._in_key(key, row)
                )
                if name == "total" and _counts_rows(item, value):
                    own = "number"
                inherited = kind if kind == "amount" else None
                self._walk(item, f"{outer} /{name}", own or inherited, row, depth + 1)
        elif isinstance(value, list):
            for item in _named_rows(value):
                if self._is_full():
                    return
                self._walk(item, field, kind, row, depth + 1)
        elif isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e18:
            self._numeral(str(value), field, kind, row)

    def _is_full(self) -> bool:
        if self._values > _MOST_VALUES:
            self.hidden.add("all")
        return self._values > _MOST_VALUES

    def _in_key(self, key: str, row: int) -> tuple[str, Kind | None]:
        """Slots and accounts are often keyed by date or id. Such keys stay out of the cache."""
        if any(map(str.isdigit, key[-3:-1])) or key.lower() in v.WEEKDAYS:
            self._string(key, "", None, row, 64)
        return _key.__wrapped__(key[:60])

    def _numeral(self, text: str, field: str, kind: Kind | None, row: int) -> None:
        hundredths = round(abs(float(text)) * 100)
        if kind == "phone" or (kind == "code" and len(text) > 3 and text.isdigit()):
            self._add(kind, text, text, field, row)
        elif kind == "amount":
            keys = field.replace("/", " ").split()
            parts = next((_PARTS[word] for word in keys if word in _PARTS), 1)
            self._add("amount", hundredths // parts, "", field, row)
        elif (day := _PACKED_DATE.fullmatch(text)) and _DATE_KEY.search(field):
            self._string("-".join(day.groups()), field, kind, row, 64)
        elif 1.4e9 < float(text) < 2.2e9 or 1.4e12 < float(text) < 2.2e12:
            # Seconds since 1970 say nothing of the caller's time zone.
            is_moment = kind != "code" and "creat" not in field and "updat" not in field
            self.hidden.update(("time", "date", "weekday") if is_moment else ())
        else:
            self._add("number", hundredths, "counted" if kind else "", field, row)

    def _string(self, text: str, field: str, kind: Kind | None, row: int, depth: int) -> None:
        if _NUMERAL.fullmatch(text):
            self._numeral(text, field, kind, row)
        elif text[:1] in "{[" and depth < 64 and (inner := _opened(text)) is not None:
            self._walk(inner, field, kind, row, depth + 1)
        elif MASKED.search(text, 0, _MOST_PROSE):
            self.hidden.update([kind] if kind else ["phone", "code"])
            self.hidden.update(each for each in ("time", "date") if each in field)
            self.hidden.add("tail")
            self._read(text, field, kind, row)
        elif "[" in text and _OWN_MARK.search(text, 0, _MOST_PROSE):
            self.hidden.update([] if text.startswith("[date of birth") else ["tail"])
            self._read(text, field, kind, row)
        elif kind == "code" and text.isupper() and text.isalpha() and 4 < len(text) < 13:
            self._add("code", bare_code(text), text, field, row)
        elif not may_contain_figures(text):
            self.names += [(row, text)] * (3 < len(text) < 80)
        elif moment := _MOMENT.fullmatch(text):
            self._moment(moment, field, row)
        elif kind != "code" and _PHONE.fullmatch(text) and _is_phone(text, kind):
            self._add("phone", bare_code(text), text, field, row)
        elif kind == "code" and _ONE_CODE.fullmatch(text):
            self._add("code", bare_code(text), text, field, row)
        else:
            self.names += [(row, text)] * (len(text) < 80)
            self._read(text, field, kind, row)

    def _moment(self, moment: re.Match[str], field: str, row: int) -> None:
        year, month, day, hour, minute, zone = moment.groups()
        # A time with an offset is local already. One in UTC may fall on another day for the caller.
        is_utc = zone is not None and not zone.strip("Z+-0:")
        may_turn = is_utc and not 8 <= int(hour or 12) < 20
        if year:
            self._add("date", int(month) * 100 + int(day), "", field, row, may_turn)
            try:
                weekday = date(int(year), int(month), int(day)).weekday()
            except ValueError:
                return
            self._add("weekday", weekday, "", field, row, may_turn)
        if hour:
            self._add("time", (int(hour) * 60 + int(minute)) % 1440, "", field, row, is_utc)

    def _read(self, text: str, field: str, kind: Kind | None, row: int) -> None:
        # Reading prose costs many times more than a plain value does.
        self._prose += len(text) + 20
        figures = read_figures(text)[0] if self._prose <= _MOST_PROSE else []
        if self._prose > _MOST_PROSE or len(figures) >= MOST_FIGURES:
            self.hidden.add("all")
        for figure in figures:
            is_amount = figure.kind == "number" and kind == "amount" and len(figures) == 1
            found = "amount" if is_amount else figure.kind
            about = " ".join([field, *figure.before[-4:], *figure.after[:3]])
            about += " /window" if figure.span else ""
            shown = figure.text.upper() if found in ("phone", "code") else figure.unit
            if found == "percent":
                found, about = "number", about + " percent"
            shown = "counted" if found == "number" else shown
            for value in figure.values[: 1 if found == "amount" else 2]:
                self._add(found, value, shown, about, row)
            if found == "date" and 0 < figure.numbers[0] < 1300:
                # With no year, its day of the week cannot be worked out.
                self.hidden.update([] if "day" in text else ["weekday"])

    def _add(
        self, kind: Kind, value: Value, text: str, field: str, row: int, zoned: bool = False
    ) -> None:
        self.figures.append(Given(kind, value, text, field, row, self.source, self._age, zoned))


def _joined(parts: dict[str, Any]) -> str | None:
    """One figure that came in parts, as an amount in units and nanos does."""
    if parts.keys().isdisjoint(("nanos", "month", "minute")):
        return None
    numbers = {key: int(str(x)) for key, x in parts.items() if _PART.fullmatch(str(x)[:20])}
    match {key.removesuffix("s"): abs(number) for key, number in numbers.items()}:
        case {"unit": units, "nano": nanos}:
            return f"{units}.{nanos:09}"
        case {"year": year, "month": month, "day": day} if len(parts) == 3:
            return f"{year:04}-{month:02}-{day:02}"
        case _ if numbers.keys() == parts.keys() == {"hour", "minute"}:
            return f"{numbers['hour']:02}:{numbers['minute']:02}"
    return None


def _named_rows(rows: list[Any]) -> Iterable[Any]:
    """A table whose first row names its columns, as objects. Any other list is left as it is."""
    head = rows[0] if len(rows) > 1 else None
    if type(head) is not list or not all(
        type(x) is str and not may_contain_figures(x) for x in head
    ):
        return rows
    if len(set(head)) < len(head) or not any(_key.__wrapped__(name[:60])[1] for name in head[:40]):
        return rows
    return (
        dict(zip(head, row, strict=True)) if type(row) is list and len(row) == len(head) else row
        for row in rows[1:]
    )


def _counts_rows(total: Any, page: dict[str, Any]) -> bool:
    """In a page of results, `total` says how many there are."""
    is_paged = not {"page", "offset", "limit", "has_more", "next"}.isdisjoint(page)
    return is_paged or any(type(rows) is list and len(rows) == total for rows in page.values())


def _is_phone(text: str, kind: Kind | None) -> bool:
    return sum(map(str.isdigit, text)) >= (7 if kind == "phone" else 10)


def _opened(text: str) -> Any:
    try:
        return loads(text)
    except orjson.JSONDecodeError:
        return None
