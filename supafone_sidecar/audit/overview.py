"""What happened over a span of time, counted from indexes."""

import math
from collections import Counter
from typing import Any

from supafone_sidecar.audit.sql import SqlStore
from supafone_sidecar.audit.store import log_key_at

# Upper bounds. One more bucket takes whatever is slower.
REFLEX_LATENCY_MS = (0.25, 0.5, 1, 2, 5, 10, 25, 50)
MODEL_LATENCY_MS = (100, 250, 500, 750, 1000, 2000, 4000, 8000)


def overview(store: SqlStore, tenant: str, until: float, step: int, steps: int) -> dict[str, Any]:
    """Counts for `steps` spans of `step` seconds, the last of which holds `until`."""
    end = (math.floor(until / step) + 1) * step
    start = end - step * steps
    span = start * 1000, step * 1000, tenant, start * 1000, end * 1000
    within = "WHERE tenant = ? AND at >= ? AND at < ?"
    with store.reading() as execute:
        records = execute(
            "SELECT (at - ?) / ?, source, findings, alert, reason, delivery, effect,"
            f" {_bucket(REFLEX_LATENCY_MS)}, count(*) FROM records {within}"
            " GROUP BY 1, 2, 3, 4, 5, 6, 7, 8",
            span,
        )
        replies = execute(
            f"SELECT (at - ?) / ?, {_bucket(MODEL_LATENCY_MS)}, count(*), sum(input_tokens),"
            f" sum(output_tokens) FROM model_replies {within} GROUP BY 1, 2",
            span,
        )
        calls, unresolved, needed_person = (
            execute(
                f"SELECT count(*) FROM calls WHERE tenant = ? AND log >= ? AND log < ?{which}",
                (tenant, log_key_at(start), log_key_at(end)),
            )[0][0]
            for which in ("", " AND clean = 0", " AND needs_person = 1")
        )
    findings: dict[str, list[int]] = {}
    effects = {effect: [0] * steps for effect in ("followed", "ignored", "leaked", "unknown")}
    reasons: Counter[str] = Counter()
    deliveries: Counter[str] = Counter()
    reflex_latency = [0] * (len(REFLEX_LATENCY_MS) + 1)
    for when, source, names, alert, reason, delivery, effect, bucket, count in records:
        for name in names.split() if alert else ():
            findings.setdefault(name, [0] * steps)[when] += count
        if reason:
            reasons[reason] += count
        else:
            deliveries[delivery] += count
            effects[effect][when] += count
        if source == "reflex":
            reflex_latency[bucket] += count
    tokens = {"input": [0] * steps, "output": [0] * steps}
    model_latency = [0] * (len(MODEL_LATENCY_MS) + 1)
    for when, bucket, count, input_tokens, output_tokens in replies:
        model_latency[bucket] += count
        tokens["input"][when] += int(input_tokens)
        tokens["output"][when] += int(output_tokens)
    return {
        "start": start,
        "step": step,
        "steps": steps,
        "calls": {"all": calls, "unresolved": unresolved, "needs_person": needed_person},
        "findings": findings,
        "reasons": dict(reasons.most_common()),
        "deliveries": dict(deliveries.most_common()),
        "effects": effects,
        "latency": {
            "reflex": {"bounds_ms": REFLEX_LATENCY_MS, "counts": reflex_latency},
            "model": {"bounds_ms": MODEL_LATENCY_MS, "counts": model_latency},
        },
        "tokens": tokens,
    }


def _bucket(bounds: tuple[float, ...]) -> str:
    cases = " ".join(f"WHEN latency_ms <= {bound} THEN {n}" for n, bound in enumerate(bounds))
    return f"CASE {cases} ELSE {len(bounds)} END"
