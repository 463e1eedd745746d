"""Where each stored event stands in its call, by what the log says was decided."""

from collections.abc import Iterable, Iterator
from typing import Any

from supafone_sidecar.audit.history import Past
from supafone_sidecar.core.call import Call
from supafone_sidecar.live.history.resume import recall, with_transforms
from supafone_sidecar.schema.belief import Belief
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.limits import MAX_EVENTS_PER_CALL
from supafone_sidecar.schema.setup import Setup

Note = dict[str, Any]


class Timeline:
    def __init__(self, call_id: str, setup: Setup) -> None:
        self._call = Call(call_id, setup, ())
        self._belief: Belief | None = None

    def notes(self, steps: Iterable[Past]) -> Iterator[tuple[Event, Note]]:
        """For each of the log's next events: `t`, its call time, and whichever of these it has.

        `belief` where that changed. `turn` or `tool`, a number that the events of one turn or one
        use of a tool share. `state`, what the ledger made of a tool.
        """
        for past, transforms in with_transforms(steps):
            recall(self._call, past, transforms, events_since=MAX_EVENTS_PER_CALL)
            yield past.event, self._note(past.event)

    def _note(self, event: Event) -> Note:
        state = self._call.state
        note: Note = {"t": state.event_ts}
        if state.belief != self._belief:
            note["belief"] = self._belief = state.belief
        if event.type == "transcript" and state.turn and state.turn.event_id == event.id:
            if state.turn.text or state.turn.final:  # A turn gets its row once it has words.
                note["turn"] = state.turn.seq
        elif event.type == "tool_call" or event.type == "tool_result":
            uses = state.ledger.uses
            for number in range(len(uses) - 1, -1, -1):
                if uses[number].tool_call_id == event.tool_call_id:
                    note["tool"], note["state"] = number, uses[number].state
                    break
        return note
