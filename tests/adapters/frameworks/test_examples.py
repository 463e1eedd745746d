"""The examples run in this process, since importing a framework again takes seconds each time."""

import os
import runpy
import sys
from pathlib import Path

import pytest

from supafone_sidecar.core.render import HEADER
from tests.support.needs import needs

ROOT = Path(__file__).parents[3]


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a script as `python SCRIPT` would, with no key. `no_network` watches the sockets."""
    for name in [name for name in os.environ if name.upper().endswith("KEY")]:
        monkeypatch.delenv(name)

    def run_script(script, *arguments):
        monkeypatch.setattr(sys, "argv", [script, *arguments])
        monkeypatch.syspath_prepend((ROOT / script).parent)
        runpy.run_path(str(ROOT / script), run_name="__main__")
        return capsys.readouterr().out

    return run_script


@pytest.mark.parametrize(
    ("example", "module"),
    [
        ("livekit_agent", "livekit.agents"),
        ("pipecat_pipeline", "pipecat"),
        ("openai_agents_realtime", "agents"),
        ("own_loop", "supafone_sidecar"),
    ],
)
def test_an_example_runs_with_no_key_and_no_network(run, example, module):
    needs(module)
    steer, agent = run(f"examples/{example}.py").splitlines()

    assert steer.startswith(f"steer: {HEADER}")
    assert agent.startswith("agent: ")
    assert "all booked" not in agent


def test_the_benchmark_of_the_hold_runs(run):
    assert "of one token's time" in run("benchmarks/speech_hold.py", "--rounds", "1")
