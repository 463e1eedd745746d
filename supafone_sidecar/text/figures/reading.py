"""Find the figures in a piece of speech, and tell from the words around each what kind it is."""

import re
from collections.abc import Iterator
from itertools import islice

from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.clock import read_time, with_clock_times
from supafone_sidecar.text.figures.dates import read_date
from supafone_sidecar.text.figures.figure import Figure, Read
from supafone_sidecar.text.figures.ranges import join_ranges
from supafone_sidecar.text.figures.spoken import in_digits
from supafone_sidecar.text.words import WORD

MOST_FIGURES = 80
_BEFORE, _AFTER = 64, 48

_START = re.compile(r"[0-9§]")
_BREAK = re.compile(r"[.!?;]\s|\n")
_NUMBER = re.compile(
    r"(\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d{1,3}(?:\.\d{3}){1,4}(?=,\d| ?€| euro| reais)|\d{1,15})"
    r"(?:[.,](\d{1,2})(?!\d)|\.(\d{3,20}))?"
)
_PAIR = re.compile(r" (\d\d)(?![\w:]|[.,]\d| ?%| per ?cent| po?u?r 100)")
_MONEY_TAIL = re.compile(
    r"(?: ?(k|thousand|million)\b)?(?: ?([€£]|[^\W\d]+))?"
    r"(?:,? (?:and |con |et |und |e )?(\d\d?)(?![\w:]|[.,]\d)(?: (\w+))?)?"
)
_PERCENT = re.compile(r" ?(?:%|per ?cent\b|prozent\b|(?:por|pour) (?:100|cien\w*|cento?)\b)")
_WISHES = v.words("great good nice happy lovely wonderful your")
_DIGIT_RUN = re.compile(r"\d{1,20}(?:(?:[ .-]|\) ?| \(|, (?=\d[ ,]))\d{1,20}(?![\w:])){0,20}")
_PHONE_SHAPE = re.compile(r"\d{3}(?:\) ?|[.-])\d{3}[.-]\d{4}|^\d{3}-\d{4}$")
_CODE = re.compile(r"§?([a-z0-9]{1,40}(?:[_-][a-z0-9]{1,40}){0,6})")
_MEASURE = re.compile(r"\d+(?:st|nd|rd|th|s|-?[a-z]{1,2}|(?:-[a-z]{3,})+)|[a-z]{4,}-\d\d?")
_QUANTITY = re.compile(r"\d+(?:[kmgt]b(?:ps)?|k?wh?|mah|m[glm]|k[gm]|lbs?|g?hz)")
_CAPITALS = re.compile(r"(?:[Cc]ode|[Rr]eference|[Ll]ocator)(?: is|:) ([A-Z]{5,8})\b")
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(v.WEEKDAYS)})\b")
_AIRPORT_LETTERS, _SHORTEST_LOCATOR = 3, 5
_LINKS = v.words(
    """is was of be to will would comes come just only now currently about around roughly you at
    for a still then it's that's es de est ist é beträgt"""
)
_NOT_DIGITS = re.compile(r"\D")
_O_AS_ZERO = bytes.maketrans(b"o", b"0")
_SEPARATORS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_SCALES = {"k": 1000, "thousand": 1000, "million": 1_000_000}


def read_figures(
    said: str, language: str = "en", every_word: bool = False
) -> tuple[list[Figure], str]:
    """The figures, and the text in digits to which their `start` and `end` refer.

    A lone "one", "first" or "second" is seldom a figure, and is read only with `every_word`.
    """
    text, figures = in_digits(said, language, every_word), []
    if _START.search(text):
        text = with_clock_times(text)
        figures = list(_numeric(text))
        join_ranges(figures, text)
    if "day" in text or language[:2] != "en" or every_word:
        for day in islice(_WEEKDAY.finditer(text), MOST_FIGURES - len(figures)):
            figure = _figure(text, day.start(), ("weekday", (v.WEEKDAYS[day[0]],), day.end()))
            figures += [figure] * _WISHES.isdisjoint(figure.before[-1:])
    if ("code" in text or "reference" in text or "locator" in text) and (
        capitals := _CAPITALS.search(said)
    ):
        code = capitals[1].lower()
        if (start := text.find(code)) >= 0:
            figures.append(_figure(text, start, ("code", (bare_code(code),), start + len(code))))
    return figures, text


