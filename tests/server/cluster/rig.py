"""Calls played through our client while something breaks, and what must hold afterwards."""

import asyncio
import contextlib
from collections import Counter

import httpx2

from supafone_sidecar import Remote
from supafone_sidecar.audit.location import open_store
from supafone_sidecar.live.remote.client import StreamClient
from tests.support.calls import agent, caller, failed_booking, numbered
from tests.support.serving import TOKEN
from tests.support.waiting import until

SCRIPT = [
    *failed_booking(),
    caller("So is that done?"),
    agent("Yes, you're booked for Tuesday at three."),
    caller("Thank you."),
    {"type": "call_end"},
]


def http(url):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    return httpx2.AsyncClient(base_url=url, headers=headers, trust_env=False, timeout=60)


async def post(url, events, path="/v1/events"):
    """As a webhook's sender would: again, until it is taken."""

    async def is_taken():
        return (await client.post(path, json=events)).status_code == 200

    async with http(url) as client:
        await until(is_taken)


async def records(url, call_id):
    async with http(url) as client:
        return (await client.get(f"/v1/calls/{call_id}/records")).json()["items"]


class Traffic:
    def __init__(self, urls, calls=12):
        self.frames, self.errors = [], []
        self.scripts = {f"call-{n}": numbered(SCRIPT, f"call-{n}") for n in range(calls)}
        self.client = StreamClient(
            Remote(urls, TOKEN, on_error=self.errors.append), self.frames.append
        )

    async def __aenter__(self):
        self._running = asyncio.create_task(self.client.run())
        return self

    async def __aexit__(self, *_):
        self._running.cancel()
        await asyncio.wait([self._running])

    def send(self, start, stop=None):
        for position in range(len(SCRIPT))[start:stop]:
            for script in self.scripts.values():
                self.client.send(script[position])

    async def play(self, start, stop=None):
        self.send(start, stop)
        await until(lambda: not self.client.unacknowledged)

    def of_type(self, kind):
        return [frame for frame in self.frames if frame["type"] == kind]

    def assert_nothing_lost_repeated_or_misdirected(self, db):
        steers = Counter(
            (frame["call_id"], frame["record_id"]) for frame in self.of_type("directive")
        )
        assert set(steers.values()) == {1}
        with contextlib.closing(open_store(db)) as store:
            for call_id, script in self.scripts.items():
                stored = store.events("default", call_id).items
                for event in stored:
                    event.pop("reading", None)
                assert (
                    sorted((e for e in stored if e["id"][0] == "e"), key=lambda e: e["id"])
                    == script
                )
                accepted = {
                    record.id: record.findings
                    for record in store.all_records("default", call_id)
                    if record.directive
                }
                steered = [accepted[record_id] for call, record_id in steers if call == call_id]
                assert steered.count(["tool_failed"]) == steered.count(["unverified_claim"]) == 1
