"""`POST /v1/hooks/{runtime}` on the real server, with stand-ins for the vendors' APIs."""

import asyncio
import gc
import json
import logging
from contextlib import asynccontextmanager
from types import SimpleNamespace

import httpx2
import pytest

from supafone_adapters.conformance.loopback import until, vendor_api, vendor_socket
from supafone_sidecar import supercharge
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.live.calls.host import Limits
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.server import hooks
from supafone_sidecar.server.app import create_app
from supafone_sidecar.server.listener import serving
from supafone_sidecar.server.service import Service
from supafone_sidecar.server.tenant import Tenant
from tests.adapters.wire import hosted
from tests.adapters.wire.hosted import RETELL_ITEMS, VAPI_MESSAGES, retell, signed, vapi_update
from tests.adapters.wire.rig import notes, steers
from tests.adapters.wire.sockets import Realtime
from tests.adapters.wire.strict import ARGUMENTS, CLAIM, FAILURE, REQUEST
from tests.support.serving import TOKEN, VIEWER_TOKEN, served

NOW, SECRET, CONTROL = 1_800_000_000, "whsec_c2VjcmV0", "/c1/very-private/control"
both = pytest.mark.parametrize("runtime", ["vapi", "retell"])
WEBHOOKS = {
    "vapi": hosted.vapi_report(),
    "retell": retell(RETELL_ITEMS, "call_ended"),
    "elevenlabs": {"type": "post_call_transcription", "data": hosted.ELEVENLABS_EXPORT},
    "bland": hosted.BLAND_EXPORT,
    "ultravox": {"event": "call.ended", "call": {"callId": "c1", "endReason": "hangup"}},
    "hume": {"event_name": "chat_ended", "chat_id": "c1"},
    "openai_realtime": {"type": "realtime.call.incoming", "data": {"call_id": "c1"}},
    "openai_live": {"type": "live.transport.incoming", "data": {"session_id": "c1"}},
}


@pytest.fixture(autouse=True)
def fixed_clock(monkeypatch):
    monkeypatch.setattr(hooks, "time", SimpleNamespace(time=lambda: NOW))


@asynccontextmanager
async def hooked(runtime, monkeypatch, allow=True, **settings):
    """A server and its vendor. `post(n)` sends the call as far as its nth step, from 1 to 4."""
    monkeypatch.setenv("SUPAFONE_RETELL_API_KEY", SECRET)
    brain = supercharge(**{"audit": None, "limits": Limits(delivery_seconds=30), **settings})
    async with vendor_api(getattr(hosted, f"{runtime}_rule")) as api:
        flags = {"control_host": [api.host] * allow, "vendor_url": [f"retell={api.url}"]}
        async with served(brain, **flags) as server:

            async def post(step):
                if isinstance(step, int) and runtime == "vapi":
                    step = vapi_update(VAPI_MESSAGES[: step + 1], api.url + CONTROL)
                elif isinstance(step, int):
                    step = retell(RETELL_ITEMS[:step])
                reply = await server.http.post(f"/v1/hooks/{runtime}", json=step)
                assert reply.status_code == 200, reply.text
                await brain.settle()
                return reply.json()

            yield SimpleNamespace(api=api, http=server.http, brain=brain, post=post)


async def stored(http, *kinds):
    events = (await http.get("/v1/calls/c1/events")).json()["items"]
    return [event for event in events if event["type"] in kinds and event.get("final", True)]


@both
async def test_a_failed_tool_is_steered_through_the_vendors_api(runtime, monkeypatch):
    async with hooked(runtime, monkeypatch) as rig:
        await rig.post(1), await rig.post(2)
        assert rig.api.requests == []
        answer = await rig.post(3)
        (record,) = await steers(rig.brain, "c1")
        (request,) = rig.api.requests
        assert record.delivery == "sent" and [request.body] == record.steer and notes(record.steer)
        assert [item["type"] for item in answer["items"]] == ["directive", "finding"]
        assert (request.method, request.path, request.headers.get("authorization")) == {
            "vapi": ("POST", CONTROL, None),
            "retell": ("PATCH", "/v2/update-live-call/c1", f"Bearer {SECRET}"),
        }[runtime]


