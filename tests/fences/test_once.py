"""`once` goes by real values, though only masked ones are stored."""

import pytest

from supafone_sidecar import supercharge
from supafone_sidecar.fences.key import fence_key
from tests.support.calls import agent, caller, tool_call, tool_result

TOOLS = [{"name": "book", "writes": True, "fence": {}}]
ANA = {"flight": "XY1", "passport_number": "533380006"}
BO = ANA | {"passport_number": "925665416"}


async def book(brain, arguments, *before):
    done = tool_call("book", arguments=arguments), tool_result("book", {}, state="succeeded")
    for event in (*before, *done):
        await brain.observe({"call_id": "c1", **event})


async def test_a_value_that_was_masked_only_by_its_context_is_still_a_repeat():
    asked = agent("What are the last four of your social?"), caller("1120")
    async with supercharge(audit=None, tools=TOOLS) as brain:
        await book(brain, {"last_four": "1120"}, *asked)
        assert "already succeeded" in brain.check_tool("c1", "book", {"last_four": "1120"})
        assert brain.check_tool("c1", "book", {"last_four": "1121"}) is None


@pytest.mark.parametrize("keeps_its_key", [True, False])
async def test_after_a_resume_a_repeat_is_refused(tmp_path, monkeypatch, keeps_its_key):
    async with supercharge(audit=tmp_path / "calls.db", tools=TOOLS) as brain:
        await book(brain, ANA)
        assert brain.check_tool("c1", "book", BO) is None
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("calls.db*"))
    assert b"533380006" not in stored and fence_key() not in stored
    if not keeps_its_key:
        monkeypatch.setenv("SUPAFONE_FENCE_KEY", "another key")
    async with supercharge(audit=tmp_path / "calls.db", tools=TOOLS) as brain:
        await brain.observe({"call_id": "c1", **caller("Hello?")})
        assert brain.check_tool("c1", "book", ANA)
        assert (brain.check_tool("c1", "book", BO) is None) is keeps_its_key
        assert brain.check_tool("c1", "book", ANA | {"flight": "XY2"}) is None


def test_with_no_setting_the_key_is_made_once_and_kept_private(tmp_path, monkeypatch):
    monkeypatch.delenv("SUPAFONE_FENCE_KEY")
    monkeypatch.setattr("platformdirs.user_config_path", lambda name: tmp_path / name)
    key = fence_key()
    (path,) = (tmp_path / "supafone-sidecar").iterdir()
    assert path.read_bytes() == key and len(key) == 64 and path.stat().st_mode & 0o077 == 0
