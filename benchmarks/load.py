"""One `serve` process under load on loopback, with the audit on, beside a bare echo server.

python -m benchmarks.load [--calls-file FILE] [--only throughput,paced,soak,highest]
"""

import argparse
import asyncio
import contextlib
import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import orjson
import psutil
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.dialogue import Event, dialogues, with_partials

TOKEN = "benchmark"
SOCKETS = 10
EVENTS_PER_SECOND = 2
TARGET_MS = 50
_IN_FLIGHT = 200


@dataclass
class Server:
    url: str
    process: psutil.Process

    def cpu(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def mib(self) -> float:
        return self.process.memory_info().rss / 2**20

    def socket(self) -> connect:
        headers = {"Authorization": f"Bearer {TOKEN}"}
        address = self.url.replace("http", "ws", 1) + "/v1/stream"
        return connect(address, additional_headers=headers, proxy=None, max_queue=None)


@contextlib.contextmanager
def started(*arguments: str) -> Iterator[Server]:
    """Held to one core, where the system allows it, with the load on the others."""
    env = {**os.environ, "SUPAFONE_TOKEN": TOKEN}
    with subprocess.Popen(
        [sys.executable, "-m", *arguments], env=env, stdout=subprocess.PIPE
    ) as child:
        try:
            assert child.stdout
            url = child.stdout.readline().split()[-1].decode()
            process = psutil.Process(child.pid)
            if hasattr(os, "sched_setaffinity") and (cores := os.cpu_count() or 1) > 1:
                for thread in process.threads():
                    os.sched_setaffinity(thread.id, {0})
                os.sched_setaffinity(0, range(1, cores))
            yield Server(url, process)
        finally:
            child.kill()


@contextlib.contextmanager
def sidecar(options: argparse.Namespace) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--db", options.db or f"{folder}/calls.db"]
        flags += ["--redis", options.redis] if options.redis else []
        with started("supafone_sidecar", "serve", "--port", "0", *flags) as server:
            yield server


def line(
    calls: list[list[Event]], number: int, lines: int
) -> Iterator[tuple[tuple[str, str], bytes]]:
    """One telephone line's events for ever: each call ends, and the next one begins."""
    run = os.urandom(3).hex()
    for turn in range(number, sys.maxsize, lines):
        call_id = f"{run}-{turn}"
        for position, event in enumerate([*calls[turn % len(calls)], {"type": "call_end"}]):
            stamped = {**event, "call_id": call_id, "id": f"e{position}"}
            yield (call_id, stamped["id"]), orjson.dumps(stamped)


async def events_per_second(
    server: Server, calls: list[list[Event]], count: int
) -> tuple[float, float]:
    """As fast as it answers, with 1,000 calls interleaved. Also its CPU microseconds an event."""

    async def flood(frames: list[bytes]) -> None:
        room = asyncio.Semaphore(_IN_FLIGHT)

        async def write(socket: ClientConnection) -> None:
            for frame in frames:
                await room.acquire()
                await socket.send(frame, text=True)

        async with server.socket() as socket:
            writing = asyncio.create_task(write(socket))
            for _ in frames:
                while (kind := orjson.loads(await socket.recv())["type"]) in (
                    "directive",
                    "finding",
                ):
                    pass
                assert kind != "error", "the server shed or refused an event"
                room.release()
            await writing

    lines = [line(calls, number, 1000) for number in range(1000)]
    frames = [next(lines[position % 1000])[1] for position in range(count)]
    began, cpu = time.perf_counter(), server.cpu()
    await asyncio.gather(*(flood(frames[share::SOCKETS]) for share in range(SOCKETS)))
    return count / (time.perf_counter() - began), (server.cpu() - cpu) / count * 1e6


@dataclass
class Paced:
    directive_ms: list[float] = field(default_factory=list)
    ack_ms: list[float] = field(default_factory=list)
    errors: int = 0
    unanswered: int = 0
    core_share: float = 0.0
    mib: list[float] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        return not self.errors and not self.unanswered and p99(self.directive_ms) < TARGET_MS

    def __str__(self) -> str:
        return (
            f"event to directive p50 {statistics.median(self.directive_ms):.1f} ms, "
            f"p99 {p99(self.directive_ms):.1f} ms ({len(self.directive_ms):,} directives); "
            f"ack p99 {p99(self.ack_ms):.1f} ms; {self.errors + self.unanswered} refused; "
            f"{self.core_share:.0%} of a core; {self.mib[-1] - self.mib[0]:+.1f} MiB"
        )


async def paced(server: Server, calls: list[list[Event]], count: int, seconds: float) -> Paced:
    """Latency counts from when an event was due, so a stall on either side is not hidden."""
    result, due_at = Paced(mib=[server.mib()]), dict[tuple[str, str], float]()
    lines = [line(calls, number, count) for number in range(count)]

    async def read(socket: ClientConnection) -> None:
        async for message in socket:
            frame, now = orjson.loads(message), time.perf_counter()
            if frame["type"] == "directive":
                if due := due_at.get((frame["call_id"], frame["record"]["trigger"])):
                    result.directive_ms.append((now - due) * 1000)
            elif frame["type"] != "finding":
                result.errors += frame["type"] == "error"
                result.ack_ms.append((now - due_at.pop((frame["call_id"], frame["id"]))) * 1000)

    async with contextlib.AsyncExitStack() as stack:
        sockets = [await stack.enter_async_context(server.socket()) for _ in range(SOCKETS)]
        readers = [asyncio.create_task(read(socket)) for socket in sockets]
        rate, began, cpu = count * EVENTS_PER_SECOND, time.perf_counter(), server.cpu()
        total = int(rate * seconds)
        for position in range(total):
            due = began + position / rate
            if due > time.perf_counter() or position % 64 == 0:
                await asyncio.sleep(max(0, due - time.perf_counter()))
            key, frame = next(lines[position % count])
            due_at[key] = due
            await sockets[position % count % SOCKETS].send(frame, text=True)
            if (position + 1) % (total // 10) == 0:
                result.mib.append(server.mib())
        result.core_share = (server.cpu() - cpu) / (time.perf_counter() - began)
        await asyncio.sleep(1)
        result.unanswered = len(due_at)
        for reader in readers:
            reader.cancel()
    return result


def p99(values: list[float]) -> float:
    return sorted(values)[int(len(values) * 0.99)]


async def main(options: argparse.Namespace) -> None:
    calls = [list(with_partials(call)) for call in dialogues(options.calls_file)]
    gc.freeze()
    if "throughput" in options.only:
        for _ in range(3):
            with started("benchmarks.echo") as server:
                echo, echo_cpu = await events_per_second(server, calls, 100_000)
            with sidecar(options) as server:
                ours, cpu = await events_per_second(server, calls, 100_000)
            print(
                f"events a second: {ours:,.0f}, echo {echo:,.0f}, ratio {ours / echo:.2f}; "
                f"CPU an event: {cpu:.0f} us, echo {echo_cpu:.0f} us",
                flush=True,
            )
    for count in (100, 300, 1000) if "paced" in options.only else ():
        with sidecar(options) as server:
            print(f"{count:,} calls: {await paced(server, calls, count, 30)}", flush=True)
    if "soak" in options.only:
        with sidecar(options) as server:
            soak = await paced(server, calls, 1000, options.soak_seconds)
        print(f"soak: {soak}\nMiB at each tenth:", *(f"{mib:.0f}" for mib in soak.mib), flush=True)
    for count in range(750, 20_000, 250) if "highest" in options.only else ():
        with sidecar(options) as server:
            run = await paced(server, calls, count, 20)
        print(f"{count:,} calls: {run}", flush=True)
        if not run.holds:
            break


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls-file", type=Path, help="Labelled calls. Default: the demo's.")
    parser.add_argument("--only", default="throughput,paced,soak,highest")
    parser.add_argument("--soak-seconds", type=float, default=600)
    parser.add_argument("--db", help="A PostgreSQL URL. Default: a temporary SQLite file.")
    parser.add_argument("--redis", help="A Redis URL: the server runs as a cluster of one.")
    asyncio.run(main(parser.parse_args()))
