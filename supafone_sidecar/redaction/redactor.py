"""Masks an event before anything decides on it, stores it or sends it to a model."""

import inspect
import logging
from collections.abc import Callable
from functools import cache
from typing import Any

import orjson
from pydantic import BaseModel

from supafone_sidecar.redaction.credentials import mask_answer
from supafone_sidecar.redaction.data import DataMask
from supafone_sidecar.redaction.dialogue import Dialogue
from supafone_sidecar.redaction.known import Known
from supafone_sidecar.redaction.marks import ANY_MARK, WITHHELD
from supafone_sidecar.redaction.prefilter import prefilter
from supafone_sidecar.redaction.setting import Setting
from supafone_sidecar.redaction.text import mask_text
from supafone_sidecar.schema import large_json
from supafone_sidecar.schema.events import Event, Transcript
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES, MAX_TEXT_CHARS
from supafone_sidecar.schema.plain_json import well_formed

logger = logging.getLogger(__name__)

Redact = Callable[[str], str]

# Names, settings and links between events. Any other field is masked, a new one included.
_KEPT = frozenset(
    """type call_id id ts item_id tool_call_id record_id trigger evidence findings name speaker
    awaited_by asked about broken opinion profile
    stage status state source author specialist kind language urgency runtime scenario mode
    contract final ok seen seconds response_delay loudness_rise_db pitch_rise_semitones
    input_tokens output_tokens cached_tokens latency_ms fingerprint reading""".split()
)
_JSON = frozenset({"arguments", "result", "facts", "metadata", "data"})
_LONGEST = {"instructions": 10 * MAX_TEXT_CHARS, "raw_reply": 10 * MAX_TEXT_CHARS}


class Redactor:
    """One per call, since a number may be split across turns."""

    __slots__ = ("_dialogue", "_has_warned", "_known", "_own")

    def __init__(self, own: Redact | None = None) -> None:
        self._own = own
        self._dialogue = Dialogue()
        self._known = Known()
        self._has_warned = False

    def mask(self, event: Event) -> None:
        """Change the event in place. Never raises."""
        try:
            if event.type == "transcript":
                self._mask_turn(event)
            else:
                for name, masked in self._changes(event, self._mask_field).items():
                    setattr(event, name, masked)
        except Exception as error:
            self._warn("masking", type(error).__name__)
            for name, withheld in self._changes(event, _withhold).items():
                setattr(event, name, withheld)

    def remember(self, event: Event) -> None:
        """Take note of an event that was masked earlier, when a call is resumed."""
        self._known.resume(event.model_dump_json())
        self._known.is_resumed |= self._own is not None  # It may have removed our marks.
        if event.type == "transcript":
            self._dialogue.add(event)

    @property
    def standing(self) -> tuple[int, bool]:
        """All of its memory that may be stored: how many aliases it gave, and if it knows any."""
        return self._known.issued, self._known.has_heard_any

    def carry_on(self, dialogue: Dialogue, standing: tuple[int, bool]) -> None:
        """In place of `remember`, when a call is resumed from a checkpoint."""
        self._dialogue = dialogue.copy()
        self._known.issued, self._known.is_resumed = standing

    def as_said(self, arguments: Any) -> Any:
        """A tool's arguments in the terms of the masked conversation, for a fence to compare.

        A date of birth or an account stands as its alias only where a turn has that alias. Any
        other stays as it is, so the result is never to be stored or shown.
        """
        own = self._apply_own if self._own else None
        try:
            return DataMask(self._known.copy(), own, echoes=True, as_said=True).mask(arguments)
        except Exception as error:
            self._warn("masking", type(error).__name__)
            return WITHHELD

    def _mask_turn(self, event: Transcript) -> None:
        text, dialogue, known = event.text, self._dialogue, self._known
        if seen := prefilter(text, known):
            setting = Setting(
                known,
                asked=_once(lambda: dialogue.asked(event)),
                earlier=_once(lambda: dialogue.earlier(event)),
                speaker=event.speaker,
                is_partial=not event.final,
            )
            text = mask_text(text, setting, seen)[:MAX_TEXT_CHARS]
            if known.aliases and event.final:
                known.spoken.update(ANY_MARK.findall(text))
        if len(text) < 80 and event.speaker == "caller" and dialogue.wants_password(event):
            text = mask_answer(text)
        if text is not event.text:
            event.text = text
        # The dialogue takes our masking alone: the application's may remove what was asked.
        dialogue.add(event)
        if self._own and text:
            event.text = self._apply_own(text)[:MAX_TEXT_CHARS]

    def _changes(self, model: BaseModel, change: Callable[[str, Any], Any]) -> dict[str, Any]:
        changes = {}
        for name in _masked_fields(type(model)):
            value = getattr(model, name)
            if value is None or isinstance(value, bool):
                continue
            if isinstance(value, BaseModel):
                changed: Any = value.model_copy(update=self._changes(value, change))
            elif name not in _JSON and isinstance(value, list) and value and _are_models(value):
                changed = [each.model_copy(update=self._changes(each, change)) for each in value]
            else:
                changed = change(name, value)
            if changed is not value:
                changes[name] = changed
        return changes

    def _mask_field(self, name: str, value: Any) -> Any:
        if name not in _JSON and not isinstance(value, str | list | dict):
            return value
        own = self._apply_own if self._own else None
        masked = DataMask(self._known, own, echoes=name == "arguments").mask(value)
        if masked is value:
            return value
        # A mask can be longer than what it hides, and a stored event must still load.
        if name in _JSON:
            is_large = isinstance(value, large_json.LARGE)
            text = large_json.dumps(masked) if is_large else orjson.dumps(masked)
            if len(text) > MAX_FRAME_BYTES:
                return WITHHELD
            return large_json.with_text(masked, text) if is_large else masked
        return masked[: _LONGEST.get(name, MAX_TEXT_CHARS)] if isinstance(masked, str) else masked

    def _apply_own(self, text: str) -> str:
        assert self._own is not None
        try:
            masked: object = self._own(text)
        except Exception as error:
            self._warn("the redact function", f"it raised {type(error).__name__}")
            return WITHHELD
        if isinstance(masked, str):
            return str(masked) if masked.isascii() else well_formed(masked)
        if inspect.iscoroutine(masked):
            masked.close()
        self._warn("the redact function", f"it returned {type(masked).__name__}, not str")
        return WITHHELD

    def _warn(self, what: str, cause: str) -> None:
        # Once a call, and never with the error's own message, which may quote the text.
        if not self._has_warned:
            self._has_warned = True
            logger.error("%s failed (%s), so the text was withheld", what, cause)


@cache
def _masked_fields(kind: type[BaseModel]) -> tuple[str, ...]:
    is_tool = kind.__name__ == "ToolSpec"
    return ("description",) if is_tool else tuple(n for n in kind.model_fields if n not in _KEPT)


def _are_models(values: list[Any]) -> bool:
    return all(isinstance(each, BaseModel) for each in values)


def _withhold(name: str, value: Any) -> Any:
    if name in _JSON or isinstance(value, str):
        return WITHHELD
    return type(value)() if isinstance(value, list | dict) else value


def _once(compute: Callable[[], Any]) -> Callable[[], Any]:
    """`functools.cache` takes longer to set up than most turns take to mask."""
    results: list[Any] = []

    def cached() -> Any:
        if not results:
            results.append(compute())
        return results[0]

    return cached
