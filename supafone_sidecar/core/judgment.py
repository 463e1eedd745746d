"""What the detectors made of one event. It is stored with the event, so none is asked twice."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import orjson

from supafone_sidecar.schema.belief import Belief

_Answer = TypeVar("_Answer")


@dataclass(slots=True)
class Judgment:
    findings: list[dict[str, Any]] = field(default_factory=list)
    """Each finding's fields, and the name of its `reflex`."""
    answers: dict[str, Any] = field(default_factory=dict)
    """What an agent's turn did about earlier findings, and when a live call began."""
    belief: Belief | None = None
    """The belief, if the event changed it."""
    is_stored: bool = False
    """It comes from the log, while a call is resumed."""
    events_since: int = 0
    """If so, how many events the log has after this one."""

    def answer(self, question: str, ask: Callable[[], _Answer], default: _Answer) -> _Answer:
        if self.is_stored:
            return cast(_Answer, self.answers.get(question, default))
        if (answer := ask()) != default:
            self.answers[question] = answer
        return answer

    def stored(self) -> str | None:
        if not (self.findings or self.answers or self.belief):
            return None
        belief = self.belief and self.belief.model_dump(exclude_defaults=True)
        parts = {"findings": self.findings or None, "answers": self.answers or None}
        kept = {key: part for key, part in {**parts, "belief": belief}.items() if part is not None}
        return orjson.dumps(kept, default=str).decode()

    @classmethod
    def from_log(cls, stored: dict[str, Any]) -> "Judgment":
        belief = Belief.model_validate(stored["belief"]) if "belief" in stored else None
        return cls(stored.get("findings", []), stored.get("answers", {}), belief, is_stored=True)
