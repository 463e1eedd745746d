"""Tests quick enough for every turn, which clear most of them without a closer look.

They work on bytes, whose `translate` and `in` are far faster than any pattern.
"""

import re

from supafone_sidecar.redaction.births import MONTH_WORDS
from supafone_sidecar.redaction.credentials import SIGNS
from supafone_sidecar.redaction.known import Known
from supafone_sidecar.redaction.marks import plain_spacing
from supafone_sidecar.redaction.runs import JOINING_WORDS, NUMBER_WORDS

# In a turn this short, even one digit may be a piece of a longer number.
_FEW_WORDS = 5
# Lower case, every digit a zero, and all punctuation a space.
_SHAPES = bytes(
    48 if 48 <= byte <= 57 else byte if byte > 127 or chr(byte).isalpha() else 32
    for byte in range(256)
).lower()
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_GAPS = b" \t\r\n,./_-"
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
_FOREIGN_PUNCTUATION = re.compile(r"[^\x00-\x7f\w]")
_CREDENTIAL = re.compile(SIGNS)
_NOTABLE = NUMBER_WORDS | MONTH_WORDS


class Prefiltered:
    """What a text may hold. It errs toward yes."""

    __slots__ = ("has_credential", "has_date", "has_number", "is_spoken")

    def __init__(self, plain: bytes, words: list[bytes], has_credential: bool) -> None:
        self.has_credential = has_credential
        self.is_spoken = b"hundert" in plain or (
            not NUMBER_WORDS.isdisjoint(words) and _has_spoken_run(words)
        )
        spaced = plain.translate(_ZEROS)
        zeros = spaced.translate(None, _GAPS)
        self.has_number = self.is_spoken or b"000" in zeros
        self.has_date = not MONTH_WORDS.isdisjoint(words) or any(
            form in spaced for form in (b"0/0", b"0-0", b"0.0.0", b"0.00.0")
        )
        if not self.is_spoken and b"0" in zeros:
            self.is_spoken = zeros.count(b"0") > 2 and _has_spoken_run(words, written=False)
            self.has_number |= self.is_spoken or len(words) <= _FEW_WORDS


def prefilter(text: str, known: Known) -> Prefiltered | None:
    """`None` when there is plainly nothing to mask."""
    plain = _plain(text)
    shape = plain.translate(_SHAPES)
    words = shape.split()
    has_credential = _CREDENTIAL.search(plain) is not None or any(
        credential in text for credential in known.credentials
    )
    is_plain = b"0" not in shape and _NOTABLE.isdisjoint(words) and b"hundert" not in plain
    if is_plain and not has_credential:
        return None
    seen = Prefiltered(plain, words, has_credential)
    return seen if seen.has_number or seen.has_date or has_credential else None


def _plain(text: str) -> bytes:
    """In lower case, with the digits and punctuation of other scripts as ASCII's."""
    if text.isascii():
        return text.encode().lower()
    text = plain_spacing(text).lower()
    return _FOREIGN_DIGIT.sub("0", _FOREIGN_PUNCTUATION.sub(" ", text)).encode()


def _has_spoken_run(words: list[bytes], written: bool = True) -> bool:
    """A number word with more digits beside it, or digits joined by words such as "uh"."""
    if written and len(words) <= _FEW_WORDS:
        return True
    before = b""
    for word in words:
        if word in NUMBER_WORDS or word in JOINING_WORDS or word[0] == 48:
            if (
                before
                and not (before[0] == word[0] == 48)
                and (
                    before in NUMBER_WORDS
                    or word in NUMBER_WORDS
                    or (not written and word[0] == 48)
                )
            ):
                return True
            before = word
        else:
            before = b""
    return False
