import json
import re

import numpy as np
import pytest
from click.testing import CliRunner

from supafone_sidecar.cli.main import main
from supafone_sidecar.core.transcript import Turn
from tests.audio import sounds
from tests.audio.endpoint import transcription_endpoint
from tests.audio.sounds import ANSWER, ASK, CLAIM, RAMBLE, encoded, mix, say, seconds
from tests.support.calls import caller, tool_call, tool_result


@pytest.fixture
def replay(tmp_path):
    def run(audio, *flags, events=None):
        path = tmp_path / "call.recording"
        path.write_bytes(audio if isinstance(audio, bytes) else encoded(audio))
        if events is not None:
            (tmp_path / "tools.jsonl").write_text("\n".join(map(json.dumps, events)))
            flags += ("--events", str(tmp_path / "tools.jsonl"))
        return CliRunner().invoke(main, ["replay", str(path), *flags], catch_exceptions=False)

    return run


def raised(result):
    assert result.exit_code == 0, result.output
    records = map(json.loads, result.stdout.splitlines())
    return [(name, it["ts"]) for it in records if it["alert"] for name in it["findings"]]


def names(result):
    return [name for name, _ in raised(result)]


def test_a_healthy_recording_shows_who_spoke_and_raises_nothing(replay):
    result = replay(sounds.conversation())
    assert "answers after 1.0 s" in result.stdout and "steers: 0" in result.stderr


@pytest.mark.parametrize(
    "form",
    [
        ("wav", "pcm_s16le", 44100),
        ("wav", "pcm_mulaw", 8000),
        ("wav", "pcm_f32le", 22050),
        ("wav", "pcm_u8", 11025),
        ("aiff", "pcm_s16be", 16000),
        ("flac", "flac", 16000),
        ("mp3", "libmp3lame", 32000),
        ("ogg", "libopus", 48000),
        ("webm", "libopus", 48000),
        ("mp4", "aac", 16000),
        ("adts", "aac", 16000),
        ("mpegts", "mp2", 32000),
    ],
    ids=str,
)
def test_every_format_is_known_by_its_content_and_gives_the_same_finding(replay, form):
    found = raised(replay(encoded(sounds.cutting_in(), *form), "--json"))
    assert found == [("talk_over", pytest.approx(0.5 + seconds(say(RAMBLE)), abs=0.3))]


def test_dead_air_comes_eight_seconds_after_the_caller_and_the_flag_swaps_the_channels(replay):
    waiting = mix(14, [(0.5, say(ASK))])
    expected = [("dead_air", pytest.approx(8.5 + seconds(say(ASK)), abs=0.15))]
    assert raised(replay(waiting, "--json")) == expected
    assert raised(replay(waiting[::-1], "--json")) == []
    assert raised(replay(waiting[::-1], "--json", "--swap-channels")) == expected


def test_line_noise_is_no_answer(replay):
    waiting = mix(14, [(0.5, say(ASK))], [(0, sounds.noise(14)), (4, sounds.crackle(9))])
    assert names(replay(waiting, "--json")) == ["dead_air"]


def test_noise_hold_music_and_mm_hm_raise_nothing(replay):
    callers = [(0.5, say(ASK)), (10, say(RAMBLE)), (28, sounds.mm_hm()), (33, sounds.mm_hm())]
    both = mix(45, callers, [(5, sounds.music(21)), (26.5, say(ANSWER, "en-us+f3"))])
    assert raised(replay(both + sounds.noise(45, 0.003), "--json")) == []


def test_a_raised_voice_tips_doubtful_words_into_caller_upset(replay, monkeypatch):
    # No wording is doubtful to every encoder.
    monkeypatch.setattr(Turn, "label", lambda _, name: 0.4 if name == "upset" else 0.0)

    def found(gain):
        callers = [(0.5, say(ASK, gain=0.2)), (10, say(RAMBLE, gain=gain))]
        both = mix(16, callers, [(5, say(ANSWER))])
        return names(replay(both, "--json", events=[caller(DOUBTFUL, ts=15.2)]))

    assert (found(0.2), found(0.7)) == ([], ["caller_upset"])


