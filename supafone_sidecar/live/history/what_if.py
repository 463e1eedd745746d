"""A stored call decided again under another contract. No model and no transform is run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from supafone_sidecar.audit.history import History
from supafone_sidecar.audit.store import Log, Store
from supafone_sidecar.core.call import rebuild
from supafone_sidecar.core.judgment import Judgment
from supafone_sidecar.core.reflex import Reflex
from supafone_sidecar.live.calls.setups import changed, for_call
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.errors import UnknownCallError
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.record import Record
from supafone_sidecar.schema.setup import Setup

# The live shell adds these two after the core has decided.
_NOT_DECIDED = {"steer", "latency_ms"}
_READS = 5


@dataclass(frozen=True, slots=True)
class Change:
    """One decision as it was and as it would be. `None`: it is not proposed at all."""

    before: Record | None
    after: Record | None

    @property
    def record(self) -> Record:
        record = self.after or self.before
        assert record is not None
        return record


@dataclass(frozen=True, slots=True)
class WhatIf:
    call_id: str
    decisions: int
    steers_before: int
    steers_after: int
    changes: list[Change]
    reproduced: bool
    """Under its own contract, the log gives exactly the stored records."""
    missing_reflexes: list[str]
    """Reflexes that decided something on the call, and are not loaded now."""
    untransformed: int
    """New steers that the application's transform never saw, taken as unchanged."""


def what_if(
    store: Store,
    tenant: str,
    call_id: str,
    reflexes: Sequence[type[Reflex]],
    contract: DirectiveContract | None = None,
    reread: bool = False,
) -> WhatIf:
    """With no contract, the changes are whatever today's reflexes do differently.

    The stored readings are used, unless `reread` asks for today's encoder.
    """
    log, history, stored = _read(store, tenant, call_id)
    events, began = [_unread(it) if reread else it for it in history], _began(history)
    # Record ids come from the id that the call ran under, which a later call may have taken.
    own_id = events[0].call_id if events else call_id
    _, again = rebuild(own_id, log.setup, reflexes, events, began)
    reproduced = [_exactly(r) for r in stored] == [_exactly(r) for r in again]
    before, after = stored, again
    if contract is not None and events:
        setup = for_call(changed(log.setup, contract=contract), events[0])
        if contract.taught != log.setup.contract.taught or _examples(setup) - _examples(log.setup):
            events = [_unread(event) for event in events]  # Examples act as events are read.
        # Replay against replay, so that each change is the contract's doing and nothing else's.
        before, (_, after) = again, rebuild(own_id, setup, reflexes, events, began)
    found_again = {record.id for record in again}
    unmatched = {name for r in stored if r.id not in found_again for name in r.findings}
    return WhatIf(
        call_id,
        decisions=len(stored),
        steers_before=sum(record.outcome == "accepted" for record in before),
        steers_after=sum(record.outcome == "accepted" for record in after),
        changes=_changes(before, after),
        reproduced=reproduced,
        missing_reflexes=sorted(unmatched - {kind.name for kind in reflexes}),
        untransformed=sum(
            any(change.startswith("transform: no recorded") for change in record.changes)
            for record in after
        ),
    )


def _read(store: Store, tenant: str, call_id: str) -> tuple[Log, History, list[Record]]:
    """A live call grows between two reads, so read until its events and records belong together."""
    for _ in range(_READS):
        loaded = store.load(tenant, call_id) if "\0" not in call_id else None
        if loaded is None:
            raise UnknownCallError(call_id)
        log, events = loaded
        records = store.all_records(tenant, call_id)
        has_grown = store.events(tenant, call_id, str(len(events)), 1).items
        if not has_grown:
            break
    return log, events, records


def _began(history: History) -> str | None:
    first = next(history.steps(), None)
    return Judgment.from_log(first.judgment or {}).answers.get("began") if first else None


def _examples(setup: Setup) -> set[tuple[int, str]]:
    matches = ((it.when, it.until, it.forbidden, it.required, it.before) for it in setup.rules)
    return {(at, it.key) for each in matches for at, it in enumerate(each) if it and it.like}


def _unread(event: Event) -> Event:
    return event.model_copy(update={"reading": None}) if "reading" in event.__dict__ else event


def _changes(before: list[Record], after: list[Record]) -> list[Change]:
    old, new = ({record.id: record for record in records} for records in (before, after))
    pairs = (Change(old.get(key), new.get(key)) for key in old | new)
    different = [pair for pair in pairs if _decision(pair.before) != _decision(pair.after)]
    return sorted(different, key=lambda change: change.record.ts)


def _decision(record: Record | None) -> Any:
    return record and (record.outcome, record.reason, record.directive, record.alert)


def _exactly(record: Record) -> dict[str, Any]:
    dumped = record.model_dump(mode="json", exclude=_NOT_DECIDED)
    # No text column can hold a NUL, so the store drops it from this one.
    return dumped | {"delivery_detail": (record.delivery_detail or "").replace("\0", "")}
