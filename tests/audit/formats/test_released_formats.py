"""What a release stored opens whole in this one. The dumps here are never regenerated."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from supafone_sidecar import supercharge
from supafone_sidecar.audit.board import Filter, board
from supafone_sidecar.audit.location import open_store
from supafone_sidecar.audit.marks import labelled_calls
from supafone_sidecar.audit.tables import FORMAT, TABLES
from supafone_sidecar.server.tenant import Tenant
from tests.support.calls import agent, tool_call, tool_result
from tests.support.needs import needs


def restore(version, url):
    engine = "postgresql" if "://" in url else "sqlite"
    dump = Path(__file__).with_name(f"audit-{version}.{engine}.sql").read_text()
    if engine == "sqlite":
        with closing(sqlite3.connect(url)) as connection:
            connection.executescript(dump)
    else:
        with needs("psycopg").connect(url) as connection:
            connection.execute(dump)
    return dump


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
async def test_a_trail_opens_whole_and_its_live_call_carries_on(version, store_url):
    dump = restore(version, store_url)
    async with supercharge(audit=store_url, directive_transform=lambda d, *_: d) as brain:
        brain.calls.resume, store = "any", brain.host.writer.store
        log, events = store.load("default", "c1")
        records = await brain.records("c1")
        assert [call["ended"] for call in store.calls("default").items] == [True, False]
        assert len(events) == dump.count('"call_id":"c1","id"')
        assert {record.source for record in records} == {"model", "reflex", "desk", "human"}
        assert (records[1].findings, records[1].delivery) == (["tool_failed"], "sent")
        assert log.setup.tools[0].fence.confirm
        assert [call["expect"] for call in labelled_calls(store, "default")] == [
            {"tool_failed": [["e6"]]}
        ]

        on_line_2 = board(store, "default", Filter(metadata=(("line", "2"),))).items
        assert [call["call_id"] for call in on_line_2] == ["c1"]
        resumed, stored = (await brain.calls.adopt("c1")).core, events.report
        kept = {"steers", "findings", "unresolved", "belief"}
        assert resumed.report().model_dump(include=kept) == stored.model_dump(include=kept)
        assert set(records[1].candidate.guardrails) <= set(resumed.decisions.steers.in_force())

        tenant = Tenant(brain)
        receipt = await tenant.submit({"call_id": "c1", **agent("You're booked for Tuesday.")})
        assert (await tenant.acknowledge([receipt]))[0]["type"] == "ack"
        claim = (await brain.records("c1"))[len(records)]
        assert claim.findings == ["unverified_claim"] and "e6" in claim.evidence

        booked = {**tool_result("book_appointment", "Booked.", "t2"), "state": "succeeded"}
        for event in (tool_call("book_appointment", "t2"), booked):
            await tenant.submit({"call_id": "c1", **event})
        assert resumed.decisions.steers.in_force() == []


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_migrated_trail_has_every_column_and_keeps_its_rows(version, store_url):
    dump = restore(version, store_url).replace('"', "").replace("supafone.", "")
    with closing(open_store(store_url)) as store, store.reading() as execute:
        for table in TABLES:
            rows = execute(f"SELECT {', '.join(table.names)} FROM {table.name}", ())
            if table.since <= version:
                assert len(rows) == dump.count(f"INSERT INTO {table.name} VALUES")
