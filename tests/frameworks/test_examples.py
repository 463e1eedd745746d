import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.needs import needs

ROOT = Path(__file__).parents[2]

# Runs a script as `python SCRIPT` would, and ends it at any reach beyond loopback.
OFFLINE = """
import os, runpy, sys

def check(event, args):
    if event == "socket.getaddrinfo" or event == "socket.connect" and isinstance(args[1], tuple):
        host = args[0] if event == "socket.getaddrinfo" else args[1][0]
        if host not in ("127.0.0.1", None):
            print("reached for", host, file=sys.stderr, flush=True)
            os._exit(3)

sys.addaudithook(check)
sys.argv.pop(0)
sys.path[0] = os.path.dirname(sys.argv[0])
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def run(script, *arguments):
    kept = {key: it for key, it in os.environ.items() if not key.upper().endswith(("KEY", "PROXY"))}
    command = [sys.executable, "-c", OFFLINE, str(ROOT / script), *arguments]
    done = subprocess.run(command, env=kept, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("example", "module"),
    [
        ("livekit_agent", "livekit.agents"),
        ("pipecat_pipeline", "pipecat"),
        ("openai_agents_realtime", "agents"),
        ("own_loop", "supafone_sidecar"),
    ],
)
def test_an_example_runs_with_no_key_and_no_network(example, module):
    needs(module)
    steer, agent = run(f"examples/{example}.py").splitlines()

    assert steer.startswith("steer: Supervisor note")
    assert agent.startswith("agent: ")
    assert "all booked" not in agent


def test_the_benchmark_of_the_hold_runs():
    assert "of one token's time" in run("benchmarks/speech_hold.py", "--rounds", "1")
