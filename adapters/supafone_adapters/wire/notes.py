"""Telling our own steers apart when a runtime hands them back."""

import hashlib
from collections.abc import Mapping
from typing import Any

import orjson

from supafone_sidecar.core.render import HEADER
from supafone_sidecar.live.adapter import Steer
from supafone_sidecar.live.tools.wrapper import NOTE_KEY

OURS = "sidecar_"


def frame_id(steer: Steer) -> str:
    """The same for the same record, and within OpenAI's 32 characters for an item id."""
    return OURS + hashlib.sha256(steer.record_id.encode()).hexdigest()[:20]


def is_ours(native_id: object) -> bool:
    return isinstance(native_id, str) and native_id.startswith(OURS)


def without_note(result: Any) -> Any:
    """A tool's result as it was before a steer rode in it."""
    if isinstance(result, Mapping):
        if not str(result.get(NOTE_KEY)).startswith(HEADER):
            return result
        return {key: value for key, value in result.items() if key != NOTE_KEY}
    if not isinstance(result, str) or HEADER not in result:
        return result
    try:
        return orjson.dumps(without_note(orjson.loads(result))).decode()
    except (orjson.JSONDecodeError, TypeError):
        own, found, note = result.rpartition("\n\n" + HEADER)
        return own if found and "\n" not in note else result
