import json

import pytest

from supafone_sidecar import supercharge
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES
from supafone_sidecar.testing import ScriptedModel
from tests.support.calls import agent, caller, failed_booking, numbered
from tests.support.packets import packet
from tests.support.serving import VIEWER_TOKEN, served

CLAIM = agent("You're booked for Tuesday at three.")


async def test_only_health_is_open_and_a_viewer_cannot_write():
    async with served() as server:
        for token, reads, writes in (("wrong", 401, 401), (VIEWER_TOKEN, 200, 403)):
            server.http.headers["Authorization"] = f"Bearer {token}"
            assert (await server.http.get("/healthz")).status_code == 200
            assert (await server.http.get("/v1/calls")).status_code == reads
            for path in ("/v1/events", "/v1/directive"):
                assert (await server.http.post(path, json={})).status_code == writes


async def test_a_wrong_route_or_method_gets_an_error_frame_and_probes_may_use_head():
    async with served() as server:
        for path, status, code in (
            ("/v1/call", 404, "not_found"),
            ("/v1/events", 405, "method_not_allowed"),
        ):
            answer = await server.http.get(path)
            assert (answer.status_code, answer.json()["code"]) == (status, code)
        assert answer.headers["Allow"] == "POST"
        for path in ("/healthz", "/readyz"):
            assert (await server.http.head(path)).status_code == 200


@pytest.mark.parametrize(
    "encode",
    [
        json.dumps,
        lambda events: json.dumps({"events": events}),
        lambda events: "\ufeff" + "\r\n\r\n".join(map(json.dumps, events)),
    ],
)
async def test_events_are_answered_with_the_websockets_frames(encode):
    async with served() as server:
        answer = await server.http.post("/v1/events", content=encode(numbered(failed_booking())))
    kinds = [frame["type"] for frame in answer.json()["items"]]
    assert (answer.status_code, kinds) == (200, ["directive", "finding", "ack", "ack", "ack"])


async def test_a_bad_event_is_named_and_the_good_ones_are_kept():
    async with served() as server:
        events = numbered([caller("Hello."), {"type": "stage"}])
        mixed = await server.http.post("/v1/events", json=events)
        bad = await server.http.post("/v1/events", json=events[1])
        large = await server.http.post("/v1/events", content=b" " * (MAX_FRAME_BYTES + 1))
    assert (mixed.status_code, bad.status_code, large.status_code) == (207, 400, 413)
    assert [frame.get("index") for frame in mixed.json()["items"]] == [1, None]


async def test_reads_are_paged_and_an_unknown_call_is_a_404():
    async with served() as server:
        await server.http.post("/v1/events", json=numbered(failed_booking(), "a/b c"))
        first = (await server.http.get("/v1/calls/a%2Fb%20c/events?limit=2")).json()
        rest = (await server.http.get(f"/v1/calls/a%2Fb%20c/events?after={first['next']}")).json()
        assert [event["id"] for event in first["items"] + rest["items"]] == ["e1", "e2", "e3"]
        assert rest["next"] is None
        assert (await server.http.get("/v1/calls")).json()["items"][0]["call_id"] == "a/b c"
        assert (await server.http.get("/v1/calls/nobody/records")).status_code == 404
        for query in ("after=x", "limit=0"):
            assert (await server.http.get(f"/v1/calls?{query}")).status_code == 400


async def ask(server, transcript, **more):
    return (await server.http.post("/v1/directive", json={"transcript": transcript, **more})).json()


async def test_a_transcript_gets_the_directive_that_stands_at_its_end():
    async with served() as server:
        assert set(await ask(server, [*failed_booking(), CLAIM, CLAIM, CLAIM])) == set(packet())
        assert await ask(server, [caller("Hello."), agent("How can I help?")]) is None
        assert not server.brain.calls.live


async def test_a_string_cannot_show_tools_so_the_agent_is_not_accused():
    async with served() as server:
        assert (
            await ask(server, "Caller: Book Tuesday.\r\nagent: You're booked for Tuesday.") is None
        )
        assert await ask(server, [{"role": "user", "content": "Book Tuesday."}, CLAIM])
        assert "line 1" in (await ask(server, "Book Tuesday."))["message"]


async def test_a_clients_contract_tightens_but_keeps_the_servers_rules():
    model = ScriptedModel(packet(tactical_directive="Say sorry. Then offer another day."))
    brain = supercharge(
        audit=None, llm=model, directive_contract={"operator_guardrails": ["No fees."]}
    )
    contract = {"tacticalDirective": {"maxChars": 12}, "operatorGuardrails": []}
    async with served(brain) as server:
        directive = await ask(server, "caller: One.\ncaller: Two.", directiveContract=contract)
        refused = await ask(server, "caller: One.", directiveContract={"cooldown": 1})
    assert (directive["tactical_directive"], directive["guardrails"]) == (
        "Say sorry.",
        ["No fees."],
    )
    assert refused["code"] == "bad_config" and "cooldown_seconds" in refused["message"]
