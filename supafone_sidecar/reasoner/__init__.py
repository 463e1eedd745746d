"""The slow path: one model call that revises the belief and proposes a directive or silence."""

from typing import Any

from supafone_sidecar.reasoner.review import Reasoner

__all__ = ["Reasoner", "reasoner_for"]


def reasoner_for(llm: Any) -> Reasoner:
    return llm if isinstance(llm, Reasoner) else Reasoner(llm)
