"""Joining a call from the side, by its id."""

import logging
from itertools import islice

import pytest

from supafone_adapters.conformance.loopback import until, vendor_api, vendor_socket
from supafone_adapters.retell import Retell
from supafone_adapters.sideband import Sideband
from supafone_adapters.wire.addresses import Address
from supafone_adapters.wire.redial import backoff
from supafone_sidecar import supercharge
from supafone_sidecar.live.calls.host import Limits
from supafone_sidecar.schema.errors import ConfigError
from tests.adapters.wire.hosted import RETELL_ITEMS, retell_rule
from tests.adapters.wire.rig import delivery, notes, steers
from tests.adapters.wire.sockets import RUNTIMES, Realtime
from tests.adapters.wire.strict import CLAIM, FAILURE, REQUEST, event

KEY = "vendor-key-123"
WHISPER = {"type": "whisper", "text": "Offer a callback."}


def joined(vendor, name="openai_realtime", call_id="call-1", attempts=10, **settings):
    where = {"base_url": vendor.url, "retry_seconds": 0.002, "attempts": attempts}
    settings.setdefault("limits", Limits(delivery_seconds=30))
    return supercharge(Sideband(name, call_id, api_key=KEY, **where), audit=None, **settings)


@pytest.mark.parametrize(
    ("name", "path", "header", "value"),
    [
        ("openai_realtime", "/realtime?call_id=a%2F%2E%2E%26b", "Authorization", f"Bearer {KEY}"),
        ("openai_live", "/live/sessions/a%2F%2E%2E%26b/attach", "Authorization", f"Bearer {KEY}"),
        ("hume", "/v0/evi/chat/a%2F%2E%2E%26b/connect", "X-Hume-Api-Key", KEY),
    ],
)
async def test_a_sideband_goes_to_the_calls_own_address_and_steers_it(name, path, header, value):
    async with (
        vendor_socket(RUNTIMES[name]().rule) as vendor,
        joined(vendor, name, "a/..&b") as brain,
    ):
        await brain.call.observe(WHISPER)
        await until(lambda: notes(vendor.received))
        (request,) = vendor.requests
        assert (brain.call.call_id, request.path, request.headers[header]) == (
            "a/..&b",
            path,
            value,
        )
        assert brain.call.setup.sees_tools is (name == "openai_realtime")


async def test_the_elevenlabs_monitor_gets_its_own_kind_of_frame():
    async with vendor_socket(lambda frame: ()) as vendor, joined(vendor, "elevenlabs") as brain:
        await brain.call.observe(WHISPER)
        await until(lambda: vendor.received)
        text = (await steers(brain))[0].steer[0]["text"]
        command = {"command_type": "contextual_update", "parameters": {"contextual_update": text}}
        assert vendor.received == [command]
        assert vendor.requests[0].path == "/v1/convai/conversations/call-1/monitor"
        assert vendor.requests[0].headers["xi-api-key"] == KEY


async def test_a_sideband_sees_a_failed_tool_and_can_cut_a_false_claim_short():
    runtime = Realtime()
    async with vendor_socket(runtime.rule) as vendor, joined(vendor, interrupt=True) as brain:
        result = event("conversation.item.added", item=runtime.tool_result(FAILURE)[0]["item"])
        await vendor.say(*runtime.caller(REQUEST), *runtime.tool_call(), result)
        assert (await delivery(brain, "acknowledged")).findings == ["tool_failed"]
        await vendor.say(*runtime.agent(CLAIM)[:2])
        await delivery(brain, "acknowledged", 1)
        sent = [frame["type"] for frame in vendor.received]
        assert sent[1:3] == ["response.cancel", "output_audio_buffer.clear"]


@pytest.mark.parametrize("code", [1011, 1001])
async def test_a_dropped_sideband_comes_back_and_a_waiting_steer_goes_once(code, caplog):
    runtime = Realtime()
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.ERROR, "websockets.server")
    caplog.handler.setLevel(logging.DEBUG)
    async with vendor_socket(runtime.rule) as vendor, joined(vendor) as brain:
        await vendor.say(*runtime.tool_call())
        vendor.refusals += [503, 404, 500]
        await vendor.hang_up(code)
        await until(lambda: len(vendor.requests) > 1)
        await brain.call.observe(WHISPER)
        await until(lambda: "callback" in str(vendor.received))
        assert len(vendor.requests) == 5 and str(vendor.received).count("Offer a callback") == 1
        assert brain.call.live.core.state.ledger.uses[0].state == "unknown"
    assert KEY not in caplog.text


