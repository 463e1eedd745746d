"""What only the core knows about a stored event, found again by replaying the log."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from supafone_sidecar.core.call import Call
from supafone_sidecar.core.reflex import Reflex
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.setup import Setup

Note = dict[str, Any]


class Timeline:
    def __init__(self, call_id: str, setup: Setup, reflexes: Sequence[type[Reflex]]) -> None:
        self._call = Call(call_id, setup, reflexes)

    def note(self, event: Event) -> Note:
        """For the log's next event: `t`, its call time, and whichever of these it has.

        `belief` where that changed. `turn` or `tool`, a number that the events of one turn or one
        use of a tool share. `state`, what the ledger made of a tool.
        """
        state = self._call.state
        belief, is_first = state.belief, state.seq == 0
        # The live call carried on past a fault in the core, so its page must too.
        with suppress(Exception):
            self._call.apply(event)
        self._call.reflexes.faults.clear()
        note: Note = {"t": state.event_ts}
        if is_first or state.belief != belief:
            note["belief"] = state.belief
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
