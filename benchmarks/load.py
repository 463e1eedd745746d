"""One `serve` process under load on loopback, with the audit on, beside a bare echo server.

python -m benchmarks.load [--calls-file FILE] [--only throughput,inference,paced,soak,highest]

No call comes twice, so a sentence is cached only where people repeat it. `throughput` is the
rate of events that need no inference. `inference` is the gain from giving the encoder every core.
"""

import argparse
import asyncio
import contextlib
import gc
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import orjson
import psutil
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.dialogue import Event, dialogues, nth_call, with_partials

TOKEN = "benchmark"
_HEADERS = {"Authorization": f"Bearer {TOKEN}"}
SOCKETS = 10
EVENTS_PER_SECOND = 2
TARGET_MS = 50
# Few enough calls for all their sentences to stay in the encoder's cache.
_REPEATED = 20
_HEARD = {"type": "transcript", "speaker": "caller", "final": False}
_WORDS = ["today", "again", "please"]
_IN_FLIGHT, _RAMP_SECONDS = 200, 8
_CORES = os.cpu_count() or 1


@dataclass
class Server:
    url: str
    process: psutil.Process
    refused: int = 0
    """Events that it shed, which would pass for fast ones."""

    def cpu(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def mib(self) -> float:
        return self.process.memory_info().rss / 2**20

    def unread(self) -> int:
        """Events that were decided without the encoder, partials apart."""
        request = urllib.request.Request(f"{self.url}/metrics", headers=_HEADERS)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as page:
            counts = re.findall(r'unread_events_total{kind="final"} (\S+)', page.read().decode())
        return int(float(counts[0]))

    def socket(self) -> connect:
        address = self.url.replace("http", "ws", 1) + "/v1/stream"
        return connect(address, additional_headers=_HEADERS, proxy=None, max_queue=None)


@contextlib.contextmanager
def started(*arguments: str, cores: int = 1) -> Iterator[Server]:
    """Held to `cores`, where the system allows it, with the load on the others."""
    env = {**os.environ, "SUPAFONE_TOKEN": TOKEN}
    with subprocess.Popen(
        [sys.executable, "-m", *arguments], env=env, stdout=subprocess.PIPE
    ) as child:
        try:
            assert child.stdout
            url = child.stdout.readline().split()[-1].decode()
            process = psutil.Process(child.pid)
            if hasattr(os, "sched_setaffinity"):
                for thread in process.threads():
                    os.sched_setaffinity(thread.id, range(cores))
                os.sched_setaffinity(0, range(cores, _CORES) or range(_CORES))
            yield Server(url, process)
        finally:
            child.kill()


@contextlib.contextmanager
def sidecar(options: argparse.Namespace, cores: int = 1) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--db", options.db or f"{folder}/calls.db", "--encoder-threads", str(cores)]
        flags += ["--redis", options.redis] if options.redis else []
        with started("supafone_sidecar", "serve", "--port", "0", *flags, cores=cores) as server:
            yield server


def line(
    calls: list[list[Event]], number: int, lines: int, repeats: bool = False
) -> Iterator[tuple[tuple[str, str], bytes]]:
    """One telephone line's events for ever: each call ends, and the next one begins."""
    run = os.urandom(3).hex()
    for turn in range(number, sys.maxsize, lines):
        call_id = f"{run}-{turn}"
        events = with_partials(nth_call(calls, turn % _REPEATED if repeats else turn))
        for position, event in enumerate([*events, {"type": "call_end"}]):
            stamped = {**event, "call_id": call_id, "id": f"e{position}"}
            yield (call_id, stamped["id"]), orjson.dumps(stamped)


async def events_per_second(
    server: Server, calls: list[list[Event]], count: int, repeats: bool
) -> tuple[float, float]:
    """As fast as it answers, with many calls interleaved. Also its CPU microseconds an event."""
    # With inference, few enough that nothing is shed: a shed event would count as a fast one.
    at_once = 1000 if repeats else 20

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
                server.refused += kind == "error"
                room.release()
            await writing

    lines = [line(calls, number, at_once, repeats) for number in range(at_once)]

    async def play(count: int) -> None:
        await asyncio.gather(*(flood(frames[share:count:SOCKETS]) for share in range(SOCKETS)))
        del frames[:count]

    warm_up = count // 5 // at_once * at_once
    frames = [next(lines[position % at_once])[1] for position in range(warm_up + count)]
    await play(warm_up)
    began, cpu = time.perf_counter(), server.cpu()
    await play(count)
    return count / (time.perf_counter() - began), (server.cpu() - cpu) / count * 1e6


@dataclass
class Paced:
    directive_ms: list[float] = field(default_factory=list)
    ack_ms: list[float] = field(default_factory=list)
    errors: int = 0
    unread: int = 0
    unanswered: int = 0
    core_share: float = 0.0
    mib: list[float] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        is_whole = not (self.errors or self.unanswered or self.unread)
        return is_whole and p99(self.directive_ms) < TARGET_MS

    def __str__(self) -> str:
        return (
            f"event to directive p50 {statistics.median(self.directive_ms):.1f} ms, "
            f"p99 {p99(self.directive_ms):.1f} ms ({len(self.directive_ms):,} directives); "
            f"ack p99 {p99(self.ack_ms):.1f} ms; {self.errors + self.unanswered} refused; "
            f"{self.unread} unread; "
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
        timetable = _timetable(count, _RAMP_SECONDS + seconds)
        began, cpu = time.perf_counter() + _RAMP_SECONDS, None
        for position, (at, number) in enumerate(timetable):
            due = began - _RAMP_SECONDS + at
            if due > time.perf_counter() or position % 64 == 0:
                await asyncio.sleep(max(0, due - time.perf_counter()))
            if cpu is None and due >= began:
                cpu, result.ack_ms, result.directive_ms = server.cpu(), [], []
            key, frame = next(lines[number])
            due_at[key] = due
            await sockets[number % SOCKETS].send(frame, text=True)
            if (position + 1) % (len(timetable) // 10) == 0:
                result.mib.append(server.mib())
        result.core_share = (server.cpu() - (cpu or 0)) / (time.perf_counter() - began)
        await asyncio.sleep(1)
        result.unanswered, result.unread = len(due_at), server.unread()
        for reader in readers:
            reader.cancel()
    return result


def _timetable(lines: int, seconds: float) -> list[tuple[float, int]]:
    """When each line sends. They start at random, or all their finals would fall together."""
    starts = random.Random(0)
    return sorted(
        (at, number)
        for number in range(lines)
        for start in [starts.uniform(0, _RAMP_SECONDS)]
        for tick in range(int(seconds * EVENTS_PER_SECOND))
        if (at := start + tick / EVENTS_PER_SECOND) < seconds
    )


def p99(values: list[float]) -> float:
    return sorted(values)[int(len(values) * 0.99)]


async def main(options: argparse.Namespace) -> None:
    calls = dialogues(options.calls_file)
    gc.freeze()
    if "throughput" in options.only:
        # A caller's partial never needs inference. Calls of that alone have nothing to judge.
        heard = [[{**_HEARD, "text": f"it is about my order {word}"} for word in _WORDS * 10]]
        for name, dialogue in ("callers' partials", heard), ("whole calls, cached", calls):
            with started("benchmarks.echo") as server:
                echo, echo_cpu = await events_per_second(server, dialogue, options.events, True)
            with sidecar(options) as server:
                ours, cpu = await events_per_second(server, dialogue, options.events, True)
            print(
                f"{name}: {ours:,.0f} events a second, echo {echo:,.0f}, ratio {ours / echo:.2f}; "
                f"CPU an event: {cpu:.0f} us, echo {echo_cpu:.0f} us; {server.refused} refused",
                flush=True,
            )
    rates = []
    for cores in sorted({1, _CORES}) if "inference" in options.only else ():
        with sidecar(options, cores) as server:
            rates.append((await events_per_second(server, calls, options.events // 10, False))[0])
            print(
                f"with inference on {cores} of {_CORES} cores: {rates[-1]:,.0f} events a second, "
                f"{rates[-1] / rates[0]:.2f} times one core; "
                f"{server.unread()} unread, {server.refused} refused",
                flush=True,
            )
    for count in options.calls if "paced" in options.only else ():
        with sidecar(options) as server:
            print(
                f"{count:,} calls: {await paced(server, calls, count, options.seconds)}", flush=True
            )
    if "soak" in options.only:
        with sidecar(options) as server:
            soak = await paced(server, calls, options.calls[0], options.soak_seconds)
        print(f"soak: {soak}\nMiB at each tenth:", *(f"{mib:.0f}" for mib in soak.mib), flush=True)
    for count in range(50, 20_000, 50) if "highest" in options.only else ():
        with sidecar(options) as server:
            run = await paced(server, calls, count, options.seconds)
        print(f"{count:,} calls: {run}", flush=True)
        if not run.holds:
            break


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls-file", type=Path, help="Labelled calls. Default: the demo's.")
    parser.add_argument("--only", default="throughput,inference,paced,soak,highest")
    parser.add_argument("--calls", type=int, nargs="+", default=[100, 300, 500], help="Live ones.")
    parser.add_argument("--events", type=int, default=100_000, help="For `throughput`.")
    parser.add_argument("--seconds", type=float, default=30, help="Of each paced run.")
    parser.add_argument("--soak-seconds", type=float, default=600)
    parser.add_argument("--db", help="A PostgreSQL URL. Default: a temporary SQLite file.")
    parser.add_argument("--redis", help="A Redis URL: the server runs as a cluster of one.")
    asyncio.run(main(parser.parse_args()))