def test_the_waits_double_up_to_a_ceiling():
    waits = list(islice(backoff(1.0), 9))
    for wait, ceiling in zip(waits, [1, 2, 4, 8, 16, 32, 32, 32, 32], strict=True):
        assert ceiling / 2 <= wait <= ceiling


@pytest.mark.parametrize(("refusals", "tries"), [([401], 1), ([307], 1), ([503] * 9, 3)])
async def test_a_sideband_gives_up_on_a_refusal_a_redirect_or_a_long_outage(
    refusals, tries, caplog
):
    async with vendor_socket(Realtime().rule) as vendor:
        vendor.refusals += refusals
        async with joined(vendor, attempts=3) as brain:
            await until(lambda: brain.call.link is None)
    assert len(vendor.requests) == tries
    assert f"gave up: HTTP {refusals[0]}" in caplog.text


async def test_a_steer_that_cannot_get_through_by_its_deadline_is_expired():
    async with vendor_socket(Realtime().rule) as vendor:
        vendor.refusals += [503] * 10_000
        async with joined(vendor, attempts=10_000, limits=Limits(delivery_seconds=0.02)) as brain:
            await brain.call.observe(WHISPER)
            await delivery(brain, "expired")
    assert vendor.received == []


async def test_a_clean_close_ends_the_call_and_frees_it():
    async with vendor_socket(Realtime().rule) as vendor, joined(vendor) as brain:
        await vendor.say(*Realtime().caller("Goodbye."))
        await vendor.hang_up()
        await until(lambda: brain.call.link is None)
        assert (await brain.report("call-1")).ended and not brain.calls.live
        assert len(vendor.requests) == 1


async def test_retells_monitor_resends_all_after_a_drop_and_nothing_is_steered_twice(monkeypatch):
    items = [{**item, "id": f"i{n}"} for n, item in enumerate(RETELL_ITEMS)]
    async with vendor_socket(lambda frame: 1 / 0) as monitor, vendor_api(retell_rule) as api:
        # Retell serves both from one host; the two stand-ins have a port each.
        real = Retell.address

        def at_the_monitor(self, sideband):
            address = real(self, sideband)
            return Address(
                address.url.replace(f"ws://{api.host}", monitor.url), {}, address.subprotocols
            )

        monkeypatch.setattr(Retell, "address", at_the_monitor)
        async with joined(api, "retell") as brain:
            await monitor.say({"type": "transcript_snapshot", "transcripts": items[:1]})
            await monitor.say({"type": "transcript_updated", "transcripts": items[1:3]})
            await delivery(brain, "sent")
            await monitor.hang_up(1011)
            more = {"id": "i3", "role": "agent", "content": "Sorry, that did not go through."}
            await monitor.say({"type": "transcript_snapshot", "transcripts": [*items[:3], more]})
            await until(lambda: len(brain.call.live.core.state.turns.all) == 2)
            await brain.settle()
    assert [request.path for request in api.requests] == ["/v2/update-live-call/call-1"]
    assert monitor.requests[0].path == "/v2/monitor-call/call-1"
    assert monitor.requests[0].headers["Sec-WebSocket-Protocol"] == f"bearer, {KEY}"


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("deepgram", {}, "no sideband"),
        ("hume", {"api_key": ""}, "api_key"),
        ("hume", {"api_key": "a\r\nb"}, "api_key"),
        ("hume", {"base_url": "http://vendor.invalid"}, "https"),
        ("hume", {"base_url": "vendor.invalid"}, "https"),
    ],
)
def test_a_bad_sideband_is_refused_before_anything_is_dialled(name, settings, cause):
    with pytest.raises(ConfigError, match=cause):
        Sideband(name, "c", **{"api_key": KEY, **settings})


def test_the_key_is_in_no_repr():
    sideband = Sideband("hume", "c", api_key=KEY)
    assert KEY not in repr(sideband) + repr(sideband.account) + repr(Retell().address(sideband))
