"""OpenAI Realtime through its SDK. A stand-in on loopback plays OpenAI, so no key is needed.

python examples/openai_realtime_connection.py
"""

import asyncio

from openai import AsyncOpenAI

from supafone_adapters.conformance.loopback import until, vendor_socket
from supafone_sidecar import supercharge

HEARD = "conversation.item.input_audio_transcription.completed"
CALLED = "response.function_call_arguments.done"
CALL = [
    {"type": HEARD, "item_id": "i1", "transcript": "Book me in for Tuesday, please."},
    {"type": CALLED, "call_id": "t1", "name": "book_appointment", "arguments": "{}"},
]


async def main() -> None:
    async with vendor_socket(lambda frame: ()) as vendor:
        client = AsyncOpenAI(api_key="none", websocket_base_url=vendor.url)
        direct = {"proxy": None}
        async with (
            client.realtime.connect(
                model="gpt-realtime", websocket_connection_options=direct
            ) as ws,
            supercharge(ws, audit=None),  # The one line. The loop below knows nothing of it.
        ):
            await vendor.say(*CALL)
            async for event in ws:
                if event.type == CALLED:
                    output = {"call_id": event.call_id, "output": '{"error": "slot taken"}'}
                    await ws.conversation.item.create(
                        item={"type": "function_call_output", **output}
                    )
                    await ws.response.create()
                    break
            await until(lambda: len(vendor.received) == 3)

    result, steer, reply = vendor.received
    print("result:", result["item"]["output"])
    print("steer: ", steer["item"]["content"][0]["text"])
    print("then:  ", reply["type"])


if __name__ == "__main__":
    asyncio.run(main())
