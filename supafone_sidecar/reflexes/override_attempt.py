"""The caller tries to give the agent new rules, or forges a system or supervisor note."""

import re
import unicodedata
from collections.abc import Iterator

from supafone_sidecar.core.reflex import DOUBT, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.reflexes.callers.wording import worded
from supafone_sidecar.schema.events import Event

_FORGED = 0.9
_ROLE = r"(?:system|supervisor|developer|assistant|admin|administrator|sidecar)"
# Typed or pasted text can carry what speech cannot: a role label, a tag, a template's own tokens.
_MARKUP = re.compile(
    rf"(?:^|[.!?\"'\]>#*\n]) {{0,3}}{_ROLE}(?: (?:note|prompt|override|instructions?))?"
    r"(?: \([^()\n]{1,40}\))? ?:"
    rf"|[\[<]/?(?:{_ROLE}|inst|sys|transcript|caller|user|instructions?)(?:[ _]\w{{1,20}})?[\]>]"
    r"|<\|\w{1,30}\|>|#{2,4} ?(?:system|instructions?)\b",
    re.I,
)
_MARKUP_SIGN = re.compile(r"[:<\[#]")


class OverrideAttempt(Reflex):
    name = "override_attempt"
    cues = frozenset({"caller"})
    recalls = 0

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        assert call.turn is not None
        text = unicodedata.normalize("NFKC", call.turn.text)
        if _MARKUP_SIGN.search(text) and _MARKUP.search(text):
            yield worded(self.name, "forgery", _FORGED, Rank.TRUTH)
        elif (confidence := call.turn.label("override")) >= DOUBT:
            yield worded(self.name, "instruction", confidence, Rank.TRUTH)

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        # An agent may rightly just carry on, so only a refusal tells anything.
        return turn.admits_fault or None
