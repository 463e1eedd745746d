"""Who said what, in the order that speech began."""

from collections.abc import Iterator
from dataclasses import dataclass

from supafone_sidecar.schema.events import Transcript

# A late turn moves back past at most this many others, which keeps the cost of an event constant.
_REORDER_WINDOW = 64
NO_WORDS = "…"
"""As a partial's whole text, it only dates a turn whose words come later."""


@dataclass(slots=True)
class Turn:
    speaker: str
    text: str
    final: bool
    ts: float
    """When the turn was first heard of, in call time."""
    key: str
    """The same for every partial of the turn and for its final."""
    event_id: str
    """The event that gave the current text."""
    seq: int
    """The position in the call of the turn's first event."""
    language: str | None = None


class Turns:
    __slots__ = ("_items", "_open", "all")

    def __init__(self) -> None:
        self.all: list[Turn] = []
        self._items: dict[tuple[str, str], Turn] = {}
        self._open: dict[str, Turn] = {}

    def upsert(self, event: Transcript, event_id: str, ts: float, seq: int) -> Turn | None:
        """Add or replace a turn. `None` means that the event says nothing new."""
        speaker, item_id = event.speaker, event.item_id
        turn = self._items.get((speaker, item_id)) if item_id else self._open.get(speaker)
        if turn is None:
            if not event.text.strip():
                return None
            turn = Turn(speaker, event.text, event.final, ts, item_id or event_id, event_id, seq)
            self._insert(turn)
            if item_id:
                self._items[speaker, item_id] = turn
        elif turn.final and (not event.final or turn.text == event.text):
            return None
        else:
            turn.text, turn.final, turn.event_id = event.text, event.final, event_id
        if not turn.final and turn.text == NO_WORDS:
            turn.text = ""
        turn.language = event.language or turn.language
        if not item_id:
            self._keep_open(turn)
        return turn

    def recent(self, speaker: str | None = None, window: int = 40) -> Iterator[Turn]:
        """Final turns among the last `window`, newest first."""
        for turn in self.all[: -window - 1 : -1]:
            if turn.final and turn.text and speaker in (None, turn.speaker):
                yield turn

    def last(self, speaker: str | None = None) -> Turn | None:
        return next(self.recent(speaker), None)

    def latest_words(self) -> list[Turn]:
        """The newest turn that has words, final or not, as a list of at most one."""
        return [turn for turn in self.all[-4:] if turn.text][-1:]

    def _keep_open(self, turn: Turn) -> None:
        if not turn.final:
            self._open[turn.speaker] = turn
            return
        self._open.pop(turn.speaker, None)

    def abandon(self, speaker: str) -> None:
        """The speaker was cut off, so their next words begin a new turn."""
        self._open.pop(speaker, None)

    def _insert(self, turn: Turn) -> None:
        position = len(self.all)
        floor = max(0, position - _REORDER_WINDOW)
        while position > floor and self.all[position - 1].ts > turn.ts:
            position -= 1
        self.all.insert(position, turn)
