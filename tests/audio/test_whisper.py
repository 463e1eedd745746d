"""Downloads a model, so it runs only with SUPAFONE_TEST_WHISPER=1."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    not os.environ.get("SUPAFONE_TEST_WHISPER"), reason="SUPAFONE_TEST_WHISPER is not set"
)


def test_a_claim_spoken_over_webrtc_and_heard_by_whisper_is_corrected_on_the_channel():
    example = Path(__file__).parents[2] / "examples" / "audio_webrtc.py"
    printed = subprocess.check_output([sys.executable, example], text=True, timeout=400)
    heard, _, steer = printed.partition("steer [unverified_claim]")
    assert "booked" in heard.partition("agent:")[2].lower() and steer.strip()


def test_a_model_that_cannot_be_loaded_is_named(tmp_path):
    from supafone_sidecar.audio import transcriber_for
    from supafone_sidecar.schema.errors import ConfigError

    with pytest.raises(ConfigError, match="cannot load"):
        transcriber_for(f"whisper:{tmp_path}")
