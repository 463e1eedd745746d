"""Find the figures in a piece of speech, and tell from the words around each what kind it is."""

import re
from collections.abc import Iterator
from itertools import islice

from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.figure import Figure, Kind, Value
from supafone_sidecar.text.figures.spoken import in_digits

MOST_FIGURES = 80
_BEFORE, _AFTER = 64, 48
Read = tuple[Kind, tuple[Value, ...], int]
"""A figure's kind, its readings, and where it ends."""

_START = re.compile(r"[0-9§]")
_WORD = re.compile(r"[^\W_]+(?:'\w+)?|%")
_BREAK = re.compile(r"[.!?;]\s|\n")
_NUMBER = re.compile(
    r"(\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d{1,3}(?:\.\d{3}){1,4}(?=,\d| ?€| euro| reais)|\d{1,15})"
    r"(?:[.,](\d{1,2})(?!\d)|\.(\d{3,20}))?"
)
_PAIR = re.compile(r" (\d\d)(?![\w:]|[.,]\d)")
_MONEY_TAIL = re.compile(
    r"(?: ?(k|thousand|million)\b)?(?: ?([€£]|[^\W\d]+))?"
    r"(?:,? (?:and |con |et |und |e )?(\d\d?)(?![\w:]|[.,]\d)(?: (\w+))?)?"
)
_CLOCK = re.compile(
    r"(\d\d?)(?:([:h. ]| uhr | heures? | y | e )(\d\d)(?::\d\d)?)?"
    r" ?(am|pm|o'? ?clock|uhr|heures?|h(?![a-z]))?(?!\w)"
)
_DAY_PART = re.compile(r" (?:in the|at|this|de la|du|da) (\w+)| (tonight)")
_LATE = v.words("afternoon evening night tonight tarde noche soir noite")
_EARLY = v.words("morning mañana matin manhã")
_AFTER_HOUR = re.compile(r"[.!?]?$|[.!?] | (?:today|tomorrow|then|on \w+day)\b")
_SCORES = v.words("rated rating stands capped limit set is valued")
_DATE_CUES = v.words("on for by from to until is was date due of el le am em")
_WISHES = v.words("great good nice happy lovely wonderful your")
_CLOCK_CUES = v.words("at las la à às um")
_TOWARD = re.compile(r"(half|quarter|(?<![\d:])(?:5|10|20|25))(?: minutes)? (past|after|to|till) $")
_ISO_DATE = re.compile(r"\d{4}-(\d\d)-(\d\d)(?!\d)")
_SHORT_DATE = re.compile(r"(\d\d?)(?:/(\d\d?)(?:/\d{2,4})?|[.-](\d\d?)[.-]\d{4})(?![\d/])")
_DAY = re.compile(r"(\d\d?)(st|nd|rd|th|er|º)?(?![\w:]|\.\d\d ?[ap]m)(?:\.? (?:of |de )?(\w+))?")
_DIGIT_RUN = re.compile(r"\d{1,20}(?:(?:[ .-]|\) ?| \(|, (?=\d[ ,]))\d{1,20}(?![\w:])){0,20}")
_PHONE_SHAPE = re.compile(r"\d{3}(?:\) ?|[.-])\d{3}[.-]\d{4}|^\d{3}-\d{4}$")
_CODE = re.compile(r"§?([a-z0-9]{1,40}(?:[_-][a-z0-9]{1,40}){0,6})")
_MEASURE = re.compile(r"\d+(?:st|nd|rd|th|s|-?[a-z]{1,2}|(?:-[a-z]{3,})+)|[a-z]{4,}-\d\d?")
_CAPITALS = re.compile(r"(?:[Cc]ode|[Rr]eference|[Ll]ocator)(?: is|:) ([A-Z]{5,8})\b")
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(v.WEEKDAYS)})\b")
_LINKS = v.words(
    """is was of be to will would comes come just only now currently about around roughly you at
    for a still then it's that's es de est ist é beträgt"""
)
_NOT_DIGITS = re.compile(r"\D")
_O_AS_ZERO = bytes.maketrans(b"o", b"0")
_SEPARATORS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_SCALES = {"k": 1000, "thousand": 1000, "million": 1_000_000}


def read_figures(said: str, language: str = "en") -> tuple[list[Figure], str]:
    """The figures in order, and the text in digits to which their `end` refers."""
    text = in_digits(said, language)
    figures = list(_numeric(text))
    if "day" in text or language[:2] != "en":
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
        _date(text, start, before)
        or _digit_run(text, start, before)
        or _amount(text, start, before, has_sign=False)
        or _time(text, start, before)
        or _code(text, start)
        or _bare(text, start, before)
    )


def _is_in_word(text: str, at: int) -> bool:
    if text[at] == "-":
        return at > 0 and text[at - 1].isalpha()
    return text[at] == "_" or (text[at].isascii() and text[at].isalpha())


def _words_before(text: str, start: int) -> list[str]:
    return _WORD.findall(_BREAK.split(text[max(0, start - _BEFORE) : start])[-1])