@both
async def test_retried_late_and_simultaneous_webhooks_add_nothing_twice(runtime, monkeypatch):
    async with hooked(runtime, monkeypatch) as rig:
        await asyncio.gather(*(rig.post(step) for step in (3, 1, 3, 2, 3)))
        assert [(await rig.post(step))["events"] for step in (3, 2, 1)] == [0, 0, 0]
        events = await stored(rig.http, "transcript", "tool_call", "tool_result")
        assert [event["type"] for event in events] == ["transcript", "tool_call", "tool_result"]
        assert len(rig.api.requests) == 1


@both
async def test_a_restarted_server_carries_on_and_sends_nothing_again(
    runtime, monkeypatch, tmp_path
):
    async with hooked(runtime, monkeypatch, audit=tmp_path / "calls.db") as rig:
        await rig.post(3)
    async with hooked(runtime, monkeypatch, audit=tmp_path / "calls.db") as rig:
        assert [(await rig.post(step))["events"] for step in (2, 3)] == [0, 0]
        assert rig.api.requests == []
        await rig.post(4)
        found = [record.findings for record in await steers(rig.brain, "c1")]
        assert found == [["tool_failed"], ["unverified_claim"]] and len(rig.api.requests) == 1


async def test_a_steer_left_pending_by_a_crash_is_recorded_as_in_doubt(monkeypatch, tmp_path):
    async with supercharge(audit=tmp_path / "calls.db", runtime="vapi") as brain:
        await brain.observe({"type": "whisper", "call_id": "c1", "text": "Offer a callback."})
    async with hooked("vapi", monkeypatch, audit=tmp_path / "calls.db") as rig:
        await rig.post(1)
        (record,) = await steers(rig.brain, "c1")
        assert record.delivery == "expired" and "may have arrived" in record.delivery_detail
        assert rig.api.requests == []


@both
async def test_a_webhook_after_the_end_neither_reopens_nor_steers_the_call(runtime, monkeypatch):
    async with hooked(runtime, monkeypatch) as rig:
        await rig.post(1)
        await rig.post(WEBHOOKS[runtime])
        await until(lambda: not rig.brain.calls.live)
        assert [(await rig.post(step))["events"] for step in (3, WEBHOOKS[runtime])] == [0, 0]
        assert [event["text"] for event in await stored(rig.http, "transcript")] == [REQUEST, CLAIM]
        assert {record.delivery for record in await steers(rig.brain, "c1")} == {"expired"}
        assert rig.api.requests == [] and (await rig.brain.report("c1")).ended


@both
async def test_shadow_mode_sends_nothing(runtime, monkeypatch):
    async with hooked(runtime, monkeypatch, mode="shadow") as rig:
        await rig.post(3)
        assert [record.delivery for record in await steers(rig.brain, "c1")] == ["shadow"]
        assert rig.api.requests == []


@pytest.mark.parametrize(
    ("status", "reply", "detail"),
    [
        (307, {}, "redirects are not followed"),
        (404, {}, "refused"),
        (500, {}, "may have arrived"),
        (None, {}, "may have arrived"),
        (200, {"success": False}, "did not succeed"),
    ],
)
async def test_a_request_goes_once_and_its_true_fate_is_recorded(
    status, reply, detail, monkeypatch
):
    async with hooked("retell", monkeypatch) as rig:
        rig.api.status, rig.api.reply = status, reply
        await rig.post(3), await rig.post(3)
        (record,) = await steers(rig.brain, "c1")
        assert record.delivery == "failed" and detail in record.delivery_detail
        assert len(rig.api.requests) == 1


async def test_a_control_url_off_the_list_is_never_called(monkeypatch):
    async with hooked("vapi", monkeypatch, allow=False) as rig:
        await rig.post(3)
        (record,) = await steers(rig.brain, "c1")
        assert record.delivery == "failed" and "--control-host" in record.delivery_detail
        assert rig.api.requests == []