def bare_code(code: str) -> str:
    """Without separators, and with the letter O as zero, since speech does not tell them apart."""
    return code.encode("ascii", "ignore").lower().translate(_O_AS_ZERO, _SEPARATORS).decode()


def _numeric(text: str) -> Iterator[Figure]:
    position = 0
    for _ in range(MOST_FIGURES):
        found = _START.search(text, position)
        if found is None:
            return
        start = digit = found.start()
        while start > max(position, digit - 40) and _is_in_word(text, start - 1):
            start -= 1
        before = _words_before(text, start)
        unit = text[start - 1 : start] if text[start - 1 : start] in ("$", "€", "£", "₹") else ""
        if start < digit or found[0] == "§":
            read = _code(text, start)
        elif unit or text[start - 2 : start] in ("$ ", "€ ", "£ "):
            unit = unit or text[start - 2]
            read = _amount(text, start, before, has_sign=True)
        else:
            read = _unsigned(text, start, before)
        position = max(digit + 1, read[2] if read else 0)
        if read and read[1]:
            figure = _figure(text, start, read, before)
            if figure.kind == "amount":
                figure.unit = unit
            yield figure


def _unsigned(text: str, start: int, before: list[str]) -> Read | None:
    return (
        _percent(text, start)
        or read_date(text, start, before)
        or _digit_run(text, start, before)
        or _amount(text, start, before, has_sign=False)
        or read_time(text, start, before)
        or _code(text, start)
        or _bare(text, start, before)
    )


def _is_in_word(text: str, at: int) -> bool:
    if text[at] == "-":
        return at > 0 and text[at - 1].isalpha()
    return text[at] == "_" or (text[at].isascii() and text[at].isalpha())


def _words_before(text: str, start: int) -> list[str]:
    return WORD.findall(_BREAK.split(text[max(0, start - _BEFORE) : start])[-1])


def _figure(text: str, start: int, read: Read, before: list[str] | None = None) -> Figure:
    kind, values, end = read
    after = WORD.findall(_BREAK.split(text[end : end + _AFTER], 1)[0])
    before = _words_before(text, start) if before is None else before
    return Figure(kind, values, text[start:end].strip("§ "), before, after, start=start, end=end)


def _number(text: str, start: int) -> tuple[list[int], int]:
    """Its readings in hundredths, and its end."""
    number = _NUMBER.match(text, start)
    assert number is not None
    whole = int(number[1].replace(",", "").replace(".", ""))
    if number[3]:
        return [
            round(float(f"{whole}.{number[3]}") * 100),
            int(f"{whole}{number[3]}00"),
        ], number.end()
    if number[2]:
        return [whole * 100 + int(number[2].ljust(2, "0"))], number.end()
    pair = _PAIR.match(text, number.end())
    if pair is None:
        return [whole * 100], number.end()
    joined = whole * 100 + int(pair[1])
    if last := _PAIR.match(text, pair.end()):
        return [joined * 100 + int(last[1])], last.end()
    # Without punctuation, two figures side by side look just like one said in halves.
    return [joined * 100, joined, int(pair[1]) * 100, whole * 100], pair.end()


def _percent(text: str, start: int) -> Read | None:
    values, end = _number(text, start)
    sign = _PERCENT.match(text, end)
    return ("percent", (values[0],), sign.end()) if sign and len(values) < 4 else None


