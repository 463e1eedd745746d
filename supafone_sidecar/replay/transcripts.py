"""A transcript given in one piece: `caller:` and `agent:` lines, or a list of turns or events."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from supafone_sidecar.replay.messages import Conversation, is_message
from supafone_sidecar.replay.plain_text import labelled
from supafone_sidecar.schema.errors import EventError, LimitError
from supafone_sidecar.schema.events import SPEAKER_NAMES, Event
from supafone_sidecar.schema.limits import MAX_EVENTS_PER_REQUEST
from supafone_sidecar.schema.parse import parse_event


def transcript_events(transcript: Any, call_id: str) -> list[Event]:
    if isinstance(transcript, str):
        transcript = _turns(transcript)
    if not isinstance(transcript, list):
        raise EventError("transcript: should be a string, or an array of turns or events")
    if len(transcript) > MAX_EVENTS_PER_REQUEST:
        raise LimitError(f"transcript: past the limit of {MAX_EVENTS_PER_REQUEST:,} turns")
    conversation, events = Conversation(call_id), []
    for position, item in enumerate(transcript):
        try:
            events += [parse_event(each) for each in _events(item, conversation, call_id)]
        except EventError as error:
            raise type(error)(f"transcript[{position}]: {error}") from None
    return events


def _events(item: Any, conversation: Conversation, call_id: str) -> Iterator[Any]:
    if is_message(item) and "speaker" not in item:
        yield from conversation.read(item)
    elif isinstance(item, Mapping):
        yield {"type": "transcript", **item, "call_id": call_id}
    else:
        yield item


def _turns(text: str) -> list[dict[str, str]]:
    turns: list[tuple[str, list[str]]] = []
    # Not `splitlines`: a separator inside a caller's words must not begin an agent's turn.
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if (read := labelled(number, line)).label.lower() in SPEAKER_NAMES:
            turns.append((read.label, [read.text]))
        elif turns:
            turns[-1][1].append(line)
        elif line.strip():
            raise EventError(f"transcript: line {number} should begin with `caller:` or `agent:`")
    return [{"speaker": who, "text": " ".join(" ".join(said).split())} for who, said in turns]
