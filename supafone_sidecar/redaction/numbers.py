"""Decide, for each run of digits in a text, whether it is masked and what stands in its place.

In order: a form that gives the number away; a repeat of what was masked; the label beside it or the
question before it; and last, digits that nobody has named but that may be the start of a card.

A caller's digits are masked on a question alone. The agent's need a label right against them, or
must repeat what was masked: any other figure of the agent's is its own, and may be wrong.
"""

import re
from dataclasses import dataclass

from supafone_sidecar.redaction import checksums
from supafone_sidecar.redaction.births import readings_of
from supafone_sidecar.redaction.labels import SENSITIVE, Label, label_before, labels_in
from supafone_sidecar.redaction.marks import ANY_MARK, MARKS, card_ending, kind_of
from supafone_sidecar.redaction.runs import Run, find_runs
from supafone_sidecar.redaction.setting import Setting
from supafone_sidecar.text.words import letter_runs

_LEAD = 90
_KEPT = ("other", "reference")
_COUNTED = re.compile(
    r"[ -]?(?:[%€£$]|(?:d[ií]git\w*|d[oó]l+ar\w*|euros?|pounds?|pesos|reais|cents?|percent|times"
    r"|moment\w*|sec\w*|min\w*|hours?|days?|weeks?|months?|years?|am|pm|st|nd|rd|th|attempts?|tries"
    r"|characters?|more|things?|chiffres|ziffern|miles|points)\b)",
    re.I,
)
_TAIL = re.compile(
    r"\b(?:ending|ends|last (?:four|4)|termina\w*|finissant|endet|endend|final)\b[^.?!\d]{0,30}$",
    re.I,
)
_MONTH = re.compile(
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.? (?:\d\d?\w\w,? )?$", re.I
)
_NAMED_AFTER = re.compile(r",? (?:is|that's|that is) (?:my|the) ", re.I)
_SUM = re.compile(r"\d,\d{3}\b|hundred|thousand|\bmil|cient|cent|hundert|tausend", re.I)
_CLOCK = re.compile(r"\d[0-5][05]")
_OFFERS = re.compile(r"\b(?:here(?: (?:it is|goes|we go))?|(?:starts|begins) with)\W*$", re.I)
_LEADING_LETTERS = re.compile(r"(?<![\w'])(?:[A-Z]{1,3}[ -]?|[a-z]{1,2})$")


@dataclass(slots=True)
class _Found:
    """A run in its text."""

    run: Run
    text: str
    lead: str
    named: Label | None
    """The label in the text itself."""
    is_direct: bool
    label: Label | None
    """That, or else what the talk before it is after."""

    @property
    def written(self) -> str:
        return self.text[self.run.start : self.run.end]

    @property
    def other_words(self) -> int:
        """How much else the text says."""
        if len(self.text) - len(self.written) > 200:
            return 40
        rest = self.text[: self.run.start] + " " + self.text[self.run.end :]
        return _word_count(ANY_MARK.sub("", rest))

    @property
    def is_in_word(self) -> bool:
        text, run = self.text, self.run
        before, after = text[max(0, run.start - 2) : run.start], text[run.end : run.end + 2]
        is_led = before[-1:].isalpha() or (before[-1:] in ("-", "_") and before[:1].isalpha())
        is_followed = after[:1].isalpha() or (after[:1] == "-" and after[1:].isalpha())
        return (is_led and before.isascii()) or (is_followed and after.isascii())


def mask_numbers(text: str, setting: Setting, is_spoken: bool) -> str:
    pieces, position = [], 0
    carried: str | None = None
    for run in find_runs(text, is_spoken):
        size = len(run.digits)
        if (size < 3 and not setting.speaker) or (size < 12 and _COUNTED.match(text, run.end)):
            continue
        lead = text[max(position, run.start - _LEAD) : run.start]
        if setting.speaker != "caller" and len(lead) > 20:
            carried = None
        if size < 3 and carried is None and len(text) > 60:
            continue
        found = _labelled(run, text, lead, carried, setting)
        mark = _by_form(found, setting) or _by_label(found, carried is not None, setting)
        if mark is None:
            continue
        letters = _LEADING_LETTERS.search(lead[-5:]) if mark == MARKS["id"] else None
        is_prefix = letters and (letters[0][-1] != " " or len(letters[0]) == 2 < size)
        pieces += [
            text[position : run.start - (len(letters[0]) if letters and is_prefix else 0)],
            mark,
        ]
        position, carried = run.end, "code" if mark.startswith("[card e") else kind_of(mark)
    return "".join([*pieces, text[position:]]) if pieces else text


def _word_count(text: str) -> int:
    return len(letter_runs(text.replace("_", "")))


