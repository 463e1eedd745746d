"""Decide, for each run of digits in a text, whether it is masked and what stands in its place."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from supafone_sidecar.redaction import checksums
from supafone_sidecar.redaction.labels import Label, labels_in
from supafone_sidecar.redaction.marks import ANY_MARK, MARKS, UNFINISHED, Sensitive, card_ending
from supafone_sidecar.redaction.prefilter import Prefiltered, prefilter
from supafone_sidecar.redaction.runs import Run, find_runs

_LEAD, _NEAR, _SECRETS_KEPT = 90, 40, 16

_COUNTED = re.compile(
    r"[ -]?(?:%|(?:digits?|dollars?|euros?|pounds?|cents?|percent|times|moment|sec\w*|min\w*|hours?"
    r"|days?|weeks?|months?|years?|am|pm|st|nd|rd|th|attempts?|tries|characters?|more|things?)\b)",
    re.I,
)
_TAIL = re.compile(r"\b(?:ending|ends|last (?:four|4))\b[^.?!]{0,30}$", re.I)
_MONTH = re.compile(
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.? (?:\d\d?\w\w,? )?$", re.I
)
_NAMED_AFTER = re.compile(r",? (?:is|that's|that is) (?:my|the) ", re.I)
_PASSWORD = re.compile(
    r"((?:pass(?:word|code|phrase)|pwd)(?:[\"']?[:=] ?[\"']?| is:? (?=\S{0,40}[\d@#$%&*_])))"
    r"(?![\[\s])[^\s\"'&]{0,80}[^\s\"'&.,]",
    re.I,
)
_LETTERED = re.compile(r"[0-9]{2}[ -]?[A-Za-z](?![a-z])|[0-9]{6}[HMhm]")
_DIRECTLY = re.compile(r"(?:\W|number|no|id|code|is|was|it's){0,12}", re.I)
# A password, as a short answer: letters and then digits in one word.
_MIXED = re.compile(r"(?<!\S)[^\W\d]+[^\s\d]*\d[^\s.,]*")
_WORD = re.compile(r"[^\W\d]+")


@dataclass(slots=True)
class Setting:
    """What is known about a text from outside it."""

    asked: Callable[[], Label | None] = lambda: None
    """What the conversation, or the key above the text, leads one to expect. Called if needed."""
    earlier: Callable[[], list[str]] = list
    """The bare groups of digits in the speaker's last few turns, which were stored unmasked."""
    is_turn: bool = False
    is_partial: bool = False
    secrets: list[str] = field(default_factory=list)
    """What was masked earlier in the call. It lives in memory alone."""


def mask_text(text: str, setting: Setting, seen: Prefiltered | None = None) -> str:
    seen = seen or prefilter(text)
    if seen is None:
        return text
    if seen.has_password:
        text = _PASSWORD.sub(rf"\1{MARKS['secret']}", text)
    if not seen.has_number:
        return text
    is_reply = setting.is_turn and len(text) < 40 and _MIXED.search(text)
    if is_reply and setting.asked() == "secret":
        text = _MIXED.sub(MARKS["secret"], text)
    if _LETTERED.search(text):
        text = _mask_lettered(text, setting)
    pieces, position, carried = [], 0, None
    for run in find_runs(text, seen.is_spoken):
        lead = text[max(position, run.start - _LEAD) : run.start]
        if not setting.is_turn and len(lead) > 20:
            carried = None
        verdict = _judge(run, text, lead, carried, setting)
        if verdict is None:
            continue
        mark, kind = verdict
        pieces += [text[position : run.start], mark]
        position, carried = run.end, kind if "ending" not in mark else None
        if kind and not setting.is_partial and len(run.digits) < 40:
            setting.secrets[:] = [*setting.secrets[1 - _SECRETS_KEPT :], run.digits]
    return "".join([*pieces, text[position:]]) if pieces else text


def _mask_lettered(text: str, setting: Setting) -> str:
    def masked(found: re.Match[str]) -> str:
        lead = text[max(0, found.start() - _NEAR) : found.start()]
        label = _nearest(lead) or setting.asked()
        return MARKS["id"] if label != "other" and checksums.is_lettered_id(found) else found[0]

    return checksums.LETTERED_ID.sub(masked, text)


def _nearest(lead: str) -> Label | None:
    """The last label before a number, leaving out any that an earlier mask has used up."""
    lead = ANY_MARK.split(lead)[-1]
    labels = labels_in(lead)
    if not labels:
        return None
    label, end = labels[-1]
    # In "the security code on my card", the card is only where the code is.
    if label == "payment" and len(labels) > 1 and labels[-2][0] != "other":
        label = labels[-2][0]
    return label if len(lead) - end <= _NEAR else None


