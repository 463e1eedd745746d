"""Our frames, and the tests' own samples, against the OpenAI SDK's types and signing code."""

import json
import time

import openai
import pytest
from openai.types import live, realtime
from pydantic import TypeAdapter

from tests.adapters.wire.hosted import signed
from tests.adapters.wire.rig import every_frame_sent
from tests.adapters.wire.sockets import RUNTIMES
from tests.adapters.wire.strict import CLAIM, REQUEST

TYPES = {
    "openai_realtime": (realtime.RealtimeClientEvent, realtime.RealtimeServerEvent),
    "openai_live": (live.ConnectClientEvent, live.ConnectServerEvent),
}


@pytest.mark.parametrize("name", TYPES)
async def test_every_frame_that_we_send_is_a_client_event_with_no_stray_field(name):
    client_event = TypeAdapter(TYPES[name][0])
    for frame in await every_frame_sent(name):
        parsed = client_event.validate_python(frame, strict=True, extra="forbid")
        assert parsed.to_dict() == frame


@pytest.mark.parametrize("name", TYPES)
def test_the_stand_in_says_only_what_the_real_server_could(name):
    runtime, server_event = RUNTIMES[name](), TypeAdapter(TYPES[name][1])
    acks = runtime.answer(runtime.steer("note", "sidecar_1")[0])
    for frame in [*runtime.caller(REQUEST), *runtime.tool_call(), *runtime.agent(CLAIM), *acks]:
        assert server_event.validate_python(frame, extra="forbid").type == frame["type"]


def test_the_tests_sign_as_the_sdk_verifies():
    secret, body = "whsec_c2VjcmV0", json.dumps({"type": "realtime.call.incoming"})
    headers = signed("openai_realtime", secret, body, time.time())
    webhooks = openai.OpenAI(api_key="k", base_url="http://127.0.0.1:9").webhooks
    webhooks.verify_signature(body, headers, secret=secret)
    with pytest.raises(openai.InvalidWebhookSignatureError):
        webhooks.verify_signature(body + " ", headers, secret=secret)
