"""What an event's reading costs, and how a live call waits for it."""

import orjson

from supafone_sidecar.schema.events import Event

# Dense with figures, this much takes a few milliseconds to mask and judge.
_LARGE_SPEECH, _LARGE_DATA = 500, 4000
_DATA = ("arguments", "result", "facts", "metadata", "data", "instructions", "text")


def is_large(event: Event) -> bool:
    """Whether even the work that is not the encoder's would hold up the loop."""
    if event.type == "transcript":
        return len(event.text) > _LARGE_SPEECH
    values = [value for name in _DATA if (value := event.__dict__.get(name))]
    return bool(values) and len(orjson.dumps(values)) > _LARGE_DATA
