"""Gemini, ElevenLabs, Deepgram and Hume through their own SDKs. Run by .ci/vendor-sdks."""

import asyncio
import inspect
import json
import time

import pytest
from deepgram import AsyncDeepgramClient, DeepgramClientEnvironment
from deepgram.agent.v1 import types as deepgram_types
from elevenlabs import ElevenLabs
from elevenlabs.conversational_ai import conversation as elevenlabs
from elevenlabs.types import GetConversationResponseModel
from google import genai
from google.genai.live import AsyncSession
from hume import AsyncHumeClient
from hume.empathic_voice import types as hume_types
from hume.environment import HumeClientEnvironment
from pydantic import TypeAdapter
from websockets.asyncio.client import connect

from supafone_adapters.conformance.loopback import until, vendor_socket
from supafone_adapters.wire import link
from supafone_sidecar import supercharge
from tests.adapters.wire import hosted
from tests.adapters.wire.rig import every_frame_sent, notes
from tests.adapters.wire.sockets import RUNTIMES
from tests.adapters.wire.strict import CLAIM, FAILURE, REQUEST

CLIENT_TYPES = {
    "gemini_live": genai.types.LiveClientMessage,
    "deepgram": deepgram_types.AgentV1UpdatePrompt | deepgram_types.AgentV1SendFunctionCallResponse,
    "hume": hume_types.SessionSettings | hume_types.ToolResponseMessage,
}
SERVER_TYPES = {
    "gemini_live": genai.types.LiveServerMessage,
    "deepgram": deepgram_types.AgentV1ConversationText
    | deepgram_types.AgentV1FunctionCallRequest
    | deepgram_types.AgentV1AgentAudioDone,
    "hume": hume_types.SubscribeEvent,
}


@pytest.fixture(autouse=True)
def patient_and_direct(monkeypatch):
    monkeypatch.setattr(link, "VERDICT_SECONDS", 30)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.mark.parametrize("name", CLIENT_TYPES)
async def test_every_frame_that_we_send_is_one_of_the_sdks(name):
    wanted = TypeAdapter(CLIENT_TYPES[name])
    for frame in await every_frame_sent(name):
        parsed = wanted.validate_python(frame, extra="forbid")
        assert wanted.dump_python(parsed, by_alias=True, exclude_unset=True) == frame


@pytest.mark.parametrize("name", SERVER_TYPES)
def test_the_stand_in_says_only_what_the_real_server_could(name):
    runtime, wanted = RUNTIMES[name](), TypeAdapter(SERVER_TYPES[name])
    for frame in [*runtime.caller(REQUEST), *runtime.tool_call(), *runtime.agent(CLAIM)]:
        assert wanted.validate_python(frame, extra="forbid") is not None


async def test_an_elevenlabs_steer_is_what_the_sdk_would_send():
    for frame in (await every_frame_sent("elevenlabs"))[1:]:
        # The vendor's JavaScript client sends this field; the Python one has no argument for it.
        assert frame.pop("context_id")
        assert (
            elevenlabs.ContextualUpdateClientToOrchestratorEvent(frame["text"]).to_dict() == frame
        )


def test_the_sample_exports_are_the_sdks():
    assert GetConversationResponseModel.model_validate(hosted.ELEVENLABS_EXPORT, extra="forbid")
    assert hume_types.ReturnChatPagedEvents.model_validate(hosted.HUME_EXPORT, extra="forbid")


def test_the_tests_sign_as_elevenlabs_verifies():
    (header,) = hosted.signed("elevenlabs", "secret", '{"a": 1}', time.time()).values()
    client = ElevenLabs(api_key="k", base_url="http://127.0.0.1:9")
    assert client.webhooks.construct_event('{"a": 1}', header, "secret") == {"a": 1}


