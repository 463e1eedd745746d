from datetime import UTC, datetime

import pytest

from supafone_sidecar.audit import metadata
from supafone_sidecar.audit.board import Filter, board
from supafone_sidecar.audit.purge import count_older
from supafone_sidecar.schema.errors import EventError
from tests.support.calls import caller
from tests.support.trail import END, cued_brain, play


async def test_calls_are_found_by_their_metadata(store_url):
    given = {
        "a": {"prompt": "v1", "line": 2, "crm": {"vip": True}, "notes": ["x"], "odd": "\0"},
        "b": {"prompt": "v2", "line": 2},
        "c": "not a mapping",
    }
    async with cued_brain(audit=store_url) as brain:
        for call_id, each in given.items():
            await play(brain, call_id, {"type": "call_start", "metadata": each}, END)
        store = brain.host.writer.store

        def found(tenant="default", **wanted):
            page = board(store, tenant, Filter(metadata=tuple(wanted.items())))
            return [call["call_id"] for call in page.items]

        assert found(line="2") == ["b", "a"]
        assert found(line="2", prompt="v1") == found(**{"crm.vip": "true"}) == ["a"]
        assert found(prompt="v3") == found("other", line="2") == []
        with store.reading() as execute:
            assert metadata.keys(execute, "default") == ["crm.vip", "line", "prompt"]
            with pytest.raises(EventError, match="did you mean 'prompt'"):
                metadata.check_key(execute, "default", "promt")


async def test_a_recording_is_filed_under_its_own_date_and_kept_from_its_import(store_url):
    then = datetime(2024, 3, 1, 9, tzinfo=UTC)
    async with cued_brain(audit=store_url) as brain:
        for call_id, ts in (("iso", then.isoformat()), ("ms", then.timestamp() * 1000), ("new", 3)):
            await brain.observe({"call_id": call_id, **caller("cue loop"), "ts": ts})
        await brain.host.writer.flush()
        store, day_after = brain.host.writer.store, then.timestamp() + 86_400
        dated = board(store, "default", Filter(until=day_after)).items
        assert {call["call_id"]: call["started_at"][:16] for call in dated} == dict.fromkeys(
            ["iso", "ms"], "2024-03-01T09:00"
        )
        assert count_older(store, "default", day_after) == 0
        with store.reading() as execute:
            assert execute(
                "SELECT count(*) FROM records WHERE at < ?", (int(day_after * 1000),)
            ) == [(2,)]