def _judge(
    run: Run, text: str, lead: str, carried: Sensitive | None, setting: Setting
) -> tuple[str, Sensitive | None] | None:
    digits, size = run.digits, len(run.digits)
    if size < 3 and not setting.is_turn:
        return None
    if size < 3 and not _is_all_digits(run, text) and carried is None:
        return None
    if size < 12 and _COUNTED.match(text, run.end):
        return None
    named = _nearest(lead)
    if named is None and (after := _NAMED_AFTER.match(text, run.end)):
        named = next((label for label, _ in labels_in(text[after.end() : after.end() + 24])), None)
    label = named or carried or setting.asked()
    if named == "payment" and "card" in (carried, setting.asked()):
        label = "card"
    is_joined = _is_part_of_word(run, text)
    written = text[run.start : run.end]
    if named != "other" and not is_joined and checksums.is_national_id(written, digits):
        return MARKS["id"], "id"
    if size >= 12 and (card := _whole_card(run, written, lead, label, is_joined)) is not None:
        return card_ending(card) if card and not setting.is_partial else MARKS["card"], "card"
    if is_joined and (label in (None, "other", "payment") or size < 6 or lead[-1:] == "_"):
        return None
    if label == "card" or label == "id" or label == "secret":
        if label == "card" and size <= 4 and _TAIL.search(lead):
            return None
        is_date = size < 7 and _MONTH.search(lead[-20:])
        return None if is_date else (_piece(digits, label, setting), label)
    if size > 7 and any(digits in secret for secret in setting.secrets):
        return MARKS["secret"], None
    if label == "other" or not setting.is_turn or (size <= 4 and _TAIL.search(lead)):
        return None
    if _continues_card(run, "," in written, label, setting):
        return MARKS["card"], "card"
    is_growing = setting.is_partial and size > 4 and len(text) - run.end < 12
    return (UNFINISHED, None) if is_growing else None


def _whole_card(
    run: Run, written: str, lead: str, label: Label | None, is_joined: bool
) -> str | None:
    """The card's digits; empty for one that was misheard or runs on; `None` for no card."""
    digits, groups = run.digits, run.groups
    is_payment = label in ("card", "payment")
    if is_joined and not is_payment:
        return None
    # Only a label right against it can clear a number that passes the check.
    if _nearest(lead) == "other" and _is_labelled_directly(lead):
        return None
    if checksums.is_card(digits):
        # A shorter one may be only the start of a card, whose middle must not show.
        return digits if len(digits) >= (15 if digits[0] == "3" else 16) else ""
    for start in range(min(len(groups), 400)):
        for size in (16, 15):
            window = _window(groups, start, size)
            if window and checksums.is_card(window) and (start == 0 or _is_grouped(groups, start)):
                return ""
    is_card_sized = len(digits) in (15, 16) and checksums.begins_like_card(digits)
    is_list = len(groups) == 4 and written.count(",") == 3
    is_dictated = len(groups) > 3 and label != "other" and not is_list
    return "" if (is_card_sized and is_dictated) or label == "payment" else None


def _is_labelled_directly(lead: str) -> bool:
    labels = labels_in(lead)
    return bool(labels) and _DIRECTLY.fullmatch(lead, labels[-1][1]) is not None


def _window(groups: list[str], start: int, size: int) -> str:
    digits = ""
    for group in groups[start : start + size]:
        digits += group
        if len(digits) >= size:
            break
    return digits if len(digits) == size else ""


def _is_grouped(groups: list[str], start: int) -> bool:
    return len(groups) < 40 or len(groups[start]) in (4, 15, 16)


def _is_part_of_word(run: Run, text: str) -> bool:
    before, after = text[max(0, run.start - 2) : run.start], text[run.end : run.end + 2]
    is_led = before[-1:].isalpha() or (before[-1:] in ("-", "_") and before[:1].isalpha())
    is_followed = after[:1].isalpha() or (after[:1] == "-" and after[1:].isalpha())
    return (is_led and before.isascii()) or (is_followed and after.isascii())


def _is_all_digits(run: Run, text: str) -> bool:
    """One or two digits are a piece of the number only in a turn that says little else."""
    rest = ANY_MARK.sub("", text[: run.start] + text[run.end :]) if len(text) < 60 else "a b c"
    return len(_WORD.findall(rest)) <= 2 and not rest.rstrip().lower().endswith(("this", "that"))


def _piece(digits: str, label: Sensitive, setting: Setting) -> str:
    """The piece that completes a card keeps its last four, as a card given whole does."""
    if label == "card" and len(digits) >= 4 and not setting.is_partial and not setting.earlier():
        whole = digits
        for earlier in reversed(setting.secrets):
            whole = earlier + whole
            if len(whole) == (15 if whole[0] == "3" else 16) and checksums.is_card(whole):
                return card_ending(whole)
    return MARKS[label]


def _continues_card(run: Run, is_list: bool, label: Label | None, setting: Setting) -> bool:
    """Nobody named a card, but this and the turns before it are building one."""
    if label == "payment" and len(run.digits) >= 8 and checksums.begins_like_card(run.digits):
        return True
    if len(run.digits) < 3:
        return False
    earlier = setting.earlier()
    for start in range(len(earlier) + (not is_list)):
        pieces = [*earlier[start:], run.digits]
        whole = "".join(pieces)
        in_fours = len(run.groups) + len(pieces) > 2 and all(len(x) % 4 == 0 for x in pieces)
        if checksums.is_card(whole) or (
            in_fours and len(whole) in (12, 16) and checksums.begins_like_card(whole)
        ):
            return True
    return False
