"""Reports and briefs on their way out: the webhook, alerts with text, and filtered lists."""

import json

import pytest
import standardwebhooks
from click.testing import CliRunner

from supafone_sidecar.cli.main import main
from tests.server.operations.receiver import receiver
from tests.server.operations.test_alerts import SECRET
from tests.support.calls import caller, failed_booking
from tests.support.serving import served
from tests.support.trail import END, cued_brain, play

CARD = "4111 1111 1111 1111"


def start(**metadata):
    return {"type": "call_start", "metadata": metadata}


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("SUPAFONE_ALERT_SECRET", SECRET)


async def test_a_clean_calls_report_is_posted_once_signed_and_masked():
    with receiver() as hook:
        async with served(cued_brain(), report_url=hook.url) as server:
            await play(server.brain, "c1", start(crm=7), caller(f"My card is {CARD}."), END, END)
    ((headers, body),) = hook.requests
    posted = standardwebhooks.Webhook(SECRET).verify(body, headers)
    assert (posted["type"], posted["data"]["metadata"]) == ("call_report", {"crm": 7})
    assert posted["data"]["clean"] and "My card is" in posted["data"]["summary"]
    assert CARD.encode() not in body


@pytest.mark.parametrize("is_asked", [False, True])
async def test_an_alert_holds_the_brief_only_on_request(is_asked):
    with receiver() as hook:
        async with served(cued_brain(), alert_url=hook.url, alert_text=is_asked) as server:
            await play(server.brain, "c1", start(who="Ana"), caller("cue human_requested Zebediah"))
    ((_, body),) = hook.requests
    assert (b"Zebediah" in body, b"Ana" in body, b"summary" in body) == (is_asked,) * 3


async def test_the_brief_is_there_mid_call():
    async with served(cued_brain()) as server:
        await play(server.brain, "c1", *failed_booking())
        told = (await server.http.get("/v1/calls/c1/report")).json()
    assert not told["ended"] and told["writes"][0]["verdict"] == "failed"
    assert "book me in for Tuesday" in told["summary"]


async def test_calls_are_filtered_by_metadata_and_an_unknown_filter_is_an_error(tmp_path):
    db = str(tmp_path / "calls.db")
    async with served(cued_brain(audit=db)) as server:
        for call_id, version in zip("abc", (1, 2, 2), strict=True):
            await play(server.brain, call_id, start(prompt={"version": version}), END)

        async def listed(query):
            return await server.http.get("/v1/calls?" + query)

        first = (await listed("metadata.prompt.version=2&limit=1")).json()
        second = (await listed(f"metadata.prompt.version=2&after={first['next']}")).json()
        assert [call["call_id"] for call in first["items"] + second["items"]] == ["c", "b"]
        for query in ("version=2", "metadata.versoin=2", "finding=nope", "since=x", "outcome=x"):
            assert (await listed(query)).status_code == 400, query

    def audit(pair):
        return CliRunner().invoke(main, ["audit", "list", "--db", db, "--json", "--metadata", pair])

    assert json.loads(audit("prompt.version=1").stdout)["call_id"] == "a"
    assert "did you mean 'prompt.version'" in audit("prompt.versoin=1").stderr
