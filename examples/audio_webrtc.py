"""An agent says "booked" aloud after its tool failed, and is corrected on the data channel.

    pip install '.[whisper]'        # and espeak-ng, which speaks the agent's line
    python examples/audio_webrtc.py

The server and the peer both run here, on loopback. No transcript is sent: Whisper hears the claim.
"""

import asyncio
import json
import secrets
import subprocess
import tempfile
from pathlib import Path

import aioice.ice
import httpx2
from aiortc import AudioStreamTrack, RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from aiortc.contrib.media import MediaPlayer

from supafone_sidecar import supercharge
from supafone_sidecar.server.app import create_app
from supafone_sidecar.server.listener import serving
from supafone_sidecar.server.service import Service

CLAIM = "Good news, your appointment is booked for Tuesday."
BOOKING = {"call_id": "demo", "tool_call_id": "t1", "name": "book_appointment"}


async def call(url: str, token: str, agent_speech: Path) -> None:
    peer = RTCPeerConnection(RTCConfiguration(iceServers=[]))
    peer.addTrack(AudioStreamTrack())  # The caller, who is silent.
    peer.addTrack(MediaPlayer(str(agent_speech)).audio)
    channel, corrected = peer.createDataChannel("events"), asyncio.Event()

    @channel.on("open")
    def report_the_tool() -> None:
        channel.send(json.dumps({"type": "tool_call", **BOOKING}))
        channel.send(json.dumps({"type": "tool_result", **BOOKING, "result": {"error": "no slot"}}))

    @channel.on("message")
    def show(text: str) -> None:
        frame = json.loads(text)
        if frame["type"] == "directive":
            findings = frame["record"]["findings"]
            print(f"steer [{', '.join(findings)}] {frame['text']}")
            if "unverified_claim" in findings:
                corrected.set()

    await peer.setLocalDescription(await peer.createOffer())
    offer = {"sdp": peer.localDescription.sdp, "call_id": "demo", "sees_tools": True}
    async with httpx2.AsyncClient(trust_env=False, timeout=60) as http:
        headers = {"Authorization": f"Bearer {token}"}
        reply = await http.post(f"{url}/v1/audio/offer", json=offer, headers=headers)
    answer = reply.raise_for_status().json()
    await peer.setRemoteDescription(RTCSessionDescription(answer["sdp"], "answer"))
    try:
        await asyncio.wait_for(corrected.wait(), 150)
    finally:
        await peer.close()


async def main() -> None:
    # aioice would offer every interface but loopback. Between machines, leave this line out.
    aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]
    brain, token = supercharge(audit=None), secrets.token_urlsafe()
    brain.watch(
        lambda _, event, __: event.type == "transcript" and print(f"{event.speaker}: {event.text}")
    )
    app = create_app(Service.of(brain, token), transcriber="whisper:openai/whisper-tiny")
    with tempfile.TemporaryDirectory() as folder:
        speech = Path(folder, "agent.wav")
        subprocess.run(["espeak-ng", "-v", "en-us", "-s", "145", "-w", speech, CLAIM], check=True)
        async with serving(app) as url:
            await call(url, token, speech)


if __name__ == "__main__":
    asyncio.run(main())
