"""The support table of docs/runtimes.md, from what each adapter declares."""

from collections.abc import Iterable

from supafone_sidecar.live.adapter import Adapter

_COLUMNS = (
    "Runtime",
    "Silent steer",
    "The one before",
    "Ack",
    "Interrupt",
    "Sees tool results",
    "Before the reply to a tool",
    "Sideband",
    "Webhook",
    "Checked",
)
_CHECKED = {
    "framework": "inside the real framework",
    "vendor_types": "against vendor types",
    "documentation": "from documentation only",
}


def support_table(adapters: Iterable[Adapter]) -> str:
    rows = [_COLUMNS, ("---",) * len(_COLUMNS), *map(_row, adapters)]
    return "\n".join("| " + " | ".join(row) + " |" for row in rows)


def _row(adapter: Adapter) -> tuple[str, ...]:
    can = adapter.capabilities
    if can.replace:
        before = "replaced"
    elif can.budget_chars:
        before = f"stays; {can.budget_chars:,} characters a call"
    else:
        before = "yours to drop" if can.silent_steer else "-"
    in_time = "in the result" if can.rides_in_tool_result else "no"
    return (
        f"`{adapter.name}`" + (" (experimental)" if can.experimental else ""),
        f"to {can.max_chars:,} characters" if can.silent_steer else "no: observe only",
        before,
        *map(_yes, (can.acknowledge, can.interrupt, can.sees_tool_results)),
        "yes" if can.lands_before_tool_reply else in_time,
        *map(_yes, (can.sideband, can.webhook)),
        _CHECKED[can.checked],
    )


def _yes(is_so: bool) -> str:
    return "yes" if is_so else "no"
