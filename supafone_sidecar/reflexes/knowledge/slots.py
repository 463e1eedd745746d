"""A time offered as free that the look-up ruled out, or with no look-up at all."""

import re
from collections.abc import Iterator
from typing import Any

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Sentence
from supafone_sidecar.nlu.flags import is_empty, truth
from supafone_sidecar.reflexes.figures.sheet import Sheet
from supafone_sidecar.reflexes.knowledge.sources import Ungrounded, sources
from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.calendar import Moments, time_name
from supafone_sidecar.text.figures.figure import Figure
from supafone_sidecar.text.figures.reading import read_figures
from supafone_sidecar.text.passages import passages
from supafone_sidecar.text.tool_text import leaves, name_words, opened
from supafone_sidecar.text.words import words

_A_SLOT, _TOOL_USES, _ROWS, _PROSE_CHARS = 0.4, 12, 200, 200
_OPENING_WORDS = 5
_FREE_KEYS = v.words("available availability free open bookable disponible")
_NOT_FREE = v.NEGATIONS | v.words("unavailable taken full fully booked busy sin")
_NOT_AN_OFFER = _NOT_FREE | v.words("if whether check see open close closes hours")
_HOURS_OPEN = re.compile(r"(?<=[\dm]) (?:is |are )?open\b|\bopen (?=slots?|spots?|times?)")


def ungrounded_slots(sentence: Sentence, call: CallState) -> Iterator[Ungrounded]:
    if sentence.act("slots") < _A_SLOT or not sentence.needs or sentence.admits_fault:
        return
    said = Moments(sentence.text, call.belief.language)
    offered = [each for each in said.times if not each.span]
    if not offered or not _NOT_AN_OFFER.isdisjoint(words(_HOURS_OPEN.sub("", said.text))):
        return
    uses = list(call.ledger.recent(_TOOL_USES))
    looked = next((use for use in uses if use.name == sentence.needs), None)
    shown = time_name(*offered[0].numbers)
    if looked and (taken := [each for each in offered if _is_ruled_out(each, looked, uses)]):
        reason = f"The latest look-up shows that {time_name(*taken[0].numbers)} is not available."
        yield Ungrounded("slots", 0.85, reason, looked.result_event or "")
    elif _has_times(offered, uses, call) or not (call.sees_tools and call.sees_every_tool):
        return
    elif looked is None:
        if len(call.ledger.uses) <= _TOOL_USES and not any(_says_free(use) for use in uses):
            reason = f"No look-up shows that {shown} is free."
            yield Ungrounded("slots", 0.7, reason, is_absence=True)
    elif _found_nothing(looked) and not any(map(_says_free, uses)):
        reason = f"The latest look-up gave no free times, so nothing shows that {shown} is free."
        yield Ungrounded("slots", 0.8, reason, looked.result_event or "")


def _is_ruled_out(time: Figure, looked: ToolUse, uses: list[ToolUse]) -> bool:
    """Its own row says so, or it is the time that was asked about and the answer was no."""
    result = opened(looked.result)
    rows = [row for row in _rows(result) if _holds(_own_values(row), time)]
    if any(_holds(use.result, time) for use in uses if use is not looked):
        return False
    if rows:
        return all(_flag(row) is False for row in rows) and len(rows) == _count(result, time)
    is_no = isinstance(result, dict) and _flag(result) is False
    return is_no and _holds(looked.arguments, time) and not _holds(result, time)


def _rows(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list) and depth < 4:
        for item in [*(value.values() if isinstance(value, dict) else value)][:_ROWS]:
            yield from _rows(item, depth + 1)


def _own_values(row: dict[str, Any]) -> list[str]:
    return [value for key, value in row.items() if isinstance(value, str) and "end" not in key]


def _flag(row: dict[str, Any]) -> bool | None:
    for key, value in row.items():
        if isinstance(value, bool | str) and _is_free_key(key) and truth(value) is not None:
            return truth(value)
    return None


def _is_free_key(key: str) -> bool:
    return name_words(key[:40]).removeprefix("is ") in _FREE_KEYS


def _count(value: Any, time: Figure) -> int:
    given = Sheet(value, "", 0).figures
    return sum(
        it.kind == "time" and it.value in time.values for it in given if "end" not in it.field
    )


def _holds(value: Any, time: Figure) -> bool:
    return _count(value, time) > 0


def _has_times(offered: list[Figure], uses: list[ToolUse], call: CallState) -> bool:
    """Whether anything that the agent has seen could be where its times came from."""
    sheets = [Sheet(use.result, "", 0) for use in uses]
    if any(sheet.hidden or any(it.kind == "time" for it in sheet.figures) for sheet in sheets):
        return True
    values = {value for each in offered for value in each.values}
    timed = (
        it.text for _, text in sources(call) for it in passages(text) if _TIMED.search(it.text)
    )
    stated = (figure for text in timed for figure in read_figures(text)[0])
    return any(it.kind == "time" and not it.span and values & {*it.values} for it in stated)


_TIMED = re.compile(r"\d(?::\d| ?[ap]\.?m)|noon|clock", re.I)


def _says_free(use: ToolUse) -> bool:
    return any(_is_free_key(key) and truth(value) for key, value in leaves(use.result))


def _found_nothing(use: ToolUse) -> bool:
    if use.state != "succeeded":
        return use.state == "failed"
    values = list(leaves(use.result))
    if is_empty(use.result) or any(_is_free_key(key) and truth(it) is False for key, it in values):
        return True
    prose = [it for _, it in values if isinstance(it, str) and len(it) < _PROSE_CHARS]
    opens_with_no = any(
        not _NOT_FREE.isdisjoint(words(it)[:_OPENING_WORDS]) for it in prose if " " in it
    )
    has_empty_list = any(it == [] and not _is_about_the_taken(key) for key, it in values)
    is_about_clashes = any(_is_about_the_taken(it) for it in prose)
    return has_empty_list or (opens_with_no and not is_about_clashes)


def _is_about_the_taken(text: str) -> bool:
    """No conflicts, and nothing busy, mean that all is free."""
    return bool(re.search(r"busy|conflict|event|booking|^booked|taken|error|warning", text, re.I))
