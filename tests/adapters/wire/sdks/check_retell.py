"""Retell's SDK as the judge of our request, samples and signature. Run by .ci/vendor-sdks."""

import time

from retell import AsyncRetell
from retell.lib.webhook_auth import symmetric
from retell.types import PhoneCallResponse

from supafone_adapters.conformance.loopback import vendor_api
from supafone_sidecar.live.adapter import Account, Posted, Steer, find_adapter
from supafone_sidecar.schema.directive import Directive
from tests.adapters.wire import hosted

RETELL = find_adapter("retell")


async def test_our_request_is_the_one_that_the_sdk_makes(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    steer = Steer.of(Directive(tactical_directive="Offer a callback."), "c1", "r1", RETELL)
    async with vendor_api(hosted.retell_rule) as api:
        api.reply = {"success": True}
        link = RETELL.webhook_link(Account("key", api.url))
        link.notice(hosted.retell([]))
        assert (await link.deliver(steer)).status == "sent"
        async with AsyncRetell(api_key="key", base_url=api.url) as client:
            await client.call.update_live("c1", call_control={"additional_context": steer.text})
    ours, theirs = ((r.method, r.path, r.headers["authorization"], r.body) for r in api.requests)
    assert ours == theirs


def test_the_sample_call_is_the_sdks():
    call = PhoneCallResponse.model_validate(hosted.retell_call(), extra="forbid")
    assert len(call.transcript_with_tool_calls) == 4


def test_what_the_sdk_signs_is_let_in_and_the_tests_sign_alike():
    now, body = int(time.time()), '{"name": "Zoë"}'
    headers = {"x-retell-signature": symmetric["sign"](body, "key", now * 1000)}
    RETELL.verify(Posted(headers, body.encode(), now), "key")
    assert headers == hosted.signed("retell", "key", body, now)
