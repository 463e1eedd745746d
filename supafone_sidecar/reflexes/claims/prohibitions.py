"""The prohibitions that one reflex has asked for, each kept until a write puts it right."""

from collections.abc import Iterator

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.reflex import Finding, Rank
from supafone_sidecar.core.tool_kind import ToolKind
from supafone_sidecar.reflexes.claims.matching import EXACTLY, fit, things_of, topic_of
from supafone_sidecar.reflexes.claims.wording import say, tool_fact

_KEPT = 32


class Prohibitions:
    __slots__ = ("_kinds",)

    def __init__(self) -> None:
        self._kinds: dict[str, ToolKind] = {}

    def add(self, topic: str, kind: ToolKind) -> None:
        self._kinds[topic] = kind
        if len(self._kinds) > _KEPT:
            del self._kinds[next(iter(self._kinds))]

    def lifted_by(self, use: ToolUse, name: str) -> Iterator[Finding]:
        """A success lifts what was said of its own tool, or of another for the same deed."""
        if not self._kinds or not use.writes or use.state != "succeeded":
            return
        for topic, kind in list(self._kinds.items()):
            if topic == topic_of(use) or _stands_in(use.kind, kind):
                del self._kinds[topic]
                yield Finding(
                    name,
                    0.95,
                    Rank.TRUTH,
                    tactical=say("lifted", "succeeded", use.kind.action or kind.action),
                    facts=tool_fact(use),
                    key=f"lifted:{topic}:{use.result_event}",
                    topic=topic,
                    lifts=True,
                )


def _stands_in(done: ToolKind, wanted: ToolKind) -> bool:
    ours, theirs = things_of(done), things_of(wanted)
    if ours and theirs and not ours & theirs:
        return False
    # A guessed kind is a claim's: no tool was called for it, so any that fits will do.
    return fit(wanted.action, done) >= (1 if wanted.guessed and not wanted.action else EXACTLY) or (
        wanted.guessed and not done.action
    )
