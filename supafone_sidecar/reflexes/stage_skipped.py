"""The call enters one of the scenario's stages without a required one that comes before it."""

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event
from supafone_sidecar.text.phrases import name_key


class StageSkipped(Reflex):
    name = "stage_skipped"
    cues = frozenset({"stage"})

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        # Each is a set of positions in the scenario, one to a bit.
        self._entered = self._excused = 0
        self._is_off_the_map = False

    def notice(self, event: Event, call: CallState) -> tuple[Finding, ...]:
        stages = call.setup.scenario.stages
        keys = [name_key(stage.name) for stage in stages]
        key = name_key(call.stage or "")
        if key not in keys:
            self._is_off_the_map = True
            return ()
        position = keys.index(key)
        self._entered |= 1 << position
        passed = self._entered | self._excused
        missing = [n for n in range(position) if stages[n].required and not passed >> n & 1]
        self._excused |= sum(1 << n for n in missing)
        # A stage that the scenario does not know may be the application's name for the missing one.
        is_unsure, self._is_off_the_map = self._is_off_the_map, False
        if not missing or is_unsure:
            return ()
        first = stages[missing[0]]
        names = " and ".join(stages[n].name.replace("_", " ") for n in missing[:3])
        then = first.goal or "Go back and complete it."
        return (
            Finding(
                self.name,
                0.9,
                Rank.FLOW,
                tactical=f"A required step was skipped: {names}. Before you go on: {then}",
                topic=f"{self.name}:{missing[0]}",
            ),
        )

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        # The agent may do the step without the application reporting a change of stage.
        return True if self._entered >> int(finding.topic.rpartition(":")[2]) & 1 else None