async def failed_booking(name, vendor, session, receive, answer):
    runtime = RUNTIMES[name]()
    async with supercharge(session, audit=None) as brain:
        assert brain.call.adapter.name == name
        heard = [*runtime.caller(REQUEST), *runtime.tool_call()]
        await vendor.say(*heard)
        await receive(len(heard))
        await answer()
        await brain.call.observe({"type": "whisper", "text": "Offer a callback."})
        await until(lambda: "Offer a callback" in str(vendor.received) or name == "gemini_live")
        await until(lambda: vendor.received)
    assert "supervisor_note" in json.dumps(vendor.received[0]) and vendor.rejected == []


async def take(messages, count):
    async for _ in messages:
        if not (count := count - 1):
            return


async def test_a_gemini_session_is_recognised_and_its_tool_response_carries_the_steer():
    # The SDK dials only over TLS, so its session is put around a socket opened here.
    client = genai.Client(api_key="k", http_options={"base_url": "http://127.0.0.1:9"})
    async with (
        vendor_socket(
            lambda frame: genai.types.LiveClientMessage.model_validate(frame) and ()
        ) as vendor,
        connect(vendor.url, proxy=None) as socket,
    ):
        session = AsyncSession(client._api_client, socket)
        response = {"id": "t1", "name": "book_appointment", "response": json.loads(FAILURE)}
        await failed_booking(
            "gemini_live",
            vendor,
            session,
            lambda count: take(session.receive(), count),
            lambda: session.send_tool_response(function_responses=[response]),
        )


async def test_a_deepgram_connection_is_recognised_and_steered():
    async with vendor_socket(RUNTIMES["deepgram"]().rule) as vendor:
        environment = DeepgramClientEnvironment(
            **dict.fromkeys(inspect.signature(DeepgramClientEnvironment).parameters, vendor.url)
        )
        client = AsyncDeepgramClient(api_key="k", environment=environment)
        async with client.agent.v1.connect() as session:
            result = deepgram_types.AgentV1SendFunctionCallResponse(
                id="t1", name="book_appointment", content=FAILURE
            )
            await failed_booking(
                "deepgram",
                vendor,
                session,
                lambda count: take(session, count),
                lambda: session.send_function_call_response(result),
            )


async def test_a_hume_chat_is_recognised_and_steered():
    async with vendor_socket(RUNTIMES["hume"]().rule) as vendor:
        environment = HumeClientEnvironment(
            **dict.fromkeys(["base", "evi", "tts", "stream"], vendor.url)
        )
        async with AsyncHumeClient(
            api_key="k", environment=environment
        ).empathic_voice.chat.connect() as chat:
            result = hume_types.ToolResponseMessage(tool_call_id="t1", content=FAILURE)
            await failed_booking(
                "hume",
                vendor,
                chat,
                lambda count: take(chat, count),
                lambda: chat.send_publish(result),
            )


@pytest.mark.parametrize("kind", [elevenlabs.Conversation, elevenlabs.AsyncConversation])
async def test_an_elevenlabs_conversation_is_supervised_from_before_it_connects(kind):
    runtime, tools = RUNTIMES["elevenlabs"](), elevenlabs.ClientTools()
    tools.register("book_appointment", lambda parameters: FAILURE)

    def rule(frame):
        return () if frame["type"] == "conversation_initiation_client_data" else runtime.rule(frame)

    async def run(step):
        await (step() if kind is elevenlabs.AsyncConversation else asyncio.to_thread(step))

    async with vendor_socket(rule) as vendor:
        client = ElevenLabs(api_key="k", base_url=vendor.url.replace("ws", "http", 1))
        session = kind(
            client, "agent", requires_auth=False, audio_interface=None, client_tools=tools
        )
        async with supercharge(session, call_id="call-1", audit=None) as brain:
            await run(session.start_session)
            try:
                await vendor.say(*runtime.caller(REQUEST), *runtime.tool_call())
                await until(lambda: notes(vendor.received))
                await vendor.say(*runtime.agent(CLAIM))
                await until(lambda: len(notes(vendor.received)) == 2)
            finally:
                await run(session.end_session)
                await run(session.wait_for_session_end)
            await until(lambda: brain.call.link is None)
            assert type(session) is kind and (await brain.report("call-1")).ended
    assert [f["type"] for f in notes(vendor.received)] == [
        "client_tool_result",
        "contextual_update",
    ]
