"""Tests quick enough for every event, which clear most text without a closer look.

They work on bytes, whose `translate` is far faster than any pattern.
"""

import re
from typing import Any

import orjson

from supafone_sidecar.redaction.labels import TELLING_WORDS, label_of_key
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
_FILLER = re.compile(rb"0,? (?:and|then|uh|um|dash)\b")
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
_FOREIGN_PUNCTUATION = re.compile(r"[^\x00-\x7f\w]")
# For the two lettered ids with no six digits in a row: India's PAN and Italy's fiscal code.
_FORMS = bytes(97 if 97 <= byte <= 122 else byte for byte in _SHAPES)
_PASSWORD_WORDS = frozenset({b"password", b"passcode", b"passphrase", b"pwd"})
_NOTABLE = NUMBER_WORDS | _PASSWORD_WORDS
_NOTABLE_IN_DATA = NUMBER_WORDS | TELLING_WORDS


class Prefiltered:
    """What a text may hold. It errs toward yes."""

    __slots__ = ("has_number", "has_password", "is_spoken")

    def __init__(self, plain: bytes, words: list[bytes]) -> None:
        self.has_password = not _PASSWORD_WORDS.isdisjoint(words)
        self.is_spoken = not NUMBER_WORDS.isdisjoint(words) and _has_spoken_run(words)
        zeros = plain.translate(_ZEROS, _GAPS)
        self.has_number = self.is_spoken or b"000" in zeros
        if not self.has_number and b"0" in zeros:
            is_broken_up = zeros.count(b"0") > 2 and _has_spoken_run(words, written=False)
            self.is_spoken = is_broken_up
            self.has_number = is_broken_up or len(words) <= _FEW_WORDS


def prefilter(text: str) -> Prefiltered | None:
    """`None` when there is plainly nothing to mask."""
    plain = (text if text.isascii() else _ascii_punctuation(text)).encode()
    shape = plain.translate(_SHAPES)
    words = shape.split()
    if b"0" not in shape and _NOTABLE.isdisjoint(words):
        return None
    seen = Prefiltered(plain, words)
    return seen if seen.has_number or seen.has_password else None


def _ascii_punctuation(text: str) -> str:
    if text.isascii():
        return text
    return _FOREIGN_DIGIT.sub("0", _FOREIGN_PUNCTUATION.sub(" ", text.lower()))


def _has_spoken_run(words: list[bytes], written: bool = True) -> bool:
    """A number word with more digits beside it, or digits joined by words such as "uh"."""
    if len(words) <= _FEW_WORDS:
        return True
    before = b""
    for word in words:
        if word in NUMBER_WORDS or word in JOINING_WORDS or word[0] == 48:
            if (
                before
                and not (before[0] == word[0] == 48)
                and (not written or before in NUMBER_WORDS or word in NUMBER_WORDS)
            ):
                return True
            before = word
        else:
            before = b""
    return False


def is_telling(text: str) -> bool:
    """Whether text that answers no question has a long number, or a word for a sensitive one."""
    return _is_telling(_ascii_punctuation(text).encode())


def _is_telling(plain: bytes) -> bool:
    zeros = plain.translate(_ZEROS)
    if b"000" in zeros:
        zeros = zeros.replace(b"+0 000-000-0000", b"x")
        zeros = zeros.replace(b"000-000-0000", b"x").replace(b'"0000-00-00', b"x")
        if zeros.count(b"000 ") > 2:
            zeros = _FILLER.sub(b"0", zeros)
        forms = plain.translate(_FORMS)
        if b"aaaaa0000a" in forms or b"00a00a000a" in forms:
            return True
    if b"0" * 6 in zeros.translate(None, _GAPS):
        return True
    return not _NOTABLE_IN_DATA.isdisjoint(plain.translate(_SHAPES).split())


def is_clean(value: Any) -> bool:
    """Most tool data has no long number, no telling word and no telling key."""
    dump = orjson.dumps(value)
    if not dump.isascii():
        dump = _ascii_punctuation(dump.decode()).encode()
    if b"\\" in dump or _is_telling(dump):
        return False
    keys: set[str] = set()
    _gather_keys(value, keys)
    return "value" not in keys and all(label_of_key(key) in (None, "other") for key in keys)


def _gather_keys(value: Any, keys: set[str]) -> None:
    if type(value) is dict:
        keys.update(value)
        value = value.values()
    elif type(value) is not list:
        return
    for item in value:
        if type(item) is dict or type(item) is list:
            _gather_keys(item, keys)
