"""Each example runs with no key, and shows what it says it shows."""

import runpy
from pathlib import Path

import pytest

from supafone_adapters.wire import link
from supafone_sidecar.core.render import HEADER

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("openai_realtime_connection", [f"steer:  {HEADER}", "then:   response.create"]),
        ("gemini_live_socket", [f'"supervisor_note": "{HEADER}']),
        ("sideband_call", ["connections: 2", f"steer: {HEADER}"]),
        ("vapi_webhooks", [f'"supervisor_note":"{HEADER}', "'triggerResponseEnabled': False"]),
    ],
)
def test_the_example_runs(name, shown, capsys, monkeypatch):
    monkeypatch.setattr(link, "VERDICT_SECONDS", 30)
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert [words for words in shown if words not in printed] == []


def test_a_result_sent_while_the_encoder_loads_still_gets_its_steer_first(capsys, monkeypatch):
    monkeypatch.setattr(link, "VERDICT_SECONDS", 0)
    monkeypatch.setattr(link, "is_warm", lambda: False)
    runpy.run_path(str(EXAMPLES / "openai_realtime_connection.py"), run_name="__main__")
    assert "then:   response.create" in capsys.readouterr().out
