"""Where a call stands once the findings that a person marked wrong are left out.

The report stays as it was decided, so that a mark can be taken back. What the marks change is
stored beside it, under `MARKED`, and in the columns and tags that calls are filtered by.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from supafone_sidecar.audit.rows import Execute, batches, insert, value_list
from supafone_sidecar.core.report import summary
from supafone_sidecar.schema.findings import NEEDS_A_PERSON
from supafone_sidecar.schema.record import CallReport

MARKED = "after_marks"

Report = dict[str, Any]


class _Raised(NamedTuple):
    finding: str
    record_id: str
    was_followed: bool
    needs_person: bool


def current(stored: str) -> Report:
    report: Report = orjson.loads(stored)
    changed: Report = report.pop(MARKED, {})
    return report | changed


def recount_marked(execute: Execute, keys: Sequence[int]) -> None:
    """For calls whose reports were just written again."""
    for _, some in batches([(key,) for key in keys]):
        query = f"SELECT DISTINCT log FROM marks WHERE log IN {value_list(some)} AND verdict = ?"
        for (key,) in execute(query, [*some, "wrong"]):
            recount(execute, key)


def recount(execute: Execute, key: int) -> None:
    """The transaction must hold the call's row."""
    ((tenant, stored),) = execute("SELECT tenant, report FROM calls WHERE log = ?", (key,))
    marks = "SELECT finding, record_id FROM marks WHERE log = ? AND verdict = 'wrong'"
    wrong, raised = set(execute(marks, (key,))), _raised(execute, key)
    kept = [each for each in raised if each[:2] not in wrong]
    report: Report = orjson.loads(stored)
    report.pop(MARKED, None)
    if len(kept) < len(raised):
        unresolved = _still_open(report["unresolved"], raised, kept)
        waiting = report.get("waiting_for_person", [])
        report[MARKED] = {
            "findings": Counter(each.finding for each in kept),
            "unresolved": unresolved,
            "clean": not unresolved,
            "needs_person": any(each.needs_person for each in kept),
            "waiting_for_person": [each for each in waiting if _which(each) not in wrong],
            "rules": [_rule_after(rule, wrong) for rule in report.get("rules", [])],
        }
        report[MARKED]["summary"] = summary(CallReport.model_validate(report | report[MARKED]))
    now = report | report.get(MARKED, {})
    execute(
        "UPDATE calls SET needs_person = ?, clean = ?, report = ? WHERE log = ?",
        (int(now["needs_person"]), int(now["clean"]), orjson.dumps(report).decode(), key),
    )
    execute("DELETE FROM tags WHERE log = ? AND tag LIKE ?", (key, "finding:%"))
    tags = sorted({(key, tenant, f"finding:{each.finding}") for each in kept})
    insert(execute, "tags (log, tenant, tag)", tags)


def _raised(execute: Execute, key: int) -> list[_Raised]:
    query = "SELECT id, findings, effect, body FROM records WHERE log = ? AND alert = 1 ORDER BY n"
    return [
        _Raised(
            name,
            record_id,
            was_followed=effect == "followed",
            needs_person=name in NEEDS_A_PERSON or orjson.loads(body)["escalated"],
        )
        for record_id, names, effect, body in execute(query, (key,))
        for name in names.split()
    ]


def _still_open(unresolved: list[Report], raised: list[_Raised], kept: list[_Raised]) -> list[Any]:
    """A report names only the latest of a run of findings, so an earlier one may take its place."""
    order = {each[:2]: number for number, each in enumerate(raised)}
    still_open = {}
    for item in unresolved:
        until = order.get(_which(item), -1)
        run = [it for it in kept if it.finding == item["finding"] and order[it[:2]] <= until]
        if run and (run[-1][:2] == _which(item) or not run[-1].was_followed):
            still_open[run[-1][:2]] = {**item, "record_id": run[-1].record_id}
    return list(still_open.values())


def _rule_after(rule: Report, wrong: set[Any]) -> Report:
    left = [each for each in rule["record_ids"] if ("rule_broken", each) not in wrong]
    is_cleared = rule["record_ids"] and not left
    return rule | {"record_ids": left, "verdict": "kept" if is_cleared else rule["verdict"]}


def _which(item: Report) -> tuple[str, str]:
    return item["finding"], item["record_id"]
