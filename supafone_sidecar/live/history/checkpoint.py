"""A served call's state, stored now and then, so that a resume enters only the events since.

It is only a cache of what the log would rebuild. One that another release, encoder or set of
reflexes wrote is not fetched, one that does not read is passed over, and the log is used instead.
It holds nothing that is not on the log or worked out from it: no word from before masking.
"""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any

from supafone_sidecar.audit.history import Checkpoint
from supafone_sidecar.audit.sql import release
from supafone_sidecar.audit.writer import Writer
from supafone_sidecar.core.call import Call
from supafone_sidecar.core.judgment import Judgment
from supafone_sidecar.core.reflex import Reflex
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.live.calls.reuse import Reuse
from supafone_sidecar.live.history import objects
from supafone_sidecar.nlu.encoder import shared_encoder
from supafone_sidecar.nlu.texts import Text
from supafone_sidecar.redaction.dialogue import Dialogue
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.reflexes import built_in
from supafone_sidecar.schema.events import Event

# One is taken after a caller's turn, so that its encoding is saved too; failing that, later.
_EVERY_EVENTS, _WITH_NO_TURN = 16, 3
# A larger one is taken less often, so that the cost for each event stays the same.
_BYTES_AN_EVENT = 6000
# Past this, taking one would hold up the loop. The last one stands.
_MOST_BYTES = 500_000

# What a new call already has from its setup, caches, and text that has not been masked.
_NOT_SAVED = {
    "Call": "state reader reflexes decides began",
    "CallState": "call_id setup rules judgment unspoken",
    "RuleBook": "all cleared",
    "Memory": "_toolbox",
    "Toolbox": "_tools",
    "Reuse": "_redact _repeats",
    "Reflex": "control _memo",
}


def stamp_of(reflexes: Sequence[type[Reflex]]) -> str | None:
    """What a checkpoint must be marked with to be used here. `None`: none is written or used.

    An application's reflex may keep anything, and may change with no new release.
    """
    if not set(reflexes).issubset(built_in()):
        return None
    names = " ".join(kind.name for kind in reflexes)
    return f"{release()} {shared_encoder().name} {zlib.crc32(names.encode()):08x}"


class Checkpoints:
    __slots__ = ("_call", "_dialogue", "_due", "_kinds", "_redactor", "_reuse")

    def __init__(
        self, call: Call, kinds: Sequence[type[Reflex]], reuse: Reuse, redactor: Redactor
    ) -> None:
        self._call, self._kinds, self._reuse, self._redactor = call, kinds, reuse, redactor
        # The redactor's own has not been through the application's `redact`.
        self._dialogue = Dialogue()
        self._due: float = _EVERY_EVENTS

    def remember(self, event: Event) -> None:
        if event.type == "transcript":
            self._dialogue.add(event)

    def after(self, event: Event, writer: Writer) -> Checkpoint | None:
        """Note an event that has been decided, and take a checkpoint if one is due."""
        self.remember(event)
        call, state = self._call, self._call.state
        is_turn = state.caller_spoke_seq == state.seq
        if state.seq < self._due + (0 if is_turn else _EVERY_EVENTS * (_WITH_NO_TURN - 1)):
            return None
        if state.ended or call.decisions.awaiting or writer.is_failing:
            return None
        self._due = float("inf")
        stamp = stamp_of(self._kinds)
        if stamp is None or call.reflexes.has_failed:
            return None
        try:
            saved = self.save()
        except Exception as error:
            log_fault("taking a checkpoint", error)
            return None
        if len(saved) > _MOST_BYTES:
            return None
        self._due = state.seq + max(_EVERY_EVENTS, len(saved) // _BYTES_AN_EVENT)
        return Checkpoint(state.seq, stamp, saved)

    def put_off(self) -> None:
        """For a call that was just resumed: after a failover, every call's would be due at once."""
        self._due = self._call.state.seq + _EVERY_EVENTS

    def save(self) -> bytes:
        parts = self._parts()
        fields = [objects.fields_of(part, _saved(part)) for part in parts]
        whole = [fields, self._dialogue, self._redactor.standing]
        return objects.dump(whole, [*parts, *self._settings()], {Text: self._lighter})

    def restore(self, saved: bytes) -> None:
        """Into a new call. If this raises, the call is spoilt."""
        call, parts = self._call, self._parts()
        fields, self._dialogue, masking = objects.load(saved, [*parts, *self._settings()])
        for part, values in zip(parts, fields, strict=True):
            if tuple(values) != _saved(part):
                raise ValueError(f"{type(part).__name__} has changed")
            for name, value in values.items():
                setattr(part, name, value)
        call.state.judgment = Judgment(is_stored=True)
        for use in call.state.ledger.uses:
            use.pack()
        self._redactor.carry_on(self._dialogue, masking)

    def _parts(self) -> list[Any]:
        """These are filled in where they stand, since others hold them."""
        call = self._call
        reader = call.reader.memory, call.reader.toolbox
        return [call, call.state, call.state.rules, *reader, self._reuse, *call.reflexes]

    def _lighter(self, text: Text) -> Text:
        """An encoding is large. Only those that the caller's very next turn needs are saved."""
        lighter = Text(text.words)
        if any(text is heard for _, heard in self._call.reader.memory.heard):
            lighter.read(lambda _: text.read(shared_encoder().known))
        return lighter

    def _settings(self) -> list[object]:
        state = self._call.state
        return [*state.rules.all, *state.setup.tools, *state.setup.scenario.tools]


def _saved(part: object) -> tuple[str, ...]:
    if isinstance(part, Reflex):
        return tuple(name for name in vars(part) if name not in _left_out("Reflex"))
    kind: type = type(part)
    return tuple(name for name in objects.slots_of(kind) if name not in _left_out(kind.__name__))


@cache
def _left_out(kind: str) -> frozenset[str]:
    return frozenset(_NOT_SAVED[kind].split())
