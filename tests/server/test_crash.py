import httpx2

from supafone_sidecar import supercharge
from tests.server.test_stream import exchange
from tests.support.calls import agent, caller, failed_booking, numbered
from tests.support.process import serve
from tests.support.serving import TOKEN, Served

EVENTS = numbered([*failed_booking(), caller("Is it done?"), agent("Yes, you're all booked.")])


async def test_after_kill_9_a_resending_client_gets_the_same_records(tmp_path):
    frames = []
    for events in (EVENTS[:3], EVENTS[1:]):
        with serve("--db", tmp_path / "calls.db") as (_, url):
            async with Served(url, None, None).socket() as socket:
                frames += await exchange(socket, events)
    with (
        serve("--db", tmp_path / "calls.db") as (_, url),
        httpx2.Client(
            headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, timeout=60
        ) as http,
    ):
        events, records = (
            http.get(f"{url}/v1/calls/c1/{x}").json()["items"] for x in ("events", "records")
        )
    async with supercharge(audit=None) as unbroken:
        expected = [
            record for event in EVENTS for record in (await unbroken.observe(event)).records
        ]
    sent = [event for event in events if event["type"] != "tick"]
    assert all(event.pop("reading")["model"] for event in sent)
    assert sent == EVENTS
    assert [(r["id"], r["belief"]) for r in records] == [
        (r.id, r.belief.model_dump()) for r in expected
    ]
    steered = [frame["record_id"] for frame in frames if frame["type"] == "directive"]
    assert steered == [expected[0].id, expected[0].id, expected[1].id]
