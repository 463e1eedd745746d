"""People's marks, from a store, labelled calls or a review page, as corrections."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from supafone_sidecar.config.text_files import text_lines
from supafone_sidecar.core.call import Call
from supafone_sidecar.core.reflex import DOUBT, SURE
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.evaluation.labelled import LabelledCall, labelled_call
from supafone_sidecar.live.calls.setups import for_call
from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.encoder import shared_encoder
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.reflexes import built_in
from supafone_sidecar.replay.json_values import json_values
from supafone_sidecar.schema.corrections import LEARNED, Correction
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.events import Transcript
from supafone_sidecar.schema.findings import FINDINGS
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS
from supafone_sidecar.schema.settings import unknown
from supafone_sidecar.schema.setup import Setup
from supafone_sidecar.text.sentences import sentences

_VERDICTS = ("right", "wrong", "missed")
_TEXT_CHARS, _CALLER_TURNS_BACK = 1000, 2


class Mark(NamedTuple):
    finding: str
    verdict: str
    text: str
    """The whole turn."""
    tool: str | None = None


def write_behind(call: CallState) -> str | None:
    """The write that has just succeeded, which a true claim now is likely to be about."""
    asked = list(call.turns.recent("caller"))[_CALLER_TURNS_BACK - 1 :]
    fresh = (use for use in call.ledger.recent() if not asked or use.seq > asked[0].seq)
    return next((use.name for use in fresh if use.is_done and use.kind.role != "read"), None)


def marks_in_file(path: Path) -> Iterator[Mark]:
    try:
        with path.open("rb") as raw:
            for line, value in json_values(text_lines(raw)):
                try:
                    if isinstance(value, EventError):
                        raise value
                    for each in value if isinstance(value, list) else [value]:
                        is_mark = isinstance(each, dict) and "events" not in each
                        yield from [_mark(each)] if is_mark else marks_in_call(each)
                except EventError as error:
                    raise EventError(f"{path}, line {line}: {error}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise EventError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def marks_in_call(given: Any) -> Iterator[Mark]:
    """A labelled call is played, since only a label that today's findings bear on teaches."""
    named = [given.get(key) for key in ("expect", "silent")] if isinstance(given, dict) else []
    own = [name for each in named if isinstance(each, dict) for name in each]
    labelled = labelled_call(given, {*FINDINGS, *own}, "marked", "")
    said, raised = _played(labelled)
    for finding, windows in labelled.expect.items():
        for window in windows:
            found = next((raised[finding, at] for at in window if (finding, at) in raised), None)
            spoken = found or next((said[at] for at in window if at in said), None)
            yield Mark(finding, "right" if found else "missed", spoken[0].text if spoken else "")
    for finding, silent in labelled.silent.items():
        ids = (at for window in silent for at in window)
        for turn, tool in (raised[finding, at] for at in ids if (finding, at) in raised):
            yield Mark(finding, "wrong", turn.text, tool)


def corrections_from(mark: Mark, unused: Counter[str]) -> list[Correction]:
    """The part of the turn that the mark is about. `unused` counts, by cause, marks with none."""
    learned = LEARNED.get(mark.finding)
    if learned is None:
        unused[f"{mark.finding} does not rest on meaning"] += mark.verdict != "right"
        return []
    if (mark.finding, mark.verdict) == ("emergency", "wrong"):
        unused["an emergency is never silenced"] += 1
        return []
    if learned.speaker == "caller":
        parts, head = inputs.passages(mark.text), "caller"
    else:
        parts, head = [inputs.speech(each.text) for each in sentences(mark.text)], "act"
    heads = {part[:_TEXT_CHARS]: shared_encoder().encode(part).head(head) for part in parts}
    heard = {part: max(scores[name] for name in learned.labels) for part, scores in heads.items()}
    likeliest = max(heard, key=heard.__getitem__, default=None)
    if likeliest is None or (mark.verdict == "wrong" and heard[likeliest] < DOUBT / 2):
        unused[f"{mark.finding} did not come from the words of the turn"] += 1
        return []
    if mark.verdict != "wrong":
        # A miss that the encoder heard well had another cause, such as a tool that backed it.
        verdict: Any = "right" if heard[likeliest] >= SURE else "missed"
        return [Correction(finding=mark.finding, verdict=verdict, text=likeliest)]
    tool = mark.tool if mark.finding == "unverified_claim" else None
    chosen = [part for part in heard if part == likeliest or heard[part] >= SURE]
    return [Correction(finding=mark.finding, verdict="wrong", text=x, tool=tool) for x in chosen]


Said = tuple[Turn, str | None]
"""A turn, and the write behind it."""


def _played(labelled: LabelledCall) -> tuple[dict[str, Said], dict[tuple[str, str], Said]]:
    """By event id, each turn; and by finding and trigger, the turn that each finding is about."""
    setup = Setup(scenario=labelled.scenario) if labelled.scenario else Setup()
    call = Call(labelled.id, for_call(setup, labelled.events[0]), built_in())
    redactor, said, raised = Redactor(None), dict[str, Said](), dict[tuple[str, str], Said]()
    for number, event in enumerate(labelled.events):
        event.id = event.id or f"unlabelled-{number}"
        redactor.mask(event)
        records = call.apply(event).records
        if event.type == "transcript" and call.state.turn:
            said[event.id] = call.state.turn, write_behind(call.state)
        for record in (each for each in records if each.alert):
            is_promise = "unkept_promise" in record.findings
            about = record.evidence if is_promise else [record.trigger, *record.evidence]
            if spoken := next((said[at] for at in about if at in said), None):
                raised |= {(name, record.trigger): spoken for name in record.findings}
    return said, raised


def _mark(given: Mapping[str, Any]) -> Mark:
    for key in ("finding", "verdict", "text"):
        if not isinstance(given.get(key), str) or not given[key].strip():
            raise EventError(f"{key}: a mark has a finding, a verdict and a text")
    finding, verdict = (given[key].strip().lower() for key in ("finding", "verdict"))
    if verdict not in _VERDICTS:
        raise EventError(unknown("verdict", verdict, _VERDICTS))
    if finding not in FINDINGS:
        raise EventError(unknown("finding", finding, FINDINGS))
    text = given["text"].encode(errors="replace").decode()[:MAX_TEXT_CHARS]
    turn = Transcript(call_id="marked", speaker="caller", text=text)
    Redactor(None).mask(turn)
    return Mark(finding, verdict, turn.text, str(given.get("tool") or "") or None)
