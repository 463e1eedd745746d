"""The parts that the caller reflexes share."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supafone_sidecar.core.render import leaks
from supafone_sidecar.nlu.language.words import split
from supafone_sidecar.reflexes.callers.wording import WORDING
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.directive import Directive
from tests.support.calls import Played, agent, caller


def test_typed_and_recognised_text_give_the_same_words():
    assert split("I don’t know, um, J’AI déjà…") == ["i", "dont", "know", "j", "ai", "deja"]


@pytest.mark.parametrize("words", [each for kinds in WORDING.values() for each in kinds.values()])
def test_every_steer_fits_the_default_contract_whole(words):
    contract = DirectiveContract()
    tactical = words["tactical"].format(language="Haitian Creole")
    assert len(tactical) <= contract.tactical_directive.max_chars
    assert len(words.get("empathy", "")) <= contract.empathy_directive.max_chars
    assert all(
        len(rule) <= contract.guardrails.item_max_chars for rule in words.get("guardrails", ())
    )
    # An agent that does as it is told must not be taken for one that read the note aloud.
    obeying = "Please get everyone outside and ring your local emergency number now."
    assert not leaks(obeying, Directive(tactical_directive=tactical))


WORDS = "no not i can't speak spanish 中文 human stop calling me , . : < \n é ß İ 7 _ ' 😀".split(
    " "
)
TEXTS = st.one_of(st.text(max_size=40), st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join))


@settings(max_examples=50)
@given(st.lists(st.tuples(st.sampled_from([caller, agent]), TEXTS), max_size=5))
def test_any_talk_is_read_without_a_fault_and_the_same_way_twice(turns):
    events = [speak(text) for speak, text in turns]
    assert Played().play(*events) == Played().play(*events)
