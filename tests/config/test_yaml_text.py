import pytest

from supafone_sidecar.config.loading import load_settings, read_settings
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.errors import ConfigError


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "settings.yaml").write_text(text, encoding="utf-8")
        return path

    return save


def test_times_codes_and_dates_stay_as_typed(saved):
    text = "at: 15:30\nzip: 01234\nday: 2026-03-01\nshare: .5\ncount: 12  #1 is too few\n"
    assert read_settings(saved(text)) == {
        "at": "15:30",
        "zip": "01234",
        "day": "2026-03-01",
        "share": 0.5,
        "count": 12,
    }


def test_a_switch_may_be_a_word_and_indented_with_no_break_spaces(saved):
    contract = load_settings(
        DirectiveContract, saved("reflexes:\n\xa0\xa0loop: off\n\xa0\xa0dead_air: yes\n")
    )
    assert not contract.reflex("loop").enabled and contract.reflex("dead_air").enabled


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("operator_guardrails: [One.]\noperator_guardrails: [Two.]", "given twice"),
        ("operator_guardrails:\n  - Never offer plan #2 to a new caller", "begins a comment"),
        ("tactical_directive:\n  {instructions: Be brief, and kind}", "a comma ends a value"),
    ],
)
def test_what_would_lose_part_of_a_rule_is_refused_with_its_line(saved, lines, cause):
    with pytest.raises(ConfigError, match=f"line 2: .*{cause}"):
        load_settings(DirectiveContract, saved(lines))
