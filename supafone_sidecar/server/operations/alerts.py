"""Which moments of a call are worth a webhook."""

import hmac
import time
from collections.abc import Iterator, Sequence

import orjson

from supafone_sidecar.audit.sql import iso_time
from supafone_sidecar.audit.store import Message
from supafone_sidecar.audit.writer import Writer
from supafone_sidecar.core.decisions import Step
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.record import Record
from supafone_sidecar.server.operations import fields
from supafone_sidecar.server.operations.fields import Fields
from supafone_sidecar.server.operations.sender import MAX_WAITING, RETRY_SECONDS, Sender
from supafone_sidecar.server.operations.stored_alerts import StoredAlerts

_ALERTED = frozenset({"emergency", "human_requested", "opt_out", "rule_broken"})
_TRUTH_OR_SAFETY = _ALERTED | {"unverified_claim", "value_mismatch"}
# The rest get half of the room, so that a flood of them cannot crowd these out.
_URGENT = frozenset({"emergency", "human_requested", "opt_out", "escalated", "steer_ignored"})

Moment = tuple[str, str, Fields]
"""Its type, what tells it from others of that type in the call, and what is sent."""


class AlertWebhook:
    """A watcher: `brain.watch(AlertWebhook(url, secret))`. Call `close` when you are done."""

    def __init__(
        self,
        url: str,
        secret: str,
        retry_seconds: Sequence[float] = RETRY_SECONDS,
        max_waiting: int = MAX_WAITING,
        *,
        with_text: bool = False,
    ) -> None:
        """`with_text`: each alert also holds the call's brief, its metadata and the last turn."""
        self._with_text = with_text
        self._sender = Sender(url, secret, retry_seconds, max_waiting)
        self._stored, self._secret = StoredAlerts(self._sender), secret.encode()
        self.results = self._sender.results

    def __call__(self, call: LiveCall, event: Event, step: Step) -> None:
        if step.report_changed or step.updated:
            log, is_stored = call.log, not (call.host.is_remote or call.log.has_gap)
            self.recover(call.host.writer, log.tenant)
            for kind, about, details in self._moments(call, event, step):
                message = self._message(call, event, kind, about, details)
                if is_stored:
                    log.outbox = [*(log.outbox or ()), message]
                self._sender.send(message, is_stored)

    def recover(self, writer: Writer, tenant: str) -> None:
        """Also send the alerts that a process which stopped has left in this store."""
        self._stored.follow(writer, tenant)

    def close(self, seconds: float = 5.0) -> None:
        """Give whatever is waiting one last try. What that leaves stays in the store. Blocks."""
        self._sender.close(seconds)
        self._stored.close(seconds)

    def _moments(self, call: LiveCall, event: Event, step: Step) -> Iterator[Moment]:
        for kind, about, details in _alerts(call, event, step):
            yield kind, about, details | (fields.with_text(call) if self._with_text else {})

    def _message(
        self, call: LiveCall, event: Event, kind: str, about: str, details: Fields
    ) -> Message:
        # A server's client may send a whole call again, to a node that gives it another key. So
        # there a call is told from others with its id by the one that it followed, and its words.
        log = call.log
        which = log.key if log.replaces is None else [log.replaces, getattr(event, "text", "")]
        identity = orjson.dumps([log.tenant, log.call_id, which, kind, about])
        message_id = "msg_" + hmac.digest(self._secret, identity, "sha256").hex()[:24]
        data = fields.of_call(call) | details
        body = orjson.dumps({"type": kind, "timestamp": iso_time(time.time()), "data": data})
        return Message(message_id, log.tenant, self._sender.destination, body, kind in _URGENT)


class ReportWebhook(AlertWebhook):
    """Posts every call's whole report when it ends, clean ones too. Reports quote the call."""

    def _moments(self, call: LiveCall, event: Event, step: Step) -> Iterator[Moment]:
        if step.has_ended:
            # A call that only went quiet may go on, and end again with more to tell.
            about = str(call.core.state.seq) if call.core.state.idled else ""
            yield "call_report", about, call.core.report().model_dump(mode="json")


def _alerts(call: LiveCall, event: Event, step: Step) -> Iterator[Moment]:
    """Findings count whatever the gate did with their directives."""
    for record in step.records:
        for finding in record.findings if record.alert else ():
            if finding in _ALERTED or record.reason == "alert_only":
                yield finding, record.id, fields.of_record(record)
        if record.escalated:
            yield "escalated", record.id, fields.of_record(record)
    for record in step.updated if event.type != "delivery" else ():
        if record.effect == "ignored" and _is_about_safety(record):
            yield "steer_ignored", record.id, fields.of_record(record)
    if event.type == "call_end" and not (report := fields.of_report(call))["clean"]:
        yield (
            "call_unresolved",
            " ".join(item["record_id"] for item in report["unresolved"]),
            report,
        )


def _is_about_safety(record: Record) -> bool:
    # The candidate's rules are the steer's own; the directive's include the standing ones.
    prohibits = record.candidate is not None and bool(record.candidate.guardrails)
    return prohibits or not _TRUTH_OR_SAFETY.isdisjoint(record.findings)
