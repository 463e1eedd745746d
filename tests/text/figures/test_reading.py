import pytest
from hypothesis import given
from hypothesis import strategies as st

from supafone_sidecar.text.figures.reading import read_figures


def read(said, language="en"):
    """Each figure as `kind value`, with `|` between its readings and `..` inside a range."""
    shown = []
    for figure in read_figures(said, language)[0]:
        forms = {
            "time": lambda value: f"{value // 60}:{value % 60:02}",
            "date": lambda value: f"{value // 100}/{value % 100}",
        }
        plain = str if figure.kind in ("code", "phone", "weekday") else lambda it: f"{it / 100:g}"
        values = "|".join(map(forms.get(figure.kind, plain), figure.values))
        shown.append(f"..{values}" if figure.span == "to" else f" {figure.kind} {values}")
    return "".join(shown).strip()


@pytest.mark.parametrize(
    ("language", "said", "figures"),
    [
        ("en", "twenty past three", "time 3:20|15:20"),
        ("en", "for twenty past three pm", "time 15:20"),
        ("en", "twenty-five to four in the afternoon", "time 15:35"),
        ("en", "it's at ten to one", "time 0:50|12:50"),
        ("en", "seven minutes past nine", "time 9:07|21:07"),
        ("en", "a quarter to noon", "time 11:45"),
        ("en", "at half three", "time 3:30|15:30"),
        ("en", "at four oh-five", "time 4:05|16:05"),
        ("en", "four-oh-five p.m.", "time 16:05"),
        ("en", "at nine at night", "time 21:00"),
        ("en", "2026-03-10T09:30:00Z", "date 3/10 time 9:30"),
        ("en", "two morning flights", "number 2"),
        ("en", "March 20 ninth", "date 3/29"),
        ("en", "on the 30 first of May, 2026", "date 5/31"),
        ("en", "8-10 AM", "time 8:00..10:00"),
        ("en", "11-1pm", "time 11:00..13:00"),
        ("en", "8am–10am", "time 8:00..10:00"),
        ("en", "between eight and ten in the morning", "time 8:00..10:00"),
        ("en", "open from ten to four pm", "time 10:00..16:00"),
        ("en", "from 9 am to 5", "time 9:00..17:00"),
        ("en", "at 8 am and 10 am", "time 8:00 time 10:00"),
        ("en", "between forty and sixty dollars", "amount 40..60"),
        ("en", "$40-$60", "amount 40..60"),
        ("en", "March 3-5", "date 3/3..3/5"),
        ("en", "for five to seven days", "number 5..7"),
        ("en", "twelve point five percent, or 10-15%", "percent 12.5 percent 10..15"),
        ("en", "it's Z K 4 7 Q P, J F K to Boston", "code zk47qp"),
        ("en", "Z-K-4-7-Q-P. L-A-X is next", "code zk47qp"),
        ("en", "z k 4 7 q p j f k to boston", "code zk47qpjfk|zk47qp"),
        ("en", "it's K X R, 4 7 2", "code kxr472"),
        ("es", "a las tres y veinte de la tarde", "time 15:20"),
        ("es", "a las cuatro menos cuarto", "time 3:45|15:45"),
        ("es", "a la una y media", "time 1:30|13:30"),
        ("es", "entre las ocho y las diez de la mañana", "time 8:00..10:00"),
        ("es", "el primero de marzo, 1.250 euros", "date 3/1 amount 1250"),
        ("es", "un veinte por ciento", "number 1 percent 20"),
        ("fr", "à quinze heures vingt", "time 15:20"),
        ("fr", "à 15h20", "time 15:20"),
        ("fr", "quatre heures moins le quart de l'après-midi", "time 15:45"),
        ("fr", "à midi et demi", "time 0:30|12:30"),
        ("fr", "de 14 à 16 heures", "time 14:00..16:00"),
        ("fr", "le premier mars, vingt pour cent", "date 3/1 percent 20"),
        ("de", "um halb vier nachmittags", "time 15:30"),
        ("de", "fünf vor halb vier", "time 3:25|15:25"),
        ("de", "viertel nach drei", "time 3:15|15:15"),
        ("de", "fünfzehn Uhr zwanzig", "time 15:20"),
        ("de", "zwischen acht und zehn Uhr morgens", "time 8:00..10:00"),
        ("de", "am dritten März, zwanzig Prozent", "date 3/3 percent 20"),
        ("pt", "às três e vinte da tarde", "time 15:20"),
        ("pt", "quinze para as quatro", "time 3:45|15:45"),
        ("pt", "segunda-feira às duas e meia", "time 2:30|14:30 weekday 0"),
        ("pt", "dois de maio, vinte por cento", "date 5/2 percent 20"),
    ],
)
def test_figures_are_read_as_they_were_meant(language, said, figures):
    assert read(said, language) == figures


PIECES = "1 12 05 20 99 4º past to and - : , . $ % am half halb y heures uhr march ninth oh z q las"


@given(st.lists(st.sampled_from(PIECES.split())), st.sampled_from(["en", "es", "fr", "de", "pt"]))
def test_any_speech_is_read_and_its_times_are_real(pieces, language):
    for joint in (" ", ""):
        for figure in read_figures(joint.join(pieces), language)[0]:
            assert figure.kind != "time" or all(0 <= it < 1440 for it in figure.numbers)