def _labelled(run: Run, text: str, lead: str, carried: str | None, setting: Setting) -> _Found:
    named, is_direct = label_before(lead)
    if named is None and (after := _NAMED_AFTER.match(text, run.end)):
        named = next((label for label, _ in labels_in(text[after.end() : after.end() + 24])), None)
    expected: Label | None = carried or setting.asked()  # type: ignore[assignment]
    # A mention yields to a request: "It's a Visa, 4539", "The code is 12".
    requests = {"payment": ("card",), "code": ("secret",), "bank": ("account",)}.get(
        named or "", ()
    )
    label = expected if named is None or expected in requests else named
    return _Found(run, text, lead, named, is_direct, label)


def _by_form(found: _Found, setting: Setting) -> str | None:
    digits, known = found.run.digits, setting.known
    if len(digits) < 6:
        return None
    if digits in known.aliases:
        return known.aliases[digits]
    is_named = found.named in _KEPT or found.label == "account"
    if not is_named and not found.is_in_word and checksums.is_national_id(found.written, digits):
        return _keep(digits, MARKS["id"], setting)
    if len(digits) >= 12 and (card := _whole_card(found, setting)) is not None:
        return _keep(
            digits, card_ending(card) if card and not setting.is_partial else MARKS["card"], setting
        )
    if (
        len(digits) > 7
        and found.label not in SENSITIVE
        and any(digits in it for it in known.secrets)
    ):
        return MARKS["secret"]
    return None


def _by_label(found: _Found, is_carried: bool, setting: Setting) -> str | None:
    run, label, known = found.run, found.label, setting.known
    digits, size = run.digits, len(run.digits)
    shortest = 12 if label == "card" and not found.is_direct else 6
    if found.is_in_word and (label not in SENSITIVE or size < shortest or found.lead[-1:] == "_"):
        return None
    if size < 8 and label != "id" and found.named != "secret" and _TAIL.search(found.lead):
        return None
    # One or two digits are a piece of the number only in a turn that says little else.
    is_aside = found.other_words > 2 or found.text.rstrip(" .").lower().endswith("t one")
    if size < 3 and (label == "code" or (is_aside and not is_carried)):
        return None
    if setting.speaker == "agent" and not (found.is_direct and found.named in (*SENSITIVE, "bank")):
        if label in _KEPT or not _is_read_back(found, setting):
            return _unfinished(found, setting)
        if label not in SENSITIVE:
            return MARKS["digits" if label in ("digits", "aside", None) else "secret"]
    match label:
        case "birth":
            readings = readings_of(" ".join(run.groups))
            is_answer = found.named is not None or found.other_words <= 6
            is_year = size == 4 and digits[:2] in ("19", "20") and is_answer
            is_piece = size < 3 and setting.speaker == "caller"
            if readings or is_year or is_piece:
                return known.birth(readings, not setting.is_partial)
        case "account" | "bank" if _is_account(found, setting):
            _keep(digits, "", setting)
            return known.account(digits, not setting.is_partial)
        case "password" if setting.speaker is None and not found.is_direct:
            return None
        case "card" | "id" | "secret" | "password":
            if size < 7 and _MONTH.search(found.lead[-20:]):
                return None
            return _piece(digits, "secret" if label == "password" else label, setting)
        case "code" if setting.speaker == "caller" and 3 <= size <= 8:
            if found.is_direct or (found.other_words <= 3 and not _SUM.search(found.written)):
                return _piece(digits, "secret", setting)
    if setting.speaker == "caller" and (kind := _unnamed(found, setting)):
        return _piece(digits, kind, setting)
    return _unfinished(found, setting)


def _is_account(found: _Found, setting: Setting) -> bool:
    size = len(found.run.digits)
    # With letters in it, it is a customer's account and not a bank's, unless it is a misheard IBAN.
    if found.is_in_word and size < 14:
        return False
    if found.label == "bank":
        is_answer = found.named is None and (found.other_words <= 3 or setting.speaker == "agent")
        is_sum = _SUM.search(found.written) or " - " in found.written
        return size >= 6 and (found.is_direct or is_answer) and not is_sum
    return size >= 5 or (setting.speaker is not None and (found.is_direct or found.other_words < 4))


def _is_read_back(found: _Found, setting: Setting) -> bool:
    known, label = setting.known, found.label
    if label in (None, "aside"):
        return len(found.run.digits) > 4 and found.run.digits in known.secrets
    # Held digits are hidden in an echo ("4539, go on"). In a sentence they have become a figure.
    is_echo = _word_count(found.lead) <= 2 and found.other_words <= 6
    if label == "digits" and not is_echo and len(found.run.digits) < 12:
        return False
    if label == "birth":
        return bool(known.find_birth(readings_of(" ".join(found.run.groups))))
    # A resumed call has lost what it heard, so while a number is being taken any digits may be it.
    is_blind = not known.secrets and not known.pieces and label in (*SENSITIVE, "digits")
    is_cut_short = known.is_resumed and label != "secret"
    is_likely = found.named is None and (is_cut_short or found.other_words <= 1)
    return (is_blind and is_likely) or known.is_read_back(found.run.digits)


