"""A phone number or an email address, in a write or read back."""

import re
from collections.abc import Iterator

from supafone_sidecar.core.reflex import SURE
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.core.write_check.heard import TURN_CHARS, Fault, Heard
from supafone_sidecar.text.figures import contact
from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.figure import slips

_PHONE = re.compile(r"\+?[\d(][\d ().-]{6,20}")
_PHONE_KEYS = v.PHONE_NAMES | {"callback", "to"}
_NATIONAL_DIGITS, _MOST_SLIPS = 10, 2
_NOT_LETTERS = re.compile(r"[\W_]+")


def wrong_contacts(given: list[tuple[str, str]], heard: Heard) -> Iterator[Fault]:
    for key, value in given if heard.is_complete else ():
        is_phone = value.startswith("+") or not _PHONE_KEYS.isdisjoint(key.split())
        if is_phone and _PHONE.fullmatch(value):
            yield from wrong_phone(re.sub(r"\D", "", value), "sent", heard.turns, heard)
        elif contact.EMAIL.fullmatch(value.lower()):
            yield from wrong_email(value.lower(), "sent", heard.turns, heard)


def wrong_phone(digits: str, how: str, turns: list[Turn], heard: Heard) -> Iterator[Fault]:
    """It is a slip or two away from the last number that the caller gave. Newest turn first."""
    is_refused = False
    for turn in turns:
        runs = contact.digit_runs(turn.text[:TURN_CHARS], heard.language)
        whole = contact.phones(turn.text[:TURN_CHARS], heard.language)
        is_said = any(_slips(digits, run) == 0 for run in whole)
        if turn.speaker == "agent":
            if is_said and not is_refused:
                return
            continue
        is_refused = turn.label("no") >= SURE
        near = [run for run in whole if _slips(digits, run) <= _MOST_SLIPS]
        if near and not is_said and digits[-7:] not in _NOT_LETTERS.sub("", heard.on_record):
            reason = f"the phone number {how} is {digits}, but the caller gave {near[-1]}"
            yield Fault("phone number", reason, (turn.event_id,))
        # A few digits in a correction mend part of the number.
        if near or (runs and is_refused):
            return


def _slips(digits: str, said: str) -> int:
    """Leaving aside a country code or a leading zero that only one of them has."""
    length = min(_NATIONAL_DIGITS, len(said.lstrip("0")), len(digits.lstrip("0")))
    return slips(digits[-length:], said[-length:], _MOST_SLIPS)


def wrong_email(email: str, how: str, turns: list[Turn], heard: Heard) -> Iterator[Fault]:
    """It lacks the caller's correction, or is a slip or two away from what they gave."""
    bare, correction = _bare(email), None
    for turn in turns:
        text = turn.text[:TURN_CHARS]
        is_said = bare in _bare(contact.as_written(text, heard.language))
        if is_said and correction:
            reason = f"the email address {how} is the one that the caller corrected"
            yield Fault("email address", reason, (correction.event_id,))
        if is_said:
            return
        if turn.speaker == "agent":
            continue
        spelled, given = contact.spelled(text, heard.language), contact.emails(text, heard.language)
        if any(letters in bare for letters in spelled) and not given:
            return
        if turn.label("no") >= SURE and (given or _mends(spelled, email)):
            correction = turn
        is_near = any(0 < slips(bare, _bare(each), _MOST_SLIPS) <= _MOST_SLIPS for each in given)
        if is_near and email not in heard.on_record:
            reason = f"the email address {how} differs from the one that the caller gave"
            yield Fault("email address", reason, (turn.event_id,))
        if is_near or (turn.label("no") >= SURE and correction is None):
            return


def _mends(spelled: list[str], email: str) -> bool:
    parts = _NOT_LETTERS.split(email)
    return any(slips(one, part, _MOST_SLIPS) <= _MOST_SLIPS for one in spelled for part in parts)


def _bare(text: str) -> str:
    return _NOT_LETTERS.sub("", text)
