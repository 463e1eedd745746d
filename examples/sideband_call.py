"""Join a WebRTC or SIP call by its id, and keep steering it after the connection drops.

A stand-in on loopback plays OpenAI. For a real call, leave `base_url` out.

python examples/sideband_call.py
"""

import asyncio

from supafone_adapters.conformance.loopback import until, vendor_socket
from supafone_adapters.sideband import Sideband
from supafone_sidecar import supercharge

HEARD = {
    "type": "conversation.item.input_audio_transcription.completed",
    "item_id": "i1",
    "transcript": "Let me talk to a real person.",
}


async def main() -> None:
    async with vendor_socket(lambda frame: ()) as vendor:
        sideband = Sideband("openai_realtime", "rtc_123", api_key="none", base_url=vendor.url)
        async with supercharge(sideband, audit=None):
            await vendor.hang_up(1011)
            await vendor.say(HEARD)
            await until(lambda: vendor.received)

    print("connections:", len(vendor.requests))
    print("steer:", vendor.received[0]["item"]["content"][0]["text"])


if __name__ == "__main__":
    asyncio.run(main())
