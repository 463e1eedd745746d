from tests.audio import sounds
from tests.audio.peers import keep_to_loopback
from tests.support.needs import needs, needs_program
from tests.support.serving import TOKEN, served

# The microphone is a two-channel file, which the page splits into the two speakers' tracks.
PAGE = """async (token) => {
  const raw = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const audio = { ...raw, channelCount: 2 };
  const microphone = await navigator.mediaDevices.getUserMedia({ audio });
  const context = new AudioContext();
  const splitter = context.createChannelSplitter(2);
  context.createMediaStreamSource(microphone).connect(splitter);
  const peer = new RTCPeerConnection({ iceServers: [], bundlePolicy: "max-bundle" });
  for (const side of [0, 1]) {
    const output = context.createMediaStreamDestination();
    splitter.connect(output, side);
    peer.addTransceiver(output.stream.getAudioTracks()[0], { direction: "sendonly" });
  }
  const channel = peer.createDataChannel("events");
  const steered = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`no steer; ${peer.connectionState}`)), 60000);
    channel.onmessage = ({ data }) => {
      if (JSON.parse(data).type === "directive") resolve(JSON.parse(data));
    };
  });
  // Sent before any candidate is gathered, so the server is told of no address to try.
  const offer = await peer.createOffer();
  await peer.setLocalDescription(offer);
  const reply = await fetch("/v1/audio/offer", {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify({ type: offer.type, sdp: offer.sdp, call_id: "browser" }),
  });
  await peer.setRemoteDescription(await reply.json());
  return steered;
}"""


async def test_chromium_playing_a_file_as_its_microphone_is_steered(monkeypatch, tmp_path):
    keep_to_loopback(monkeypatch)
    microphone = tmp_path / "microphone.wav"
    microphone.write_bytes(sounds.encoded(sounds.cutting_in(), rate=48000))
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter",
        "--allow-loopback-in-peer-connection",
        "--autoplay-policy=no-user-gesture-required",
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}",
    ]
    program = needs_program("chromium")
    async with served() as server, needs("playwright.async_api").async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=flags)
        try:
            page = await browser.new_page()
            await page.goto(server.url + "/healthz")
            steer = await page.evaluate(PAGE, TOKEN)
        finally:
            await browser.close()
    assert (steer["call_id"], steer["record"]["findings"]) == ("browser", ["talk_over"])
