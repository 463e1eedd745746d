import os
import signal
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from supafone_sidecar import warm_up

pytest_plugins = ["tests.support.stores"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


def pytest_configure():
    """A shell's background job ignores these signals, and so would the servers that tests stop."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)


def pytest_terminal_summary(terminalreporter):
    """Each reason for skipping once, where pytest would repeat it for every test."""
    reasons = Counter(each.longrepr[2] for each in terminalreporter.stats.get("skipped", ()))
    for reason, count in sorted(reasons.items()):
        terminalreporter.line(f"{reason} ({count})")


@pytest.fixture(autouse=True, scope="session")
def warm():
    """Or whichever test came first would wait for the encoder to load."""
    warm_up()


@pytest.fixture(autouse=True, scope="session")
def undated_calls():
    """Or the dates in a test's call would be judged by the day on which the test is run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("supafone_sidecar.live.calls.call.start_time", lambda started: None)
        yield


@pytest.fixture(autouse=True)
def private_environment(monkeypatch, tmp_path):
    """No test sees the developer's settings or touches their audit file."""
    for name in list(os.environ):
        if name.startswith("SUPAFONE_") and not name.startswith("SUPAFONE_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SUPAFONE_DATA_DIR", str(tmp_path / "supafone-data"))
    monkeypatch.setenv("SUPAFONE_FENCE_KEY", "a key for tests")
    # A busy machine must not pass for a store that is down.
    for deadline in ("_LOOKUP_SECONDS", "_BLOCKING_SECONDS"):
        monkeypatch.setattr(f"supafone_sidecar.live.history.reading.{deadline}", 60)
