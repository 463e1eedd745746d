"""How well recorded speech is told from recorded hold music.

    python benchmarks/audio_accuracy.py --speech FOLDER... --music FOLDER

Each folder holds mono 16-bit WAV files at 8 kHz, as Asterisk's sound packages do.
"""

import argparse
import wave
from collections import Counter
from pathlib import Path

import numpy as np

from supafone_sidecar.audio.analyser import Analyser
from supafone_sidecar.audio.pcm import RATE

# Asterisk's prompts include these, which are not speech.
NOT_SPEECH = ("beep", "tone", "monkeys")


def heard(path: Path) -> tuple[float, list[float], list[float]]:
    """How long the file sounds, and the lengths of what was taken for speech and for music."""
    with wave.open(str(path)) as wav:
        if (wav.getnchannels(), wav.getsampwidth(), wav.getframerate()) != (1, 2, RATE):
            raise SystemExit(f"{path} is not mono 16-bit audio at 8 kHz")
        samples = np.pad(np.frombuffer(wav.readframes(wav.getnframes()), "<i2"), RATE)
    analyser, sounding = Analyser(), np.flatnonzero(np.abs(samples) > 600)
    events = analyser.hear(np.stack([samples, 0 * samples])) + analyser.finish()
    stops = [event for event in events if isinstance(event, dict) and not event["speaking"]]
    speech = [stop["seconds"] for stop in stops if "music" not in stop]
    music = [stop["seconds"] for stop in stops if "music" in stop]
    return (np.ptp(sounding) / RATE if len(sounding) else 0.0), speech, music


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, nargs="+", required=True)
    parser.add_argument("--music", type=Path, required=True)
    arguments = parser.parse_args()
    for folder in arguments.speech:
        files, found = Counter[str](), Counter[str]()
        for path in folder.rglob("*.wav"):
            seconds, speech, _ = heard(path)
            if seconds and not any(word in path.name for word in NOT_SPEECH):
                kind = "over a second" if seconds > 1 else "up to a second"
                files[kind] += 1
                found[kind] += bool(speech)
        for kind in sorted(files):
            print(f"{folder.name}, {kind}: speech heard in {found[kind]} of {files[kind]} files")
    for path in sorted(arguments.music.glob("*.wav")):
        seconds, speech, music = heard(path)
        print(f"{path.stem}: of {seconds:.0f} s, {sum(music):.0f} music, {sum(speech):.1f} speech")


if __name__ == "__main__":
    main()
