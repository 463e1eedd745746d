"""Nova Sonic through the AWS SDK's own stream classes and encoding. Run by .ci/vendor-sdks.

The SDK's HTTP/2 transport and its signing are left out: the bytes go to memory.
"""

import asyncio
import io
import json

import pytest
from aws_sdk_bedrock_runtime import models
from smithy_aws_event_stream.aio import AWSEventPublisher, AWSEventReceiver
from smithy_core.aio.eventstream import DuplexEventStream
from smithy_core.aio.types import AsyncBytesReader
from smithy_json import JSONCodec

from supafone_sidecar import supercharge
from supafone_sidecar.schema.errors import ConfigError
from tests.adapters.wire.rig import notes, steers
from tests.adapters.wire.sockets import Nova
from tests.adapters.wire.strict import CLAIM, FAILURE, REQUEST

NOVA = Nova()


class Written(io.BytesIO):
    async def write(self, data):
        await asyncio.sleep(0)
        super().write(data)

    def close(self):
        """What was written is read afterwards."""


async def stream_that_says(frames):
    said, sent = Written(), Written()
    service = AWSEventPublisher(JSONCodec(), said, is_client_mode=False)
    for frame in frames:
        part = models.BidirectionalOutputPayloadPart(bytes_=json.dumps(frame).encode())
        await service.send(models.InvokeModelWithBidirectionalStreamOutputChunk(value=part))
    deserializer = models._InvokeModelWithBidirectionalStreamOutputDeserializer()
    output = asyncio.get_running_loop().create_future()
    source = AsyncBytesReader(said.getvalue())
    output.set_result((None, AWSEventReceiver(JSONCodec(), source, deserializer.deserialize)))
    publisher = AWSEventPublisher(JSONCodec(), sent)
    return DuplexEventStream(input_stream=publisher, output_future=output), sent


async def frames_in(sent):
    deserializer = models._InvokeModelWithBidirectionalStreamInputDeserializer()
    source = AsyncBytesReader(sent.getvalue())
    service = AWSEventReceiver(JSONCodec(), source, deserializer.deserialize, is_client_mode=False)
    return [json.loads(chunk.value.bytes_) async for chunk in service]


async def converse(stream, brain):
    """As AWS's samples do: `await_output` before each `receive`."""

    async def send(frames):
        for frame in frames:
            part = models.BidirectionalInputPayloadPart(bytes_=json.dumps(frame).encode())
            chunk = models.InvokeModelWithBidirectionalStreamInputChunk(value=part)
            await stream.input_stream.send(chunk)

    heard = []
    await send(NOVA.opening)
    while chunk := await (await stream.await_output())[1].receive():
        heard.append(json.loads(chunk.value.bytes_))
        if "toolUse" in heard[-1]["event"]:
            await send(NOVA.tool_result(FAILURE))
        await brain.settle()
    return heard


@pytest.mark.parametrize("mode", ["apply", "shadow"])
async def test_the_sdks_stream_is_recognised_heard_and_steered(mode):
    said = [*NOVA.caller(REQUEST), *NOVA.tool_call(), *NOVA.agent(CLAIM)]
    stream, sent = await stream_that_says(said)
    async with supercharge(stream, call_id="call-1", audit=None, mode=mode) as brain:
        with pytest.raises(ConfigError, match="supervised already"):
            brain.attach(stream, "call-2")
        assert await converse(stream, brain) == said
        records = await steers(brain)
        assert (await brain.report("call-1")).ended
    frames = await frames_in(sent)
    for frame in frames:
        NOVA.rule(frame)
    assert [record.findings for record in records] == [["tool_failed"], ["unverified_claim"]]
    assert {record.delivery for record in records} == {"sent" if mode == "apply" else "shadow"}
    carriers = [next(iter(frame["event"])) for frame in notes(frames)]
    assert carriers == (["toolResult", "textInput"] if mode == "apply" else [])
    assert "send" not in vars(stream.input_stream) and "receive" not in vars(stream.output_stream)
