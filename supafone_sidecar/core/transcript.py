"""Who said what, in the order that speech began."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from supafone_sidecar.schema.events import Transcript
from supafone_sidecar.schema.readings import Reading

# A late turn moves back past at most this many others, which keeps the cost of an event constant.
_REORDER_WINDOW = 64
NO_WORDS = "…"
"""As a partial's whole text, it only dates a turn whose words come later."""
Voice = Literal["person", "machine", "echo"]


@dataclass(slots=True, frozen=True)
class Sentence:
    """One of the agent's sentences, with what the encoder made of it. See `SentenceReading`."""

    text: str
    key: str
    acts: dict[str, float]
    action: str
    tools: dict[str, float]
    fits: dict[str, float]
    repeats: dict[str, float]
    is_partly_read: bool
    """There was no time to read all of its evidence, so a lack of backing means nothing."""
    needs: str = ""
    like: dict[str, float] = field(default_factory=dict)

    def act(self, name: str) -> float:
        return self.acts.get(name, 0.0)

    @property
    def admits_fault(self) -> bool:
        return max(self.act("failure"), self.act("pending")) >= 0.5 > self.act("repeat")

    @property
    def asks_for_something(self) -> bool:
        return self.act("ask") >= 0.5 and self.act("routine") < 0.3

    @property
    def is_filler(self) -> bool:
        """It gives the caller no news."""
        is_waiting = (
            max(self.act(act) for act in ("lookup", "promise", "routine", "empathy")) >= 0.5
        )
        return is_waiting or (len(self.text.split()) <= 4 and not any(map(str.isdigit, self.text)))


def sentences_of(text: str, reading: Reading | None) -> list[Sentence]:
    return (
        [
            Sentence(
                text[slice(*each.span)].strip(),
                each.key,
                each.acts,
                each.action,
                each.tools,
                each.fits,
                each.repeats,
                reading.skipped,
                each.needs,
                like=each.like,
            )
            for each in reading.sentences
        ]
        if reading
        else []
    )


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
    labels: dict[str, float] = field(default_factory=dict)
    """What the encoder heard in a caller's final turn."""
    repeats: dict[str, float] = field(default_factory=dict)
    sentences: list[Sentence] = field(default_factory=list)
    """The agent's sentences that have ended."""
    is_read: bool = False
    """The encoder read all of it in time."""
    voice: Voice = "person"
    """Whose a final turn on the caller's side is."""

    def label(self, name: str) -> float:
        return self.labels.get(name, 0.0)

    def act(self, name: str) -> float:
        return max((sentence.act(name) for sentence in self.sentences), default=0.0)

    @property
    def admits_fault(self) -> bool:
        return any(sentence.admits_fault for sentence in self.sentences)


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
        if reading := event.reading:
            turn.labels, turn.repeats = reading.labels, reading.repeats
            turn.is_read = not reading.skipped
            turn.sentences = sentences_of(event.text, reading)
        if not item_id:
            self._keep_open(turn)
        return turn

    def recent(self, speaker: str | None = None, window: int = 40) -> Iterator[Turn]:
        """Final turns among the last `window`, newest first. A machine or an echo is no caller."""
        for turn in self.all[: -window - 1 : -1]:
            is_theirs = speaker == turn.speaker and turn.voice == "person"
            if turn.final and turn.text and (speaker is None or is_theirs):
                yield turn

    def last(self, speaker: str | None = None) -> Turn | None:
        return next(self.recent(speaker), None)

    def last_answered_seq(self) -> int:
        """Where this exchange began: at the agent's last turn before the caller's latest words.

        Not at those words, since a caller's transcript may arrive after the tool call it led to.
        """
        has_heard = False
        for turn in self.recent():
            if turn.speaker == "agent" and has_heard:
                return turn.seq
            has_heard |= turn.speaker == "caller"
        return 0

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
