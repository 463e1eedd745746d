"""The cost of `observe()`, beside supafone-labs 0.8.0 in the same run.

python -m benchmarks.observe --peer-python PATH [--calls-file FILE]

Each side runs in its own environment and its own process, on the same events. No call
comes twice. The time is by the clock, so it includes the encoder's thread.
"""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.dialogue import dialogues, long_call

WORKER = Path(__file__).with_name("observe_worker.py")
ROUNDS = 3


def measure(python: str, side: str, job: str, calls: list[list[dict[str, object]]]) -> float:
    done = subprocess.run(
        [python, "-I", WORKER, side, job],
        input=json.dumps(calls),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return float(done.stdout.split()[-1])


def main(options: argparse.Namespace) -> None:
    source = dialogues(options.calls_file)
    sides = {"ours": sys.executable, "peer": options.peer_python}

    def calls(count: int, length: int, partials: bool) -> list[list[dict[str, object]]]:
        """One more than `count`, to warm up with."""
        return [
            long_call(source, number * length // 8, length, partials) for number in range(count + 1)
        ]

    jobs = {
        "mean microseconds at 200 events, finals only": ("time", calls(10, 250, False)),
        "mean microseconds at 200 events, with partials": ("time", calls(10, 250, True)),
        "mean microseconds at 2,000 events, with partials": ("time", calls(4, 2050, True)),
        "KiB a call at 200 events, finals only": ("memory", calls(30, 200, False)),
        "model calls per 100 events, with partials": ("model", calls(5, 200, True)),
    }
    for name, (job, events) in jobs.items():
        # The peer takes half a minute over one long call, so it gets one, once.
        is_long = len(events[0]) > 1000
        runs: dict[str, list[float]] = {side: [] for side in sides}
        for _ in range(ROUNDS if job == "time" else 1):
            for side, python in sides.items():
                if not (is_long and side == "peer" and runs[side]):
                    given = events[:2] if is_long and side == "peer" else events
                    runs[side].append(measure(python, side, job, given))
        ours, peer = (statistics.median(runs[side]) for side in sides)
        print(f"{name}: ours {ours:,.1f}, peer {peer:,.1f}, ratio {peer / ours:.1f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", required=True, help="A Python with supafone-labs 0.8.0.")
    parser.add_argument("--calls-file", type=Path, help="Labelled calls. Default: the demo's.")
    main(parser.parse_args())