def _amount(text: str, start: int, before: list[str], has_sign: bool) -> Read | None:
    values, end = _number(text, start)
    tail = _MONEY_TAIL.match(text, end)
    assert tail is not None
    scale, unit, cents, then = tail.groups()
    if scale:
        values, end = [value * _SCALES[scale] for value in values], tail.end(1)
    if unit in v.CENTS:
        return "amount", (values[0] // 100,), tail.end(2)
    if unit in v.CURRENCIES or unit in ("€", "£"):
        if cents and then in v.CENTS:
            return "amount", tuple(value + int(cents) for value in values), tail.end()
        if cents and len(cents) == 2 and then not in v.UNITS and then not in ("am", "pm"):
            return "amount", (values[0] + int(cents), *values), tail.end(3)
        return "amount", tuple(values), tail.end(2)
    if has_sign or (before and before[-1] in ("usd", "eur", "gbp")):
        if len(values) == 4:
            return "amount", (values[3], values[1]), end - 3
        return "amount", tuple(values), end
    return None


def _bare(text: str, start: int, before: list[str]) -> Read:
    values, end = _number(text, start)
    following = WORD.findall(text[end : end + 24])[:2]
    lead = next((word for word in reversed(before) if word not in _LINKS), "")
    is_counted = bool(following) and following[0] in v.UNITS
    # "A total of 4" more often counts things than money.
    is_money = lead in v.MONEY and before[-2:] != ["total", "of"] and values[0] >= 1000
    is_rate = following[:1] == ["per"] or following in (["a", "night"], ["a", "month"])
    is_amount = not is_counted and (is_money or (is_rate and values[0] >= 1000))
    return "amount" if is_amount else "number", tuple(values), end


def _digit_run(text: str, start: int, before: list[str]) -> Read | None:
    run = _DIGIT_RUN.match(text, start)
    assert run is not None
    said, end = run[0], run.end()
    if len(said) < 4 or text[end : end + 1].isalpha():
        return None
    if shaped := _PHONE_SHAPE.search(said):
        return "phone", (_NOT_DIGITS.sub("", said[: shaped.end()]),), start + shaped.end()
    digits = _NOT_DIGITS.sub("", said)
    following = WORD.search(text, end, end + 16)
    if following and (following[0] in v.CURRENCIES or following[0] in ("am", "pm")):
        return None
    lead = [word for word in before[-5:] if word not in _LINKS][-2:]
    if said.count(".") == 1 or (lead and lead[-1] in v.MONEY):
        return None
    is_named = not v.CODE_NAMES.isdisjoint(lead) and lead != ["phone", "number"]
    if len(digits) >= 7 and (len(digits) > 8 or not v.PHONE_NAMES.isdisjoint(before[-6:])):
        is_code = is_named and lead[-1] != "number" and v.PHONE_NAMES.isdisjoint(before[-6:])
        return "code" if is_code else "phone", (digits,), end
    is_tail = not {"ending", "ends", "digits"}.isdisjoint(before[-4:])
    is_counted = following is not None and following[0] in v.UNITS
    if len(digits) >= 4 and not is_counted and (is_named or is_tail or said.count(" ") > 2):
        return "code", (digits,), end
    return None


def _code(text: str, start: int) -> Read | None:
    code = _CODE.match(text, start)
    if code is None:
        return None
    bare, is_spelled = bare_code(code[1]), code[0][0] == "§"
    if not is_spelled and not any(map(str.isalpha, code[1])):
        return None
    if len(bare) < 4 or (not is_spelled and len(bare) < 6 and _MEASURE.fullmatch(code[1])):
        return None if code[0][0].isdigit() else ("code", (), code.end())
    if ("-" in code[1] and _MEASURE.fullmatch(code[1])) or _QUANTITY.fullmatch(code[0]):
        return None
    readings = [bare]
    if is_spelled:
        # "A" and "I" are words too, so one at either end may be no part of the code.
        readings += [bare[1:]] * (bare[0] in "ai") + [bare[:-1]] * (bare[-1] in "ai")
        # With no punctuation, an airport's letters run on from the code before them.
        is_long = len(bare) >= _SHORTEST_LOCATOR + _AIRPORT_LETTERS
        readings += [bare[:-_AIRPORT_LETTERS]] * (is_long and code[1][-_AIRPORT_LETTERS:].isalpha())
    return "code", tuple(readings), code.end()
