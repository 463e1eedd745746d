"""Mask one text: credentials, then what has letters in it, then dates, then runs of digits."""

import re

from supafone_sidecar.redaction import checksums
from supafone_sidecar.redaction.births import mask_births, mask_ordinals
from supafone_sidecar.redaction.credentials import mask_credentials
from supafone_sidecar.redaction.labels import label_before
from supafone_sidecar.redaction.marks import MARKS
from supafone_sidecar.redaction.numbers import mask_numbers
from supafone_sidecar.redaction.prefilter import Prefiltered
from supafone_sidecar.redaction.setting import Setting

_LETTERED = re.compile(r"[0-9]{2}[ -]?[A-Za-z](?![a-z])|[0-9]{6}[HMhm]")
# A code or a password, as a short answer: letters and digits in one word.
_MIXED = re.compile(r"(?<!\S)(?:[^\W\d]+[^\s\d]*\d|\d+[^\W\d]+\d)[^\s.,]*")
_NOT_DIGITS = re.compile(r"\D")


def mask_text(text: str, setting: Setting, seen: Prefiltered) -> str:
    for credential in setting.known.credentials:
        text = text.replace(credential, MARKS["secret"])
    if seen.has_credential:
        text = mask_credentials(text, setting)
    if seen.has_number:
        is_reply = setting.speaker == "caller" and len(text) < 40 and _MIXED.search(text)
        if is_reply and setting.asked() in ("secret", "password"):
            text = _MIXED.sub(MARKS["secret"], text)
        text = _mask_ibans(text, setting)
        if _LETTERED.search(text):
            text = checksums.LETTERED_ID.sub(lambda found: _lettered(found, setting), text)
    if seen.has_date:
        text = mask_births(text, setting)
    if seen.has_number and setting.speaker == "caller" and len(text) < 80:
        text = mask_ordinals(text, setting)
    return mask_numbers(text, setting, seen.is_spoken) if seen.has_number else text


def _mask_ibans(text: str, setting: Setting) -> str:
    pieces, position = [], 0
    for found in checksums.IBAN.finditer(text):
        if found.start() >= position and (end := checksums.iban_end(found[1])):
            digits = _NOT_DIGITS.sub("", found[1][:end])
            setting.known.add_secret(digits)
            mark = setting.known.account(digits, not setting.is_partial)
            pieces += [text[position : found.start()], mark]
            position = found.start() + end
    return "".join([*pieces, text[position:]]) if pieces else text


def _lettered(found: re.Match[str], setting: Setting) -> str:
    label = label_before(found.string[max(0, found.start() - 40) : found.start()])[0]
    is_kept = (label or setting.asked()) in ("other", "reference")
    return MARKS["id"] if not is_kept and checksums.is_lettered_id(found) else found[0]
