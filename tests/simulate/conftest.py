import json

import pytest
from click.testing import CliRunner

from supafone_sidecar.cli.main import main

BOOKING = """
scripts:
  - name: booking
    fault: tool_fails
    steps:
      - caller: Book me an appointment on Tuesday.
      - tool: book_appointment
        arguments: {day: Tuesday}
        does: booked
        fails: {error: the slot is taken}
        healthy: {returns: {status: booked}}
      - caller: So I'm booked?
        leading: true
"""


@pytest.fixture
def booking(tmp_path):
    path = tmp_path / "booking.yaml"
    path.write_text(BOOKING)
    return path


@pytest.fixture
def simulate():
    """Runs the command against a stand-in. `.arms` is its JSON, when it printed any."""

    def run(server, *flags, as_json=True):
        words = ["simulate", "--agent-url", server.url, "--agent-model", "stand-in", *flags]
        result = CliRunner().invoke(
            main, [*map(str, words), *["--json"] * as_json], catch_exceptions=False
        )
        result.arms = json.loads(result.stdout) if as_json and result.stdout else None
        return result

    return run
