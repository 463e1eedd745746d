"""Reading a runtime that sends the whole transcript again each time.

An event's id says which item it is and how far that item had got. The ids that a call already
holds are therefore all the memory that a reader needs: a webhook that is retried, comes late, or
meets a restarted server adds nothing twice, and never puts older words over newer ones.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from supafone_adapters.wire.fields import Native
from supafone_adapters.wire.reader import WireReader, said, tools_shown
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.live.adapter import Frame, tool_event_id
from supafone_sidecar.schema.errors import EventError

_SPEECH_ID = re.compile(r"(item:.+):(final|partial):(\d+)")

_HIDDEN, _SHOWN = "tools:hidden", "tools:shown"


class CumulativeReader(WireReader):
    def __init__(self) -> None:
        super().__init__()
        self.told: set[str] = set()
        self._progress: dict[str, tuple[bool, int]] = {}
        self._bad_items: set[str] = set()

    def resume(self, event_ids: Collection[str], turns: Sequence[Turn]) -> None:
        self.told.update(event_ids)
        for found in filter(None, map(_SPEECH_ID.fullmatch, event_ids)):
            reached = found[2] == "final", int(found[3])
            self._progress[found[1]] = max(reached, self._progress.get(found[1], reached))

    def each_item(
        self, items: Iterable[tuple[str, Any]], take: Callable[[str, Native], list[Frame]]
    ) -> list[Frame]:
        """A bad item comes again in every later transcript, so it must not block the rest."""
        events = []
        for key, item in items:
            try:
                if not isinstance(item, Mapping):
                    raise EventError(f"should be an object, not {type(item).__name__}")
                events += take(key, item)
            except EventError as error:
                if key not in self._bad_items:
                    self._bad_items.add(key)
                    self.faults.append(EventError(f"transcript item {key[:40]}: {error}"))
        return events

    def require_items(self, transcript: Any, field: str) -> None:
        """A last report whose speech is only one text must not pass for a silent, clean call."""
        if isinstance(transcript, str) and transcript.strip():
            self.faults.append(EventError(f"the transcript is plain text, and {field} is missing"))

    def once(self, event_id: str, event: Frame) -> list[Frame]:
        if event_id in self.told:
            return []
        self.told.add(event_id)
        return [{**event, "id": event_id}]

    @property
    def shows_tools(self) -> bool:
        return _SHOWN in self.told

    def sight(self, shows_tools: bool) -> list[Frame]:
        """Tell the call what its feed shows. Once tools have been shown, they count as shown."""
        if self.shows_tools:
            return []
        return self.once(_SHOWN if shows_tools else _HIDDEN, tools_shown(shows_tools))

    def tools_once(self, events: list[Frame]) -> list[Frame]:
        ids = (tool_event_id(event["type"], event["tool_call_id"]) for event in events)
        return [told for pair in zip(ids, events, strict=True) for told in self.once(*pair)]

    def known_length(self, key: str) -> int:
        return self._progress.get(f"item:{key}", (False, 0))[1]

    def speech(self, key: str, speaker: str, words: str, final: bool = True) -> list[Frame]:
        """The item's event, if it has got further than when it was last seen."""
        item, reached = f"item:{key}", (final, len(words))
        if not words.strip() or reached <= self._progress.get(item, (False, 0)):
            return []
        self._progress[item] = reached
        event_id = f"{item}:{'final' if final else 'partial'}:{len(words)}"
        return [{**said(speaker, words, final, item), "id": event_id}]
