"""What corrections would change on a stored call."""

from collections.abc import Sequence
from typing import NamedTuple

from supafone_sidecar.core.call import rebuild
from supafone_sidecar.core.reflex import DOUBT
from supafone_sidecar.live.calls.setups import changed
from supafone_sidecar.reflexes import built_in
from supafone_sidecar.schema.corrections import LEARNED, Corrections
from supafone_sidecar.schema.events import Event, Transcript
from supafone_sidecar.schema.record import Record
from supafone_sidecar.schema.setup import Setup


class Change(NamedTuple):
    finding: str
    is_raised: bool
    """Newly; otherwise it is no longer raised."""
    text: str


def changes(setup: Setup, events: Sequence[Event], corrections: Corrections) -> list[Change]:
    touched = [_may_change(event, corrections) for event in events]
    if not any(touched):
        return []
    afresh = [
        event.model_copy(update={"reading": None}) if is_touched else event
        for event, is_touched in zip(events, touched, strict=True)
    ]
    corrected = changed(setup, contract=setup.contract.with_corrections(corrections))
    before, after = _raised(setup, events), _raised(corrected, afresh)
    said = {event.id: event.text for event in events if isinstance(event, Transcript)}
    return [
        Change(key[0], key in after, _about(record, said))
        for key, record in (before | after).items()
        if (key in before) != (key in after)
    ]


def _may_change(event: Event, corrections: Corrections) -> bool:
    """Reading is the cost, so a stored reading stands wherever no correction could alter it."""
    if not isinstance(event, Transcript):
        return False
    if event.reading is None:
        return True
    scores = [event.reading.labels, *(each.acts for each in event.reading.sentences)]
    for verdict, learned in {(x.verdict, LEARNED[x.finding]) for x in corrections.examples}:
        heard = max(each.get(label, 0.0) for each in scores for label in learned.labels)
        is_open = verdict == "missed" or (verdict == "wrong" and heard >= DOUBT / 2)
        if learned.speaker == event.speaker and is_open:
            return True
    return False


def _raised(setup: Setup, events: Sequence[Event]) -> dict[tuple[str, str], Record]:
    _, records = rebuild(events[0].call_id, setup, built_in(), events)
    return {(name, each.trigger): each for each in records if each.alert for name in each.findings}


def _about(record: Record, said: dict[str | None, str]) -> str:
    return next((said[at] for at in (record.trigger, *record.evidence) if at in said), "")