DOUBTFUL = "Why does this take so long?"
FAILED = [
    tool_call("book_appointment", ts=4.5),
    tool_result("book_appointment", {"error": "slot taken"}, ts=5),
]


def claiming():
    return mix(9, [(0.5, say(ASK))], [(6, say(CLAIM))])


def test_a_spoken_claim_is_checked_against_the_events_file(replay, monkeypatch):
    flags = "--json", "--transcriber", "openai:small"
    with transcription_endpoint(monkeypatch, ASK, CLAIM, ASK, CLAIM) as lengths:
        assert names(replay(claiming(), *flags, events=FAILED[::-1])) == [
            "tool_failed",
            "unverified_claim",
        ]
        # With no tools in sight, a claim proves nothing.
        assert names(replay(claiming(), *flags)) == []
    assert lengths[1] == pytest.approx(seconds(say(CLAIM)) + 0.4, abs=0.15)


def test_a_failed_transcription_loses_that_utterance_alone(replay, monkeypatch):
    with transcription_endpoint(monkeypatch, 500, CLAIM):
        result = replay(claiming(), "--transcriber", "openai:small")
    assert result.exit_code == 1 and "endpoint answered 500" in result.stderr
    assert CLAIM in result.stdout


def test_dated_events_count_from_their_call_start(replay):
    start = {"type": "call_start", "call_id": "x", "ts": "2026-03-01T10:00:00Z"}
    dated = [{**event, "call_id": "x", "ts": "2026-03-01T10:00:05Z"} for event in FAILED]
    assert raised(replay(claiming(), "--json", events=[start, *dated])) == [("tool_failed", 5)]
    assert "line 1: ts: give seconds into the recording" in replay(claiming(), events=dated).stderr


def with_rate(wav, rate):
    return wav[:24] + rate.to_bytes(4, "little") + wav[28:]


BAD = {
    "is mono": lambda: encoded(sounds.conversation()[:1]),
    "has 3 channels": lambda: encoded(np.tile(sounds.conversation()[:1], (3, 1))),
    "the same sound": lambda: encoded(np.tile(sounds.conversation().sum(axis=0), (2, 1))),
    "sample rate is 100 Hz": lambda: with_rate(encoded(sounds.conversation()), 100),
    "cannot be read": lambda: b"RIFF\x10\0\0\0WAVE" + bytes(range(256)) * 8,
    "holds no sound": lambda: encoded(sounds.conversation())[:78],
}


@pytest.mark.parametrize("cause", BAD)
def test_an_unusable_file_says_why_and_makes_no_call(replay, cause):
    result = replay(BAD[cause]())
    assert result.exit_code == 1 and cause in result.stderr and "calls: 0" in result.stderr


def test_a_file_cut_short_gives_what_it_holds(replay):
    assert names(replay(encoded(sounds.cutting_in())[:300_001], "--json")) == ["talk_over"]


def damaged(*form):
    """Spoiled at about 5 s of 20, well before the two talk at once."""
    caller, agent = sounds.cutting_in()
    data = encoded(mix(20, [(12, caller)], [(12, agent)]) + sounds.noise(20, 0.002), *form)
    at = len(data) // 5
    return data[:at] + b"\x55" * 3000 + data[at + 3000 :]


@pytest.mark.parametrize("form", [("flac", "flac"), ("mp4", "aac")])
def test_what_follows_damage_keeps_its_time(replay, form):
    (record,) = map(json.loads, replay(damaged(*form), "--json").stdout.splitlines())
    assert (record["findings"], record["ts"]) == (["talk_over"], pytest.approx(17.5, abs=0.3))


def test_damage_that_the_decoder_reports_is_an_error_with_its_time(replay):
    result = replay(damaged("mp4", "aac"))
    assert result.exit_code == 1 and re.search(r"damaged at [345]\.\d s", result.stderr)


def test_joined_files_of_two_sample_rates_are_one_call(replay):
    parts = encoded(mix(3), "adts", "aac", 32000), encoded(sounds.cutting_in(), "adts", "aac")
    assert names(replay(b"".join(parts), "--json")) == ["talk_over"]
