"""Phone numbers, email addresses and street addresses, as people dictate them."""

import re

from supafone_sidecar.text.figures.spoken import in_digits

_SHORTEST_PHONE, _LONGEST_PHONE = 7, 15
_DIGIT_RUN = re.compile(r"(?<![\w$€£:/.,-])\d(?:[ ,().-]{0,3}\d){0,30}(?![\w:/%])")
_NOT_A_PHONE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}|\d{1,3}(?:,\d{3})+|\d+\.\d\d?")
_SIGNS = {"at": "@", "arroba": "@", "arobase": "@", "underscore": "_", "dash": "-", "hyphen": "-"}
_SIGNS |= dict.fromkeys(("dot", "period", "punto", "point", "punkt", "ponto"), ".")
_SIGN = re.compile(rf",? ({'|'.join(_SIGNS)}),? ")
EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[a-z]{2,24}){1,3}\b")
_SPELLED = re.compile(r"§([a-z\d]+)")
_STREET = re.compile(
    r"\b\d{1,5}[a-z]? (?:(?!(?:the|a|on|in|of|to|down|up|minutes?|hours?|[ap]m) )[\w']+ ){1,3}"
    r"(?:street|st|road|rd|avenue|ave|lane|ln|drive|boulevard|blvd|court|terrace|crescent)\b"
)


def digit_runs(text: str, language: str) -> list[str]:
    runs = _DIGIT_RUN.findall(in_digits(text, language, True))
    return [re.sub(r"\D", "", run) for run in runs if not _NOT_A_PHONE.fullmatch(run)]


def phones(text: str, language: str) -> list[str]:
    """Runs of digits that are as long as a phone number."""
    runs = digit_runs(text, language)
    return [run for run in runs if _SHORTEST_PHONE <= len(run) <= _LONGEST_PHONE]


def as_written(text: str, language: str) -> str:
    """ "Ana dot R at example dot com" as ana.r@example.com."""
    text = in_digits(text, language, True).replace("§", "")
    return _SIGN.sub(lambda sign: _SIGNS[sign[1]], text)


def emails(text: str, language: str) -> list[str]:
    """Where several words come before the @, only the last is sure to be part of it."""
    return EMAIL.findall(text.lower() if "@" in text else as_written(text, language))


def spelled(text: str, language: str) -> list[str]:
    return _SPELLED.findall(in_digits(text, language, True))


def streets(text: str, language: str) -> list[str]:
    return [found.title() for found in _STREET.findall(in_digits(text, language, True))]
