"""The stretches of a document or a tool's data that need a close look.

A close look costs about a hundred times what this scan does, and most of a long result needs none.
The scan works on bytes, one for each character, whose `translate` and `find` outrun any pattern.
"""

import re
from collections.abc import Iterator

from supafone_sidecar.redaction.births import MONTH_WORDS
from supafone_sidecar.redaction.credentials import SIGNS
from supafone_sidecar.redaction.known import Known
from supafone_sidecar.redaction.labels import fold
from supafone_sidecar.redaction.runs import JOINING_WORDS, NUMBER_WORDS

_BEFORE, _AFTER, _REACH = 60, 120, 70
_WINDOW, _MARGIN = 20_000, 1000
_FOLDED = "".join(fold(chr(byte))[0] for byte in range(256)).encode("latin-1", "replace")
# Folded letters, every digit a zero, and all else a space.
_SHAPES = bytes(48 if 48 <= byte <= 57 else byte if 97 <= byte <= 122 else 32 for byte in _FOLDED)
_LETTERS = _SHAPES.replace(b"0", b" ")
# Every letter an "a", and a space for what may part two groups of digits. "?" stands for a
# character outside Latin-1, such as a dash.
_FORMS = bytes(
    32 if byte in b" \t\r\n\xa0,./_-?" else 48 if shape == 48 else 97 if shape != 32 else 124
    for byte, shape in enumerate(_SHAPES)
)
# How the numbers that need no label are written: cards, IBANs and national ids. Each list is
# searched only if the text has the piece that heads it.
_NUMBERS = {
    b"0000000": (b"0" * 12, b"00000000 0000", b"0000 00000000", b"0000000a", b"00000000 a|"),
    b"0000 0000": (b"0000 0000 0000", b"0000 000000 0000", b"a00 0000 0000", b"a 0000 0000"),
    b"0000  ": (b"0000  0000  0000", b"0000   0000"),
    b"0000 a": (b"0000 aaa 0000 aaa", b"0000 aaaa 0000 aaaa", b"0000 aa 0000 aa"),
    b"a00": (b"aaaaa0000a", b"00a00a000a", b"aa000000a", b"aaaa000000"),
    b" 00 00 00": (b"00 00 00 00 00 00 00", b"0 00 00 00 000 000 00", b"aa 00 00 00 a"),
    b"0 0 0 0": (b"0 0 0 0 0 0 0 0 0",),
}
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_IDS = (b"000-00-0000", b"000 00 0000", b"000.00.0000", b"000.000.000-00", b"0000-A")
# Milliseconds since 1970, which fill whole columns.
_TIMESTAMP = re.compile(rb"(?<![\w -])1\d{12}(?![\w -])|(?<=: )1\d{12}(?![\w -])")
_SIN = re.compile(rb"000-000-000(?!0)")
# Every sensitive label has a word that begins like one of these.
_LABEL = re.compile(
    rb"\b(?:card|visa|mastercard|amex|cc\b|digit|tarjeta|\w*kart|cart[ea]|cv[vcn]|csc|secur|segur"
    rb"|verif|pin\b|nip\b|otp|mfa|fa\b|code|codigo|clave|token|pass[wcpea](?!ng)|back\b|ssn|social"
    rb"|itin\b|national|ni(?:no|f)?\b|nhs|sin\b|aadha|tax(?:payer)?\b|licen|dni|cpf|curp|steuer"
    rb"|fiscale|bsn|sozial|\w*ausweis|pasap|reisepass|senha|pruf|geheim|cryptog|sicherheits|einmal"
    rb"|bestatigungs|acc(?:oun)?t|iban|clabe|cuenta|compte|conta\b|\w*konto|checking|savings|birth"
    rb"|dob\b|born\b|naci|nasc|naiss|gebur|geboren|nee?\b)\w*"
)
_CREDENTIAL_WORD = re.compile(
    rb"\b\w*(?:pass(?!enger|port)|pwd|secret|token|key\b|cookie|credential)\w*|\b(?:sig|signature"
    rb"|code|appid|auth|authorization|bearer|jwt|eyj\w*|[sr]k|whsec|akia\w*|asia\w*|aiza\w*|gh[posu]"
    rb"|github|glpat|xox\w|sg|hf|hooks|contrasena|senha|kennwort|maiden|memorable)\b"
)
_CREDENTIAL = re.compile(SIGNS)
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
_NEW_SENTENCE = re.compile(rb"[.!] [A-Z][a-z]")
_SPACE = re.compile(r"\s|$")
_SPOKEN = frozenset(fold(word.decode()).encode("latin-1") for word in NUMBER_WORDS)
_FOLLOWS = _SPOKEN | JOINING_WORDS
_IN_A_VALUE = _SPOKEN | MONTH_WORDS


