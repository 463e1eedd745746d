"""Which moments of a call are worth a webhook."""

import hashlib
import time
from collections.abc import Iterator, Sequence

import orjson

from supafone_sidecar.audit.sql import iso_time
from supafone_sidecar.core.decisions import Step
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.record import Record
from supafone_sidecar.server.operations import fields
from supafone_sidecar.server.operations.fields import Fields
from supafone_sidecar.server.operations.sender import (
    MAX_WAITING,
    RETRY_SECONDS,
    Message,
    Sender,
)

_ALERTED = frozenset({"emergency", "human_requested", "opt_out"})
_TRUTH_OR_SAFETY = _ALERTED | {"unverified_claim", "value_mismatch", "rule_broken"}
_REPORT = "call_unresolved"


class AlertWebhook:
    """A watcher: `brain.watch(AlertWebhook(url, secret))`. Call `close` when you are done."""

    def __init__(
        self,
        url: str,
        secret: str,
        retry_seconds: Sequence[float] = RETRY_SECONDS,
        max_waiting: int = MAX_WAITING,
    ) -> None:
        self._sender = Sender(url, secret, retry_seconds, max_waiting)
        self.results, self.close = self._sender.results, self._sender.close

    def __call__(self, call: LiveCall, event: Event, step: Step) -> None:
        if step.report_changed or step.updated:
            for kind, about, details in _alerts(call, event, step):
                self._sender.send(_message(call, kind, about, details))


def _alerts(call: LiveCall, event: Event, step: Step) -> Iterator[tuple[str, str, Fields]]:
    """Findings count whatever the gate did with their directives."""
    for record in step.records:
        for finding in record.findings if record.alert else ():
            if finding in _ALERTED:
                yield finding, record.id, fields.of_record(record)
        if record.escalated:
            yield "escalated", record.id, fields.of_record(record)
    for record in step.updated if event.type != "delivery" else ():
        if record.effect == "ignored" and _is_about_safety(record):
            yield "steer_ignored", record.id, fields.of_record(record)
    if event.type == "call_end" and not (report := fields.of_report(call))["clean"]:
        yield _REPORT, " ".join(item["record_id"] for item in report["unresolved"]), report


def _is_about_safety(record: Record) -> bool:
    # The candidate's rules are the steer's own; the directive's include the standing ones.
    prohibits = record.candidate is not None and bool(record.candidate.guardrails)
    return prohibits or not _TRUTH_OR_SAFETY.isdisjoint(record.findings)


def _message(call: LiveCall, kind: str, about: str, details: Fields) -> Message:
    identity = hashlib.blake2b(f"{call.log.key} {kind} {about}".encode(), digest_size=12)
    body = {
        "type": kind,
        "timestamp": iso_time(time.time()),
        "data": fields.of_call(call) | details,
    }
    return Message(
        "msg_" + identity.hexdigest(), call.log.tenant, orjson.dumps(body), kind != _REPORT
    )
