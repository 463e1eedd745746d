"""Mask JSON: by what each value holds, and by what its key says that it is."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import orjson

from supafone_sidecar.redaction import checksums
from supafone_sidecar.redaction.labels import Label, label_of_key
from supafone_sidecar.redaction.marks import ANY_MARK, MARKS, WITHHELD, Sensitive, card_ending
from supafone_sidecar.redaction.prefilter import is_clean, is_telling, prefilter
from supafone_sidecar.redaction.text import Setting, mask_text
from supafone_sidecar.schema.limits import MAX_NESTING

_NOT_DIGITS = re.compile(r"\D")
_ONE_TOKEN = re.compile(r"[\w+.:-]{1,64}")
_LOOKS_LIKE_DATA = re.compile(r"[@ ]|\d{3}")
_NAMES_THE_VALUE = ("name", "key", "field", "label", "type", "slot", "entity")
# Characters of one value that get a close look. Past that, what would need one is withheld, so
# that the largest tool result cannot hold up every call.
_CLOSE_READING, _PIECE = 120_000, 2000
_SENTENCE_END = re.compile(r"[.!?\n]\s*(?=[A-Za-z]{3})")
_ADDRESS = frozenset({"city", "state", "district", "address", "street"})


class DataMask:
    """One for each value masked. `own` is the application's masking, made safe to call."""

    __slots__ = ("_echoes", "_left", "_own", "_plain", "_secrets")

    def __init__(self, secrets: list[str], own: Callable[[str], str] | None, echoes: bool) -> None:
        self._secrets, self._own = secrets, own
        self._left = _CLOSE_READING
        self._plain = Setting(secrets=secrets)
        self._echoes = echoes and bool(secrets)
        """The value may repeat, under any key, a short secret that the caller gave."""

    def mask(self, value: Any) -> Any:
        if self._own is None and not self._echoes and is_clean(value):
            return value
        return self._walk(value, None, 0)

    def _walk(self, value: Any, label: str | None, depth: int) -> Any:
        if isinstance(value, str):
            return self._string(value, label, depth)
        if isinstance(value, dict):
            return self._object(value, label, depth)
        if isinstance(value, list):
            if label in MARKS and len(value) > 2 and all(str(item).isdigit() for item in value):
                return self._built_in("".join(map(str, value)), label)
            return [self._walk(item, label, depth + 1) for item in value]
        if value is None or isinstance(value, bool):
            return value
        is_short = abs(value) < (1e7 if self._secrets else 1e12)
        if label == "other" or (label is None and is_short and not self._echoes):
            return value
        if label != "password" and value != int(value):
            return value
        digits = str(int(value))
        masked = self._built_in(digits, label)
        return value if masked == digits else masked

    def _object(self, value: dict[str, Any], outer: str | None, depth: int) -> dict[str, Any]:
        masked: dict[str, Any] = {}
        for key, item in value.items():
            label: str | None = label_of_key(key)
            if label is None and key in ("value", "number", "digits", "text", "answer"):
                names = (value.get(name) for name in _NAMES_THE_VALUE)
                named = (label_of_key(name) for name in names if isinstance(name, str))
                label = next(filter(None, named), "card" if outer == "payment" else outer)
            elif label is None and outer == "password":
                label = outer
            elif label == "secret" and "code" in key.lower() and "pin" in key.lower():
                # In an Indian address, the PIN code is the postcode.
                label = label if _ADDRESS.isdisjoint(value) else "other"
            name = self._string(key, None, MAX_NESTING) if _LOOKS_LIKE_DATA.search(key) else key
            if name in masked:
                name = f"{name} {len(masked)}"
            masked[name] = self._walk(item, label, depth + 1)
        return masked

    def _string(self, text: str, label: str | None, depth: int) -> str:
        if text.lstrip()[:1] in ("{", "[") and depth < MAX_NESTING and label != "password":
            try:
                inner = orjson.loads(text)
            except orjson.JSONDecodeError:
                pass
            else:
                masked = self._walk(inner, label, depth + 1)
                return text if masked == inner else orjson.dumps(masked).decode()
        text = self._built_in(text, label)
        return self._own(text) if self._own and text else text

    def _built_in(self, text: str, label: str | None) -> str:
        if label is None or label == "payment":
            if self._echoes and len(text) > 2 and text in self._secrets:
                return card_ending(text) if checksums.is_card(text) else MARKS["secret"]
            if len(text) < 6:
                return text
            if label:
                return self._closely(text, self._under("payment"))
            return "".join(
                self._closely(piece, self._plain) if is_telling(piece) else piece
                for piece in _pieces(text)
            )
        if not text or ANY_MARK.fullmatch(text):
            return text
        if label == "password":
            return MARKS["secret"]
        if label == "other":
            is_bare = _ONE_TOKEN.fullmatch(text) is not None
            return text if is_bare else self._closely(text, self._under("other"))
        kind: Sensitive = "card" if label == "card" else "id" if label == "id" else "secret"
        digits = _NOT_DIGITS.sub("", text)
        if kind == "card" and len(digits) <= 4 and digits:
            return text
        if len(digits) < 3 or len(text) > 32:
            return self._closely(text, self._under(kind))
        self._secrets[:] = [*self._secrets[-15:], digits]
        return card_ending(digits) if kind == "card" and checksums.is_card(digits) else MARKS[kind]

    def _closely(self, text: str, setting: Setting) -> str:
        seen = prefilter(text)
        if seen is None:
            return text
        self._left -= len(text) + 10
        return mask_text(text, setting, seen) if self._left >= 0 else WITHHELD

    def _under(self, label: Label) -> Setting:
        return Setting(asked=lambda: label, secrets=self._secrets)


def _pieces(text: str) -> Iterator[str]:
    """Long text in parts that end where a sentence does, so that no number is cut in two."""
    start = 0
    while end := _SENTENCE_END.search(text, start + _PIECE):
        yield text[start : end.end()]
        start = end.end()
    yield text[start:]
