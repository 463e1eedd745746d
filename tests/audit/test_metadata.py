import pytest

from supafone_sidecar.audit import metadata
from supafone_sidecar.audit.board import Filter, board
from supafone_sidecar.schema.errors import EventError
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
