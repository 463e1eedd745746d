"""The audit trail as JSON Lines or CSV, streamed a page at a time."""

import codecs
import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import orjson

from supafone_sidecar.audit.board import Summary
from supafone_sidecar.audit.marks import labelled_call
from supafone_sidecar.audit.sql import Row, SqlStore, iso_time
from supafone_sidecar.audit.store import MAX_PAGE

What = Literal["records", "events", "calls", "marks"]
Item = dict[str, Any]

# A dotted name reaches into the item.
COLUMNS = {
    "records": """call_id id stored_at ts source findings alert outcome reason detail trigger
        evidence directive.kind directive.empathy_directive directive.tactical_directive
        directive.surface_facts directive.guardrails directive.language candidate.confidence
        candidate changes delivery delivery_detail effect escalated latency_ms model.name
        model.input_tokens model.output_tokens contract_hash rule second_opinion""".split(),
    "events": "call_id id ts type speaker text final name other".split(),
    "calls": """call_id started_at updated_at ended seconds events steers findings unresolved clean
        needs_person belief.intent belief.language model_tokens""".split(),
}
_STARTS_A_FORMULA = frozenset("=+-@")
# Where lists are split on semicolons, a spreadsheet may start a new cell at one.
_STARTS_A_CELL = frozenset(";\t\r\n")


def items(store: SqlStore, calls: Iterable[tuple[int, Summary]], what: What) -> Iterator[Item]:
    for key, summary in calls:
        # Of two calls with one id, the earlier is exported under the name that it is listed by.
        named = {"call_id": summary["call_id"]}
        if what == "calls":
            yield summary
        elif what == "marks":
            yield from filter(None, [labelled_call(store, key)])
        elif what == "events":
            for _, body in _rows(store, "seq", "body FROM events", key):
                yield orjson.loads(body) | named
        else:
            columns = "body, at, delivery, delivery_detail, effect FROM records"
            for _, body, at, delivery, detail, effect in _rows(store, "n", columns, key):
                later = {"delivery": delivery, "delivery_detail": detail, "effect": effect}
                yield orjson.loads(body) | named | later | {"stored_at": iso_time(at / 1000)}


def as_json_lines(exported: Iterable[Item]) -> Iterator[bytes]:
    return (orjson.dumps(item, option=orjson.OPT_APPEND_NEWLINE) for item in exported)


def as_csv(exported: Iterable[Item], what: What) -> Iterator[bytes]:
    """With a byte order mark, without which Excel misreads UTF-8."""
    columns, line = COLUMNS[what], io.StringIO()
    paths = [column.split(".") for column in columns]
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    yield codecs.BOM_UTF8 + ",".join(columns).encode() + b"\r\n"
    for item in exported:
        if what == "events":
            item["other"] = {key: value for key, value in item.items() if key not in columns}
        writer.writerow([cell(_reach(item, path)) for path in paths])
        yield line.getvalue().encode()
        line.seek(0)
        line.truncate()


def cell(value: Any) -> str | float:
    """A value that no spreadsheet evaluates: an apostrophe goes before whatever it might."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return value
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = "\n".join(value)
    text = "" if not value else value if isinstance(value, str) else orjson.dumps(value).decode()
    if text.isascii() and text[:1].isalnum() and text.isprintable() and ";" not in text:
        return text
    safe, may_start = [], True
    for character in text.replace("\0", ""):
        plain = unicodedata.normalize("NFKC", character)[:1]
        if may_start and plain in _STARTS_A_FORMULA:
            safe.append("'")
        safe.append(character)
        is_skipped = plain.isspace() or plain == '"' or not character.isprintable()
        may_start = plain in _STARTS_A_CELL or (may_start and is_skipped)
    return "".join(safe)


def _reach(item: Any, path: list[str]) -> Any:
    for key in path:
        item = item.get(key) if item else None
    return item


def _rows(store: SqlStore, order: str, columns: str, key: int) -> Iterator[Row]:
    query = f"SELECT {order}, {columns} WHERE log = ? AND {order} > ? ORDER BY {order} LIMIT ?"
    after = 0
    while True:
        with store.reading() as execute:
            rows = execute(query, (key, after, MAX_PAGE))
        yield from rows
        if len(rows) < MAX_PAGE:
            return
        after = rows[-1][0]
