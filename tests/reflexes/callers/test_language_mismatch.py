import socket

import pytest

from supafone_sidecar.nlu.language import identify
from tests.support.calls import Played, agent, caller

HELLO = agent("Thanks for calling. How can I help you today?")
HOLA = agent("Gracias por llamar. ¿En qué puedo ayudarle hoy?")
SPANISH = [caller("hola necesito una cita"), caller("para mañana por la tarde")]
ENGLISH = [caller("sorry I need to change my booking"), caller("it is for next week on the monday")]


def steers(call, *events):
    return [r for r in call.play(*events) if r.findings == ["language_mismatch"] and r.alert]


@pytest.mark.parametrize(
    ("code", "first", "second"),
    [
        ("es", "hola necesito una cita", "para mañana por la tarde"),
        ("fr", "bonjour je voudrais annuler", "ma commande d'hier"),
        ("de", "ich habe eine frage", "zu meiner rechnung"),
        ("pt", "olá preciso de ajuda", "não recebi a minha encomenda"),
        ("pl", "dzień dobry mam pytanie", "gdzie jest moja paczka"),
        ("vi", "xin chào tôi cần giúp đỡ", "tôi muốn đặt lịch hẹn"),
        ("sw", "habari za asubuhi ninahitaji msaada", "nataka kubadilisha tarehe ya safari yangu"),
        ("ru", "здравствуйте", "мне нужна помощь"),
        ("hi", "नमस्ते मुझे मदद चाहिए", "मेरा ऑर्डर कहाँ है"),
        ("zh", "取消我的预约", "改到明天下午"),
        ("ja", "予約を変更したい", "明日の午後です"),
        ("ko", "안녕하세요", "예약을 변경하고 싶어요"),
    ],
)
def test_two_turns_in_another_language_switch_and_one_does_not(code, first, second):
    call = Played()
    assert not steers(call, HELLO, caller(first))
    assert call.call.state.belief.language == "en"
    (record,) = steers(call, caller(second))
    assert record.candidate.language == record.belief.language == code
    assert record.evidence == ["e2", "e3"]


def test_lower_case_names_change_nothing_even_unasked():
    names = ["maria de los angeles fernandez garcia", "jose luis rodriguez de la cruz"]
    assert not steers(Played(), HELLO, *map(caller, names))


def test_one_long_clear_turn_is_enough():
    said = "Buenos días, llamo porque tengo un problema con mi factura y quiero saber cuánto debo."
    (record,) = steers(Played(), HELLO, caller(said))
    assert "speaking Spanish" in record.directive.tactical_directive


@pytest.mark.parametrize(
    "turns",
    [
        ["maria de los angeles fernandez garcia", "jose luis rodriguez de la cruz"],
        ["pieter van der meer", "den bosch"],
        ["marie de la tour", "rue de la gare"],
        ["Jan van der Berg", "Oluwaseun Adebayo", "Nguyen Thi Minh"],
        ["e n 8 9 d s", "es te de la", "ka o ve a el es ka i"],
        ["I want the pollo con arroz", "and two of the tacos al pastor please"],
        ["a table at La Casa del Sol", "or else at Le Petit Bistro"],
        ["hola I need to move my visit por favor", "sí that one is fine muchas gracias"],
        ["muchas gracias", "I would like to pay my bill now", "hasta luego"],
        ["hola necesito una cita", "hola necesito una cita"],
        ["ご視聴ありがとうございました", "yes that is right"],
    ],
)
def test_names_spelling_dishes_and_a_misheard_turn_change_nothing(turns):
    call = Played()
    assert not steers(call, agent("And your name, please?"), *map(caller, turns))
    assert call.call.state.belief.language == "en"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Can we continue in Spanish?", "es"),
        ("¿Habla español?", "es"),
        ("请说中文", "zh"),
        ("日本語でお願いします", "ja"),
    ],
)
def test_a_request_wins_at_once(text, code):
    (record,) = steers(Played(), HELLO, caller(text))
    assert record.directive.language == code
    assert "has asked for" in record.directive.tactical_directive


def test_naming_a_language_is_not_asking_for_it():
    call = Played()
    assert not steers(call, HELLO, caller("I'd like a French restaurant."))
    assert call.call.state.belief.language == "en"


