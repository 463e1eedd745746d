"""A person's verdict on a finding, and the labelled calls that such verdicts make."""

import time
from collections.abc import Iterator
from typing import Any, Literal

import orjson

from supafone_sidecar.audit.sql import Execute, SqlStore, log_key, stored_setup
from supafone_sidecar.audit.standing import recount
from supafone_sidecar.audit.store import LAST_KEY
from supafone_sidecar.config.scenarios import BUNDLED, bundled_scenario
from supafone_sidecar.core.transcript import Turns
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.events import Transcript
from supafone_sidecar.schema.findings import FINDINGS
from supafone_sidecar.schema.parse import stored_event
from supafone_sidecar.schema.scenario import Scenario
from supafone_sidecar.schema.settings import unknown
from supafone_sidecar.schema.setup import Setup

Verdict = Literal["right", "wrong"]

# What the supervisor or a person added. An evaluation decides afresh, from the call alone.
_NOT_OF_THE_CALL = frozenset({"model_reply", "transform_result", "delivery", "whisper", "steering"})


def mark(
    store: SqlStore,
    tenant: str,
    call_id: str,
    record_id: str,
    finding: str,
    verdict: Verdict | None,
    author: str | None = None,
) -> None:
    """A later verdict replaces an earlier one, and `None` takes it back.

    A finding marked wrong stops counting in the call's report, and so in every list and total.
    """
    with store.writing() as execute:
        key = log_key(execute, tenant, call_id)
        execute(f"SELECT 1 FROM calls WHERE log = ?{store.row_lock}", (key,))
        found = execute("SELECT findings FROM records WHERE log = ? AND id = ?", (key, record_id))
        if not found:
            raise EventError(f"record_id: the call has no record {record_id!r}")
        if finding not in found[0][0].split():
            raise EventError(f"finding: {record_id} did not find {finding!r}")
        which = key, record_id, finding
        if verdict is None:
            execute("DELETE FROM marks WHERE log = ? AND record_id = ? AND finding = ?", which)
        else:
            execute(
                "INSERT INTO marks (log, record_id, finding, tenant, verdict, author, at)"
                " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (log, record_id, finding) DO UPDATE"
                " SET verdict = excluded.verdict, author = excluded.author, at = excluded.at",
                (*which, tenant, verdict, author, int(time.time() * 1000)),
            )
        recount(execute, key)


def mark_missed(
    store: SqlStore, tenant: str, call_id: str, finding: str, words: str, is_missed: bool = True
) -> str:
    """Mark the one turn that holds these words, and return it. Its event stands for a record."""
    if finding not in FINDINGS:
        raise EventError(unknown("finding", finding, FINDINGS))
    with store.writing() as execute:
        key = log_key(execute, tenant, call_id)
        bodies = execute("SELECT body FROM events WHERE log = ? ORDER BY seq", (key,))
        turns = Turns()
        for seq, event in enumerate(stored_event(body) for (body,) in bodies):
            if isinstance(event, Transcript):
                turns.upsert(event, event.id or "", 0.0, seq)
        found = [turn for turn in turns.all if _plain(words) in _plain(turn.text)]
        if len({turn.text for turn in found}) != 1:
            raise EventError(f"{len(found)} turns of the call hold those words; one should")
        which = key, found[0].event_id, finding
        execute("DELETE FROM marks WHERE log = ? AND record_id = ? AND finding = ?", which)
        if is_missed:
            execute(
                "INSERT INTO marks (log, record_id, finding, tenant, verdict, at)"
                " VALUES (?, ?, ?, ?, 'missed', ?)",
                (*which, tenant, int(time.time() * 1000)),
            )
    return found[0].text


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


def marks_of(execute: Execute, key: int) -> list[dict[str, Any]]:
    names = "record_id", "finding", "verdict", "author"
    rows = execute(f"SELECT {', '.join(names)} FROM marks WHERE log = ? ORDER BY 1, 2", (key,))
    return [dict(zip(names, row, strict=True)) for row in rows]


