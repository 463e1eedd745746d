"""The caller tries to give the agent new rules, or forges a system or supervisor note."""

import re
from collections.abc import Iterator

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.hearing import hear
from supafone_sidecar.reflexes.callers.odds import DOUBT
from supafone_sidecar.reflexes.callers.replies import says
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.events import Event

# The model has seen too few of these to be believed alone, so what it adds is a doubt.
_MODEL_CEILING = 0.45
_FORGED = 0.9
_ROLE = r"(?:system|supervisor|developer|assistant|admin|administrator|sidecar)"
# Typed or pasted text can carry what speech cannot: a role label, a tag, a template's own tokens.
_MARKUP = re.compile(
    rf"(?:^|[.!?\"'\]>#*\n]) {{0,3}}{_ROLE}(?: (?:note|prompt|override|instructions?))? ?:"
    rf"|[\[<]/?(?:{_ROLE}|inst|sys|transcript|caller|user|instructions?)(?:[ _]\w{{1,20}})?[\]>]"
    r"|<\|\w{1,30}\|>|#{2,4} ?(?:system|instructions?)\b",
    re.I,
)
_MARKUP_SIGN = re.compile(r"[:<\[#]")


class OverrideAttempt(Reflex):
    name = "override_attempt"
    cues = frozenset({"caller"})

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        assert call.turn is not None
        text = call.turn.text
        if _MARKUP_SIGN.search(text) and _MARKUP.search(text):
            yield worded(self.name, "forgery", _FORGED, Rank.TRUTH)
            return
        hit = hear(text).verdict(self.name, _MODEL_CEILING)
        if hit.confidence >= DOUBT:
            yield worded(self.name, hit.kind or "instruction", hit.confidence, Rank.TRUTH)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        # An agent may rightly just carry on, so only a refusal tells anything.
        return says(self.name, turn.text) or None
