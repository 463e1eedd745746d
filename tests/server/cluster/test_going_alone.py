"""Redis goes away, or comes back, while a call's events are still in its queue."""

import asyncio

import pytest

from supafone_sidecar import supercharge
from tests.live.calls.test_queue import PATIENT, Stuck
from tests.support.calls import failed_booking, numbered
from tests.support.needs import needs
from tests.support.waiting import until

needs("redis")

from supafone_sidecar.server.cluster.alone import Alone  # noqa: E402
from supafone_sidecar.server.cluster.cluster import Cluster  # noqa: E402
from supafone_sidecar.server.cluster.node import NoLeaseError  # noqa: E402


async def test_their_steers_leave_once_and_only_when_stored(redis):
    stuck, cluster, sent = Stuck(), Cluster(redis.url, 60), []
    later = {"type": "whisper", "text": "Offer a callback."}
    *opening, failure, whisper = numbered([*failed_booking(), later])
    async with supercharge(audit=None, directive_transform=stuck.transform, limits=PATIENT) as b:

        def send(frame):
            if frame["type"] == "directive":
                stored = [each.id for each in b.host.writer.store.all_records("default", "c1")]
                sent.append((frame["record_id"], frame["record_id"] in stored))

        member = cluster.member(b)
        await cluster.start()
        try:
            for event in opening:
                await member.submit(event, send, stays=True)
            tickets = [await member.queue(event, send, stays=True) for event in (failure, whisper)]
            await stuck.asked.wait()
            member.alone.begin()
            stuck.release.set()
            await asyncio.gather(*(ticket.outcome() for ticket in tickets))
            records = await b.records("c1")
            await until(lambda: len(sent) >= 2)
        finally:
            await cluster.aclose()
    assert sorted(sent) == sorted((record.id, True) for record in records)


async def test_an_event_that_outwaits_the_outage_leaves_no_standing_right_to_steer():
    async with supercharge(audit=None) as brain:
        await brain.observe({"type": "call_start", "call_id": "c1"})
        alone = Alone(brain)
        alone.begin()
        queued = alone.admit("c1")
        alone.end()
        with pytest.raises(NoLeaseError):
            await brain.put("c1", queued).outcome()
        assert not alone.holds("c1")
