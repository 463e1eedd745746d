"""What the words near a number, or the key above it, say that it is."""

import re
from functools import cache, lru_cache
from typing import Literal, cast

Label = Literal["card", "id", "secret", "payment", "other"]
"""`payment` is a card that was only mentioned; `other` is a number that is safe to keep."""

_OF_THE_CARD = r"(?:\ (?:of|on|for|from|across)\ (?:your|the|my|that)\ (?:\w+\ ){0,2}card)"
_LABELS = {
    "other": rf"""(?:gift|loyalty|membership|library|rewards?|sim|member|insurance)
        \ card(?:\ number)?|last\ (?:four|4)(?:\ digits)?{_OF_THE_CARD}(?:\ number)?
        |phone|telephone|mobile|cell|fax|call\ (?:me|you|us|back)|callback|reach|zip|post\ ?code
        |postal|order|tracking|confirmation|reference|invoice|ticket|booking|reservation|claim
        |policy|serial|imei|routing|(?:account|case|member|customer|flight|user)\ (?:number|id)
        |amount|total|price|balance|address|birth|born|expir\w+|exp|date|timestamp|extension
        |teléfono|téléphone|telefon\w*|pedido|commande|bestell\w+""",
    "secret": rf"""(?:cvv2?|cvc2?|csc|c\ v\ [vc]|pin|passcode|password|otp|security(?=\W*$)
        |(?:security|verification|one.time|access)\ (?:code|number)
        |(?:digits?|code|numbers?)\ (?:\w+\ )?(?:on|from)\ the\ back){_OF_THE_CARD}?
        |código\ de\ segur(?:idad|ança)|cryptogramme|prüfnummer|prüfziffer|senha""",
    "id": r"""ssn|s\ s\ n|social\ (?:security|insurance)|itin
        |(?:your|my)\ social(?!\ (?:media|security|insurance))
        |national\ (?:id\w*|insurance)|ni\ number|nino|nhs\ number|sin\ number|aadhaa?r
        |tax\ (?:id\w*|file)|taxpayer|passport|driv(?:er'?s?|ing)\ licen[cs]e|dni|cpf|curp|bsn
        |seguro\ social|sécurité\ sociale|steuer-?id\w*|sozialversicherungs\w+|codice\ fiscale""",
    "card": rf"""(?:card|visa|mastercard|amex|cc)\ (?:number|no|num|details|information|info)
        |(?:my|the)\ (?:credit\ |debit\ )?card\ is|long\ (?:card\ )?number|(?:16|sixteen).digits?
        |(?:numbers?|digits)(?:\ \w+|\ on\ the\ front)?{_OF_THE_CARD}
        |(?:read|give|tell|have|take|enter)\ (?:\w+\ )?(?:your|the)\ (?:credit\ |debit\ )?card
        |(?:(?:read|give)\ you|here'?s|here\ is)\ my
        \ (?:credit\ |debit\ )?(?:card|visa|amex|mastercard)
        |número\ d[eo]\ (?:\w+\ )?(?:tarjeta|cartão)|numéro\ de\ (?:\w+\ )?carte|\w*kartennummer""",
    "payment": r"card|visa|mastercard|amex|american\ express|cc|tarjeta|carte|cartão|kreditkarte",
}
# Every sensitive label has one of these words, with its digits as zeros.
TELLING_WORDS = frozenset(
    """card visa mastercard amex cc long digit digits tarjeta kartennummer kreditkartennummer cvv
    cvv0 cvc cvc0 csc v security verification code access pin passcode password passphrase pwd otp
    back cryptogramme senha ssn n social itin national ni nino nhs sin aadhar aadhaar tax taxpayer
    passport licence license dni cpf curp steuer steuerid steueridentifikationsnummer fiscale bsn
    sozialversicherungsnummer carte cartão código sécurité prüfnummer prüfziffer""".encode().split()
)

_KEY_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_KEY_SUFFIX = r"(?: ?(?:number|num|no|nr|code|value|digits|entered|input|confirmation|hash))*$"
_KEYS: tuple[tuple[Label, re.Pattern[str]], ...] = tuple(
    (cast(Label, label), re.compile(rf"(?:^| )(?:{names}){suffix}"))
    for label, names, suffix in (
        ("other", "(?:gift|loyalty|membership|rewards?|sim) card", _KEY_SUFFIX),
        (
            "secret",
            "cvv|cvc|csc|cvn|pin|otp|security code|card code|card verification",
            _KEY_SUFFIX,
        ),
        (
            "id",
            "ssn|sin|itin|tin|nino|nin|nhs|dni|nie|cpf|curp|bsn|aadhaa?r|passport|social|steuer id"
            "|social ?(?:security|insurance)|national ?(?:id|identity|insurance)|government id"
            "|tax(?:payer)? ?(?:id|file)|driv(?:ers?|ing)(?: s)? licen[cs]e",
            rf"(?: last(?: four)?)?{_KEY_SUFFIX}",
        ),
        ("card", "(?:card|cc|credit ?card) ?(?:number|num|no|nr)|pan|primary account number", "$"),
        ("payment", "card|cc|creditcard|payment method", "$"),
        (
            "other",
            "order|tracking|phone|mobile|fax|tel|invoice|reference|confirmation|booking|imei|serial"
            "|timestamp|time|ts|at|ms|zip|postcode|amount|price|total|sku|barcode|ean|upc|uuid",
            rf"(?: id)?{_KEY_SUFFIX}",
        ),
    )
)
_PASSWORD_KEY = re.compile(
    r"(?:^| )(?:pass ?(?:word|code|phrase)|passwd|pwd|secret|api ?key|(?:secret|private) key"
    rf"|(?:access|auth|refresh|bearer|session|api) token|security answer){_KEY_SUFFIX}"
    r"|^authorization$"
)


@cache
def _pattern() -> re.Pattern[str]:
    groups = "|".join(f"(?P<{label}>{words})" for label, words in _LABELS.items())
    return re.compile(rf"(?<![^\W\d])(?:{groups})(?![^\W\d])", re.X)


def labels_in(text: str) -> list[tuple[Label, int]]:
    """Each label with the place where it ends."""
    plain = text.lower().replace("_", " ").replace("’", "'")
    return [(cast(Label, found.lastgroup), found.end()) for found in _pattern().finditer(plain)]


def label_of_key(key: str) -> Label | Literal["password"] | None:
    # A long key, or one with a number in it, is data, and data is not kept beyond its call.
    is_data = len(key) > 40 or key[-3:].isdigit()
    return (_label_of_key.__wrapped__ if is_data else _label_of_key)(key[-80:])


@lru_cache(maxsize=2048)
def _label_of_key(key: str) -> Label | Literal["password"] | None:
    words = " ".join(_KEY_WORD.findall(key)).lower()
    if _PASSWORD_KEY.search(words):
        return "password"
    return next((label for label, pattern in _KEYS if pattern.search(words)), None)
