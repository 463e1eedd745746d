"""The parts that the caller reflexes share."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supafone_sidecar.core.render import leaks
from supafone_sidecar.reflexes.callers.hearing import PHRASES
from supafone_sidecar.reflexes.callers.model import WEIGHT_UNIT, Model, features
from supafone_sidecar.reflexes.callers.pattern import Choice, Pattern
from supafone_sidecar.reflexes.callers.wording import WORDING
from supafone_sidecar.reflexes.callers.words import in_passages, split
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.directive import Directive
from tests.support.calls import Played, agent, caller


def test_typed_and_recognised_text_give_the_same_words():
    assert split("I do not know, um, J’AI déjà… He is!").words == (
        split("i don't know j'ai deja he's").words
    )
    assert split("J’ai déjà").words == ["j", "ai", "deja"]


def test_passages_cover_every_neighbouring_dozen_words():
    words = [f"w{number}" for number in range(500)]
    passages = [" ".join(each.words) + " " for each in in_passages(split(" ".join(words)))]
    for start in range(len(words) - 11):
        assert any(" ".join(words[start : start + 12]) + " " in each for each in passages)


@pytest.mark.parametrize(
    ("source", "text", "spans"),
    [
        ("a ~2 b", "a x y b", [(0, 4)]),
        ("a ~2 b", "a x y z b", []),
        ("a ~2 b", "a not b", []),
        ("a ~2 b", "a. b", []),
        ("a b? c|d_e", "x a d e", [(1, 4)]),
        ("^ a $", "x, a. y", [(1, 2)]),
        ("^ a $", "x a", []),
    ],
)
def test_the_pattern_syntax(source, text, spans):
    items = (item.removesuffix("?") for item in source.split())
    pattern = Pattern(source, {item: Choice(item.split("|"), {}) for item in items})
    assert list(pattern.spans(split(text))) == spans


def test_every_word_of_every_phrase_can_come_out_of_a_turn():
    phrases = {
        tuple(phrase)
        for pattern, cue in PHRASES.entries
        for each in (pattern, *(p for guard in cue.guards for p in guard.patterns))
        for phrase in each.phrases()
    }
    assert len(phrases) > 1000
    assert [phrase for phrase in phrases if tuple(split(" ".join(phrase)).words) != phrase] == []


@given(st.lists(st.tuples(st.integers(-900, 900), st.integers(-900, 900)), min_size=3, max_size=3))
def test_packed_weights_score_each_head_as_if_alone(rows):
    bias, first, second = rows
    heads = {
        name: {"bias": bias[n], "weights": {"a": first[n], "a b": second[n], "z": 500}}
        for n, name in enumerate(("x", "y"))
    }
    assert {"a", "a b"} <= features(["a", "b"])
    assert Model(heads).log_odds(["a", "b"]) == {
        name: (bias[n] + first[n] + second[n]) * WEIGHT_UNIT for n, name in enumerate(heads)
    }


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


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from([caller, agent]), TEXTS), max_size=5))
def test_any_talk_is_read_without_a_fault_and_the_same_way_twice(turns):
    events = [speak(text) for speak, text in turns]
    assert Played().play(*events) == Played().play(*events)
