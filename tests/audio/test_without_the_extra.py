import subprocess
import sys

import pytest
from click.testing import CliRunner

from supafone_sidecar.audio import extras, transcriber_for
from supafone_sidecar.cli.main import main
from supafone_sidecar.schema.errors import ConfigError
from tests.support.serving import served


@pytest.fixture
def bare(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)


async def test_the_route_answers_with_the_install_command(bare):
    async with served() as server:
        reply = await server.http.post("/v1/audio/offer", json={"sdp": ""})
    assert reply.status_code == 400 and "[audio]" in reply.json()["message"]


def test_replay_and_whisper_give_the_install_command(bare, tmp_path):
    (tmp_path / "call").write_bytes(b"RIFF\0\0\0\0WAVEfmt ")
    result = CliRunner().invoke(main, ["replay", str(tmp_path / "call")])
    assert result.exit_code and "[audio]" in result.stderr
    with pytest.raises(ConfigError, match=r"pip install .*\[whisper\]"):
        transcriber_for("whisper")


def test_serving_and_replaying_import_no_audio_library():
    code = (
        "import sys, supafone_sidecar.cli.serve, supafone_sidecar.cli.replay;"
        "print(*{'av', 'aiortc', 'webrtcvad', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], timeout=120).strip() == b""
