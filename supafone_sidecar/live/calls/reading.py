"""A live call's read step. Inference, and any other long work, is waited for off the loop."""

from functools import partial
from time import monotonic
from typing import cast

from supafone_sidecar.live.background import log_fault
from supafone_sidecar.live.calls.queue import Steps, Wait, in_thread
from supafone_sidecar.nlu import batches
from supafone_sidecar.nlu.reader import Reader
from supafone_sidecar.schema.events import JSON_FIELDS, Event, ReadEvent, SpeechHeld, Transcript
from supafone_sidecar.schema.large_json import text_of
from supafone_sidecar.schema.readings import Reading

# Dense with figures, this much takes a few milliseconds to mask and judge.
LARGE_SPEECH, _LARGE_DATA = 500, 2500
# A reading takes two or three. The bound is for texts that a busy cache keeps losing.
_PASSES = 8
_BEHIND_SECONDS = 1.0
_DATA = {
    **JSON_FIELDS,
    "call_start": ("facts", "metadata", "instructions", "tools"),
    "knowledge": ("data", "text"),
    "desk_activity": ("data", "text"),
    "speech_held": ("text", "replacement"),
    "whisper": ("text",),
    "refusal": ("subject", "cause"),
    "delivery": ("detail",),
    "call_end": ("reason",),
}


def size_of(event: Event) -> float:
    """Above 1, even the work that is not the encoder's would hold up the loop."""
    if event.type == "transcript":
        return len(event.text) / LARGE_SPEECH
    size = 0
    for name in _DATA.get(event.type, ()):
        value = event.__dict__[name]
        if isinstance(value, str):
            size += len(value)
        elif name == "tools":
            size += sum(len(tool.name) + len(tool.description or "") for tool in value)
        elif value:
            size += len(text_of(value))
    return size / _LARGE_DATA


def read(
    reader: Reader, event: ReadEvent, seconds: float | None, is_large: bool, behind: float = 0.0
) -> Steps[None]:
    """Put a reading on the event: a whole one, or after `seconds` one marked as skipped.

    `behind`: the seconds for which the call has gone on since this event.
    """

    def attempt() -> list[str]:
        event.__dict__["reading"] = None
        try:
            return reader.read(cast(Event, event), infer=False)
        except Exception as error:
            log_fault("the read step", error)
            event.reading = Reading(skipped=True)
            return []

    until = None if seconds is None else monotonic() + seconds
    is_in_time = True
    for _ in range(_PASSES):
        texts = (yield from in_thread(attempt)) if is_large else attempt()
        if not (texts and is_in_time):
            return
        left = None if until is None else max(until - monotonic(), 0.0)
        is_in_time = yield Wait(
            partial(batches.shared.encode, texts, _urgency(event, seconds, behind), left),
            partial(batches.encode_now, texts),
            can_restart=True,
        )


def _urgency(event: ReadEvent, seconds: float | None, behind: float) -> batches.Urgency:
    if seconds is None:
        return batches.RECORDING
    if isinstance(event, SpeechHeld):
        return batches.SPEECH
    if isinstance(event, Transcript) and event.speaker == "caller":
        return batches.EMERGENCY
    if isinstance(event, Transcript) and not event.final:
        return batches.PARTIAL  # Its final will say the same again.
    # A call must catch up, or its caller's next words would wait out one deadline after another.
    return batches.BEHIND if behind > _BEHIND_SECONDS else batches.TRUTH
