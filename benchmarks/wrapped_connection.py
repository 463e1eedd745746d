"""What wrapping a connection adds to each audio frame that an application receives.

python benchmarks/wrapped_connection.py

The sender runs in the same process, so the CPU time of both ends is in both figures.
"""

import asyncio
import base64
import json
import random
import statistics
from time import process_time

from websockets.asyncio.client import connect

from supafone_adapters.conformance.loopback import vendor_socket
from supafone_sidecar import supercharge

FRAMES, ROUNDS = 2000, 9
# 100 ms of 16-bit audio at 24 kHz.
AUDIO = base64.b64encode(random.Random(0).randbytes(4800)).decode()
FRAME = {"type": "response.output_audio.delta", "item_id": "i1", "delta": AUDIO}


async def seconds_a_frame(is_wrapped: bool) -> float:
    async with (
        vendor_socket(lambda frame: ()) as vendor,
        connect(vendor.url, proxy=None, compression=None) as socket,
        supercharge(audit=None) as brain,
    ):
        if is_wrapped:
            brain.attach(socket, runtime="openai_realtime")
        began = process_time()
        sending = asyncio.create_task(vendor.say(*[FRAME] * FRAMES))
        for _ in range(FRAMES):
            json.loads(await socket.recv())
        await sending
        return (process_time() - began) / FRAMES


async def main() -> None:
    rounds = [(await seconds_a_frame(False), await seconds_a_frame(True)) for _ in range(ROUNDS)]
    bare, wrapped = (statistics.median(each) for each in zip(*rounds, strict=True))
    print(f"bare {bare * 1e6:.0f} µs, wrapped {wrapped * 1e6:.0f} µs: {wrapped / bare:.2f} times")


if __name__ == "__main__":
    asyncio.run(main())
