"""The last few turns, as stored, from which to tell what a bare run of digits answers.

They are read only when digits turn up, so a turn with none costs one append. Being masked text,
they are also all that a resumed call needs.
"""

import re
from dataclasses import dataclass

from supafone_sidecar.redaction.labels import Label, labels_in
from supafone_sidecar.redaction.marks import ANY_MARK, MARKS
from supafone_sidecar.redaction.runs import find_runs
from supafone_sidecar.schema.events import Transcript

_TURNS, _TAIL = 8, 400
_SENSITIVE = ("card", "id", "secret")
_MARKED: dict[str, Label] = {mark[:5]: kind for kind, mark in MARKS.items()}
_ASKS = re.compile(r"\?|\b(?:what|which|when|where|how|who|(?:can|could|may|would) (?:i|you))\b")
_GOES_ON = re.compile(
    r"\b(?:next|rest|remaining|go (?:on|ahead)|continue|again|repeat|digits?|ready|take your time"
    r"|after that|and then|catch|correct|right|match|invalid|go through|still there|the number)\b"
)


@dataclass(slots=True)
class _Said:
    speaker: str
    text: str
    is_open: bool
    item_id: str | None
    ts: float | str | None


class Dialogue:
    __slots__ = ("_turns",)

    def __init__(self) -> None:
        self._turns: list[_Said] = []

    def add(self, event: Transcript) -> None:
        turns = self._turns
        for said in turns[-3:]:
            if _is_replaced(said, event):
                said.text, said.is_open = event.text, not event.final
                return
        turns.append(_Said(event.speaker, event.text, not event.final, event.item_id, event.ts))
        if len(turns) > _TURNS:
            del turns[0]

    def asked(self, event: Transcript) -> Label | None:
        """What the talk before this turn is after, until the agent turns to something else."""
        for said in reversed(self._before(event)):
            text = said.text[-_TAIL:].lower()
            marks = [mark for mark in ANY_MARK.findall(text) if mark[:5] in _MARKED]
            labels = [label for label, _ in labels_in(_in_play(text, said.speaker))]
            if sensitive := [label for label in labels if label in _SENSITIVE]:
                # Asked for a card and its code at once, the card comes first and is the longer.
                return (
                    "card"
                    if "card" in sensitive and "secret" not in sensitive[:1]
                    else sensitive[0]
                )
            if said.speaker == "agent":
                if labels:
                    return labels[-1]
                is_new_subject = _ASKS.search(text) or text.count(" ") > 12
                if is_new_subject and not marks and not _GOES_ON.search(text):
                    return None
            elif labels and labels[-1] == "other" and not marks and _is_announcement(text):
                return "other"
            if marks:
                return _MARKED[marks[-1][:5]]
        return None

    def earlier(self, event: Transcript) -> list[str]:
        """The digits with which this speaker's latest turns, one after another, ended."""
        pieces: list[str] = []
        for said in reversed(self._before(event)):
            if said.speaker == event.speaker:
                runs = list(find_runs(said.text[-_TAIL:], spoken=True))
                if (
                    not runs
                    or len(runs[-1].digits) < 3
                    or min(len(said.text), _TAIL) > runs[-1].end + 24
                ):
                    break
                pieces.insert(0, runs[-1].digits)
        return pieces

    def _before(self, event: Transcript) -> list[_Said]:
        """A transcript that comes late answers what was said before it, not what came since."""
        turns = self._turns
        own = next((n for n, said in enumerate(turns) if _is_replaced(said, event)), len(turns))
        ts = event.ts
        return [
            said
            for said in turns[:own]
            if not (isinstance(ts, float) and isinstance(said.ts, float) and said.ts > ts)
        ]


def _is_replaced(said: _Said, event: Transcript) -> bool:
    is_same_item = said.item_id == event.item_id and (said.is_open or said.item_id is not None)
    return is_same_item and said.speaker == event.speaker


def _in_play(text: str, speaker: str) -> str:
    """The agent's last question and what follows it, if that names anything; else the whole."""
    text = ANY_MARK.sub(" ", text)
    if speaker != "agent" or "?" not in text:
        return text
    question = text[max(text.rfind(". ", 0, text.rfind("?")), 0) :]
    return question if labels_in(question) or not _GOES_ON.search(question) else text


def _is_announcement(text: str) -> bool:
    return text.rstrip(" .,:…").endswith((" is", "number"))
