"""A write, or a read-back on the way to one, contradicts the caller or the calendar."""

from collections.abc import Iterator

from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.today import possible_todays
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.core.write_check import fault_in
from supafone_sidecar.core.write_check.contacts import wrong_email, wrong_phone
from supafone_sidecar.core.write_check.heard import TURN_CHARS, Fault, Heard
from supafone_sidecar.schema.events import Event
from supafone_sidecar.text.figures import contact
from supafone_sidecar.text.figures.calendar import Moments, date_name, weekday_name, wrong_pair
from supafone_sidecar.text.figures.spoken import may_contain_figures
from supafone_sidecar.text.figures.vocabulary import WEEKDAYS

_CONFIDENCE = 0.8
_CHECK = (
    'Say: "I\'m sorry, I may have the wrong {0}. Which {0} should it be?" '
    "Then correct the record if need be."
)
# A note or a cancellation may be about any date at all.
_ARRANGES = ("book", "change", "pay", "any")


class WrongArgument(Reflex):
    name = "wrong_argument"
    cues = frozenset({"tool_call", "agent"})
    recalls = 0

    def notice(self, event: Event, call: CallState) -> Iterator[Finding]:
        if event.type == "tool_call" and call.tool and call.tool.writes:
            use = call.tool
            if fault := fault_in(use.arguments, call, use.kind.action in _ARRANGES):
                then = _CHECK.format(fault.kind)
                yield self._finding(fault, then, "written", use.call_event)
        elif event.type == "transcript" and call.turn:
            for fault in _misspoken(call.turn, call):
                yield self._finding(fault, f"Confirm the {fault.kind} with the caller.", "spoken")
                return

    def followed(self, finding: Finding, turn: Turn, call: CallState) -> bool | None:
        if ":spoken:" in finding.topic:
            return True if turn.act("ask") or turn.admits_fault else None
        latest = next((use for use in call.ledger.recent(8) if use.writes), None)
        # Had the later write been wrong too, it would have raised a finding of its own.
        is_mended = latest and latest.is_done and latest.call_event != finding.key
        return True if is_mended or turn.admits_fault else None

    def _finding(self, fault: Fault, then: str, how: str, key: str = "") -> Finding:
        return Finding(
            self.name,
            _CONFIDENCE,
            Rank.TRUTH,
            tactical=f"{fault.reason[0].upper()}{fault.reason[1:]}. {then}",
            evidence=fault.evidence,
            key=key,
            topic=f"{self.name}:{how}:{fault.kind}",
        )


def _misspoken(turn: Turn, call: CallState) -> Iterator[Fault]:
    text, language = turn.text[:TURN_CHARS], call.belief.language
    has_figures = may_contain_figures(text, language)
    has_weekday = has_figures and any(map(text.lower().__contains__, WEEKDAYS))
    if has_weekday and (pair := wrong_pair(Moments(text, language), possible_todays(call))):
        day, weekday = date_name(pair.day.month, pair.day.day), weekday_name(pair.day.weekday())
        if not turn.admits_fault:
            yield Fault("day", f"{day} is a {weekday}, not a {weekday_name(pair.weekday)}")
    asked = call.turns.last("caller")
    given = {it.name for it in call.belief.details if asked and it.evidence == asked.event_id}
    if given.isdisjoint(("phone", "email")):
        return
    heard = Heard(call)
    before = [each for each in heard.turns[:4] if each.seq < turn.seq and each.speaker == "caller"]
    for digits in contact.phones(text, language)[-1:] if has_figures else ():
        yield from wrong_phone(digits, "read back", before[:1], heard)
    for email in contact.emails(text, language)[-1:]:
        yield from wrong_email(email, "read back", before[:1], heard)
