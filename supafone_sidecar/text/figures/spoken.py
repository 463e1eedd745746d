"""Speech as a recogniser writes it, turned into the digits that a tool would use."""

import re
from functools import cache

from text_to_num import alpha2digit

from supafone_sidecar.text.figures.number_words import CARDINALS, DIGIT_NAMES
from supafone_sidecar.text.figures.vocabulary import WEEKDAYS, words

_LANGUAGES = words("es fr de pt it nl")
# Alone these are seldom a figure, and they are common.
_SMALL_WORDS = words("one first second")
_ORDINALS = words(
    """third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth"""
)
_NUMBER_WORDS = (_ORDINALS | {*CARDINALS["en"], "million"}) - _SMALL_WORDS
_WITH_SMALL = words(
    """dollar euro pound pm am p o'clock oh double triple past january february march april june
    july august september october november december ##"""
)
_LETTERS = words("b c d e f g h j k l n o p q r u v w x y z")
_RADIO = words(
    """alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike
    november oscar papa quebec romeo sierra tango uniform victor whiskey xray yankee zulu"""
)
_CODE_WORDS = words("code reference locator")
_NOTABLE = (
    _NUMBER_WORDS
    | _SMALL_WORDS
    | _LETTERS
    | _RADIO
    | _CODE_WORDS
    | {"noon", "midnight", "#", *WEEKDAYS}
)
_PLAIN = bytes(
    ord("#") if chr(byte).isdigit() and byte < 128 else 32 if chr(byte) in '.,;:!?-()"*#' else byte
    for byte in range(256)
)
_NOTABLE_BYTES = frozenset(word.encode() for word in _NOTABLE)
_ISO_TIME = re.compile(r"(?<=\d{4}-\d\d-\d\d)t(\d\d:\d\d)(?::[\d.]+)?(?:z|[+-]\d\d:?\d\d)?")
_HOUR_AND_MINUTES = re.compile(r"(?:a )?\d\d? [yeh] \d\d?")


def may_contain_figures(text: str, language: str = "en") -> bool:
    """A test quick enough for every turn. Bytes, because their `translate` is far faster."""
    plain = text.encode("utf-8", "replace").lower().translate(_PLAIN)
    return b"#" in plain or not _NOTABLE_BYTES.isdisjoint(plain.split()) or language[:2] != "en"


def in_digits(text: str, language: str = "en", every_word: bool = False) -> str:
    """Lower case, with number words as digits and spelled-out codes closed up."""
    text = text.lower().replace("’", "'").replace("*", "").replace("\\n", "\n")
    text = text if text.isascii() else _plain_spacing(text, language)
    if ":" in text:
        text = _ISO_TIME.sub(r" \1", text)
    plain = text.encode("utf-8", "replace").translate(_PLAIN).decode().split()
    present = _NOTABLE.intersection(plain)
    if not present and language[:2] == "en":
        return text
    rules = _rules()
    if "dollar" in plain or "euro" in plain or "pound" in plain:
        text = rules["a dollar"].sub("1", text)
    if "noon" in present or "midnight" in present or language[:2] != "en":
        text = rules["noon"].sub(_noon, text)
    if len(present & _RADIO) > 1 or (present & _RADIO and present & (_NUMBER_WORDS | _LETTERS)):
        text = rules["radio"].sub(_initials, text)
        present |= _LETTERS.intersection(text.split())
    if " as in " in text or (present & _LETTERS and " for " in text):
        text = rules["as in"].sub(lambda said: said[1] or said[2], text)
    if language[:2] in _LANGUAGES:
        text = str(alpha2digit(rules["thousands"].sub("", text), language[:2], 0))
        # In Portuguese "no" means "on the", and must not be taken for a denial.
        text = text.replace(" no ", " em ") if language[:2] == "pt" else text
    elif present & _NUMBER_WORDS or (
        present & _SMALL_WORDS and (every_word or _is_small_figure(plain, present))
    ):
        text = rules["numbers"].sub(_english_digits, text)
    if "20 " in text or "30 " in text:
        text = rules["split day"].sub(r"\1\2", text)
    if " m" in text or ".m" in text:
        text = rules["meridiem"].sub(r"\1m", text)
    return rules["spelled"].sub(_closed_up, text) if present & _LETTERS else text


def _plain_spacing(text: str, language: str) -> str:
    """Language models write narrow spaces and hyphens, and French groups digits with them."""
    text = text if language[:2] == "en" else _rules()["thousands"].sub("", text)
    return text.replace("\u202f", " ").replace("\xa0", " ").replace("\u2011", "-")


