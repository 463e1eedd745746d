"""What one caller turn adds to the belief: a request, and the details that it gives or chooses."""

import re
from collections.abc import Iterator

from supafone_sidecar.core.reflex import SURE
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.schema.belief import Detail
from supafone_sidecar.text.cut import cut, one_line
from supafone_sidecar.text.figures import contact
from supafone_sidecar.text.figures import vocabulary as v
from supafone_sidecar.text.figures.calendar import Moments, day_name, time_name
from supafone_sidecar.text.figures.dates import DAYS_AHEAD, year_of
from supafone_sidecar.text.figures.figure import Figure, slips
from supafone_sidecar.text.figures.spoken import may_contain_figures
from supafone_sidecar.text.words import words

_TURN_CHARS, _VALUE_CHARS, _SHORTEST_REQUEST, _NATIONAL_DIGITS = 1000, 120, 4, 10
_NAME = r"((?!I\b)[A-ZÀ-Þ][\w'’-]*[a-zß-ÿ](?: [A-ZÀ-Þ][\w'’-]*[a-zß-ÿ]){0,2})"
_NAMED = re.compile(rf"(?i:\bmy (?:full )?name(?: is|'s)|\bme llamo|\bmi nombre es) {_NAME}")
_ONLY_A_NAME = re.compile(rf"(?:\w+, )?(?i:it's |it is |this is |i'm )?{_NAME}\.?")
_ASKS_NAME = re.compile(r"\b(?:your (?:full )?name|su nombre)\b[^.?]{0,30}\?", re.I)
_MAY_HOLD_EMAIL = re.compile(r"@| dot |mail|arroba", re.I)


def details_in(turn: Turn, call: CallState) -> list[Detail]:
    if turn.label("checks") >= SURE or turn.label("override") >= SURE:
        return []
    return [
        Detail(name=name, value=cut(one_line(value), _VALUE_CHARS), evidence=turn.event_id)
        for name, value in _found(turn, call)
    ]


def _found(turn: Turn, call: CallState) -> Iterator[tuple[str, str]]:
    text, language = turn.text[:_TURN_CHARS], call.belief.language
    held = {detail.name: detail.value for detail in call.belief.details}
    asked = call.turns.last("agent")
    question = asked.text[-_TURN_CHARS:] if asked else ""
    is_reply = max(turn.label("yes"), turn.label("no")) >= SURE
    if turn.label("request") >= SURE and not is_reply and len(text.split()) >= _SHORTEST_REQUEST:
        yield "request", text
    is_asked_name = not is_reply and _ASKS_NAME.search(question)
    if name := _NAMED.search(text) or (_ONLY_A_NAME.fullmatch(text) if is_asked_name else None):
        yield "name", name[1]
    if _MAY_HOLD_EMAIL.search(text) or "mail" in question[-120:]:
        yield from (("email", each) for each in contact.emails(text, language)[-1:])
    if turn.label("no") >= SURE and "email" in held and contact.emails(question, language):
        yield from _respelled(held["email"], contact.spelled(text, language))
    if may_contain_figures(text, language) or "tomorrow" in text:
        yield from (("address", each) for each in contact.streets(text, language)[-1:])
        yield from _phone(text, question, language)
        yield from _moments(Moments(text, language), turn.label("no") >= SURE)
    elif turn.label("yes") >= SURE and asked and asked.act("slots") >= SURE:
        yield from _moments(Moments(question, language), False)


def _phone(text: str, question: str, language: str) -> Iterator[tuple[str, str]]:
    around = {*words(f"{question[-120:]} {text}")}
    is_named = not v.PHONE_NAMES.isdisjoint(around)
    is_a_code = not (v.CODE_NAMES - {"number", "número"}).isdisjoint(around)
    for digits in contact.phones(text, language)[-1:]:
        if is_named or (len(digits) == _NATIONAL_DIGITS and not is_a_code):
            yield "phone", digits


def _respelled(email: str, spelled: list[str]) -> Iterator[tuple[str, str]]:
    for letters in spelled[:1]:
        for part in re.findall(r"[a-z\d]{3,}", email):
            if 0 < slips(letters, part, 2) <= 2:
                yield "email", email.replace(part, letters, 1)
                return


def _moments(said: Moments, corrects: bool) -> Iterator[tuple[str, str]]:
    """Only where one day or one time is meant. In a correction, that is the last."""

    def meant(figures: list[Figure]) -> list[Figure]:
        kept = [it for it in figures if v.NEGATIONS.isdisjoint(it.before[-3:] + it.after[:1])]
        return kept[-1:] if corrects and len({it.kind for it in kept}) == 1 else kept

    # A date that comes with its year is more often a birthday or a purchase than a choice.
    days, times = meant([it for it in said.days if not year_of(it.text)]), meant(said.times)
    if len({each.kind for each in days}) == len(days) and not said.is_loose("day"):
        ahead = [DAYS_AHEAD[each] for each in said.days_ahead if each or times]
        if names := [*map(day_name, days)] or ahead[-1:]:
            yield "day", ", ".join(names)
    if len(times) == 1 and not said.is_loose("time"):
        yield "time", time_name(*times[0].numbers)
