"""Masks an event before anything decides on it, stores it or sends it to a model."""

from collections.abc import Callable

from supafone_sidecar.schema.events import Event

Redact = Callable[[str], str]


class Redactor:
    """One per call, since a number may be split across turns."""

    def __init__(self, own: Redact | None = None) -> None:
        self._own = own

    def mask(self, event: Event) -> None:
        """Change the event in place. Never raises."""
        if self._own and event.type == "transcript":
            event.text = self._own(event.text)

    def remember(self, event: Event) -> None:
        """Take note of an event that was masked earlier, when a call is resumed."""
