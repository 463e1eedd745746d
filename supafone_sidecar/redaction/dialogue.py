"""The last few turns, as stored, from which to tell what a bare run of digits answers.

They are read only when digits turn up, so a turn with none costs one append. Being masked text,
they are also all that a resumed call needs.
"""

import re
from dataclasses import dataclass, replace
from typing import cast

from supafone_sidecar.redaction.labels import SENSITIVE, Label, fold, labels_in
from supafone_sidecar.redaction.marks import ANY_MARK, kind_of
from supafone_sidecar.redaction.runs import find_runs
from supafone_sidecar.schema.events import Transcript

_TURNS, _TAIL = 8, 400
_ASKS = re.compile(r"\?|\b(?:what|which|when|where|how|who|(?:can|could|may|would) (?:i|you))\b")
_GOES_ON = re.compile(
    r"\b(?:next|rest|remaining|go (?:on|ahead)|continue\w*|again|repe[at]\w+|digit\w*|ready"
    r"|take your time|after that|and then|catch|correct[oa]?|right|match|invalid|go through"
    r"|still there|the number|read (?:it|that|them)|what is it|what does it say|siguientes?|despues"
    r"|luego|siga|adelante|resto|ultimos|repit\w+|que mas|suivants?|suite|ensuite|apres|puis"
    r"|derniers|chiffres|weiter|nachsten?|danach|dann|letzten|ziffern|wiederhol\w+|proximos?"
    r"|seguintes?|depois|restante)\b"
)
_HOW_TO_PAY = re.compile(
    r"\b(?:(?:which|what|que|cual|quelle|welche\w?|qual) (?:\w+ )?\w*(?:card|tarjeta|carte|cartao"
    r"|karte)|(?:how|como|comment|wie)(?! (?:much|many|viel))[^.?]{0,40}"
    r"(?:pay|paying|pagar|payer|regler|zahlen))\b"
)
_A_MESSAGE = re.compile(
    r"\b(?:a (?:text|message)|texted|sms|fob|verification|un mensaje|uma mensagem|nachricht)\b"
)
_REFERS_BACK = re.compile(r"\b(?:it|they|those|them|er|sie|es|lo|los|il|ele|e)\W*\?|\blo\b")
_REQUESTS = re.compile(r"\?|\b(?:please|por favor|bitte|plait|tell me|give me|say)\b")
_NOT_THE_WORD = re.compile(
    r"\b(?:reset\w*|forg[eo]t\w*|chang\w+|never|link|tried|did|restablec\w+|cambi\w+|olvid\w+"
    r"|reinitial\w+|oubli\w+|zuruck\w+|vergessen|redefin\w+|esquec\w+)\b"
)


@dataclass(slots=True)
class _Said:
    speaker: str
    text: str
    is_open: bool
    item_id: str | None
    ts: float | str | None
    _asks_password: bool | None = None

    @property
    def asks_password(self) -> bool:
        """Worked out once, since each of the caller's partials asks."""
        if self._asks_password is None:
            self._asks_password = self.speaker == "agent" and _asks_password(self.text[-_TAIL:])
        return self._asks_password

    def replace(self, event: Transcript) -> None:
        self.text, self.is_open, self._asks_password = event.text, not event.final, None


class Dialogue:
    __slots__ = ("_turns",)

    def __init__(self) -> None:
        self._turns: list[_Said] = []

    def copy(self) -> "Dialogue":
        other = Dialogue()
        other._turns = [replace(said) for said in self._turns]
        return other

    def add(self, event: Transcript) -> None:
        turns = self._turns
        for said in turns[-3:]:
            if _is_replaced(said, event):
                said.replace(event)
                return
        turns.append(_Said(event.speaker, event.text, not event.final, event.item_id, event.ts))
        if len(turns) > _TURNS:
            del turns[0]

    def asked(self, event: Transcript) -> Label | None:
        """What the talk before this turn is after, until the agent turns to something else."""
        is_answered = False
        for said in reversed(self._before(event)):
            text = fold(said.text[-_TAIL:])
            marked = None if said.is_open else _marked(said.text[-_TAIL:])
            label = _subject(_in_play(said.text[-_TAIL:], said.speaker))
            if label in SENSITIVE and not (marked == "code" and label == "card"):
                return label
            if said.speaker == "agent":
                if label and not (marked and label in ("payment", "bank", "aside")):
                    return None if is_answered and label in ("other", "reference") else label
                is_new_subject = _ASKS.search(text) or text.count(" ") > 12
                if is_new_subject and not marked and not _GOES_ON.search(text):
                    return "aside" if _ASKS.search(text) else None
            elif label and not marked and (label == "payment" or _is_announcement(text)):
                return "other" if label == "aside" else label
            elif not marked and len(text) > 30 and event.speaker == "caller":
                is_answered = True
            if marked:
                return marked
        return None

    def wants_password(self, event: Transcript) -> bool:
        """Whether the turn just before this one is the agent's request for a password."""
        if not any(said.asks_password for said in self._turns):
            return False
        before = self._before(event)
        return bool(before) and before[-1].asks_password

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


def _asks_password(said: str) -> bool:
    text = fold(said)
    if not any(sign in text for sign in ("pass", "sen", "wor", "maiden", "answer")):
        return False
    is_request = _REQUESTS.search(text) and not _NOT_THE_WORD.search(text)
    return bool(is_request) and _subject(_in_play(text, "agent")) == "password"


def _marked(text: str) -> Label | None:
    """What follows the last mark: more of the same, or after a whole card, its code."""
    marks = ANY_MARK.findall(text)
    if marks and marks[-1].startswith("[card ending"):
        return "code"
    return cast(Label | None, kind_of(marks[-1])) if marks else None


def _subject(text: str) -> Label | None:
    """The one label, of those in a turn, that says most about the digits that come next."""
    found = labels_in(text)
    labels = [label for label, _ in found if label != "aside"]
    # Asked for several at once, a card is the longest, and a date is known by its form.
    if sensitive := sorted((it for it in labels if it in SENSITIVE), key="birth".__eq__):
        return "card" if "card" in sensitive and sensitive[0] != "secret" else sensitive[0]
    if _HOW_TO_PAY.search(fold(text)):
        return "payment"
    if not labels:
        return "code" if _A_MESSAGE.search(fold(text)) else "aside" if found else None
    # "The zip code for the card" asks for no card.
    is_only_where = len(found) > 1 and found[-1][1] - found[-2][1] < 24 and found[-2][0] != "aside"
    return found[-2][0] if found[-1][0] in ("payment", "bank") and is_only_where else labels[-1]


def _in_play(text: str, speaker: str) -> str:
    """The agent's last question and what follows it, if that names anything; else the whole."""
    if speaker != "agent" or "?" not in text:
        return text
    question = text[max(text.rfind(". ", 0, text.rfind("?")), 0) :]
    labels, words = {label for label, _ in labels_in(question)}, fold(question).split()
    # "What is it?" asks for what the sentence before it named.
    refers_back = len(words) <= 5 and _REFERS_BACK.search(fold(question))
    is_own = labels - {"code"} or not (labels or refers_back or _GOES_ON.search(fold(question)))
    return question if is_own else text


def _is_announcement(text: str) -> bool:
    return text.rstrip(" .,:…").endswith((" is", "number", " es", " est", " ist", " lautet", " e"))
