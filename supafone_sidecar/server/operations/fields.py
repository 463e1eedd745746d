"""What may leave the process about a call: names, ids and numbers, and nothing said.

Logs, spans and alerts take their fields from here alone. A record's `detail`, its packets and the
belief can all quote a caller, so they are left out. `with_text` is the one exception.
"""

from typing import Any

from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.schema.record import Record

Fields = dict[str, Any]


def of_call(call: LiveCall) -> Fields:
    profile = {"profile": call.log.setup.profile} if call.log.setup.profile else {}
    return {"tenant": call.log.tenant, "call_id": call.call_id, **profile}


def of_start(call: LiveCall) -> Fields:
    setup = call.log.setup
    return {"runtime": setup.runtime, "scenario": setup.scenario.name, "mode": setup.mode}


def of_record(record: Record) -> Fields:
    return {
        "record_id": record.id,
        "ts": record.ts,
        "source": record.source,
        "findings": list(record.findings),
        **({"rule": record.rule} if record.rule else {}),
        "outcome": record.outcome,
        "reason": record.reason,
        "delivery": record.delivery,
        "effect": record.effect,
        "escalated": record.escalated,
        "latency_ms": record.latency_ms,
    }


def of_report(call: LiveCall) -> Fields:
    kept = {"seconds", "events", "steers", "findings", "unresolved", "clean", "needs_person"}
    return call.core.report().model_dump(include=kept | {"model_tokens"})


def with_text(call: LiveCall) -> Fields:
    """Only for an operator who has asked for it. All of it is masked."""
    report, turn = call.core.report(), call.core.state.turn
    said = {"speaker": turn.speaker, "text": turn.text} if turn else None
    return {"summary": report.summary, "metadata": report.metadata, "last_turn": said}
