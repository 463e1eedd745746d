"""One suite for both engines."""

import asyncio
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from click.testing import CliRunner

from supafone_sidecar import StoreError, UnknownCallError, supercharge
from supafone_sidecar.audit.location import default_path, open_store
from supafone_sidecar.audit.store import Entry, Log
from supafone_sidecar.audit.writer import Writer
from supafone_sidecar.cli.main import main
from supafone_sidecar.core.call import rebuild
from supafone_sidecar.reflexes import built_in
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.setup import Setup
from supafone_sidecar.testing import ScriptedModel
from tests.support.calls import agent, caller, failed_booking, numbered
from tests.support.needs import needs
from tests.support.packets import packet
from tests.support.trail import cued_brain, play

EVENTS = numbered([*failed_booking(), agent("You're booked. \0 '; -- ?% 😀"), caller("Thanks.")])


def entry(log, seq):
    return Entry(
        log,
        seq,
        parse_event({"type": "tick", "call_id": log.call_id, "id": str(seq)}),
        (),
        (),
        None,
    )


async def record_a_call(where):
    model = ScriptedModel(packet(), repeat=True)
    async with supercharge(audit=where, llm=model, directive_transform=lambda d, *_: d) as brain:
        for event in EVENTS:
            await brain.observe(event)
            await brain.settle()
            await brain.guidance("c1")
        return await brain.records("c1")


async def test_the_stored_log_replays_to_the_stored_decisions(store_url):
    records = await record_a_call(store_url)
    with closing(open_store(store_url, create=False)) as store:
        log, events = store.load("default", "c1")
        assert store.call("default", "c1")["findings"] == {"tool_failed": 1, "unverified_claim": 1}
    _, replayed = rebuild("c1", log.setup, built_in(), events)
    shell_only = {"steer", "latency_ms"}
    assert [r.model_dump(exclude=shell_only) for r in replayed] == [
        r.model_dump(exclude=shell_only) for r in records
    ]
    assert {record.source for record in records} == {"model", "reflex"}
    assert [e.text for e in events if e.id == "e4"] == [EVENTS[3]["text"]]


def test_writing_again_changes_nothing_and_tenants_are_apart(store_url):
    with closing(open_store(store_url)) as store:
        ours, theirs = Log("a", "c1", Setup()), Log("b", "c1", Setup())
        for _ in range(2):
            ours.is_stored = False  # As when a commit's answer was lost.
            store.append([entry(ours, 1), entry(ours, 2), entry(theirs, 1)])
        assert [len(store.events(tenant, "c1").items) for tenant in "ab"] == [2, 1]
        with pytest.raises(UnknownCallError):
            store.events("c", "c1")


async def test_events_and_decisions_cannot_be_rewritten(store_url):
    await record_a_call(store_url)
    with closing(open_store(store_url)) as store:
        for table in ("events", "records"):
            with pytest.raises(StoreError, match="append-only"), store.writing() as execute:
                execute(f"UPDATE {table} SET body = ''", ())


def test_a_process_that_was_replaced_can_store_nothing_more(store_url):
    with closing(open_store(store_url)) as old, closing(open_store(store_url)) as new:
        stored, unstored = (Log("a", name, Setup(), replaces=0) for name in ("c1", "c2"))
        old.append([entry(stored, 1)])
        resumed, _ = new.take_over("a", ["c1"])["c1"]
        new.append([entry(Log("a", "c2", Setup(), replaces=0), 1)])
        old.append([entry(stored, 2), entry(unstored, 1), entry(unstored, 2)])
        assert stored.has_gap and unstored.has_gap and not resumed.has_gap
        assert [len(new.events("a", name).items) for name in ("c1", "c2")] == [1, 1]


def test_processes_that_start_together_migrate_once(store_url):
    with ThreadPoolExecutor(6) as pool:
        for store in list(pool.map(open_store, [store_url] * 6)):
            assert store.calls("a").items == []
            store.close()


def test_a_newer_format_is_refused(store_url):
    is_postgres = "://" in store_url
    with closing(open_store(store_url)) as store, store.writing() as execute:
        execute(
            "INSERT INTO migrations VALUES (99)" if is_postgres else "PRAGMA user_version = 99", ()
        )
    with pytest.raises(StoreError, match="format 99 is from a newer release") as refused:
        open_store(store_url)
    assert "hunter2" not in str(refused.value)


def test_copy_moves_everything_and_can_be_run_again(store_url, tmp_path):
    source = str(tmp_path / "old.db")
    records = asyncio.run(record_a_call(source))
    for said in ("Calls copied: 1", "Already there: 1"):
        assert said in CliRunner().invoke(main, ["audit", "copy", source, store_url]).stdout
    with closing(open_store(store_url)) as new, closing(open_store(source)) as old:
        assert new.all_records("default", "c1") == records
        assert new.events("default", "c1") == old.events("default", "c1")
        assert new.calls("default") == old.calls("default")


@pytest.mark.parametrize(
    "url", ["postgresql://u:hunter2@127.0.0.1:1/db?x=1", "postgresql://u:a@hunter2@127.0.0.1/db"]
)
def test_a_bad_url_is_refused_without_its_password(url):
    needs("psycopg")
    with pytest.raises(StoreError, match="cannot be read") as refused:
        open_store(url)
    assert "hunter2" not in str(refused.value)


def test_a_file_that_is_not_ours_is_left_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "theirs.db")) as theirs:
        theirs.execute("CREATE TABLE calls (x)")
    (tmp_path / "notes.txt").write_text("my notes")
    for path in (tmp_path / "theirs.db", tmp_path / "notes.txt"):
        before = path.read_bytes()
        with pytest.raises(StoreError, match="left untouched"):
            open_store(path)
        assert path.read_bytes() == before


def test_the_default_file_is_private_and_announced_once(caplog):
    for _ in range(2):
        open_store().close()
    assert caplog.text.count(str(default_path())) == 1
    assert stat.S_IMODE(default_path().stat().st_mode) == 0o600


async def test_past_its_backlog_the_writer_counts_the_loss_and_leaves_no_hole(monkeypatch):
    writer, log = Writer(open_store(None), max_backlog=2), Log("a", "c1", Setup())
    with monkeypatch.context() as patch:
        patch.setattr(writer.store, "append", lambda _: 1 / 0)
        for seq in (1, 2, 3):
            writer.put(entry(log, seq))
        assert not await writer.flush()
    while not await writer.flush():
        pass
    writer.put(entry(log, 4))
    assert (writer.lost, log.has_gap, len(writer.store.events("a", "c1").items)) == (2, True, 2)
    writer.close()


async def test_sqlite_tells_at_once_that_a_call_is_new_even_while_it_is_being_written(tmp_path):
    async with cued_brain(audit=tmp_path / "calls.db") as brain:
        store = brain.host.writer.store
        await play(brain, "c1", caller("Hello."))
        with store.writing():
            assert store.surely_lacks("default", "c2") and store.surely_lacks("another", "c1")
            assert not store.surely_lacks("default", "c1")
    assert not store.surely_lacks("default", "c2")
