"""Whether a tool's result is a success."""

from typing import Any

from supafone_sidecar.schema.tools import ToolSpec, ToolState


def judge_result(result: Any, ok: bool | None, writes: bool, spec: ToolSpec | None) -> ToolState:
    failed = ok is False or (ok is None and "error" in str(result).lower())
    return "failed" if failed else "succeeded"