def _unnamed(found: _Found, setting: Setting) -> str | None:
    """The kind of mark for a caller's unnamed digits, if they may be a card or an id."""
    run, size = found.run, len(found.run.digits)
    if found.label in _KEPT and found.named:
        return None
    if size >= 3 and _continues_card(run, "," in found.written, setting):
        return "card"
    if found.label in _KEPT:
        return None
    if found.label == "digits":
        return "digits" if found.other_words <= 6 else None
    if size == 9 and found.other_words <= 3:
        return "digits"
    if size < 3 or not checksums.begins_like_card(run.digits) or _CLOCK.fullmatch(run.digits):
        return None
    if found.label == "payment" and size >= 8:
        return "card"
    is_phone = size == 10 and len(run.groups) != 2
    is_in_fours = size in (8, 12) and len(run.groups) > 1 and "," not in found.written
    is_last = _word_count(found.text[run.end : run.end + 40]) <= 1
    is_offered = is_last and (found.label == "payment" or _OFFERS.search(found.lead) is not None)
    # An answer to some other question is held only if it is as long as a card's groups are.
    is_bare = is_offered or (found.other_words <= 4 and (found.label != "aside" or size % 4 == 0))
    is_list = size > 12 and "," in found.written
    may_be_card = is_in_fours or (
        is_bare and not (is_phone or is_list or _SUM.search(found.written))
    )
    return "digits" if may_be_card else None


def _unfinished(found: _Found, setting: Setting) -> str | None:
    """Digits at the end of a partial may grow into anything. The final turn is judged afresh."""
    run = found.run
    if not setting.is_partial or found.label in _KEPT or len(found.text) - run.end >= 12:
        return None
    is_start = setting.speaker == "caller" and checksums.begins_like_card(run.digits)
    return MARKS["digits"] if len(run.digits) > (1 if is_start else 4) else None


def _whole_card(found: _Found, setting: Setting) -> str | None:
    """The card's digits; empty for one that was misheard or runs on; `None` for no card."""
    digits, groups, label = found.run.digits, found.run.groups, found.label
    is_card = checksums.is_card(digits)
    if digits not in setting.known.secrets or not is_card:
        if found.is_in_word and label not in ("card", "payment"):
            return None
        # Only the name of another kind of number, right against it, clears one that passes.
        is_cleared = found.named == "reference" and found.is_direct and setting.asked() != "card"
        if is_cleared and not any(it in ("card", "payment") for it, _ in labels_in(found.lead)):
            return None
    if is_card:
        # A shorter one may be only the start of a card, whose middle must not show.
        return digits if checksums.is_whole_card(digits) or len(digits) > 16 else ""
    if label == "account":
        return None
    for start in range(min(len(groups), 400)):
        for size in (16, 15):
            window = _window(groups, start, size)
            if window and checksums.is_card(window) and (start == 0 or _is_grouped(groups, start)):
                return ""
    is_card_sized = len(digits) in (15, 16) and checksums.begins_like_card(digits)
    is_list = len(groups) == 4 and found.written.count(",") == 3
    is_dictated = len(groups) > 3 and label not in _KEPT and not is_list
    is_paid_with = label == "payment" and (setting.speaker != "agent" or found.named is not None)
    return "" if (is_card_sized and is_dictated) or is_paid_with else None


def _window(groups: list[str], start: int, size: int) -> str:
    digits = ""
    for group in groups[start : start + size]:
        digits += group
        if len(digits) >= size:
            break
    return digits if len(digits) == size else ""


def _is_grouped(groups: list[str], start: int) -> bool:
    return len(groups) < 40 or len(groups[start]) in (4, 15, 16)


def _keep(digits: str, mark: str, setting: Setting) -> str:
    if not setting.is_partial:
        setting.known.add_secret(digits)
    return mark


def _piece(digits: str, kind: str, setting: Setting) -> str:
    """The piece that completes a card keeps its last four, as a card given whole does."""
    if setting.speaker != "agent" and not setting.is_partial:
        card = setting.known.add_piece(digits)
        if card and kind in ("card", "digits"):
            return (
                card_ending(card) if len(digits) >= 4 and not setting.earlier() else MARKS["card"]
            )
    # Unnamed digits are more often a sum or a reference, which a tool's argument must still show.
    return MARKS[kind] if kind == "digits" else _keep(digits, MARKS[kind], setting)


def _continues_card(run: Run, is_list: bool, setting: Setting) -> bool:
    """This and the turns before it, which were taken for another number, are building a card."""
    earlier = setting.earlier()
    for start in range(len(earlier) + (not is_list)):
        pieces = [*earlier[start:], run.digits]
        whole = "".join(pieces)
        in_fours = len(run.groups) + len(pieces) > 2 and all(len(x) % 4 == 0 for x in pieces)
        if len(pieces) > 1 and (
            checksums.is_card(whole)
            or (in_fours and len(whole) in (12, 16) and checksums.begins_like_card(whole))
        ):
            return True
    return False
