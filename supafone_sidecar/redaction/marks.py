"""What stands in the place of masked text. These are part of the stored format."""

import re
from typing import Literal

Sensitive = Literal["card", "id", "secret"]

MARKS: dict[Sensitive, str] = {"card": "[card]", "id": "[national id]", "secret": "[secret]"}
UNFINISHED = "[digits]"
"""A long number in a partial, which may yet turn out to be a card. The final decides afresh."""
WITHHELD = "[withheld]"
ANY_MARK = re.compile(r"\[(?:card(?: ending \d{4})?|national id|secret|digits|withheld)\]")


def card_ending(digits: str) -> str:
    return f"[card ending {digits[-4:]}]"
