"""What stands in the place of masked text. These are part of the stored format."""

import re

MARKS = {
    "card": "[card]",
    "id": "[national id]",
    "secret": "[secret]",
    "account": "[account]",
    "birth": "[date of birth]",
    # Digits that may yet turn out to be a card. They are hidden now, as the log is never rewritten.
    "digits": "[digits]",
}
WITHHELD = "[withheld]"
ANY_MARK = re.compile(
    r"\[(?:(?:card|account|date of birth)(?: X[A-Z]{1,4})?(?: ending \d{4})?"
    r"|national id|secret|digits|withheld)\]"
)
_HYPHEN = re.compile("[\\u2010-\\u2012\\u2212]")
_SPACE = re.compile("[\\xa0\\u2007-\\u200a\\u202f]")


def card_ending(digits: str) -> str:
    return f"[card ending {digits[-4:]}]"


def kind_of(mark: str) -> str | None:
    return next((kind for kind, plain in MARKS.items() if mark.startswith(plain[:-1])), None)


def plain_spacing(text: str) -> str:
    """Of the same length, with a typesetter's hyphens and spaces as a keyboard's."""
    return text if text.isascii() else _HYPHEN.sub("-", _SPACE.sub(" ", text))


def without_marks(text: str) -> str:
    """Of the same length, since a mark's own words are no label."""
    text = plain_spacing(text)
    return ANY_MARK.sub(lambda mark: "|" * len(mark[0]), text) if "[" in text else text
