"""What a call knows, read only as far as the figure in hand needs, and then thrown away."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import orjson

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.state import CallState
from supafone_sidecar.reflexes.figures.figure import Figure, Given, Kind, Mismatch
from supafone_sidecar.reflexes.figures.reading import bare_code, read_figures
from supafone_sidecar.reflexes.figures.sheet import Sheet
from supafone_sidecar.reflexes.figures.spoken import may_hold_figures

# How far back figures are looked for, which keeps the cost of a long call constant.
_TOOL_USES, _TURNS, _TURN_CHARS, _MOST_GIVEN = 24, 60, 2000, 6000
_ROWS_APART = 10_000


class Record:
    def __init__(self, call: CallState, text: str, figures: list[Figure]) -> None:
        self.call, self.text, self.figures = call, text, figures
        self.uses = [use for use in call.ledger.recent(_TOOL_USES) if use.result_event]
        self._dumps: list[bytes] = []
        self._kinds: dict[Kind, list[Given]] = {}

    def quotes(self, needles: Sequence[bytes]) -> bool:
        """Whether a result holds one of these verbatim. It settles most figures with no parsing."""
        for position, use in enumerate(self.uses):
            if position == len(self._dumps):
                self._dumps.append(orjson.dumps(use.result).lower())
            dump = self._dumps[position]
            for needle in needles:
                if needle in dump:
                    return True
        return False

    def given(self, kind: Kind) -> list[Given]:
        """Newest first."""
        if kind not in self._kinds:
            sheets = self._sheets
            self._kinds[kind] = [
                one for sheet in sheets for one in sheet.figures if one.kind == kind
            ]
        return self._kinds[kind]

    def hides(self, kind: str) -> bool:
        return any(kind in sheet.hidden or "all" in sheet.hidden for sheet in self._sheets)

    @cached_property
    def caller_texts(self) -> list[str]:
        """Newest first."""
        return [turn.text[:_TURN_CHARS] for turn in self.call.turns.recent("caller", _TURNS)]

    @cached_property
    def callers(self) -> list[Figure]:
        return list(self._read(self.caller_texts))

    @cached_property
    def instructed(self) -> list[Figure]:
        """The operator's figures, from the agent's prompt."""
        prompt = self.call.instructions or ""
        return list(self._read(prompt[:20_000].splitlines()))

    @cached_property
    def arguments(self) -> list[Given]:
        uses = self.call.ledger.recent(8)
        return [one for use in uses for one in Sheet(use.arguments, use.call_event, 0).figures]

    @cached_property
    def characters(self) -> str:
        """Everything known that could hold a code or a phone number, without separators."""
        call = self.call
        known = [call.facts, *(use.result for use in self.uses)]
        texts = [orjson.dumps(value)[:100_000].decode(errors="ignore") for value in known]
        texts += [(call.instructions or "")[:100_000], *reversed(self.caller_texts)]
        # A caller who dictates in pieces gives the whole only across turns.
        spoken = [f for text in reversed(self.caller_texts) for f in self._read([text])]
        return "|".join([*map(bare_code, texts), bare_code("".join(f.text for f in spoken))])

    @cached_property
    def given_fields(self) -> str:
        return " ".join({one.field for one in self.given("amount")})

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

    def mismatch(self, said: Figure, ranked: list[Given], confidence: float) -> Mismatch:
        """Against the figure that the agent most likely meant: `ranked`, but the named row first."""
        rows = self.named_rows
        best = max(rows[one.row] for one in ranked)
        meant = [one for one in ranked if rows[one.row] == best]
        about = {word.rstrip("s") for word in said.before + said.after[:3] if len(word) > 3}
        meant = [one for one in meant if about & field_words(one)] or meant
        return Mismatch(said, meant[0], confidence, len({one.value for one in meant}) == 1)

    @cached_property
    def named_rows(self) -> Counter[int]:
        """How strongly the agent's latest words point at each row."""
        earlier = [turn.text.lower() for turn in self.call.turns.recent("agent", 8)]
        texts = [self.text[:_TURN_CHARS], *(text[:_TURN_CHARS] for text in earlier)]
        rows: Counter[int] = Counter()
        for sheet in self._sheets[:3]:
            for row, name in sheet.names[:400]:
                lowered = name.lower()
                rows[row] += next((9 - n for n, text in enumerate(texts) if lowered in text), 0)
            said = {(f.kind, value) for f in self.figures for value in f.values}
            for one in sheet.figures:
                rows[one.row] += 9 * (one.kind != "number" and (one.kind, one.value) in said)
        return rows

    @cached_property
    def _caller_seqs(self) -> list[int]:
        return [turn.seq for turn in self.call.turns.recent("caller", _TURNS)]

    @cached_property
    def _sheets(self) -> list[Sheet]:
        call, sheets, count = self.call, list[Sheet](), 0
        for use in self.uses:
            sheet = Sheet(
                use.result, use.result_event or "", self.age(use), len(sheets) * _ROWS_APART
            )
            sheets.append(sheet)
            count += len(sheet.figures)
            if count > _MOST_GIVEN or "all" in sheet.hidden:
                sheet.hidden.add("all")
                break
        if call.facts is not None:
            # What was known before the call is what the call is about, so it never grows stale.
            sheets.append(Sheet(call.facts, call.start_event or "", 0, len(sheets) * _ROWS_APART))
        return sheets

    def _read(self, texts: Iterable[str]) -> Iterable[Figure]:
        language = self.call.belief.language
        for text in texts:
            if may_hold_figures(text, language):
                yield from read_figures(text, language)[0]


def field_words(given: Given) -> set[str]:
    return {word.rstrip("s") for word in given.field.replace("/", " ").split()}
