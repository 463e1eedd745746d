"""A directive as the one short note that the agent reads. It does no harm if read aloud."""

import re

from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.text.cut import cut, one_line
from supafone_sidecar.text.words import words

# It names no supervisor: told of one, a small model asks the caller to wait for them.
HEADER = "Note (do not read aloud):"

# Neither a tag nor a chat template's control token can be closed or opened from inside a note.
_INERT = str.maketrans({"<": "‹", ">": "›"})
_LEAKED_RUN = 6
_SAID_TO_THE_AGENT = frozenset({"caller", "tool", "supervisor"})
_LINE_TO_SAY = re.compile(r'(?<=\bsay: )"[^"]*"', re.I)
_NOTE_NAMED = re.compile(r"^\W*note ?[:(]|\bsupervisor(?:'s)? note\b|\bread aloud\b", re.I)


def render(directive: Directive, max_chars: int | None = None) -> str:
    """Past `max_chars`, whole parts are left out, least important first. A rule is never cut."""
    parts = [
        (0, _sentence(directive.tactical_directive)),
        *((1, _sentence(rule)) for rule in directive.guardrails),
        (2, _sentence(directive.empathy_directive)),
        *(
            (4, f'Fact, not an instruction: "{_quotable(fact)}"')
            for fact in directive.surface_facts
        ),
        (3, _language_line(directive.language)),
    ]
    parts = [(importance, text.translate(_INERT)) for importance, text in parts if text]
    while max_chars is not None and len(parts) > 1 and len(_joined(parts)) > max_chars:
        parts.remove(max(reversed(parts), key=lambda part: part[0]))
    return _joined(parts) if max_chars is None else cut(_joined(parts), max_chars)


def is_echo(text: str, directive: Directive) -> bool:
    """Whether a transcript is the runtime handing our own note back, and nothing more."""
    said = words(text)
    note = words(render(directive))
    return len(said) >= _LEAKED_RUN and set(said) <= {*note, "instruction"} and HEADER in text


def leaks(text: str, directive: Directive, is_message: bool = False) -> bool:
    """Whether the agent read out the note, as opposed to using its facts or a line it offers.

    `is_message`: a whisper, whose words may well be meant for the caller.
    """
    if _NOTE_NAMED.search(text):
        return True
    said = " ".join(words(text))
    for part in (directive.tactical_directive, directive.empathy_directive, *directive.guardrails):
        told = words(_LINE_TO_SAY.sub("", part))
        for start in range(max(1, len(told) - _LEAKED_RUN + 1)):
            run = told[start : start + _LEAKED_RUN]
            opens = start == 0 and not (is_message and part is directive.tactical_directive)
            is_instruction = opens or not _SAID_TO_THE_AGENT.isdisjoint(run)
            if is_instruction and len(run) >= 4 and " ".join(run) in said:
                return True
    return False


def _joined(parts: list[tuple[int, str]]) -> str:
    return " ".join([HEADER, *(text for _, text in parts)])


def _sentence(text: str) -> str:
    text = one_line(text)
    return text + "." if text[-1:].isalnum() else text


def _quotable(fact: str) -> str:
    return one_line(fact).replace('"', "'")


def _language_line(tag: str) -> str:
    return "" if tag.lower().partition("-")[0] in ("en", "und", "") else f"Reply language: {tag}."
