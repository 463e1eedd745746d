"""Numbers that give themselves away by their form, with no label near them."""

import re

_CARD = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5\d|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|35\d{14}|6\d{15,18}"
)
_DOUBLED = str.maketrans("0123456789", "0246813579")
_DNI_LETTERS = "TRWAGMYFPDXBNJZSQVHLCKE"

# With letters in them: UK National Insurance, Spanish DNI and NIE, Italian fiscal code, Mexican
# CURP, Indian PAN, and a Chinese resident number that ends in X.
LETTERED_ID = re.compile(
    r"(?<![\w-])(?:[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]"
    r"|(?P<dni>[XYZ]-?\d{7}|\d{8})-?(?P<check>[A-Z])"
    r"|[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]|[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"
    r"|[A-Z]{3}[PCHFATBLJG][A-Z]\d{4}[A-Z]|\d{6}(?:19|20)\d{9}X)(?![\w-])",
    re.I | re.A,
)
# It matches the place where one may begin. Its group may run on into the words that follow.
IBAN = re.compile(r"(?<![\w-])(?=([A-Za-z] ?[A-Za-z] ?[0-9] ?[0-9](?:[ -]?[A-Za-z0-9]){11,30}))")
_IBAN_SIGN = re.compile(r"[A-Za-z0-9]")
# ISO 13616: each country's IBANs have one length.
_IBAN_COUNTRIES = {
    15: "NO",
    16: "BE",
    18: "DK FI FK FO GL NL SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "IS TR",
    27: "BI DJ FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU YE",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
_IBAN_SIZES = {code: size for size, codes in _IBAN_COUNTRIES.items() for code in codes.split()}
_SSN = re.compile(r"\d{3}([ .-])\d\d\1\d{4}")
_SIN = re.compile(r"[1-79]\d\d-\d{3}-\d{3}")
_CPF = re.compile(r"\d{3}\.\d{3}\.\d{3}-\d\d")
_NIR = re.compile(r"[12]\d\d(?:0[1-9]|1[0-2])\d{10}")
_RESIDENT = re.compile(r"[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{5}")


def passes_luhn(digits: str) -> bool:
    return sum(map(int, digits[-1::-2] + digits[-2::-2].translate(_DOUBLED))) % 10 == 0


def is_card(digits: str) -> bool:
    return _CARD.fullmatch(digits) is not None and passes_luhn(digits)


def is_whole_card(digits: str) -> bool:
    return len(digits) == (15 if digits[:2] in ("34", "37") else 16) and is_card(digits)


def iban_end(written: str) -> int | None:
    """Where the IBAN that begins the text ends, going by its country and its check digits."""
    signs = list(_IBAN_SIGN.finditer(written))
    size = _IBAN_SIZES.get((signs[0][0] + signs[1][0]).upper(), 0)
    if not 0 < size <= len(signs) or written[signs[size - 1].end() :][:1].isalnum():
        return None
    number = "".join(str(int(sign[0], 36)) for sign in signs[4:size] + signs[:4])
    return signs[size - 1].end() if int(number) % 97 == 1 else None


def begins_like_card(digits: str) -> bool:
    return digits[:1] in ("3", "4", "5", "6") or "22" <= digits[:2] <= "27"


def is_national_id(written: str, digits: str) -> bool:
    """US SSN and ITIN, Canadian SIN, Brazilian CPF, French NIR, Chinese resident number."""
    if _SSN.fullmatch(written) or _CPF.fullmatch(written):
        return True
    if _SIN.fullmatch(written):
        return passes_luhn(digits)
    if _NIR.fullmatch(digits):
        return 97 - int(digits[:13]) % 97 == int(digits[13:]) and written != digits
    if _RESIDENT.fullmatch(digits):
        return sum(int(digit) << (17 - n) for n, digit in enumerate(digits)) % 11 == 1
    return False


def is_lettered_id(found: re.Match[str]) -> bool:
    if not found["dni"]:
        return True
    number = found["dni"].upper().translate(str.maketrans("XYZ", "012", "-"))
    return _DNI_LETTERS[int(number) % 23] == found["check"].upper()
