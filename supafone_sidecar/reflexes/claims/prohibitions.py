"""The prohibitions that one reflex has asked for, each kept until a write puts it right."""

from collections.abc import Iterator

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.reflex import Finding, Rank
from supafone_sidecar.core.transcript import Sentence
from supafone_sidecar.reflexes.claims.records import id_arguments
from supafone_sidecar.reflexes.claims.wording import deed_of, say, tool_fact

_KEPT, _MAKES_IT_TRUE = 32, 0.7


def topic_of(use: ToolUse) -> str:
    return f"write:{use.name}"


class Prohibitions:
    __slots__ = ("_subjects",)

    def __init__(self) -> None:
        self._subjects: dict[str, ToolUse | Sentence] = {}

    def add(self, topic: str, subject: ToolUse | Sentence) -> None:
        """About a tool call that did not succeed, or a sentence that none backs."""
        self._subjects[topic] = subject
        if len(self._subjects) > _KEPT:
            del self._subjects[next(iter(self._subjects))]

    def lifted_by(self, use: ToolUse, name: str) -> Iterator[Finding]:
        if use.kind.role == "read" or use.state != "succeeded":
            return
        for topic, subject in list(self._subjects.items()):
            if _puts_right(use, subject):
                del self._subjects[topic]
                yield Finding(
                    name,
                    0.95,
                    Rank.TRUTH,
                    tactical=say("lifted", "succeeded", deed_of(use)),
                    facts=tool_fact(use),
                    key=f"lifted:{topic}:{use.result_event}",
                    topic=topic,
                    lifts=True,
                )


def _puts_right(done: ToolUse, subject: ToolUse | Sentence) -> bool:
    """A success confirms its own action and no other: a waiting list is not the booking."""
    if isinstance(subject, Sentence):
        return (
            done.backs.get(subject.key, subject.tools.get(done.tool_call_id, 0)) >= _MAKES_IT_TRUE
        )
    if done.kind.action != subject.kind.action:
        return False
    if done.name != subject.name:
        return subject.name in done.replaces
    # Another slot or another card is a second try. Cancelling another order is not.
    if subject.cause == "needs_input" or done.kind.action not in ("cancel", "refund"):
        return True
    ours, theirs = id_arguments(done), id_arguments(subject)
    return all(ours.get(key, value) == value for key, value in theirs.items())
