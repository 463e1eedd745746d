"""The board, a call page and an export on a million stored events, beside a small store.

    python benchmarks/audit_scale.py [--events 1000000] [--small 20000]

The bundled calls are decided once by a real brain. Their entries are then stored again and again
under new ids, at a steady rate, so the large store is the small one with a longer past. Times are
CPU time, the median of 15 runs. Memory is the peak of `audit export` as its own process.
"""

import argparse
import asyncio
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import orjson

from supafone_sidecar import supercharge
from supafone_sidecar.audit.board import Filter, board, live_counts
from supafone_sidecar.audit.overview import overview
from supafone_sidecar.audit.sqlite import MemoryStore, SqliteStore
from supafone_sidecar.audit.store import DEFAULT_TENANT as TENANT
from supafone_sidecar.audit.store import Entry, Log, log_key_at
from supafone_sidecar.demo.client import CALLS
from supafone_sidecar.server.console.call_page import CallPages

Work = Callable[[], object]

SECONDS_APART = 30
LIVE_CALLS = 100
CALLS_A_BATCH = 250
# Not `ru_maxrss`, which a child inherits from this larger process. So this needs Linux.
WITH_PEAK = """import sys
from supafone_sidecar.cli.main import main
main(standalone_mode=False)
sys.stderr.write(open("/proc/self/status").read())"""


class Recorder(MemoryStore):
    def __init__(self) -> None:
        super().__init__()
        self.calls_seen: dict[str, list[Entry]] = {}

    def append(self, entries: Sequence[Entry], now: float | None = None) -> None:
        for entry in entries:
            self.calls_seen.setdefault(entry.log.call_id, []).append(entry)


async def decide() -> list[list[Entry]]:
    recorder = Recorder()
    async with supercharge(audit=recorder, llm=False) as brain:
        for path in CALLS.values():
            for line in path.read_bytes().splitlines():
                result = await brain.observe(orjson.loads(line))
                if steer := result.steer:
                    sent = {"record_id": steer.record_id, "status": "sent"}
                    await brain.observe({"type": "delivery", "call_id": steer.call_id, **sent})
    return list(recorder.calls_seen.values())


def build(path: Path, samples: list[list[Entry]], events: int, now: float) -> tuple[int, float]:
    """Returns how many calls it stored, and the CPU microseconds that each event took."""
    count = -(-events // sum(map(len, samples))) * len(samples) + LIVE_CALLS
    store, batch, spent, stored = SqliteStore(path), [], 0.0, 0
    for age, entries in zip(range(count - 1, -1, -1), itertools.cycle(samples)):
        started = now - age * SECONDS_APART
        log = Log(TENANT, f"call-{age}", entries[0].log.setup, log_key_at(started), started)
        batch += [entry._replace(log=log) for entry in entries[: -1 if age < LIVE_CALLS else None]]
        if age % CALLS_A_BATCH == 0:
            before = time.process_time()
            store.append(batch, started)
            spent, stored, batch = spent + time.process_time() - before, stored + len(batch), []
    store.close()
    print(f"{stored:,} events in {count:,} calls, {path.stat().st_size / 1e6:,.0f} MB")
    return count, spent / stored * 1e6


def milliseconds(works: Sequence[Work]) -> list[float]:
    """In turns, so that a change in the machine's load falls on both stores alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(15):
        for work, taken in zip(works, times, strict=True):
            before = time.process_time()
            work()
            taken.append(time.process_time() - before)
    return [statistics.median(taken) * 1000 for taken in times]


def reads(store: SqliteStore, calls: int, now: float) -> dict[str, Work]:
    oldest = f"call-{calls - 1}"
    deep = now - (calls - 100) * SECONDS_APART

    def page(after: str | None = None, **wanted: object) -> Work:
        return lambda: (board(store, TENANT, Filter(**wanted), after), live_counts(store, TENANT))

    def totals(step: int) -> object:
        edges = range(int(now) - 30 * step, int(now) + 1, step)
        return overview(store, TENANT, edges[0], None, edges)

    return {
        "board, first page": page(),
        "board, among the oldest": page(f"2-{log_key_at(deep)}"),
        "board, a common finding": page(finding="tool_failed"),
        "board, a finding that no call has": page(finding="talk_over"),
        "board, unresolved": page(outcome="unresolved"),
        "board, steer ignored, last day": page(outcome="ignored", since=now - 86_400),
        "search, common words": page(search="tuesday at"),
        "search, words never said (one page)": page(search="zeppelin"),
        "call page, oldest call, first view": lambda: CallPages().page(store, TENANT, oldest, 0),
        "call page, a poll": lambda: CallPages().page(store, TENANT, oldest, 1000),
        "overview, last 6 hours": lambda: totals(720),
        "overview, 30 days (all of it)": lambda: totals(86_400),
    }


def export(path: Path, *flags: str) -> tuple[int, float]:
    """Lines written, and the process's peak resident megabytes."""
    command = [sys.executable, "-c", WITH_PEAK, "audit", "export", "--db", str(path), *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        lines = sum(1 for _ in process.stdout)
        status = process.stderr.read().decode()
    if process.returncode or not lines:
        raise SystemExit(f"the export failed: {status}")
    return lines, int(status.partition("VmHWM:")[2].split()[0]) / 1000


def show(name: str, small: float, large: float) -> None:
    print(f"{name:44}{small:12,.2f}{large:14,.2f}{large / small:8.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--small", type=int, default=20_000)
    options = parser.parse_args()
    samples, now = asyncio.run(decide()), time.time()
    with tempfile.TemporaryDirectory() as folder:
        sizes = {Path(folder, "small.db"): options.small, Path(folder, "large.db"): options.events}
        built = {path: build(path, samples, events, now) for path, events in sizes.items()}
        print(f"{'':44}{'small':>12}{'large':>14}{'ratio':>8}")
        show("append, µs an event", *(cost for _, cost in built.values()))
        small, large = (reads(SqliteStore(path), calls, now) for path, (calls, _) in built.items())
        for name in small:
            show(f"{name}, ms", *milliseconds([small[name], large[name]]))
        for what, form in (("events", "jsonl"), ("records", "csv")):
            exports = [export(path, "--what", what, "--format", form) for path in built]
            show(f"export {what} as {form}, lines", *(lines for lines, _ in exports))
            show(f"export {what} as {form}, peak MB", *(peak for _, peak in exports))


if __name__ == "__main__":
    main()
