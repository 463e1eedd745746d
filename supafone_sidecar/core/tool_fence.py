"""The check before one of the voice agent's own tools runs."""

from typing import Any

from supafone_sidecar.core.state import CallState


def refusal(name: str, arguments: Any, call: CallState) -> str | None:
    """Why the tool may not run now and what to do instead, or `None` when it may."""
    spec = call.ledger.specs.get(name)
    fence = spec.fence if spec else None
    if fence and fence.stages and call.stage not in fence.stages:
        return f"{name} is only for these stages: {', '.join(fence.stages)}."
    return None
