"""What a call knows, read only as far as the figure in hand needs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.reflex import SURE
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.figures.sheet import Sheet
from supafone_sidecar.schema.large_json import text_of
from supafone_sidecar.text.figures.figure import Figure, Given, Kind
from supafone_sidecar.text.figures.reading import bare_code, read_figures
from supafone_sidecar.text.figures.spoken import may_contain_figures
from supafone_sidecar.text.tool_text import name_words
from supafone_sidecar.text.words import singular, stems

# How far back figures are looked for, which keeps the cost of a long call constant.
_TOOL_USES, _TURNS, _TURN_CHARS, _MOST_GIVEN = 24, 60, 2000, 6000
_ROWS_APART, _MOST_BYTES, _MEMO_BYTES = 10_000, 400_000, 16_000
_WORDY = 8000


class Memo:
    """What a call reads only once: the agent's instructions, and each tool result."""

    __slots__ = ("figures", "sheets", "text")

    def __init__(self) -> None:
        self.text = ""
        self.figures: list[Figure] = []
        self.sheets: dict[str, bytes] = {}
        """Packed, by the id of the event that gave the result."""


class Evidence:
    def __init__(self, call: CallState, memo: Memo, text: str, figures: list[Figure]) -> None:
        self.call, self._memo, self.text, self.figures = call, memo, text, figures
        self.uses = [use for use in call.ledger.recent(_TOOL_USES) if use.result_event]
        self.is_check = False
        """The figures are ones that the caller checks, and so about what was just told."""
        self._dumps: list[bytes] = []
        self._kinds: dict[Kind, list[Given]] = {}

    def quotes(self, needles: Sequence[bytes]) -> bool:
        """Whether a result holds one of these verbatim, or is too large to be sure that none does.

        It settles most figures with no parsing.
        """
        for position, use in enumerate(self.uses):
            if position == len(self._dumps):
                self._dumps.append(use.result_json.lower())
            dump = self._dumps[position]
            if len(dump) > _MOST_BYTES:
                return True
            for needle in needles:
                if needle in dump:
                    return True
        return False

    def may_give(self, pattern: re.Pattern[bytes]) -> bool:
        """After `quotes` has said no: whether any result is even worth reading."""
        return is_briefed(self.call) or any(map(pattern.search, self._dumps))

    def given(self, kind: Kind) -> list[Given]:
        """Newest first."""
        if kind not in self._kinds:
            sheets = self.sheets
            self._kinds[kind] = [
                one for sheet in sheets for one in sheet.figures if one.kind == kind
            ]
        return self._kinds[kind]

    def hides(self, kind: str) -> bool:
        return any(kind in sheet.hidden or "all" in sheet.hidden for sheet in self.sheets)

    @cached_property
    def caller_texts(self) -> list[str]:
        """Newest first."""
        return [turn.text[:_TURN_CHARS] for turn in self.call.turns.recent("caller", _TURNS)]

    @cached_property
    def caller_statements(self) -> list[str]:
        """The same, with the turns that only check a figure left blank."""
        turns = self.call.turns.recent("caller", _TURNS)
        return ["" if is_check(turn) else turn.text[:_TURN_CHARS] for turn in turns]

    @cached_property
    def callers(self) -> list[Figure]:
        """Once a write has charged one amount, the price that they expected no longer stands."""
        figures = list(self._read(self.caller_statements))
        use = self.uses[0] if self.uses else None
        if use is None or not use.writes or use.state != "succeeded":
            return figures
        is_checking = self.caller_statements[:1] == [""] and self.age(use) == 1
        if is_checking and sum(one.source == use.result_event for one in self.given("amount")) == 1:
            return [figure for figure in figures if figure.kind != "amount"]
        return figures

    @cached_property
    def instructed(self) -> list[Figure]:
        """The operator's figures, from the agent's prompt."""
        prompt, text = self._memo, self.call.instructions or ""
        if prompt.text != text:
            figures = self._read(text[:20_000].splitlines())
            kept = [replace(each, text="", before=[], after=each.after[:1]) for each in figures]
            prompt.figures, prompt.text = kept, text
        return prompt.figures

    @cached_property
    def arguments(self) -> list[Given]:
        uses = self.call.ledger.recent(8)
        return [one for use in uses for one in Sheet(use.arguments, use.call_event, 0).figures]

    @cached_property
    def characters(self) -> str:
        """Everything known that could hold a code or a phone number, without separators."""
        call = self.call
        known = [text_of(call.facts), *(use.result_json for use in self.uses)]
        texts = [value[:100_000].decode(errors="ignore") for value in known]
        known_texts = (f"{each.text} {each.data}" for each in call.knowledge)
        texts += [*known_texts, (call.instructions or "")[:100_000], *reversed(self.caller_texts)]
        # A caller who dictates in pieces gives the whole only across turns.
        dictated = "".join(figure.text for figure in self._read(reversed(self.caller_texts)))
        return "|".join(map(bare_code, [*texts, dictated]))

    @cached_property
    def list_lengths(self) -> set[int]:
        """Of the short lists in the latest single objects: passengers, guests, lines."""
        objects = [use.result for use in self.uses[:6] if isinstance(use.result, dict)]
        lists = [
            x for one in objects if 2 < len(one) < 100 for x in one.values() if type(x) is list
        ]
        return {len(each) for each in lists if 1 < len(each) < 10}

    def age(self, use: ToolUse) -> int:
        return sum(seq > use.seq for seq in self._caller_seqs)

    @cached_property
    def _caller_seqs(self) -> list[int]:
        return [turn.seq for turn in self.call.turns.recent("caller", _TURNS)]

    @cached_property
    def sheets(self) -> list[Sheet]:
        call, sheets, count = self.call, list[Sheet](), 0
        known, room = self._memo.sheets, _MEMO_BYTES
        self._memo.sheets = {}
        for source, age, read in self._sources():
            packed = known.get(source) or Sheet(read(), source, 0).packed()
            if len(packed) <= room:
                self._memo.sheets[source], room = packed, room - len(packed)
            sheet = Sheet.unpack(packed, source, age, len(sheets) * _ROWS_APART)
            sheets.append(sheet)
            count += len(sheet.figures)
            if count > _MOST_GIVEN or "all" in sheet.hidden:
                sheet.hidden.add("all")
                break
        if call.facts is not None:
            # What was known before the call is what the call is about, so it never grows stale.
            sheets.append(Sheet(call.facts, call.start_event or "", 0, len(sheets) * _ROWS_APART))
        return sheets

    def _sources(self) -> Iterator[tuple[str, int, Callable[[], Any]]]:
        for use in self.uses:
            yield use.result_event or "", self.age(use), partial(getattr, use, "result")
        # Retrieved passages are about many things, so they count as a turn old.
        for each in reversed(self.call.knowledge):
            yield each.event_id, 1, partial(list, (each.text, each.data))

    @cached_property
    def record_stems(self) -> set[str]:
        """Of every word in the tools' names, arguments and results, and in what was given."""
        call = self.call
        texts = [f"{use.name} {use.arguments} {use.result_json[:_WORDY]!r}" for use in self.uses]
        texts += [f"{each.text} {each.data}" for each in call.knowledge[-8:]] + [str(call.facts)]
        return {stem for text in texts for stem in stems(name_words(text[:_WORDY]))}

    def _read(self, texts: Iterable[str]) -> Iterable[Figure]:
        language = self.call.belief.language
        for text in texts:
            if may_contain_figures(text, language):
                yield from read_figures(text, language)[0]


def is_check(turn: Turn) -> bool:
    """A caller who checks a figure ("so that's nine, right?") does not make it their own."""
    return turn.label("checks") >= SURE


def is_briefed(call: CallState) -> bool:
    return call.facts is not None or bool(call.knowledge)


def field_words(given: Given) -> set[str]:
    return set(map(singular, given.field.replace("/", " ").split()))
