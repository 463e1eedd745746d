import os
import sqlite3
import time
from contextlib import closing

import pytest

from supafone_sidecar.audit import kept_audio
from supafone_sidecar.audit.marks import mark
from supafone_sidecar.audit.moments import duration, moment
from supafone_sidecar.audit.purge import count_older, purge_calls, purge_older
from supafone_sidecar.audit.sql import CALL_TABLES
from supafone_sidecar.schema.errors import ConfigError, StoreError, UnknownCallError
from supafone_sidecar.testing import ScriptedModel
from tests.support.calls import caller
from tests.support.trail import END, backdate, cued_brain, play


def rows(store):
    tables = set(CALL_TABLES) - {"alerts", "checkpoints"}
    with store.reading() as execute:
        return [execute(f"SELECT count(*) FROM {table}", ())[0][0] for table in tables]


def kept(store):
    return [call["call_id"] for call in store.calls("default").items]


async def test_a_purge_leaves_no_row_and_none_of_the_words_on_disk(tmp_path):
    async with cued_brain(audit=tmp_path / "calls.db", llm=ScriptedModel(None)) as brain:
        store = brain.host.writer.store
        start = {"type": "call_start", "metadata": {"name": "Zebediah"}}
        await play(brain, "c1", start, caller("cue opt_out says Zebediah"), END)
        mark(store, "default", "c1", (await brain.records("c1"))[0].id, "opt_out", "right")
        assert all(rows(store))
        assert any(b"Zebediah" in file.read_bytes() for file in tmp_path.iterdir())
        assert purge_calls(store, "default", ["c1", "c1"]) == 1
        assert not any(rows(store))
        assert not any(b"Zebediah" in file.read_bytes() for file in tmp_path.iterdir())


async def test_a_purge_that_leaves_words_on_disk_fails_and_can_be_finished(tmp_path, monkeypatch):
    monkeypatch.setattr("supafone_sidecar.audit.sqlite._SCRUB_SECONDS", 0.2)
    async with cued_brain(audit=tmp_path / "calls.db") as brain:
        store = brain.host.writer.store
        await play(brain, "c1", caller("I am Zebediah"), END)
        with closing(sqlite3.connect(tmp_path / "calls.db", isolation_level=None)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM events").fetchall()
            with pytest.raises(StoreError, match="still on disk"):
                purge_calls(store, "default", ["c1"])
        with pytest.raises(UnknownCallError):
            purge_calls(store, "default", ["c1"])
        assert not any(b"Zebediah" in file.read_bytes() for file in tmp_path.iterdir())


async def test_earlier_calls_under_the_id_go_too_and_one_of_them_can_go_alone(store_url):
    async with cued_brain(audit=store_url) as brain:
        store = brain.host.writer.store
        for number, call_id in enumerate(["c1", "c1", "c1", "c1~7", "c10"]):
            start = {"type": "call_start", "id": f"start-{number}"}
            await play(brain, call_id, start, END)
        assert purge_calls(store, "default", kept(store)[-1:]) == 1
        assert purge_calls(store, "default", ["c1"]) == 2
        assert kept(store) == ["c10", "c1~7"]


def recording(path, seconds_ago=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.utime(path, (time.time() - seconds_ago,) * 2)
    return path


async def test_kept_audio_goes_with_its_call_here_and_on_other_nodes(store_url, tmp_path):
    here, elsewhere = tmp_path / "here", tmp_path / "elsewhere"
    async with cued_brain(audit=store_url) as brain:
        store = brain.host.writer.store
        kept_audio.list_folder(store, here)
        await play(brain, "+44", caller("Hello."), END)
        files = {
            (folder, tenant, call_id): recording(kept_audio.new_file(folder, tenant, call_id), age)
            for folder in (here, elsewhere)
            for tenant in ("default", "other")
            for call_id, age in (("+44", 0), ("#44", 0), ("old", 5000))
        }
        of_the_last_release = recording(here / "default" / "_44.0123abcd.wav")
        not_ours = recording(here / "default" / "greeting.wav", 5000)
        purge_calls(store, "default", ["+44"])
        list(purge_older(store, "default", time.time() - 3600))
        kept_audio.follow_purges(store, "default", elsewhere)
    gone = {key for key, path in files.items() if not path.exists()}
    assert gone == {(at, "default", name) for at in (here, elsewhere) for name in ("+44", "old")}
    assert not_ours.exists() and not of_the_last_release.exists()


async def test_a_call_purged_while_live_stores_nothing_more(store_url):
    async with cued_brain(audit=store_url) as brain:
        store = brain.host.writer.store
        await play(brain, "c1", caller("Hello."))
        purge_calls(store, "default", ["c1"])
        await play(brain, "c1", caller("cue opt_out"), END, first=2)
        assert not any(rows(store))


@pytest.mark.parametrize(("tenant", "named"), [("default", ["c1", "nope"]), ("other", ["c1"])])
async def test_an_unknown_id_deletes_nothing(store_url, tenant, named):
    async with cued_brain(audit=store_url) as brain:
        await play(brain, "c1", caller("Hello."), END)
        with pytest.raises(UnknownCallError):
            purge_calls(brain.host.writer.store, tenant, named)
        assert kept(brain.host.writer.store) == ["c1"]


async def test_age_counts_from_when_a_call_was_last_heard_of(store_url):
    async with cued_brain(audit=store_url) as brain:
        store = brain.host.writer.store
        for call_id in ("old", "long", "new"):
            await play(brain, call_id, caller("Hello."), END)
        backdate(store, "old", 1000)
        backdate(store, "long", 1001, updated=3000)
        assert sum(purge_older(store, "other", 2000)) == 0
        assert count_older(store, "default", 2000) == sum(purge_older(store, "default", 2000)) == 1
        assert kept(store) == ["new", "long"]


@pytest.mark.parametrize(
    ("given", "seconds"), [("30d", 2_592_000), ("1h30m", 5400), (" 2 Weeks ", 1_209_600), ("0s", 0)]
)
def test_durations(given, seconds):
    assert duration(given) == seconds


@pytest.mark.parametrize("given", ["30", "", "-1d", "6M", "3 months", "1,5h", "d", "1d junk"])
def test_a_doubtful_duration_is_refused(given):
    with pytest.raises(ConfigError, match="not a duration"):
        duration(given)


def test_a_moment_is_a_time_ago_or_a_date():
    assert moment("1h", 10_000) == 6400
    assert moment("1970-01-02T00:00+01:00", 0) == 82_800
    with pytest.raises(ConfigError, match="neither"):
        moment("01/02/2026", 0)