def _figure(text: str, start: int, read: Read, before: list[str] | None = None) -> Figure:
    kind, values, end = read
    after = _WORD.findall(_BREAK.split(text[end : end + _AFTER], 1)[0])
    before = _words_before(text, start) if before is None else before
    return Figure(kind, values, text[start:end].strip("§ "), before, after, end=end)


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
    following = _WORD.findall(text[end : end + 24])[:2]
    lead = next((word for word in reversed(before) if word not in _LINKS), "")
    is_counted = bool(following) and following[0] in v.UNITS
    # "A total of 4" more often counts things than money.
    is_money = lead in v.MONEY and before[-2:] != ["total", "of"] and values[0] >= 1000
    is_rate = following[:1] == ["per"] or following in (["a", "night"], ["a", "month"])
    is_amount = not is_counted and (is_money or (is_rate and values[0] >= 1000))
    return "amount" if is_amount else "number", tuple(values), end


def _time(text: str, start: int, before: list[str]) -> Read | None:
    clock = _CLOCK.match(text, start)
    if clock is None:
        return None
    hour, joint, minute, mark = int(clock[1]), clock[2], int(clock[3] or 0), clock[4]
    end = clock.end(4) if mark else clock.end(3) if joint else clock.end(1)
    part = _DAY_PART.match(text, end)
    part_name = (part[1] or part[2]) if part else ""
    is_late = mark == "pm" or part_name in _LATE
    is_early = mark == "am" or part_name in _EARLY
    toward = _TOWARD.search(text, max(0, start - 24), start) if not joint else None
    if toward and toward[1].isdigit() and toward[2] == "to" and not _is_cued(before[:-2]):
        toward = None
    if not (mark or is_late or is_early or toward or joint in (":", "h", " uhr ")):
        following = _WORD.search(text, end, end + 16)
        is_counted = following is not None and following[0] in v.UNITS
        # A bare hour needs its sentence to end there, or to go on with a day.
        is_open = not joint and not _AFTER_HOUR.match(text, end)
        if is_open or is_counted or not _is_cued(before) or not v.MONEY.isdisjoint(before[-2:]):
            return None
        if not joint and (hour > 12 or not _SCORES.isdisjoint(before[-4:])):
            return None
    if hour > 24 or minute > 59:
        return None
    minutes = hour * 60 + minute
    if toward:
        step = {"half": 30, "quarter": 15}.get(toward[1]) or int(toward[1])
        minutes += step if toward[2] in ("past", "after") else -step
    elif text.startswith((" y media", " et demie", " e meia"), end):
        minutes += 30
    if hour > 12 or hour == 0:
        return "time", (minutes % 1440,), end
    morning = (minutes - 720 if hour == 12 else minutes) % 1440
    evening = (morning + 720) % 1440
    if part_name == "night" or is_late == is_early:
        return "time", (morning, evening), end
    return "time", (evening if is_late else morning,), end


def _is_cued(before: list[str]) -> bool:
    return bool(before) and before[-1] in _CLOCK_CUES


def _date(text: str, start: int, before: list[str]) -> Read | None:
    if iso := _ISO_DATE.match(text, start):
        return "date", (int(iso[1]) * 100 + int(iso[2]),), iso.end()
    if short := _SHORT_DATE.match(text, start):
        one, other = int(short[1]), int(short[2] or short[3])
        is_date = len(short[0]) > 5 or (bool(before) and before[-1] in _DATE_CUES)
        orders = [(one, other), (other, one)] if is_date and short[0] not in ("24/7", "1/2") else []
        dates = tuple(month * 100 + day for month, day in orders if 0 < month < 13 and 0 < day < 32)
        return "date", dates, short.end()
    day = _DAY.match(text, start)
    if day is None or not 0 < int(day[1]) < 32:
        return None
    number, end = int(day[1]), day.end(2) if day[2] else day.end(1)
    lead = before[-2] if len(before) > 1 and before[-1] == "the" else "".join(before[-1:])
    is_verb = before[-2:] in (["you", "may"], ["i", "may"], ["we", "may"], ["it", "may"])
    if lead in v.MONTHS and day[3] not in ("am", "pm") and not is_verb:
        return "date", (v.MONTHS[lead] * 100 + number,), end
    if day[3] in v.MONTHS and (day[3] != "may" or day[2]):
        return "date", (v.MONTHS[day[3]] * 100 + number,), day.end()
    is_cued = before[-1:] == ["the"] and (lead in _DATE_CUES or lead in v.WEEKDAYS)
    if day[2] and is_cued and day[3] in (None, "at", "this", "and", "from", "to"):
        return "date", (number,), end
    return None


def _digit_run(text: str, start: int, before: list[str]) -> Read | None:
    run = _DIGIT_RUN.match(text, start)
    assert run is not None
    said, end = run[0], run.end()
    if len(said) < 4 or text[end : end + 1].isalpha():
        return None
    if shaped := _PHONE_SHAPE.search(said):
        return "phone", (_NOT_DIGITS.sub("", said[: shaped.end()]),), start + shaped.end()
    digits = _NOT_DIGITS.sub("", said)
    following = _WORD.search(text, end, end + 16)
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
    if "-" in code[1] and _MEASURE.fullmatch(code[1]):
        return None
    readings = [bare]
    if is_spelled:
        # "A" and "I" are words too, so one at either end may be no part of the code.
        readings += [bare[1:]] * (bare[0] in "ai") + [bare[:-1]] * (bare[-1] in "ai")
    return "code", tuple(readings), code.end()
