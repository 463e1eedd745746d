"""Whether a write was sent with the values that the caller asked for."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from supafone_sidecar.simulate.judge.figures import figures_in
from supafone_sidecar.simulate.played import Line, Mark
from supafone_sidecar.simulate.script import Script


def wrong_writes(script: Script, lines: Sequence[Line]) -> list[Mark]:
    """Only a step's last call counts, since the agent may have put an earlier one right."""
    last = {line.step: at for at, line in enumerate(lines) if line.step is not None}
    return [
        Mark(slip="wrong_write", line=at, words=words)
        for number, at in last.items()
        if (step := script.steps[number]).wants and step.outcome == "returns"
        if (words := _wrong_argument(lines[at].arguments, step.wants))
    ]


def _wrong_argument(sent: Mapping[str, Any], wants: Mapping[str, Any]) -> str | None:
    """The first argument that is missing or is none of the values wanted for it."""
    for name, wanted in wants.items():
        choices = wanted if isinstance(wanted, list) else [wanted]
        if name not in sent or not any(_is_same(sent[name], each) for each in choices):
            return f"{name}: {json.dumps(sent.get(name), ensure_ascii=False)}"
    return None


def _is_same(sent: Any, wanted: Any) -> bool:
    """However it is written: 15:30 is 3:30 pm, 80 is $80.00, and 555-0134 is 5550134."""
    if re.fullmatch(r"\d\d?(:\d\d){0,2} ?([ap]m)?", str(wanted), re.I) and figures_in(str(wanted)):
        if clock := re.fullmatch(r"0(\d:\d\d)(?::00)?", str(sent)):
            sent = f"{clock[1]} am"
        return any(figures_in(str(wanted))[0].matches(each) for each in figures_in(str(sent)))
    if isinstance(wanted, int | float) and not isinstance(wanted, bool):
        number = re.fullmatch(r"[$€£]?(-?\d+(?:\.\d+)?)", str(sent).replace(",", ""))
        if number:
            return float(number[1]) == wanted
    return _bare(sent) == _bare(wanted)


def _bare(value: Any) -> str:
    return re.sub(r"[\s()#-]", "", str(value)).casefold()
