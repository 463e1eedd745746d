"""Numbers as callers and agents say them."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supafone_sidecar.redaction.checksums import passes_luhn
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.schema.parse import parse_event
from tests.support.calls import agent, caller

CARD = "4539148803436467"
NAMES = "zero one two three four five six seven eight nine".split()
ASK_CARD = agent("What's the long number on your card?")


def spoken(digits):
    return " ".join(NAMES[int(digit)] for digit in digits)


def masked(*turns, redactor=None):
    redactor = redactor or Redactor()
    events = [parse_event({"call_id": "c1", **turn}) for turn in turns]
    for event in events:
        redactor.mask(event)
    return [event.text for event in events]


@pytest.mark.parametrize(
    "said",
    [
        CARD,
        "4539 1488 0343 6467",
        "4539-1488-0343-6467",
        "4539.1488.0343.6467",
        "4539, 1488, 0343, 6467",
        "4539\u00a01488\u00a00343\u00a06467",
        "4539 – 1488 – 0343 – 6467",
        "４５３９１４８８０３４３６４６７",
        " ".join(CARD),
        spoken(CARD),
        spoken(CARD).title().replace(" ", ", "),
        spoken(CARD).replace(" ", "-"),
        "four five three nine uh one four double eight um oh three four three then 6467",
        "forty five thirty nine fourteen eighty eight oh three forty three sixty-four sixty seven",
        "four five three nine one for ate eight zero three for three six for six seven",
        "4539 okay 1488 sorry 0343 6467",
        "4539 and 1488 and 0343 and 6467",
        "cuatro cinco tres nueve uno cuatro ocho ocho cero tres cuatro tres seis cuatro seis siete",
        "vier fünf drei neun eins vier acht acht null drei vier drei sechs vier sechs sieben",
    ],
)
def test_a_whole_card_is_masked_with_no_label_and_keeps_its_last_four(said):
    text = f"Sure, it's {said}, thanks"
    for event in (caller(text), {"type": "whisper", "text": text}):
        assert masked(event) == ["Sure, it's [card ending 6467], thanks"]


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("amex 3782 822463 10005", "amex [card ending 0005]"),
        ("it's 4539 1488 0343 6468", "it's [card]"),
        ("it's 4539 1488 0343 6467 12 26 123", "it's [card]"),
        (f"{CARD} 12/26 cvv 123", "[card ending 6467] 12/26 cvv [secret]"),
        (f"card{CARD}", "card[card ending 6467]"),
        (f"for my order use {CARD}", "for my order use [card ending 6467]"),
        (
            "my card number is 4539 1488 hang on 0343 6467",
            "my card number is [card] hang on [card ending 6467]",
        ),
        ("it's 536-90-4399", "it's [national id]"),
        ("it's 536 90 4399 okay", "it's [national id] okay"),
        ("my social is 536904399", "my social is [national id]"),
        (
            f"my social security number is {spoken('536904399')}",
            "my social security number is [national id]",
        ),
        ("536904399 is my SSN", "[national id] is my SSN"),
        ("the last four of my social are 4399", "the last four of my social are [national id]"),
        ("it is AB 12 34 56 C", "it is [national id]"),
        ("es 12345678Z", "es [national id]"),
        ("es X1234567L", "es [national id]"),
        ("é 529.982.247-25", "é [national id]"),
        ("it is 130-692-544", "it is [national id]"),
        ("c'est 2 55 08 14 168 025 38", "c'est [national id]"),
        ("RSSMRA85T10A562S", "[national id]"),
        ("it is 11010519491231002X", "it is [national id]"),
        ("my Aadhaar is 2345 6789 0124", "my Aadhaar is [national id]"),
        ("passport number X1234567", "passport number [national id]"),
        ("the security code on my card is 123", "the security code on my card is [secret]"),
        ("my PIN is four four oh two", "my PIN is [secret]"),
        ("my password is hunter2.", "my password is [secret]."),
    ],
)
def test_cards_ids_and_secrets_are_masked(said, stored):
    assert masked(caller(said)) == [stored]
    assert masked({"type": "whisper", "text": said}) == [stored]


@pytest.mark.parametrize(
    "said",
    [
        "call me on 415-555-0134 or (415) 555-0199 or +44 20 7946 0958",
        "415-555-0134 415-555-0199",
        f"my phone number is {spoken('4155550134')}",
        spoken("4155550134"),
        "my order number is 112-4539148-8034364",
        f"tracking number {CARD}",
        "the order is ORD-4539148803436467",
        "it was $4,539.14 on 2024-05-20 at 14:30, or 05/20/2024",
        "at 1716215400123 and 20240520143000",
        "zip 94110-1234, postcode SW1A 1AA",
        "rents are 2300, 2400, 2500, 2600",
        "550e8400-e29b-41d4-a716-446655440000",
        "the card ending in 6467",
        "my gift card number is 7504069",
        "I was charged 450 on my card",
        "my PIN has 4 digits and I tried 3 times",
        "my password is not working",
        "customer number 536904399",
        "my account number is ACC004567890",
        "es 12345678A",
    ],
)
def test_other_numbers_are_left_alone(said):
    assert masked(caller(said)) == [said]


def test_every_piece_of_a_card_that_was_asked_for_is_masked():
    assert masked(
        ASK_CARD,
        caller("It starts four five three nine"),
        agent("4539, go on."),
        caller("1488"),
        agent("Mm-hm. And the next four?"),
        caller("oh three"),
        caller("forty three"),
        agent("Okay."),
        caller("6467."),
    )[1:] == [
        "It starts [card]",
        "[card], go on.",
        "[card]",
        "Mm-hm. And the next four?",
        "[card]",
        "[card]",
        "Okay.",
        "[card ending 6467].",
    ]


def test_the_piece_that_completes_a_card_keeps_its_last_four():
    pieces = masked(ASK_CARD, caller("4539 1488"), agent("Go on."), caller("0343 6467"))
    assert pieces[1::2] == ["[card]", "[card ending 6467]"]


def test_a_caller_who_announces_a_number_has_its_pieces_masked():
    said = masked(
        caller("my social security number is"), caller("536"), caller("90"), caller("4399")
    )
    assert said[1:] == ["[national id]"] * 3


def test_a_card_in_pieces_that_nobody_named_is_hidden_from_its_first_piece():
    assert masked(*map(caller, ["4539", "1488", "0343", "6467"])) == [
        "[digits]",
        "[digits]",
        "[digits]",
        "[card ending 6467]",
    ]


@pytest.mark.parametrize("opening", [[], [ASK_CARD]])
def test_partials_never_show_more_than_the_first_digit(opening):
    partials = [caller(spoken(CARD[:n]), final=False, item_id="i") for n in range(1, 17)]
    *stored, final = masked(*opening, *partials, caller(spoken(CARD), item_id="i"))[len(opening) :]
    assert set(stored[0 if opening else 1 :]) <= {"[card]", "[digits]"}
    assert final == "[card ending 6467]"


def test_a_phone_number_hidden_while_it_grew_is_whole_in_the_final():
    said = masked(caller("415 555", final=False), caller("415 555 0134"))
    assert said == ["[digits]", "415 555 0134"]


@pytest.mark.parametrize(
    ("question", "answer", "stored"),
    [
        ("And the three digits on the back?", "one two three", "[secret]"),
        ("whats the cvv", "it's 123", "it's [secret]"),
        ("Your PIN, please.", "double four oh two", "[secret]"),
        ("What's your password?", "it's hunter2.", "it's [secret]."),
        ("What's your card number?", "it's a visa 4539", "it's a visa [card]"),
        ("Date of birth and SSN?", "March 4 1985, 536904399", "[date of birth XA], [national id]"),
        ("Last four of your social?", "4399", "[national id]"),
        ("¿Cuál es el número de su tarjeta?", "cuatro cinco tres nueve", "[card]"),
        ("What are the last four digits of your card?", "6467", "6467"),
        ("I'll never ask for your PIN. How many did you want?", "250", "250"),
        ("What's your card number?", "one moment please", "one moment please"),
        ("What's your card number?", "is it still $450?", "is it still $450?"),
        ("What's your card number?", "first, my zip is 94110", "first, my zip is 94110"),
    ],
)
def test_a_bare_answer_is_judged_by_its_question(question, answer, stored):
    assert masked(agent(question), caller(answer)) == [question, stored]


@pytest.mark.parametrize(
    "question", ["And your zip code?", "What's a good phone number?", "How many would you like?"]
)
def test_masking_stops_when_the_agent_asks_for_something_else(question):
    assert masked(ASK_CARD, caller(CARD), agent(question), caller("94110"))[-1] == "94110"


def test_a_late_transcript_is_judged_by_the_question_that_it_answered():
    turns = {**ASK_CARD, "ts": 1}, agent("And your zip code?", ts=9), caller("4539 1488", ts=4)
    assert masked(*turns)[-1] == "[card]"


def test_a_resumed_call_goes_on_masking_the_same_card():
    resumed = Redactor()
    for turn in (ASK_CARD, caller("[card]")):
        resumed.remember(parse_event({"call_id": "c1", **turn}))
    assert masked(caller("1488"), redactor=resumed) == ["[card]"]
    assert masked(caller("1488")) == ["1488"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    body=st.text("0123456789", min_size=14, max_size=14),
    cuts=st.sets(st.integers(1, 15), max_size=6),
    aloud=st.booleans(),
)
def test_no_way_of_splitting_a_requested_card_leaks_more_than_its_last_four(body, cuts, aloud):
    card = next(n for n in (f"4{body}{check}" for check in range(10)) if passes_luhn(n))
    edges = [0, *sorted(cuts), 16]
    pieces = [card[a:b] for a, b in pairwise(edges)]
    stored = masked(ASK_CARD, *(caller(spoken(x) if aloud else x) for x in pieces))[1:]
    assert set(stored) <= {"[card]", f"[card ending {card[-4:]}]"}


PARTS = [CARD, "4539", "536-90-4399", "123", "four", "oh", "card number", "cvv", "ssn", "is", "zip"]
PARTS += ["my", "$12", "ending in", "password is", "a1", ".", "and", "order", "12/26", "card"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PARTS), min_size=1, max_size=7), min_size=1, max_size=3))
def test_masking_a_masked_call_changes_nothing(turns):
    once = masked(*(caller(" ".join(words)) for words in turns))
    assert masked(*map(caller, once)) == once


def test_a_card_that_the_caller_offers_is_masked_from_its_first_piece():
    turns = masked(caller("let me give you my visa"), agent("Sure."), caller("4539 1488"))
    assert turns[-1] == "[card]"


def test_a_digit_misheard_near_the_end_does_not_hide_a_card():
    said = f"{spoken('60110009901394')} to four"
    assert masked(caller(said)) == ["[card ending 9424]"]


def test_for_and_to_after_a_card_stay_words():
    (text,) = masked(caller(f"{spoken(CARD)} for two nights"))
    assert text == "[card ending 6467] for two nights"