def test_romanised_hindi_is_hindi():
    said = [
        "mujhe apna order cancel karna hai",
        "kya aap bata sakte hain ki paisa kab wapas aayega",
    ]
    call = Played()
    (record, *_) = steers(call, HELLO, *map(caller, said))
    assert record.candidate.language == call.call.state.belief.language == "hi"


def test_romanised_hindi_raises_nothing_when_the_agent_speaks_hindi():
    start, hello = (
        {"type": "call_start", "language": "hi"},
        agent("नमस्ते, मैं आपकी क्या मदद कर सकती हूँ?"),
    )
    said = ["mera internet kal se nahi chal raha hai", "aap please kisi ko check karne bhej do"]
    call = Played()
    assert not steers(call, start, hello, *map(caller, said))
    assert call.call.state.belief.language == "hi"


def test_english_that_a_recogniser_wrote_in_devanagari_changes_nothing():
    said = ["आई वांट टू चेंज माय डिलीवरी एड्रेस", "कैन यू सेंड इट टू माय ऑफिस ऑन फ्राइडे प्लीज़"]
    call = Played()
    assert not steers(call, HELLO, *map(caller, said))
    assert call.call.state.belief.language == "en"


def test_after_no_english_the_bare_name_of_a_language_is_a_request():
    call = Played()
    call.play(HELLO, caller("Sorry, I don't speak English."))
    (record,) = call.play(agent("Pardon me."), caller("polish please"))
    assert "Polish" in record.candidate.tactical_directive


def test_a_caller_with_no_english_is_asked_which_language():
    (record,) = steers(Played(), HELLO, caller("Sorry, I don't speak English."))
    assert "which language" in record.directive.tactical_directive


def test_a_requested_language_survives_a_little_english():
    call = Played()
    call.play(HELLO, caller("Can we speak Spanish?"), HOLA)
    assert not steers(call, caller("yes thank you"), caller("one moment please"))
    assert call.call.state.belief.language == "es"


@pytest.mark.parametrize("back", [ENGLISH, [caller("Can we go back to English?")]])
def test_it_switches_back(back):
    call = Played()
    call.play(HELLO, *SPANISH, HOLA)
    assert steers(call, *back)[0].candidate.language == "en"


@pytest.mark.parametrize("start", [[], [{"type": "call_start", "language": "es-MX"}]])
def test_nothing_is_raised_when_the_agent_already_speaks_it(start):
    call = Played()
    assert not [r for r in call.play(*start, HOLA, *SPANISH) if "language_mismatch" in r.findings]
    assert call.call.state.belief.language == ("es-MX" if start else "es")


def test_an_english_caller_on_a_spanish_line_is_noticed_though_nothing_was_declared():
    (record, *_) = steers(Played(), HOLA, *ENGLISH)
    assert "speaking English" in record.directive.tactical_directive


def test_an_agent_that_slips_back_is_told_again():
    call = Played()
    call.play(HELLO, *SPANISH, HOLA)
    assert steers(call, agent("I have an opening tomorrow at three, would that work for you?"))


def test_an_agent_that_cannot_switch_is_not_told_for_ever():
    call = Played()
    call.play(HELLO, *SPANISH)
    more = [caller(f"quiero una cita para el día {day} por favor") for day in range(8)]
    assert len(steers(call, *more)) == 2


def test_a_fixed_language_is_never_contradicted():
    call = Played({"language_mode": "fixed", "fixed_language": "en"})
    (record,) = steers(call, HELLO, caller("Can we speak Spanish?"))
    assert record.directive.language == "en"
    assert "does not offer" in record.directive.tactical_directive


@pytest.mark.parametrize(("reply", "effect"), [(HOLA, "followed"), (HELLO, "ignored")])
def test_the_agents_next_turn_is_judged(reply, effect):
    call = Played()
    (record,) = steers(call, HELLO, *SPANISH)
    call.play({"type": "delivery", "record_id": record.id, "status": "sent"}, reply)
    assert record.effect == effect


def test_the_identifier_opened_through_its_package_agrees_and_opens_no_socket(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a download was tried"))
    language, _ = next(iter(identify._through_the_package()("wo ist mein paket geblieben")))
    assert language == next(iter(identify.identify("wo ist mein paket geblieben"))) == "de"
