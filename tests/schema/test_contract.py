import pytest

from supafone_sidecar import ConfigError, DirectiveContract
from supafone_sidecar.config.loading import load_settings

SAME_CONTRACT = {
    "c.json": '{"empathyDirective": {"maxChars": 120}, "confidenceThreshold": 0.8}',
    "c.yaml": "empathy_directive:\r\n  max_chars: 120\r\nconfidence_threshold: 0.8\r\n",
    "c.toml": "confidenceThreshold = 0.8\n[empathy_directive]\nmax_chars = 120\n",
}


@pytest.mark.parametrize("name", SAME_CONTRACT)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_format_and_spelling_loads_alike(tmp_path, name, encoding):
    (tmp_path / name).write_bytes(SAME_CONTRACT[name].encode(encoding))
    expected = DirectiveContract(empathy_directive={"max_chars": 120}, confidence_threshold=0.8)
    assert load_settings(DirectiveContract, tmp_path / name) == expected


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"confidence_treshold": 0.8}, "did you mean 'confidence_threshold'"),
        ({"guardrails": {"maxItem": 2}}, "did you mean 'max_items'"),
        ({"confidence_threshold": float("nan")}, "confidence_threshold"),
        ({"confidence_threshold": True}, "confidence_threshold"),
        ({"confidence_threshold": 80}, "confidence_threshold"),
        ({"cooldown_seconds": -1}, "cooldown_seconds"),
        ({"allowed_kinds": ["emphaty"]}, "allowed_kinds"),
        ({"language_mode": "fixed"}, "fixed_language"),
        ({"cooldownSeconds": 1, "cooldown_seconds": 2}, "given twice"),
    ],
)
def test_a_mistake_is_named(given, named):
    with pytest.raises(ConfigError, match=named):
        load_settings(DirectiveContract, given)


def test_a_broken_file_names_its_line(tmp_path):
    (tmp_path / "c.yaml").write_text("cooldown_seconds: 3\nguardrails: [\n")
    with pytest.raises(ConfigError, match=r"c\.yaml.*line 3"):
        load_settings(DirectiveContract, tmp_path / "c.yaml")
