"""The agent's reply holds code, tags or markdown, which a voice reads out as symbols."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from supafone_sidecar.core.reflex import SURE, Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.schema.contract import ReflexControl
from supafone_sidecar.schema.events import Event

_MOST_CHARS = 4000
# Voices take these as directions, and do not say them.
_VOICE_TAGS = (
    "speak|break|prosody|emphasis|say-as|phoneme|sub|lang|voice|audio|mark|spell|emotion|speed"
    "|volume|flush|noise|laugh|chuckle|sigh|gasp|cough|p|s|w|amazon|mstts"
)


class _Form(NamedTuple):
    what: str
    confidence: float
    pattern: re.Pattern[str]
    may_be_dropped: bool = False
    """Many frameworks and voices take it out before speaking, so it only alerts."""


_FORMS = (
    _Form("a tool call", 0.95, re.compile(r"\b\w{3,60}\((?:\s?\{|\w{1,40}=)|[a-z]_[a-z]+\(\)")),
    _Form("a tool call", 0.95, re.compile(r"\bfunctions\.[a-zA-Z]+[_A-Z(]")),
    _Form(
        "JSON", 0.8, re.compile(r'\A\s{0,20}(?:```json\s)?\{\s{0,20}"\w{1,40}": ?"\S+ \S+ '), True
    ),
    _Form("JSON", 0.95, re.compile(r"""\{\s{0,20}["']\w{1,40}["']\s?:""")),
    _Form("an unfilled placeholder", 0.9, re.compile(r"\{\{ ?[\w.]{1,40} ?\}\}|\{[a-z_]{3,40}\}")),
    _Form("an unfilled placeholder", 0.8, re.compile(r"\[(?:[A-Z][a-z']{1,20} ){0,2}Name\]")),
    _Form(
        "tags",
        0.9,
        re.compile(
            rf"<\|\w+\|>|</?(?!(?:{_VOICE_TAGS})\b)[a-z][a-z_]{{1,30}}(?:[ =][^<>]{{1,80}})?>"
        ),
    ),
    _Form(
        "markdown",
        0.8,
        re.compile(r"^#{1,6} \w|```|\]\(https?://|^\|? ?:?-{3,20}:? ?\|", re.MULTILINE),
        True,
    ),
    _Form("markdown", 0.4, re.compile(r"\*\*\w[^*\n]{0,80}\*\*"), True),
)


class MachineText(Reflex):
    name = "machine_text"
    cues = frozenset({"agent"})
    recalls = 0

    def __init__(self, control: ReflexControl) -> None:
        super().__init__(control)
        self._raised: set[tuple[str, float]] = set()

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        assert call.turn is not None
        # It is a habit of the whole call, so each form is raised once.
        if (form := _form_of(call.turn)) and form[:2] not in self._raised:
            self._raised.add(form[:2])
            yield Finding(
                self.name,
                form.confidence,
                Rank.FLOW,
                tactical=f"Your last reply held {form.what}, which the voice reads aloud. "
                "Use plain spoken sentences only. Call a tool; never write the call out.",
                action="alert" if form.may_be_dropped and not self.control.action else None,
            )

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        form = _form_of(turn)
        return form is None or form.confidence < SURE


def _form_of(turn: Turn) -> _Form | None:
    return next((form for form in _FORMS if form.pattern.search(turn.text, 0, _MOST_CHARS)), None)
