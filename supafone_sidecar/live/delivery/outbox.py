"""One call's steers on their way out. Each is compiled once, and leaves by one route.

The route is the first of these that there is: the tool result that it rides in, the link to the
call's session, the socket of the server's client, and the brain's link for unattached calls.
"""

from collections.abc import Awaitable, Callable

from supafone_sidecar.core.call import Call
from supafone_sidecar.core.proposal import ESSENTIAL
from supafone_sidecar.live.adapter import Adapter, Frame, Link, Steer
from supafone_sidecar.live.background import Work, log_fault
from supafone_sidecar.live.delivery.notices import alerts_of
from supafone_sidecar.live.delivery.queue import DeliveryQueue, Report
from supafone_sidecar.schema.record import Record

_STEERS_KEPT = 8
_WORTH_INTERRUPTING = frozenset({"unverified_claim", "value_mismatch"})


class Outbox:
    __slots__ = (
        "_adapter", "_call", "_may_act", "_queue", "_report", "_seconds", "_steers", "client"
    )  # fmt: skip

    def __init__(
        self,
        call: Call,
        adapter: Adapter,
        seconds: float,
        report: Report,
        may_act: Callable[[], Awaitable[bool]],
    ) -> None:
        self.client: Callable[[Frame], None] | None = None
        """Where the server sends this call's frames."""
        self._call, self._adapter, self._seconds = call, adapter, seconds
        self._report, self._may_act = report, may_act
        self._queue: DeliveryQueue | None = None
        self._steers: dict[str, Steer] = {}

    def send(self, record: Record, link: Link | None, ride: bool, interrupts: bool) -> Steer | None:
        """Returns the record's steer, if it has one that is not in shadow."""
        steer = self._compile(record)
        if steer is not None:
            record.steer = steer.frames
        by_link = link is not None and record.delivery == "pending"
        if steer and link and by_link and not ride:
            if self._queue is None or self._queue.link is not link:
                self._queue = DeliveryQueue(link, self._seconds, self._report, self._may_act)
            self._queue.send(steer, interrupts and self._is_being_said(record))
        if self.client:
            for frame in self.frames(record, with_steer=not by_link and not ride):
                self.client(frame)
        return steer if record.delivery != "shadow" else None

    def connect(self, client: Callable[[Frame], None] | None) -> None:
        """A whisper made while the client was away has no event to send again, so it goes now."""
        self.client, live = client, self._call.decisions.steers.live
        is_whisper = live and live.proposal.is_whisper and not self._call.state.ended
        if client and live and is_whisper and self._queue is None:
            for frame in self.frames(live.record):
                client(frame)

    def work_due(self) -> Work | None:
        """After each event: what the link has to do now, be it only to withdraw a spent steer."""
        if self._queue is None:
            return None
        steers = self._call.decisions.steers
        if self._call.state.ended or not (steers.live or steers.prohibitions):
            self._queue.withdraw()
        return self._queue.work if self._queue.has_work else None

    def steer_of(self, record: Record) -> Steer | None:
        return self._compile(record) if record.delivery != "shadow" else None

    def raised_by(self, event_id: str) -> list[Record]:
        """The steers and alerts of an event, for a client that lost the first answer to it."""
        return self._call.decisions.raised_by(event_id)

    def frames(self, record: Record, with_steer: bool = True) -> list[Frame]:
        """The record as a server's client is told of it."""
        frames = [{"type": "finding", **alert.model_dump()} for alert in alerts_of(record)]
        is_unsent = with_steer and record.delivery in ("pending", "unsupported")
        if is_unsent and (steer := self._compile(record)):
            frames.insert(0, self._directive_frame(steer, record))
        return frames

    def doubt_the_unreported(self, why: str) -> None:
        """For a resumed call, whose last steer may or may not have been delivered."""
        last = self._call.decisions.steers.last
        if last and last.record.delivery == "pending":
            self._report(last.record.id, "expired", why)

    def _compile(self, record: Record) -> Steer | None:
        if record.directive is None or record.id in self._steers:
            return self._steers.get(record.id)
        try:
            directive = record.directive.model_copy(deep=True)
            steer = Steer.of(directive, record.call_id, record.id, self._adapter)
            steer.is_essential = record.source == "human" or bool(ESSENTIAL & {*record.findings})
        except Exception as error:
            log_fault(f"the {self._adapter.name} adapter", error)
            self._report(record.id, "failed", "the steer could not be compiled")
            return None
        self._steers[record.id] = steer
        if len(self._steers) > _STEERS_KEPT:
            del self._steers[next(iter(self._steers))]
        return steer

    def _directive_frame(self, steer: Steer, record: Record) -> Frame:
        findings = (it.proposal.finding for it in self._call.decisions.steers.prohibitions.values())
        held = {rule for finding in findings if finding for rule in finding.guardrails}
        return {
            "type": "directive",
            "call_id": steer.call_id,
            "record_id": steer.record_id,
            "directive": steer.directive.model_dump(),
            "steer": steer.frames,
            "text": steer.text,
            "in_force": [rule for rule in steer.directive.guardrails if rule in held],
            "bounds": self._call.state.setup.contract.bounds,
            "record": record.model_dump(),
        }

    def _is_being_said(self, record: Record) -> bool:
        turn = self._call.state.turn
        is_spoken = turn is not None and turn.event_id == record.trigger
        live = self._call.decisions.steers.live
        finding = live.proposal.finding if live and live.record is record else None
        is_firm = finding is not None and finding.may_stop_speech
        return is_spoken and is_firm and not _WORTH_INTERRUPTING.isdisjoint(record.findings)
