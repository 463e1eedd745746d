"""How much evidence a call holds, and so which small events are too slow to decide on the loop.

Each figure that the agent gives is looked for in the prompt, the knowledge and the tool results.
A trip to a thread costs a third of a millisecond, so it is made only where that search may be long.
"""

from supafone_sidecar.schema.events import Event
from supafone_sidecar.text.figures.spoken import may_contain_figures

EVIDENCE = frozenset({"call_start", "tool_call", "tool_result", "knowledge"})
# In the units of `size_of`. A final has had the encoder's time already, and most partials have not.
_FOR_A_FINAL, _FOR_A_PARTIAL, _HUGE = 0.5, 2, 8


class Bulk:
    __slots__ = ("has_huge", "size")

    def __init__(self) -> None:
        self.size = 0.0
        self.has_huge = False
        """One value is so large that even opening it is slow."""

    def add(self, size: float) -> None:
        self.size += size
        self.has_huge |= size > _HUGE

    def slows(self, event: Event, language: str) -> bool:
        if event.type == "transcript":
            if event.speaker == "agent":
                return self.slows_speech(event.text, language, event.final)
            return self.has_huge and event.final
        if event.type == "speech_held":
            return self.slows_speech(event.text, language)
        return self.has_huge and event.type != "delivery"

    def slows_speech(self, said: str, language: str, is_final: bool = True) -> bool:
        if self.size <= (_FOR_A_FINAL if is_final else _FOR_A_PARTIAL):
            return False
        return self.has_huge or may_contain_figures(said, language)