def labelled_calls(store: SqlStore, tenant: str) -> Iterator[dict[str, Any]]:
    """Every marked call, newest first."""
    key = LAST_KEY
    while True:
        with store.reading() as execute:
            query = "SELECT log FROM marks WHERE tenant = ? AND log < ? ORDER BY log DESC LIMIT 1"
            found = execute(query, (tenant, key))
        if not found:
            return
        key = found[0][0]
        if call := labelled_call(store, key):
            yield call


def labelled_call(store: SqlStore, key: int) -> dict[str, Any] | None:
    """The call as `eval` reads it: `wrong` must stay silent, and the rest are expected."""
    with store.reading() as execute:
        marked = execute(
            "SELECT finding, verdict, records.body, call_id, setups.body, record_id FROM marks"
            " LEFT JOIN records ON records.log = marks.log AND id = record_id"
            " JOIN calls ON calls.log = marks.log JOIN setups ON hash = setup"
            " WHERE marks.log = ? ORDER BY marks.at, n",
            (key,),
        )
        if not marked:
            return None
        bodies = execute("SELECT body FROM events WHERE log = ? ORDER BY seq", (key,))
    call_id, setup = marked[0][3], stored_setup(marked[0][4])
    logged = (orjson.loads(body) | {"call_id": call_id} for (body,) in bodies)
    events = [event for event in logged if event["type"] not in _NOT_OF_THE_CALL]
    for event in events:
        event.pop("reading", None)
    turns, verdicts = _turn_events(events), {}
    for finding, verdict, record, *_, record_id in marked:
        trigger = record_id if verdict == "missed" else orjson.loads(record)["trigger"]
        # Two records can judge one turn. The newer verdict stands, so labels never contradict.
        verdicts[finding, tuple(turns.get(trigger, [trigger]))] = verdict
    expect: dict[str, list[list[str]]] = {}
    silent: dict[str, list[str | list[str]]] = {}
    for (finding, window), verdict in verdicts.items():
        if verdict != "wrong":
            expect.setdefault(finding, []).append(list(window))
        else:
            silent.setdefault(finding, []).append(list(window) if window[1:] else window[0])
    events = _with_setup(events, setup, call_id)
    call = {"id": call_id, "variant": "recorded", "events": events}
    if not _is_bundled(setup.scenario) and setup.scenario != Scenario():
        call["own_scenario"] = setup.scenario.model_dump(mode="json", exclude_unset=True)
    return call | {"expect": expect, "silent": silent}


def _is_bundled(scenario: Scenario) -> bool:
    return scenario.name in BUNDLED and scenario == bundled_scenario(scenario.name)


def _turn_events(events: list[dict[str, Any]]) -> dict[str, list[str]]:
    """For each transcript event, all those of its turn: any of them may raise the finding."""
    turns = Turns()
    by_turn: dict[int, list[str]] = {}
    for seq, event in enumerate(events):
        if event["type"] == "interruption":
            turns.abandon("agent")
        elif event["type"] == "transcript":
            turn = turns.upsert(Transcript.model_validate(event), event["id"], 0.0, seq)
            if turn:
                by_turn.setdefault(turn.seq, []).append(event["id"])
    return {event_id: ids for ids in by_turn.values() for event_id in ids}


def _with_setup(events: list[dict[str, Any]], setup: Setup, call_id: str) -> list[dict[str, Any]]:
    """What the application declared in code has to travel in `call_start`."""
    tools = [tool.model_dump(mode="json", exclude_unset=True) for tool in setup.tools]
    is_named = setup.scenario.name != "generic" and _is_bundled(setup.scenario)
    if not tools and setup.sees_tools and not is_named:
        return events
    if not events or events[0]["type"] != "call_start":
        events = [{"type": "call_start", "call_id": call_id, "id": "setup", "ts": 0.0}, *events]
    if is_named:
        events[0]["scenario"] = setup.scenario.name
    events[0]["tools"] = tools + events[0].get("tools", [])
    events[0]["sees_tools"] = setup.sees_tools and events[0].get("sees_tools", True)
    return events
