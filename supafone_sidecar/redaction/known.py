"""What was masked earlier in a call, so that a repeat is masked too. It lives in memory alone.

A date of birth or an account gets an alias: the same letters wherever the same value turns up. The
`confirm` fence, the ledger and a model can then tell two apart, and the letters give nothing away.
"""

import copy
import re
from dataclasses import dataclass, field, fields

from supafone_sidecar.redaction import checksums
from supafone_sidecar.redaction.marks import ANY_MARK, MARKS

_SECRETS_KEPT, _ALIASES_KEPT = 16, 500
_ALIAS = re.compile(r"\[(?:account|date of birth) X([A-Z]{1,4})")

Birth = tuple[int, int, int]
"""The year's last two digits (-1 if it was not said), the month and the day."""


@dataclass(slots=True)
class Known:
    secrets: list[str] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    """The caller's latest masked runs of digits, which may add up to a card."""
    credentials: list[str] = field(default_factory=list)
    aliases: dict[str | Birth, str] = field(default_factory=dict)
    spoken: set[str] = field(default_factory=set)
    """The aliases that stand in a turn."""
    issued: int = 0
    is_resumed: bool = False
    """It was resumed after something was masked, and so has lost values that it had heard."""

    @property
    def has_heard_any(self) -> bool:
        return bool(
            self.is_resumed or self.secrets or self.pieces or self.credentials or self.aliases
        )

    def copy(self) -> "Known":
        return Known(*(copy.copy(getattr(self, each.name)) for each in fields(self)))

    def add_secret(self, digits: str) -> None:
        if len(digits) < 40 and digits not in self.secrets:
            self.secrets[:] = [*self.secrets[1 - _SECRETS_KEPT :], digits]

    def add_credential(self, text: str) -> None:
        # A short one, or a plain word, would match ordinary text.
        if 8 <= len(text) <= 4096 and not text.isalpha() and text not in self.credentials:
            self.credentials[:] = [*self.credentials[1 - _SECRETS_KEPT :], text]

    def add_piece(self, digits: str) -> str | None:
        """The card that this piece completes, if it does."""
        self.pieces[:] = [*self.pieces[-15:], digits[:40]]
        whole = ""
        for piece in reversed(self.pieces):
            whole = piece + whole
            if checksums.is_whole_card(whole):
                self.add_secret(whole)
                return whole
        return None

    def is_read_back(self, digits: str) -> bool:
        """Whether these are digits that were masked, or nearly: a read-back may have a slip."""
        heard = [*self.secrets, *self.pieces, "".join(self.pieces)]
        if len(digits) < 4:
            return digits in heard
        if len(digits) >= 8:
            return any(digits[at : at + 6] in one for one in heard for at in range(len(digits) - 5))
        return any(
            digits in one or (len(one) == len(digits) and sum(map(str.__ne__, one, digits)) == 1)
            for one in heard
        )

    def account(self, digits: str, is_new_allowed: bool = True) -> str:
        """Its mark. A piece too short to tell accounts apart has no alias."""
        if 5 <= len(digits) < 40 and is_new_allowed:
            self._issue(digits, "account", f" ending {digits[-4:]}" * (len(digits) >= 8))
        return self.aliases.get(digits, MARKS["account"])

    def birth(self, readings: list[Birth], is_new_allowed: bool = True) -> str:
        """Its mark. 03/04 has two readings, and keeps the one that is met next."""
        mark = self.find_birth(readings)
        if mark is None and readings:
            mark = next(filter(None, (self.aliases.get((-1, *it[1:])) for it in readings)), None)
            if mark is None and is_new_allowed:
                mark = self._issue(readings[0], "birth")
            elif mark and readings[0][0] >= 0 and is_new_allowed:
                self._settle(mark, readings)
            if mark and is_new_allowed:
                self.aliases.update(dict.fromkeys(readings, mark))
        elif mark and len(readings) == 1 and is_new_allowed:
            self._settle(mark, readings)
        return mark or MARKS["birth"]

    def find_birth(self, readings: list[Birth]) -> str | None:
        return next(filter(None, map(self.aliases.get, readings)), None)

    def resume(self, stored: str) -> None:
        """The values are gone, so no later one may take an alias that is on the log."""
        self.is_resumed = self.is_resumed or bool(ANY_MARK.search(stored))
        for letters in _ALIAS.findall(stored):
            number = 0
            for letter in letters:
                number = number * 26 + ord(letter) - 64
            self.issued = max(self.issued, number)

    def _settle(self, mark: str, readings: list[Birth]) -> None:
        for year, month, day in readings:
            for other in {(year, day, month), (-1, month, day), (-1, day, month)} - {*readings}:
                if self.aliases.get(other) == mark:
                    del self.aliases[other]

    def _issue(self, value: str | Birth, kind: str, ending: str = "") -> str | None:
        if value not in self.aliases and len(self.aliases) < _ALIASES_KEPT:
            self.issued += 1
            letters, number = "", self.issued
            while number:
                number, letter = divmod(number - 1, 26)
                letters = chr(65 + letter) + letters
            self.aliases[value] = f"{MARKS[kind][:-1]} X{letters}{ending}]"
        return self.aliases.get(value)
