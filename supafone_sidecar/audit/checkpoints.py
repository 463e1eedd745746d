"""Each live call's latest checkpoint. It is written with its event, and goes when the call ends."""

import zlib
from collections.abc import Sequence

from supafone_sidecar.audit.history import Checkpoint
from supafone_sidecar.audit.rows import Execute, Row, batches, value_list
from supafone_sidecar.audit.store import Entry


def rows(entries: Sequence[Entry]) -> list[Row]:
    latest = {entry.log.key: entry.checkpoint for entry in entries if entry.checkpoint}
    return [(key, it.seq, it.stamp, zlib.compress(it.state, 1)) for key, it in latest.items()]


def write(execute: Execute, latest: Sequence[Row], entries: Sequence[Entry]) -> None:
    for placeholders, values in batches(latest):
        execute(
            f"INSERT INTO checkpoints (log, seq, stamp, state) VALUES {placeholders}"
            " ON CONFLICT (log) DO UPDATE"
            " SET seq = excluded.seq, stamp = excluded.stamp, state = excluded.state",
            values,
        )
    for _, keys in batches([(each.log.key,) for each in entries if each.event.type == "call_end"]):
        execute(f"DELETE FROM checkpoints WHERE log IN {value_list(keys)}", keys)


def unpacked(seq: int, stamp: str, packed: bytes) -> Checkpoint:
    try:
        return Checkpoint(seq, stamp, zlib.decompress(packed))
    except zlib.error:
        return Checkpoint(seq, stamp, b"")  # Its reader passes over this as over any other fault.
