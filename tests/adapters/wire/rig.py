"""An application's websocket to a strict stand-in, with a brain attached to it."""

import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import dataclass

from websockets.asyncio.client import ClientConnection, connect

from supafone_adapters.conformance.loopback import VendorSocket, until, vendor_socket
from supafone_sidecar import Brain, supercharge
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.live.adapter import find_adapter
from tests.adapters.wire.sockets import RUNTIMES
from tests.adapters.wire.strict import CLAIM, FAILURE, REQUEST, Runtime


def notes(frames):
    return [frame for frame in frames if HEADER in json.dumps(frame)]


async def steers(brain, call_id="call-1"):
    await brain.settle(call_id)
    return [record for record in await brain.records(call_id) if record.directive]


async def delivery(brain, status, position=0, call_id="call-1"):
    """The steer's record, once it has this status."""
    async with asyncio.timeout(30):
        while True:
            found = (await steers(brain, call_id))[position:]
            if found and found[0].delivery == status:
                return found[0]
            await asyncio.sleep(0.005)


@dataclass
class Rig:
    runtime: Runtime
    vendor: VendorSocket
    socket: ClientConnection
    brain: Brain

    @property
    def state(self):
        return self.brain.call.live.core.state

    async def hear(self, frames):
        """The vendor sends these, and the application reads up to the last of them."""
        await self.vendor.say(*frames)
        await self.read_to(frames[-1])
        await self.brain.call.caught_up()

    async def read_to(self, last):
        read = []
        async with asyncio.timeout(30):
            while last not in read:
                read.append(json.loads(await self.socket.recv()))
        return read

    async def send(self, frames):
        for frame in frames:
            await self.socket.send(json.dumps(frame))

    async def quiet(self):
        """Let everything in flight land, both ways. Returns what the application read meanwhile."""
        await self.brain.settle()
        await (await self.socket.ping())
        await asyncio.sleep(0)
        await self.vendor.say({"type": "test.marker"})
        read = await self.read_to({"type": "test.marker"})
        await self.brain.settle()
        return read[:-1]

    async def whisper(self, text):
        await self.brain.call.observe({"type": "whisper", "text": text})
        return await self.quiet()

    async def fail_booking(self):
        await self.hear([*self.runtime.caller(REQUEST), *self.runtime.tool_call()])
        await self.send([*self.runtime.tool_result(FAILURE), *self.runtime.asks_for_reply])
        await self.quiet()


@asynccontextmanager
async def rigged(name, rule=None, **settings):
    runtime = RUNTIMES[name]()
    async with (
        vendor_socket(rule or runtime.rule) as vendor,
        connect(vendor.url, proxy=None, max_queue=None) as socket,
        supercharge(socket, runtime=name, call_id="call-1", audit=None, **settings) as brain,
    ):
        await until(lambda: vendor.connection)
        rig = Rig(runtime, vendor, socket, brain)
        await rig.send(runtime.opening)
        yield rig
    assert vendor.rejected == []


async def every_frame_sent(name):
    """All that the runtime gets in a call with a failed tool, a false claim and a whisper."""
    async with rigged(name, interrupt=find_adapter(name).capabilities.interrupt) as rig:
        await rig.fail_booking()
        claim = rig.runtime.agent(CLAIM)
        for frame in claim:
            await rig.hear([frame])
            await rig.quiet()
        await rig.whisper("Offer a callback.")
    assert len(notes(rig.vendor.received)) == 3
    return rig.vendor.received
