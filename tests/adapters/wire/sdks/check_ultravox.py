"""Ultravox's client has no frame types, so it reads our samples instead. Run by .ci/vendor-sdks."""

import asyncio
import json
from types import SimpleNamespace

from ultravox_client import UltravoxSession

from tests.adapters.wire.sockets import Ultravox
from tests.adapters.wire.strict import ARGUMENTS, CLAIM, FAILURE, REQUEST


async def test_the_client_understands_the_samples_as_we_do():
    runtime, session, sent = Ultravox(), UltravoxSession(), asyncio.Queue()
    session.send_data = sent.put
    session.register_tool_implementation(
        "book_appointment", lambda given: FAILURE * (given == ARGUMENTS)
    )
    for frame in [*runtime.caller(REQUEST), *runtime.tool_call(), *runtime.agent(CLAIM)]:
        await session._on_data_received(SimpleNamespace(data=json.dumps(frame).encode()))
    heard = [(turn.speaker, turn.text, turn.final) for turn in session.transcripts]
    assert heard == [("user", REQUEST, True), ("agent", CLAIM, True)]
    assert [await asyncio.wait_for(sent.get(), 30)] == runtime.tool_result(FAILURE)
