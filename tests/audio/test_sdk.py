import asyncio
import threading
import wave

import numpy as np
import pytest

from supafone_sidecar import supercharge
from supafone_sidecar.audio import listen, transcriber_for
from supafone_sidecar.audio.pcm import Format
from supafone_sidecar.schema.errors import ConfigError, EventError
from tests.audio import sounds
from tests.audio.peers import Scripted, events_of, until
from tests.audio.sounds import ASK, CLAIM, mix, pcm, say, seconds, spans
from tests.support.calls import agent, failed_booking


@pytest.fixture
async def brain():
    async with supercharge(audit=None) as brain:
        yield brain


def write(audio, both, rates=(16000, 16000), piece=641):
    """In pieces that split samples in half."""
    for speaker, samples, rate in zip(("caller", "agent"), both, rates, strict=True):
        data = pcm(samples, rate).tobytes()
        for at in range(0, len(data), piece):
            audio.write(speaker, data[at : at + piece], at // 2 / rate)


async def findings(call):
    return (await call.report()).findings


async def test_raw_pcm_at_two_rates_is_a_whole_call_that_stores_no_audio(brain, tmp_path):
    events = events_of(brain)
    async with listen(brain, "c1", sample_rate=8000, agent_sample_rate=24000) as audio:
        write(audio, sounds.cutting_in(), (8000, 24000))
    assert await findings(audio.call) == {"talk_over": 1}
    assert spans(events, "agent") == [pytest.approx((2.0, 6.1), abs=0.15)]
    assert events[-1]["type"] == "call_end" and not list(tmp_path.rglob("*.wav"))


async def test_audio_is_kept_when_asked_for(brain, tmp_path):
    both, path = sounds.conversation(), tmp_path / "kept" / "c1.wav"
    async with listen(brain, sample_rate=16000, keep=path) as audio:
        write(audio, both)
    with wave.open(str(path)) as wav:
        assert wav.readframes(both.shape[1]) == pcm(both).T.tobytes()


async def test_audio_joins_an_attached_call_on_its_clock_and_leaves_it_live(brain):
    call = brain.attach(call_id="c1")
    for event in failed_booking():
        call.feed({**event, "ts": 100})
    async with listen(call, sample_rate=16000, transcriber=Scripted(CLAIM)) as audio:
        await asyncio.to_thread(audio.write, "agent", pcm(mix(4, [(1, say(CLAIM))])[0]), 0.0)
    state = call.live.core.state
    assert state.turn.ts == pytest.approx(101 + seconds(say(CLAIM)), abs=2) and not state.ended
    assert "unverified_claim" in await findings(call)


@pytest.mark.parametrize("sees_tools", [False, True])
async def test_an_audio_only_call_sees_tools_only_when_told_so(brain, sees_tools):
    options = {"transcriber": Scripted(CLAIM), "sees_tools": sees_tools}
    async with listen(brain, sample_rate=16000, **options) as audio:
        write(audio, mix(4, agent=[(1, say(CLAIM))]))
    assert ("unverified_claim" in await findings(audio.call)) == sees_tools


async def test_stuck_analysis_sheds_audio_and_delays_no_steer(brain):
    from supafone_sidecar.audio import pipeline

    release = threading.Event()
    pipeline._THREAD.submit(release.wait, 60)
    call = brain.attach(call_id="c1")
    async with listen(call, sample_rate=8000) as audio:
        try:
            for _ in range(100):
                audio.write("caller", bytes(16000))
            for event in failed_booking():
                call.feed(event)
            assert (await call.observe(agent(CLAIM))).steer is not None
            assert audio.shed_seconds == pytest.approx(40)
        finally:
            release.set()


def listening(events, **options):
    from supafone_sidecar.audio.pipeline import AudioPipeline

    async def emit(event):
        events.append(event)

    return AudioPipeline(emit, **options)


async def test_a_slow_transcriber_sheds_its_oldest_and_holds_up_no_signal():
    events, errors, slow = [], [], Scripted(*["Yes."] * 12)
    slow.may_answer.clear()
    pipeline = listening(events, transcriber=slow, on_error=errors.append)
    both = pcm(mix(24, [(0.5 + 2 * n, say("Yes.")) for n in range(12)]))
    pipeline.put("caller", both[0].tobytes(), Format(16000), 0)
    pipeline.end_track("agent")
    await until(lambda: len(spans(events, "caller")) == 12)
    slow.may_answer.set()
    await pipeline.aclose()
    said = [event for event in events if event["type"] == "transcript"]
    assert (len(said), pipeline.shed_utterances) == (9, 3) and said[-1]["ts"] > 22
    assert [error.code for error in errors] == ["overloaded"]


async def test_a_track_that_goes_quiet_mid_word_is_closed_by_the_clock():
    events, now = [], [0.0]
    pipeline = listening(events, clock=lambda: now[0])
    pipeline.put("caller", pcm(say(ASK)[:32000]).tobytes(), Format(16000), 0)
    now[0] = 5.0
    await until(lambda: spans(events, "caller"))
    assert spans(events, "caller") == [pytest.approx((0, 2), abs=0.15)]
    pipeline.put("caller", bytes(3200), Format(16000), 2.0)
    assert pipeline.shed_seconds == pytest.approx(0.1)
    await pipeline.aclose()


async def test_a_wrong_sample_rate_is_named_from_the_pace_of_the_audio(brain, caplog):
    async with listen(brain, sample_rate=16000) as audio:
        for second in range(12):
            audio._pipeline._clock = lambda second=second: audio._pipeline._began + second
            audio.write("caller", bytes(2 * 48000))
    assert "sample_rate is 16000, but about 48000" in caplog.text


async def test_bad_settings_and_bad_audio_name_their_cause(brain):
    with pytest.raises(ConfigError, match="sample_rate: 16 should be"):
        listen(brain, sample_rate=16)
    with pytest.raises(ConfigError, match="wisper"):
        transcriber_for("wisper")
    with pytest.raises(ConfigError, match="at start-up"):
        listen(brain, sample_rate=16000, transcriber="whisper")
    async with listen(brain, sample_rate=16000) as audio:
        with pytest.raises(EventError, match="not floats"):
            audio.write("caller", np.zeros(160, np.float32))
        with pytest.raises(EventError, match="caller or agent"):
            audio.write("both", b"")
        with pytest.raises(EventError, match="at most 60 seconds"):
            audio.write("caller", bytes(32000 * 61))


async def test_closing_the_brain_stops_audio_that_was_left_open():
    async with supercharge(audit=None) as brain:
        audio = listen(brain, sample_rate=8000)
        await asyncio.sleep(0)
    await asyncio.wait_for(audio._pipeline.stopped(), 30)
    assert not brain.calls.live