def _is_small_figure(plain: list[str], present: frozenset[str]) -> bool:
    return bool(present & _LETTERS) or plain.count("one") > 2 or not _WITH_SMALL.isdisjoint(plain)


def _noon(said: re.Match[str]) -> str:
    if said["noon"] or said["midnight"]:
        return "12 pm" if said["noon"] else "12 am"
    return ("12" if said["midday"] else "0") + (" heures" if said["minutes"] is not None else ":00")


def _english_digits(said: re.Match[str]) -> str:
    rules, text = _rules(), said[0].replace("-", " ")
    text = rules["repeated"].sub(lambda m: " ".join([m[2]] * (2 if m[1] == "double" else 3)), text)
    text = rules["oh"].sub("zero", text.removeprefix("a "))
    return str(alpha2digit(text, "en", 0))


def _initials(said: re.Match[str]) -> str:
    parts = re.split(r"[ ,-]+", said[0])
    if not _RADIO.intersection(parts):
        return said[0]
    return " ".join(part[0] if part in _RADIO else part for part in parts)


def _closed_up(said: re.Match[str]) -> str:
    groups = re.split(r"(?<=\w)([,.] )", said[0])
    # Letters said in groups may be one code. A full stop, or an airport's three letters, ends it.
    for at in range(2, len(groups), 2):
        head, group = "".join(groups[: at - 1]), re.sub(r"\W", "", groups[at])
        is_airport = len(group) == 3 and group.isalpha() and len(re.sub(r"\W", "", head)) > 4
        if is_airport or (groups[at - 1] == ". " and len(groups[at - 2]) > 6):
            spelled = _rules()["spelled"]
            ends = (spelled.sub(_closed_up, it) for it in (head, "".join(groups[at:])))
            return groups[at - 1].join(ends)
    parts = re.split(r"[ ,.-]+", said[0].replace("dash", " "))
    if _LETTERS.isdisjoint(parts) or sum(map(len, parts)) < 4:
        return said[0]
    if _HOUR_AND_MINUTES.fullmatch(said[0]):
        return said[0]
    # The mark tells `reading` that even a run of letters alone is a code.
    return "§" + "".join(parts)


@cache
def _rules() -> dict[str, re.Pattern[str]]:
    """Compiled on first use, since most processes that import this never need them."""
    number = "|".join(sorted(_NUMBER_WORDS | _SMALL_WORDS, key=len, reverse=True))
    digit, radio = "|".join(DIGIT_NAMES), "|".join(sorted(_RADIO))
    sign = r"(?:[a-z]|\d{1,4})(?![\w':])"
    lead = r"(?:(?:oh|double|triple) |a (?=hundred|thousand))"
    return {
        "a dollar": re.compile(r"\ba(?= (?:dollar|euro|pound) (?!amount|value|figure))"),
        "noon": re.compile(
            r"\b(?:(?:12|twelve) )?(?:(?P<noon>noon)|(?P<midnight>midnight))\b"
            r"|\b(?:(?P<midday>(?<!après-)(?<!après )midi|(?<!del )mediodía|meio-dia)"
            r"|minuit|medianoche|meia-noite|mitternacht)\b(?P<minutes>(?= (?:et|e|moins) ))?"
        ),
        "thousands": re.compile(r"(?<=\d)[.\u202f\xa0](?=\d{3}(?!\d))"),
        # Some recognisers write "twenty ninth" as "20 ninth".
        "split day": re.compile(r"(?<![\w:.,$])([23])0 ([1-9](?:st|nd|rd|th))\b"),
        "radio": re.compile(
            rf"\b(?:{radio}|{digit}|\d)\b(?:[ ,-]{{1,2}}(?:{radio}|{digit}|\d)\b){{3,24}}"
        ),
        "as in": re.compile(r"\b([a-z]),? as in \w+|\b([b-hj-z]) for \2\w+"),
        "numbers": re.compile(
            rf"\b{lead}{{0,2}}(?:{number})\b"
            rf"(?:[ -](?:(?:and|point|double|triple|o)[ -])?(?:{number}|oh)\b){{0,40}}"
        ),
        "repeated": re.compile(rf"\b(double|triple) ({digit}|oh)\b"),
        "oh": re.compile(r"\boh?\b"),
        "meridiem": re.compile(r"(?<=\d) ?([ap])(?:\. ?| )m\b(?:\.(?= [a-z]))?(?! [b-hj-z]\b)"),
        "spelled": re.compile(rf"(?<![\w'$:.]){sign}(?:(?:[ ,.-]{{1,2}}| dash ){sign}){{1,24}}"),
    }
