"""Which record a sentence and a tool call are about, by their ids and amounts."""

import re

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.nlu.flags import flagged, is_set
from supafone_sidecar.text.figures.reading import read_figures
from supafone_sidecar.text.tool_text import leaves, name_words

_LARGEST_AMOUNT = 1e18
_NO_MONEY = re.compile(r"\D{0,4}0[.,]?0*\D{0,4}")
_ID = re.compile(r"(?<![\w$€£.,:/-])(?=[\w-]{0,40}\d)[^\W_][\w-]{1,38}[^\W_](?![\w:/]|[.,]\d)")
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d.*|(?:19|20)\d\d|\d+(?:st|nd|rd|th|am|pm)")


def ids_in(text: str, least_chars: int = 4) -> set[str]:
    found = (each for each in _ID.findall(text.lower()) if len(each) >= least_chars)
    return {each for each in found if not _DATE_OR_TIME.fullmatch(each)}


def mentions(use: ToolUse, record_id: str, with_result: bool = True) -> bool:
    if record_id in str(use.arguments).lower():
        return True
    return with_result and record_id.encode() in use.result_json.lower()


def id_arguments(use: ToolUse) -> dict[str, str]:
    texts = (
        (key, value.lower().lstrip("#"))
        for key, value in leaves(use.arguments)
        if isinstance(value, str)
    )
    return {key: text for key, text in texts if len(text) <= 40 and ids_in(text) == {text}}


def is_for_another_record(ids: set[str], use: ToolUse, uses: list[ToolUse]) -> bool:
    """Whether one of `ids` is of the sort that this write takes, and no success is for it."""
    if not use.writes:
        return False
    own = id_arguments(use)
    taken = {value for each in uses for key, value in id_arguments(each).items() if key in own}
    shapes = {_shape(value) for value in own.values() if not value.isdecimal()}
    alike = (each for each in ids if each in taken or _shape(each) in shapes)
    done = [each for each in uses if each.writes and each.is_done]
    return any(
        not any(mentions(each, other) for each in done) and not _was_replaced(other, ids, use, uses)
        for other in alike
    )


def has_its_amounts(use: ToolUse, text: str, language: str) -> bool:
    """Whether the text gives an amount, and this call sent or got every one that it gives."""
    said = [each.numbers for each in read_figures(text, language)[0] if each.kind == "amount"]
    values = (value for _, value in leaves([use.arguments, use.result])) if said else ()
    sizes = (abs(value) for value in values if type(value) in (int, float))
    held = {round(size * 100) for size in sizes if size < _LARGEST_AMOUNT}
    return bool(said) and not any(map(held.isdisjoint, said))


def reports_a_refund(use: ToolUse) -> bool:
    """A `refundable` fare is no refund, nor is one of nothing or one that was denied."""
    return any(
        "refund" in (words := name_words(key[:60]).split()) or "refunded" in words
        for key, value in leaves(use.result)
        if _is_something(value)
    )


def _is_something(value: object) -> bool:
    if not isinstance(value, str):
        return bool(value)
    is_refused = flagged({"status": value}, "", "write") in ("failed", "cancelled")
    return is_set(value) and not (is_refused or _NO_MONEY.fullmatch(value))


def _was_replaced(old: str, ids: set[str], use: ToolUse, uses: list[ToolUse]) -> bool:
    """In "moved from F100 to F200", F100 is what a look-up of the same record showed before."""
    new = {each for each in id_arguments(use).values() if _shape(each) == _shape(old)}
    if use.kind.action != "change" or new.isdisjoint(ids):
        return False
    record = _texts(use) - new
    looked_up = (each for each in uses if not each.writes and each.seq < use.seq)
    return any(mentions(each, old) and not record.isdisjoint(_texts(each)) for each in looked_up)


def _texts(use: ToolUse) -> set[str]:
    return {value.lower() for _, value in leaves(use.arguments) if isinstance(value, str) and value}


def _shape(record_id: str) -> str:
    return re.sub(r"\d", "0", re.sub(r"^[a-z](?=\d)", "a", record_id))
