"""The live calls that are waiting for a person: why, and since when."""

from collections.abc import Sequence
from typing import NamedTuple

from supafone_sidecar.audit import standing
from supafone_sidecar.audit.rows import Execute, Row, batches, value_list


class Wait(NamedTuple):
    """These sort in the order that a person should take them."""

    is_routine: bool
    """False for an emergency."""
    since: float

    def shown(self) -> dict[str, float]:
        return {"since": self.since, "emergency": not self.is_routine}


def waits(execute: Execute, calls: Sequence[Row]) -> dict[int, Wait]:
    """`calls` are rows of `CALL_COLUMNS`."""
    found: dict[int, Wait] = {}
    reasons: dict[tuple[int, str], set[str]] = {}
    for key, _, _, updated, stored in calls:
        report = standing.current(stored)
        if report["ended"] or not report["needs_person"]:
            continue
        if "waiting_for_person" not in report:  # Format 1 did not say.
            found[key] = Wait("emergency" not in report["findings"], updated)
        for each in report.get("waiting_for_person", ()):
            reasons.setdefault((key, each["record_id"]), set()).add(each["finding"])
    for _, keys in batches(sorted({(key,) for key, _ in reasons})):
        query = f"SELECT log, id, at FROM records WHERE log IN {value_list(keys)} AND alert = 1"
        for key, record_id, at in execute(query, keys):
            if names := reasons.get((key, record_id)):
                wait = Wait("emergency" not in names, at / 1000)
                found[key] = min(wait, found.get(key, wait))
    return found
