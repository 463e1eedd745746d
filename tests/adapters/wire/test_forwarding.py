"""Webhooks go on to the application's own server, whose answer the vendor gets."""

import json
from contextlib import asynccontextmanager

import pytest

from supafone_adapters.conformance.loopback import until, vendor_api
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.server.hooks.settings import HookSettings
from tests.adapters.wire import hosted
from tests.adapters.wire.test_hooks import hooked

HOOK, VARIABLE = "/v1/hooks/vapi", "SUPAFONE_VAPI_FORWARD_URL"
DESTINATION = {"destination": {"type": "number", "number": "+15550100"}}


@asynccontextmanager
async def forwarded(monkeypatch):
    async with vendor_api(lambda body: None) as own:
        monkeypatch.setenv(VARIABLE, own.url + "/vapi")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        async with hooked("vapi", monkeypatch) as rig:
            yield rig, own


async def test_a_transfer_gets_the_answer_of_the_applications_server(monkeypatch):
    async with forwarded(monkeypatch) as (rig, own):
        own.reply, asked = DESTINATION, hosted.vapi("transfer-destination-request")
        answer = await rig.http.post(HOOK, json=asked)
        assert (answer.status_code, answer.json()) == (200, DESTINATION)
        (request,) = own.requests
        assert (request.path, request.body) == ("/vapi", asked)
        assert "authorization" not in request.headers, "our token was passed on"


async def test_a_signed_report_is_supervised_and_arrives_still_signed(monkeypatch):
    monkeypatch.setenv("SUPAFONE_VAPI_SECRET", "s3cret")
    async with forwarded(monkeypatch) as (rig, own):
        body = json.dumps(hosted.vapi_update(hosted.VAPI_MESSAGES), indent=3)
        unsigned = {"authorization": "Bearer wrong"}
        assert (await rig.http.post(HOOK, content=body, headers=unsigned)).status_code == 401
        assert own.requests == []

        await rig.http.post(HOOK, content=body, headers={"authorization": "Bearer s3cret"})
        headers = own.requests[0].headers
        assert (headers["authorization"], headers["content-length"]) == (
            "Bearer s3cret",
            str(len(body)),
        )
        live = rig.brain.calls.live
        await until(lambda: "c1" in live and len(live["c1"].core.state.turns.all) == 2)


@pytest.mark.parametrize(("status", "relayed"), [(418, 418), (None, 502)])
async def test_a_failure_of_that_server_is_relayed_and_supervision_goes_on(
    status, relayed, monkeypatch
):
    async with forwarded(monkeypatch) as (rig, own):
        own.status = status
        answer = await rig.http.post(HOOK, json=hosted.vapi_update(hosted.VAPI_MESSAGES[:2]))
        assert (answer.status_code, len(own.requests)) == (relayed, 1)
        await until(lambda: "c1" in rig.brain.calls.live)


async def test_a_webhook_that_we_cannot_read_is_still_answered(monkeypatch):
    async with forwarded(monkeypatch) as (rig, own):
        own.reply = DESTINATION
        answer = await rig.http.post(HOOK, json=hosted.vapi("transcript", role="nobody"))
        assert (answer.status_code, answer.json()) == (200, DESTINATION)


def test_a_bad_address_is_refused_at_the_start(monkeypatch):
    monkeypatch.setenv(VARIABLE, "app.example/vapi")
    with pytest.raises(ConfigError, match=VARIABLE):
        HookSettings((), ())