def suspects(text: str, known: Known) -> list[tuple[int, int]]:
    """In order, apart, and each wide enough to hold a value with its label."""
    spans: list[tuple[int, int]] = []
    for at in sorted(hits(text, known)):
        if spans and at + _AFTER // 2 < spans[-1][1]:
            continue
        start = max(0, at - _BEFORE)
        start = text.rfind(" ", max(0, start - _BEFORE), start) + 1 or start
        end = min(len(text), at + _AFTER)
        if text.startswith("key-----", at) or text.startswith("KEY-----", at):
            end = max(end, text.find("-----END", at) + 40)
        end = space.start() if (space := _SPACE.search(text, end)) else end
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def hits(text: str, known: Known) -> Iterator[int]:
    """Places at or just before something that may have to be masked."""
    if len(text) <= _WINDOW:
        yield from _hits(text, known)
        return
    # No other thread runs during one `split` or pattern, so a long text is scanned in windows.
    margin = _MARGIN + max(map(len, known.credentials), default=0)
    for start in range(0, len(text), _WINDOW):
        first = max(start - _MARGIN, 0)
        found = (first + at for at in _hits(text[first : start + _WINDOW + margin], known))
        yield from (at for at in found if start <= at < start + _WINDOW)


def _hits(text: str, known: Known) -> Iterator[int]:
    plain = text.encode("latin-1", "replace")
    if not text.isascii() and b"???" in plain:
        plain = _FOREIGN_DIGIT.sub("0", text).encode("latin-1", "replace")
    letters = b" %b " % plain.translate(_LETTERS)
    words = set(letters.split())
    forms = plain.translate(_FORMS)
    for piece, numbers in _NUMBERS.items():
        if piece in forms:
            for form in numbers:
                places = _places(forms, form)
                yield from (at for at in places if not _TIMESTAMP.match(plain, at))
    if b"00 000" in forms:
        zeros = plain.translate(_ZEROS)
        for form in _IDS:
            yield from _places(zeros, form)
        yield from (found.start() for found in _SIN.finditer(zeros))
    vocabulary = b" ".join(words)
    for word in _LABEL.findall(vocabulary):
        for at in _places(letters, b" %b " % word):
            end = at + len(word)
            is_after = letters.endswith((b" is my ", b" is the "), 0, at + 1)
            if is_after or _has_value(plain, forms, letters, end):
                yield at
    for word in _CREDENTIAL_WORD.findall(vocabulary):
        for at in _places(letters, b" %b " % word):
            if _CREDENTIAL.search(plain[at : at + len(word) + 8].lower()):
                yield at
    if b"@" in plain:
        yield from (at for at in _places(plain, b"://") if b"@" in plain[at : at + 300])
    for word in words & _SPOKEN:
        for at in _places(letters, b" %b " % word):
            ahead = letters[at : at + 60].split()[1:4]
            if len(ahead) == 3 and _FOLLOWS.issuperset(ahead):
                yield at
    for value in _repeats(known):
        yield from _places(plain, value.encode("latin-1", "replace"))


def _has_value(plain: bytes, forms: bytes, letters: bytes, at: int) -> bool:
    """Whether digits or a date follow a label. In `card_4421`, the label is part of an id."""
    if plain[at : at + 1] == b"_" and forms[at + 1 : at + 2] == b"0":
        return False
    sentence = _NEW_SENTENCE.search(plain, at, at + _REACH)
    near = forms[at : sentence.start() if sentence else at + _REACH].partition(b"||||")[0]
    if b"000" in near or b"0 0" in near:
        return True
    return len(_IN_A_VALUE.intersection(letters[at : at + len(near)].split())) > 1


def _repeats(known: Known) -> Iterator[str]:
    yield from known.credentials
    yield from (secret for secret in known.secrets if len(secret) > 7)
    # A tool may list hundreds. Those worth a search are the ones that somebody spoke of.
    for value, mark in known.aliases.items():
        if mark in known.spoken:
            yield value if isinstance(value, str) else "{:02}-{:02}-{:02}".format(*value)


def _places(text: bytes, piece: bytes) -> Iterator[int]:
    at = text.find(piece)
    while at >= 0:
        yield at
        at = text.find(piece, at + max(1, len(piece) - 1))
