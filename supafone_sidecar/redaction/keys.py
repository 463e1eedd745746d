"""What the key above a value says that it is."""

import re
from functools import lru_cache

from supafone_sidecar.redaction.labels import Label, fold
from supafone_sidecar.text.tool_text import name_words
from supafone_sidecar.text.words import letter_runs

_SUFFIX = r"(?: ?(?:number|num|no|nr|code|value|digits|entered|input|confirmation|hash))*$"
# A token that finds a page, or stands for a stored card, opens nothing.
_PLAIN_TOKEN = r"page|next|pagination|continuation|sync|cursor|idempotency|payment|card|booking"
_KEYS: tuple[tuple[Label | None, str], ...] = (
    (None, rf"(?:{_PLAIN_TOKEN}) token$"),
    (
        "password",
        "(?:pass ?(?:word|code|phrase)|passwd|pwd|secret|api ?key|token|jwt|bearer|credentials?"
        "|(?:secret|private|access|account|subscription|signing|encryption|auth|app) key"
        "|(?:access|auth|refresh|id)token|security answer|maiden name|cookies?"
        f"|contrasena|mot de passe|passwort|kennwort|senha){_SUFFIX}|^(?:proxy )?authorization$",
    ),
    ("reference", f"(?:gift|loyalty|membership|rewards?|sim) card{_SUFFIX}"),
    (
        "secret",
        "(?:cvv|cvc|csc|cvn|pin|nip|t?otp|mfa|two factor|card verification|cryptogramme"
        "|(?:security|card|verification|verify|one ?time|sms|fa|login|access|reset|recovery|backup"
        "|authentication) ?code|(?:codigo|code) (?:de )?(?:segur|securite|verific)[a-z]*"
        f"|sicherheitscode|prufnummer|bestatigungscode){_SUFFIX}",
    ),
    (
        "id",
        "(?:ssn|sin|itin|tin|nino|nin|nhs|dni|nie|nif|cpf|curp|bsn|aadhaa?r|passport|social"
        "|social ?(?:security|insurance)|national ?(?:id|identity|insurance)|government id"
        "|steuer id|tax(?:payer)? ?(?:id|file)|driv(?:ers?|ing)(?: s)? licen[cs]e"
        f"|pasaporte|passeport|passaporte|reisepass)(?: last(?: four)?)?{_SUFFIX}",
    ),
    (
        "birth",
        "(?:dob|date ?of ?birth|birth ?(?:date|day)|born(?: on)?|nacimiento|naissance|nascimento"
        f"|geburts(?:datum|tag))(?: iso| str)?{_SUFFIX}",
    ),
    (
        "card",
        "(?:(?:card|cc|credit ?card) ?(?:number|num|no|nr)|pan|primary account number"
        "|numero (?:d[eo] )?(?:tarjeta|carte|cartao)|[a-z]*kartennummer)$",
    ),
    ("payment", "(?:cards?|cc|creditcard|payment methods?|tarjeta|carte|cartao|kreditkarte)$"),
    ("account", "(?:(?:account|acct) ?(?:number|num|no|nr)s?|iban|bban|clabe|rib|kontonummer)$"),
    ("bank", "(?:accounts?|acct|cuenta|compte|conta|konto)$"),
    (
        "reference",
        "(?:order|tracking|phone|mobile|fax|tel|invoice|reference|confirmation|booking|imei|serial"
        "|timestamp|time|ts|at|ms|zip|postcode|amount|price|total|sku|barcode|ean|upc|uuid)"
        f"(?: id)?{_SUFFIX}|^id$",
    ),
)
_PATTERNS = tuple((label, re.compile(rf"(?<!\S)(?:{names})")) for label, names in _KEYS)


def label_of_key(key: str) -> Label | None:
    # A long key, or one with a number in it, is data, and data is not kept beyond its call.
    is_data = len(key) > 40 or key[-3:].isdigit()
    return (_label_of_key.__wrapped__ if is_data else _label_of_key)(key[-80:])


@lru_cache(maxsize=2048)
def _label_of_key(key: str) -> Label | None:
    latin = key if key.isascii() else fold(key).encode("ascii", "replace").decode()
    words = " ".join(letter_runs(name_words(latin)))
    return next((label for label, pattern in _PATTERNS if pattern.search(words)), None)
