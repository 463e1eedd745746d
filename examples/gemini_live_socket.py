"""Gemini Live on a plain websocket: the steer rides in the tool result.

Gemini replies as soon as it has a result, and any message sent after that would cut it off.
ElevenLabs, Deepgram, Ultravox and Hume attach in the same way. A stand-in plays Gemini here.

python examples/gemini_live_socket.py
"""

import asyncio
import json

from websockets.asyncio.client import connect

from supafone_adapters.conformance.loopback import until, vendor_socket
from supafone_sidecar import supercharge

CALL = [
    {"serverContent": {"inputTranscription": {"text": "Book me in for Tuesday, please."}}},
    {"toolCall": {"functionCalls": [{"id": "t1", "name": "book_appointment", "args": {}}]}},
]


async def main() -> None:
    async with (
        vendor_socket(lambda frame: ()) as vendor,
        connect(vendor.url, proxy=None) as socket,
        supercharge(socket, runtime="gemini_live", audit=None),  # The one line.
    ):
        await vendor.say(*CALL)
        async for message in socket:
            if tool_call := json.loads(message).get("toolCall"):
                (call,) = tool_call["functionCalls"]
                result = {
                    "id": call["id"],
                    "name": call["name"],
                    "response": {"error": "slot taken"},
                }
                await socket.send(json.dumps({"toolResponse": {"functionResponses": [result]}}))
                break
        await until(lambda: vendor.received)

    print(json.dumps(vendor.received[0]["toolResponse"]["functionResponses"][0], indent=2))


if __name__ == "__main__":
    asyncio.run(main())
