"""Each example runs with no key, and shows what it says it shows."""

import runpy
from pathlib import Path

import pytest

from supafone_adapters.wire import link
from supafone_sidecar.core.render import HEADER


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
    monkeypatch.setattr(link, "HOLD_SECONDS", 30)
    runpy.run_path(str(Path(__file__).parents[3] / f"examples/{name}.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert [words for words in shown if words not in printed] == []
