import shutil
import subprocess
import sys

import pytest

from supafone_sidecar import ConfigError
from supafone_sidecar.nlu.encoder import BUNDLED, Encoder, shared_encoder
from supafone_sidecar.nlu.labels import HEADS, MANY_APPLY


def test_the_bundled_folder_is_at_most_40_mb():
    assert 0 < sum(path.stat().st_size for path in BUNDLED.rglob("*")) <= 40_000_000


def test_a_folder_that_is_not_there_is_a_config_error_that_names_it(monkeypatch, tmp_path):
    monkeypatch.setenv("SUPAFONE_ENCODER", str(tmp_path / "elsewhere"))
    # A process loads its encoder once, and this one already has.
    program = "from supafone_sidecar.nlu.encoder import shared_encoder; shared_encoder()"
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert f"ConfigError: the encoder in {tmp_path / 'elsewhere'} cannot be loaded" in ended.stderr


@pytest.mark.parametrize("damaged", ["encoder.onnx", "tokenizer.json", "backing.npz"])
def test_a_damaged_file_is_a_config_error(damaged, tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "model", ignore=shutil.ignore_patterns(damaged))
    (folder / damaged).write_text("not a model")
    with pytest.raises(ConfigError, match="cannot be loaded"):
        Encoder(folder)


@pytest.mark.parametrize("text", ["", "Hello.", "予約 😀", "word " * 5000], ids=len)
def test_every_head_gives_probabilities_for_any_text(text):
    encoded = shared_encoder().encode(text)
    for name in HEADS:
        scores = encoded.head(name).values()
        assert all(0 <= score <= 1 for score in scores)
        assert name in MANY_APPLY or sum(scores) == pytest.approx(1, abs=0.001)


def test_a_text_is_known_once_it_has_been_encoded():
    encoder, text = shared_encoder(), "A sentence that only this test says."
    assert encoder.known(text) is None
    assert encoder.encode(text) is encoder.known(text)


def test_the_same_question_is_closer_than_another_in_any_language():
    asked, *same, other = map(
        shared_encoder().encode,
        [
            "What is your date of birth?",
            "Can I have your date of birth?",
            "¿Cuál es su fecha de nacimiento?",
            "Which card would you like to pay with?",
        ],
    )
    assert min(map(asked.likeness, same)) > asked.likeness(other)
