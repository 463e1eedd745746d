import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.audio import sounds
from tests.audio.sounds import ANSWER, ASK, RAMBLE, mix, music, noise, pcm, say, seconds, spans


def heard(both, rate=8000, piece=None):
    from supafone_sidecar.audio.analyser import Analyser

    analyser, samples = Analyser(wide=rate == 16000), pcm(both, rate)
    piece = piece or samples.shape[1]
    pieces = (samples[:, at : at + piece] for at in range(0, samples.shape[1], piece))
    return [event for each in pieces for event in analyser.hear(each)] + analyser.finish()


def near(*expected, within=0.15):
    return [pytest.approx(span, abs=within) for span in expected]


@pytest.mark.parametrize("rate", [8000, 16000])
@pytest.mark.parametrize("line_noise", [0, 0.01])
def test_who_speaks_when_and_how_long_the_answer_took(rate, line_noise):
    events = heard(sounds.conversation() + noise(10, line_noise), rate)
    asked = 0.5 + seconds(say(ASK))
    assert spans(events, "caller") == near((0.5, asked))
    assert spans(events, "agent") == near((5.2, 5.2 + seconds(say(ANSWER, "en-us+f3"))))
    delays = [event["response_delay"] for event in events if "response_delay" in event]
    assert delays == near(5.2 - asked, within=0.2)


@settings(max_examples=8)
@given(st.integers(80, 30_000))
def test_the_size_of_the_pieces_changes_nothing(piece):
    assert heard(sounds.cutting_in(), piece=piece) == heard(sounds.cutting_in())


NOT_SPEECH = {
    "white noise": lambda: noise(12, 0.05),
    "pink noise": lambda: noise(12, 0.05, 0.5),
    "rumble": lambda: noise(12, 0.1, 1),
    "crackle": lambda: sounds.crackle(12),
    "mains hum": lambda: sounds.tones(12, 60, 120, 180, 300),
    "ringing": lambda: sounds.ringing(12),
    "a key press": lambda: sounds.tones(0.25, 697, 1209),
    "a constant offset": lambda: np.full(5 * sounds.RATE, 0.2),
    "mm-hm": sounds.mm_hm,
}


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_sound_that_is_not_speech_makes_no_event(name):
    assert heard(mix(14, [(1, NOT_SPEECH[name]())])) == []


@pytest.mark.parametrize("style", [(0.4, 3, 0), (0.6, 0, 0), (0.3, 3, 0.1), (0.18, 8, 0.05)])
def test_hold_music_is_told_from_speech(style):
    events = heard(mix(20, agent=[(1, music(15, 1, *style))]))
    assert spans(events, "agent") == []
    assert spans(events, "agent", music=True) == near((2, 16), within=2)


def test_speech_is_found_on_both_sides_of_music_with_no_gap():
    back = 1 + seconds(say(ASK)) + 10
    events = heard(mix(21, agent=[(1, np.concatenate([say(ASK), music(10), say(ANSWER)]))]))
    expected = (1, back - 10), (back, back + seconds(say(ANSWER)))
    assert spans(events, "agent") == near(*expected, within=0.8)


def test_a_word_is_a_turn_in_silence_but_not_under_the_other_speaker():
    events = heard(mix(9, [(2, say("Okay.")), (7, say("Okay."))], [(0.5, say(RAMBLE))]))
    assert spans(events, "caller") == near((7, 7 + seconds(say("Okay."))))


def test_the_agents_echo_on_the_callers_line_is_not_the_caller():
    events = heard(mix(7, [(0.62, 0.04 * say(RAMBLE))], [(0.5, say(RAMBLE))]))
    assert (spans(events, "caller"), len(spans(events, "agent"))) == ([], 1)


def test_a_raised_voice_is_measured_against_the_callers_own_start():
    calm = say(ASK, gain=0.2)
    turns = [calm, say(ANSWER, gain=0.2), 3 * calm, say(ASK, pitch=95, gain=0.2)]
    events = heard(mix(24, [(0.5 + 6 * n, turn) for n, turn in enumerate(turns)]))
    first, same, louder, higher = (event for event in events if not event["speaking"])
    assert "loudness_rise_db" not in first
    assert abs(same["loudness_rise_db"]) < 3 and abs(same["pitch_rise_semitones"]) < 1
    assert louder["loudness_rise_db"] == pytest.approx(9.5, abs=1.5)
    assert abs(louder["pitch_rise_semitones"]) < 1
    assert higher["pitch_rise_semitones"] > 3


def test_one_packet_in_ten_lost_leaves_the_turns_and_the_music_as_they_were():
    both = mix(16, [(0.5, say(ASK))], [(5, music(10))])
    kept = np.repeat(np.random.default_rng(0).random((2, 800)) > 0.1, 320, axis=1)
    events = heard(both * kept)
    assert spans(events, "caller") == near((0.5, 0.5 + seconds(say(ASK))))
    assert spans(events, "agent") == []


def test_speech_that_the_audio_cuts_short_is_closed():
    assert spans(heard(mix(2.5, [(0.5, say(ASK))])), "caller") == near((0.5, 2.5))


def test_a_long_speech_reaches_the_transcriber_in_pieces_with_nothing_left_out():
    from supafone_sidecar.audio.analyser import Analyser

    speech, analyser = pcm(mix(32, [(0.4, np.tile(say(RAMBLE), 6))])), Analyser(cuts=True)
    pieces = [it.pcm for it in analyser.hear(speech) + analyser.finish() if isinstance(it, tuple)]
    assert len(pieces) > 1 and max(map(len, pieces)) <= 30 * 32000
    assert speech[0, 6400 : 6400 + 6 * len(say(RAMBLE))].tobytes() in b"".join(pieces)


def test_mulaw_decodes_as_ffmpeg_encodes_it():
    from supafone_sidecar.audio.track import MULAW

    decoded = MULAW[np.frombuffer(sounds.mulaw(say(ASK)), np.uint8)].astype(int)
    original = pcm(say(ASK), 8000).astype(int)
    assert np.all(np.abs(decoded - original) <= 8 + np.abs(original) / 16)
