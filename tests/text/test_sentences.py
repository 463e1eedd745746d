import pytest
from hypothesis import given
from hypothesis import strategies as st

from supafone_sidecar.text.sentences import plain, sentences


def texts(text, is_whole=True):
    return [span.text for span in sentences(text, is_whole)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is booked. Anything else?", ["It is booked.", "Anything else?"]),
        ("Dr. Lee charges $4.50 a visit", ["Dr. Lee charges $4.50 a visit"]),
        ("Done:\n- **Seat** 22C\n2. `Meal`", ["Done:", "Seat 22C", "Meal"]),
        ("One\\nTwo", ["One", "Two"]),
        ('{"message": "You’re booked."}', ["You're booked."]),
        ("好的。已预订。", ["好的。", "已预订。"]),
        ("Hello.\n---\n***\n", ["Hello."]),
        ("", []),
    ],
)
def test_a_text_is_cut_into_sentences_without_markup(text, expected):
    assert texts(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Your table is booked", []),
        ("Your table is booked.", ["Your table is booked."]),
        ("**Booked!** And your", ["Booked!"]),
        ("That comes to 4.", []),
    ],
)
def test_of_a_text_still_arriving_only_ended_sentences_are_given(text, expected):
    assert texts(text, is_whole=False) == expected


@given(
    st.lists(st.sampled_from(["Hi", "Dr", "4", ".", "?", " ", "\n", "*", "-", "é"])).map("".join)
)
def test_spans_are_in_order_and_point_at_their_own_words(text):
    end = 0
    for span in sentences(text):
        assert end <= span.start < span.end <= len(text)
        assert plain(text[span.start : span.end]) == span.text
        end = span.end
