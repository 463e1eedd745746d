"""A node takes over many stored calls that all speak again at once, beside a call of its own.

python -m benchmarks.failover [--calls 500] [--events 360] [--whole-log] [--db URL] [--redis URL]

A dozen calls are really decided, and copied with another name in each sentence, so that the node's
encoder has seen none of what it must read.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from itertools import count, cycle, product
from string import ascii_lowercase

import orjson
import psutil
from websockets.asyncio.client import connect

from benchmarks.dialogue import dialogues, long_call, unique
from supafone_sidecar import supercharge
from supafone_sidecar.audit.location import open_store
from supafone_sidecar.audit.sqlite import MemoryStore
from supafone_sidecar.audit.store import DEFAULT_TENANT, Log

TOKEN = "benchmark"
SAMPLES, SOCKETS = 12, 10
# The made-up names from this number on all begin alike.
FIRST, STEM = 100_000, ", Zeaa"
refusals, numbers = Counter(), count()


class Recorder(MemoryStore):
    def __init__(self):
        super().__init__()
        self.entries = {}

    def append(self, entries, now=None):
        for entry in entries:
            self.entries.setdefault(entry.log.call_id, []).append(entry)


async def decided(events):
    """A few calls, really decided, at two events a second."""
    recorder, calls = Recorder(), dialogues(None)
    async with supercharge(audit=recorder) as brain:
        brain.calls.resume, brain.host.keeps_time = "any", False
        for sample in range(SAMPLES):
            for seq, event in enumerate(long_call(calls, FIRST + sample, events, True)):
                await brain.observe({**event, "call_id": sample, "id": f"e{seq}", "ts": seq / 2})
    return list(recorder.entries.values())


def copied(entry, log, stem, has_checkpoints):
    event, saved = entry.event, entry.checkpoint if has_checkpoints else None
    if event.type == "transcript" and STEM in event.text:
        event = event.model_copy(update={"text": event.text.replace(STEM, stem)})
    if saved:
        saved = saved._replace(state=saved.state.replace(STEM.encode(), stem.encode()))
    return entry._replace(log=log, event=event, checkpoint=saved)


def fill(db, samples, names, has_checkpoints):
    stems = (", Z" + "".join(letters) for letters in cycle(product(ascii_lowercase, repeat=3)))
    with closing(open_store(db)) as store:
        for number, (name, stem) in enumerate(zip(names, stems, strict=False)):
            entries = samples[number % len(samples)]
            log = Log(DEFAULT_TENANT, name, entries[0].log.setup, replaces=0)
            store.append([copied(entry, log, stem, has_checkpoints) for entry in entries])


def left_unread(db, names, events):
    with closing(open_store(db)) as store:
        since = [store.events(DEFAULT_TENANT, name, str(events)).items for name in names]
    spoken = [event for each in since for event in each if event["id"] == "again"]
    if len(spoken) != len(names):
        raise SystemExit(f"only {len(spoken)} calls went on from their stored events")
    return sum(event["reading"].get("skipped", False) for event in spoken)


async def ask(socket, events):
    """When the last of them was acknowledged."""
    for event in events:
        await socket.send(orjson.dumps(event), text=True)
    waiting, by_call = len(events), {event["call_id"]: event for event in events}
    while waiting:
        frame = orjson.loads(await socket.recv())
        if frame["type"] == "error":
            if frame["code"] not in ("overloaded", "store_failed"):
                raise SystemExit(f"{frame['code']}: {frame['message']}")
            refusals[frame["code"]] += 1
            await asyncio.sleep(0.05)
            await socket.send(orjson.dumps(by_call[frame["call_id"]]), text=True)
        waiting -= frame["type"] == "ack"
    return time.perf_counter()


def said(call_id, event_id, final=True):
    text = unique("Hello, are you still there?", next(numbers))
    words = {"speaker": "caller", "text": text, "final": final}
    return {"type": "transcript", "call_id": call_id, "id": event_id, **words}


async def keep_talking(socket, call_id, waits):
    for number in count():
        began = time.perf_counter()
        waits.append(await ask(socket, [said(call_id, f"p{number}", final=False)]) - began)
        await asyncio.sleep(0.02)


async def measure(url, node, names):
    address, headers = url.replace("http", "ws", 1) + "/v1/stream", f"Bearer {TOKEN}"
    own, *sockets = [
        await connect(address, additional_headers={"Authorization": headers}, proxy=None)
        for _ in range(1 + SOCKETS)
    ]
    bystander, waits = f"beside-{names[0]}", []
    await ask(own, [said(bystander, "first")])
    talking = asyncio.create_task(keep_talking(own, bystander, waits))
    await asyncio.sleep(2)
    before, began, cpu = len(waits), time.perf_counter(), sum(node.cpu_times()[:2])
    shares = ([said(name, "again") for name in names[n::SOCKETS]] for n in range(SOCKETS))
    ended = max(await asyncio.gather(*map(ask, sockets, shares)))
    cpu = sum(node.cpu_times()[:2]) - cpu
    talking.cancel()
    print(f"all {len(names)} calls answered after {ended - began:.1f} s ({cpu:.1f} s of CPU)")
    for when, some in (("before", waits[:before]), ("meanwhile", waits[before:])):
        median, longest = sorted(some)[len(some) // 2] * 1000, max(some) * 1000
        print(f"the other call's wait for an ack, {when}: {median:.0f} ms, at most {longest:.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=500)
    parser.add_argument("--events", type=int, default=360)
    parser.add_argument("--whole-log", action="store_true", help="As after an upgrade.")
    parser.add_argument("--db", help="Default: a new SQLite file.")
    parser.add_argument("--redis", help="Without it there are no leases to lose.")
    options = parser.parse_args()
    names = [f"{os.getpid()}-{number}" for number in range(options.calls)]
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/log", "w+") as log:
        db = options.db or f"{folder}/calls.db"
        fill(db, asyncio.run(decided(options.events)), names, not options.whole_log)
        command = [sys.executable, "-m", "supafone_sidecar", "serve", "--port", "0", "--db", db]
        command += ["--redis", options.redis] if options.redis else []
        env = {**os.environ, "SUPAFONE_TOKEN": TOKEN}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=log) as node:
            try:
                url = node.stdout.readline().split()[-1].decode()
                asyncio.run(measure(url, psutil.Process(node.pid), names))
            finally:
                node.kill()
        log.seek(0)
        logged = log.read()
        print(f"turns that the encoder left unread: {left_unread(db, names, options.events)}")
    print(f"events refused and sent again: {dict(refusals)}")
    print(f"calls begun anew: {logged.count('begins anew')}")
    if options.redis:
        print(f"times that the leases were lost: {logged.count('leases ran out')}")
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