async def test_the_control_url_is_not_stored_logged_or_kept(monkeypatch, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    async with hooked("vapi", monkeypatch, audit=tmp_path / "calls.db") as rig:
        answers = [await rig.post(3)]
        rig.api.status = None
        answers += [await rig.post(4), await rig.post(hosted.vapi_report())]
        await until(lambda: not rig.brain.calls.live and len(rig.api.requests) == 2)
        gc.collect()
        assert not [each for each in gc.get_objects() if type(each).__name__ == "_VapiLink"]
    written = b"".join(path.read_bytes() for path in tmp_path.glob("calls.db*"))
    assert REQUEST.encode() in written and b"very-private" not in written
    assert "very-private" not in caplog.text + json.dumps(answers)


@pytest.mark.parametrize("runtime", WEBHOOKS)
async def test_only_a_fresh_signature_over_this_very_body_is_let_in(runtime, monkeypatch):
    body = json.dumps(WEBHOOKS[runtime])
    async with served() as server, httpx2.AsyncClient(base_url=server.url, trust_env=False) as http:

        async def status(headers, sent=body):
            return (
                await http.post(f"/v1/hooks/{runtime}", content=sent, headers=headers)
            ).status_code

        good = signed(runtime, SECRET, body, NOW)
        assert await status(good) == await status(signed(runtime, "", body, NOW)) == 401
        monkeypatch.setenv(f"SUPAFONE_{runtime.upper()}_SECRET", SECRET)
        refused = [{}, signed(runtime, "whsec_b3RoZXI=", body, NOW), dict.fromkeys(good, b"\xe9,=")]
        if runtime != "bland":
            refused += [signed(runtime, SECRET, body, NOW + off) for off in (-1900, 1900)]
        assert {await status(headers) for headers in refused} == {401}
        assert await status(good, body + " ") == 401
        assert await status({"Authorization": f"Bearer {VIEWER_TOKEN}"}) == 403
        assert not server.brain.calls.live
        assert await status(good) == await status(signed(runtime, SECRET, body, NOW - 200)) == 200


async def test_vapis_shared_secret_is_taken_in_either_header(monkeypatch):
    monkeypatch.setenv("SUPAFONE_VAPI_SECRET", "shh")
    async with served() as server, httpx2.AsyncClient(base_url=server.url, trust_env=False) as http:
        for secret, status in (("shh", 200), ("no", 401)):
            for headers in ({"X-Vapi-Secret": secret}, {"Authorization": f"Bearer {secret}"}):
                reply = await http.post("/v1/hooks/vapi", json=vapi_update([]), headers=headers)
                assert reply.status_code == status


async def test_one_tenants_secret_does_not_open_another(monkeypatch):
    monkeypatch.setenv("SUPAFONE_VAPI_SECRET", "first")
    monkeypatch.setenv("SUPAFONE_VAPI_SECRET_ACME", "second")
    first, second = supercharge(audit=None), supercharge(audit=None)
    second.host.tenant = "acme"
    service = Service.of(first, TOKEN)
    service.add(Tenant(second), "acme-token")
    async with serving(create_app(service)) as url, httpx2.AsyncClient(trust_env=False) as http:
        for query, secret, status in [
            ("acme", "first", 401),
            ("no", "first", 401),
            ("acme", "second", 200),
        ]:
            address, headers = f"{url}/v1/hooks/vapi?tenant={query}", {"X-Vapi-Secret": secret}
            assert (
                await http.post(address, json=vapi_update([]), headers=headers)
            ).status_code == status
        assert (list(first.calls.live), list(second.calls.live)) == ([], ["c1"])


async def test_bad_webhooks_are_named_and_begin_no_call():
    nameless = {"message": {"type": "user-interrupted"}}
    async with served() as server:
        for runtime, body, status, words in [
            ("vapi", "{", 400, "not JSON"),
            ("vapi", "[]", 400, "JSON object"),
            (
                "vapi",
                json.dumps(hosted.vapi("transcript", role="user")),
                400,
                "transcript is missing",
            ),
            ("vapi", json.dumps(nameless), 400, "does not name its call"),
            ("vapi", json.dumps(hosted.vapi("brand-new")), 200, '"skipped":true'),
            (
                "retell",
                json.dumps({"event": "call_started", "call": {"call_id": "x" * 300}}),
                413,
                "call_id",
            ),
            ("deepgram", "{}", 404, "these have: bland"),
        ]:
            reply = await server.http.post(f"/v1/hooks/{runtime}", content=body)
            assert (reply.status_code, words in reply.text) == (status, True), reply.text
        assert not server.brain.calls.live


async def test_a_bad_item_is_reported_once_and_the_rest_of_the_call_goes_on(monkeypatch):
    async with hooked("retell", monkeypatch) as rig:
        items = [{"role": "user", "content": 5}, *RETELL_ITEMS[:3]]
        first, again = await rig.post(retell(items)), await rig.post(retell(items))
        assert "item 0: content should be text" in first["items"][0]["message"]
        assert again["items"] == [] and len(rig.api.requests) == 1


async def test_bland_is_only_observed_and_a_claim_is_not_called_false_without_tools():
    opt_out = {"user": "user", "text": "Get me a real person, please."}
    export = {**hosted.BLAND_EXPORT, "transcripts": [*hosted.BLAND_EXPORT["transcripts"], opt_out]}
    async with served() as server:
        for _ in range(2):
            await server.http.post("/v1/hooks/bland", json=export)
        (record,) = await steers(server.brain, "c1")
        assert (record.findings, record.delivery, record.steer) == (
            ["human_requested"],
            "unsupported",
            [],
        )


async def test_a_post_call_transcript_does_not_repeat_a_call_that_was_heard_live():
    async with served() as server:
        heard = {"type": "transcript", "call_id": "c1", "speaker": "caller", "text": REQUEST}
        await server.http.post("/v1/events", json=heard)
        await server.http.post("/v1/hooks/elevenlabs", json=WEBHOOKS["elevenlabs"])
        assert len(await stored(server.http, "transcript")) == 1
        assert (await server.brain.report("c1")).ended


async def test_an_incoming_call_is_joined_by_sideband_once(monkeypatch):
    monkeypatch.setenv("SUPAFONE_OPENAI_REALTIME_API_KEY", "k")
    async with (
        vendor_socket(Realtime().rule) as vendor,
        served(vendor_url=[f"openai_realtime={vendor.url}"]) as server,
    ):
        for _ in range(2):
            await server.http.post("/v1/hooks/openai_realtime", json=WEBHOOKS["openai_realtime"])
        await vendor.say(*Realtime().caller("Get me a real person, please."))
        await until(lambda: notes(vendor.received))
        assert [request.path for request in vendor.requests] == ["/realtime?call_id=c1"]


@both
@pytest.mark.parametrize("ids", [{"tool_call_id": "t1"}, {}])
@pytest.mark.parametrize("seen_before", [1, 2])
async def test_a_served_tool_gets_the_steer_in_its_result(runtime, ids, seen_before, monkeypatch):
    report = {"call_id": "c1", "name": "book_appointment", "arguments": ARGUMENTS, **ids}
    async with hooked(runtime, monkeypatch) as rig:
        await rig.post(seen_before)
        path, report = f"/v1/hooks/{runtime}/tool-result", {**report, "result": FAILURE}
        answer = (await rig.http.post(path, json=report)).json()
        result = json.loads(answer["result"])
        assert result["error"] == "slot taken" and result["supervisor_note"].startswith(HEADER)
        if ids:
            assert (await rig.http.post(path, json=report)).json() == answer
        await rig.post(3)
        (record,) = await steers(rig.brain, "c1")
        assert (record.id, record.delivery_detail) == (answer["record_id"], "in the tool result")
        assert len(await stored(rig.http, "tool_call", "tool_result")) == 2
        assert rig.api.requests == []


async def test_a_healthy_result_comes_back_as_it_was_and_a_bad_report_is_named():
    report = {"call_id": "c1", "name": "book_appointment", "result": {"status": "booked"}}
    async with served() as server:
        reply = await server.http.post("/v1/hooks/vapi/tool-result", json=report)
        assert reply.json() == {"call_id": "c1", "result": {"status": "booked"}, "record_id": None}
        reply = await server.http.post("/v1/hooks/vapi/tool-result", json={"call_id": "c1"})
        assert reply.status_code == 400 and "name" in reply.json()["message"]


@pytest.mark.parametrize(
    "flags",
    [
        {"control_host": ["https://example.invalid/"]},
        {"control_host": ["*"]},
        {"vendor_url": ["retell"]},
        {"vendor_url": ["retel=https://example.invalid"]},
        {"vendor_url": ["retell=http://example.invalid"]},
    ],
)
async def test_a_bad_flag_stops_the_server_at_start_up(flags):
    async with supercharge(audit=None) as brain:
        with pytest.raises(ConfigError):
            create_app(Service.of(brain, TOKEN), **flags)
