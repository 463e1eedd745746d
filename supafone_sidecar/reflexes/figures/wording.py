"""What the agent is told, and what the caller hears instead. Only figures are ever quoted."""

import re
from typing import Literal

from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.calendar import date_name, time_name, weekday_name
from supafone_sidecar.text.figures.figure import Figure, Kind, Mismatch, Value

Moment = Literal["spoken", "unspoken", "asked"]
"""The agent said it, was about to, or has just been asked by the caller to confirm it."""

_NEXT_STEPS = {
    "spoken": "Correct yourself now: tell the caller it is {right}.",
    "unspoken": "Say that.",
    "asked": "The caller has it wrong: do not agree, and tell them it is {right}.",
}
_NAMES = {"weekday": "day", "phone": "phone number", "number": "amount"}
_NOT_A_FIGURE = re.compile(r"[^\w ()+.#-]")
_SAFE_LINES = {
    "en": ("The {name} I have here is {right}.", "Let me double-check that {name} for you."),
    "es": ("El dato que tengo aquí es {right}.", "Permítame comprobar ese dato."),
    "fr": ("L'information que j'ai ici est {right}.", "Je vérifie cette information."),
    "de": ("Bei mir steht {right}.", "Ich prüfe diese Angabe kurz."),
    "pt": ("O dado que tenho aqui é {right}.", "Vou confirmar esse dado."),
}


def right_value(mismatch: Mismatch) -> str:
    said, right = mismatch.said, mismatch.right
    if right.kind in ("phone", "code"):
        return _NOT_A_FIGURE.sub("", right.text)[:40]
    ends = filter(None, (right, mismatch.right_end))
    return " to ".join(_shown(end.kind, end.value, said) for end in ends)


def steer(mismatch: Mismatch, moment: Moment) -> tuple[str, str]:
    """The instruction, and the rule that goes with it."""
    said, right = mismatch.said, right_value(mismatch)
    name = _name(mismatch)
    if said.kind in ("phone", "code"):
        wrong = _NOT_A_FIGURE.sub("", said.text)[:40].upper()
    else:
        heard = min(said.numbers[:2], key=lambda value: abs(value - int(mismatch.right.value)))
        wrong = _shown(said.kind, heard, said)
        if mismatch.right_end:
            wrong += " to " + _shown(
                said.kind, min(said.other_end, key=lambda it: int(it) < heard), said
            )
    is_spoken = moment == "spoken"
    if mismatch.is_only:
        then = _NEXT_STEPS[moment].format(right=right)
        tactical = f"The {name} on record is {right}, not {wrong}. {then}"
        return tactical, f"Do not give {wrong} as the {name}; quote figures exactly as on record."
    # It may yet be true, so these words must leave a truthful agent truthful.
    then = "correct yourself if it is wrong" if is_spoken else "give the figure that it shows"
    tactical = f"The {name} {wrong} is in no tool result. Check it against its source, and {then}."
    return tactical, "Quote figures exactly as their source gives them."


def safe_line(mismatch: Mismatch, language: str) -> str:
    """It states the right value only when there is no doubt which one that is."""
    base = language[:2].lower()
    stated, checking = _SAFE_LINES.get(base, _SAFE_LINES["en"])
    kind = mismatch.said.kind
    is_sayable = base == "en" or kind in ("amount", "phone", "code")
    is_certain = mismatch.is_only and mismatch.confidence >= 0.8 and not mismatch.right.zoned
    line = stated if is_certain and is_sayable else checking
    return line.format(name=_name(mismatch), right=right_value(mismatch))


def in_english_or_checking(line: str, language: str) -> str:
    base = language[:2].lower()
    return _SAFE_LINES[base][1] if base != "en" and base in _SAFE_LINES else line


def _name(mismatch: Mismatch) -> str:
    """A long run of digits sounds like a phone number, so the record's key decides."""
    kind = "code" if mismatch.right.kind == "code" else mismatch.said.kind
    return _NAMES.get(kind, kind)


def _shown(kind: Kind, value: Value, said: Figure) -> str:
    if isinstance(value, str):
        return value
    if kind == "time":
        return time_name(value)
    if kind == "weekday":
        return weekday_name(value)
    if kind == "date":
        return date_name(*divmod(value, 100))
    whole, cents = divmod(value, 100)
    number = f"{whole:,}.{cents:02}" if cents else f"{whole:,}"
    unit = next((word for word in said.text.split() if word in v.CURRENCIES or word in "€£"), "")
    return f"{said.unit}{number}" if said.unit or not unit else f"{number} {unit}"
