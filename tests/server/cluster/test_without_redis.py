"""Nodes that cannot reach Redis go on where that cannot steer a call twice."""

import asyncio
import contextlib
import uuid
from functools import partial

import pytest

from supafone_adapters.conformance.loopback import vendor_api
from supafone_sidecar import supercharge
from supafone_sidecar.audit.location import open_store
from tests.adapters.wire.hosted import VAPI_MESSAGES, vapi_rule, vapi_update
from tests.server.cluster.rig import Traffic, http, post
from tests.server.test_stream import exchange
from tests.support.calls import agent, caller, failed_booking, numbered
from tests.support.needs import needs
from tests.support.process import serve
from tests.support.serving import Served
from tests.support.waiting import until


async def test_redis_restarts_and_forgets_everything(nodes, redis):
    (_, first), (_, second), db = nodes
    async with Traffic(second) as traffic, http(second) as client:
        await post(first, [script[0] for script in traffic.scripts.values()][::2])
        await traffic.play(0, 3)
        redis.crash()
        traffic.send(3, 4)
        await until(lambda: traffic.errors)
        assert (await client.get("/readyz")).status_code == 503
        redis.start()
        await until(lambda: not traffic.client.unacknowledged)
        await traffic.play(4, 6)
        await traffic.play(6)
    traffic.assert_nothing_lost_repeated_or_misdirected(db)


async def test_without_redis_a_node_steers_the_calls_on_its_own_sockets(nodes, redis):
    (_, first), (_, second), db = nodes
    async with Traffic(second) as traffic, http(second) as client:
        begun, new = (list(traffic.scripts.values())[start::2] for start in (0, 1))
        await post(first, {"call_id": "elsewhere", **caller("Hello.")})
        for event in (event for script in begun for event in script[:2]):
            traffic.client.send(event)
        await until(lambda: not traffic.client.unacknowledged)
        redis.crash()
        await until(lambda: is_unready(client))
        for event in (event for script in new for event in script[:2]):
            traffic.client.send(event)
        await traffic.play(2, 4)
        assert len(traffic.of_type("directive")) == len(traffic.scripts)
        async with Served(second, None, None).socket() as socket:
            (refused,) = await exchange(socket, numbered([caller("Hello?")], "elsewhere"))
        assert refused["code"] == "overloaded"
        redis.start()
        await until(lambda: is_ready(client))
        await traffic.play(4, 6)
        await traffic.play(6)
    traffic.assert_nothing_lost_repeated_or_misdirected(db)


async def test_without_redis_a_node_does_not_steer_a_call_that_another_has_taken(nodes, redis):
    (_, first), _, db = nodes
    events = numbered(failed_booking())
    async with Served(first, None, None).socket() as socket, http(first) as client:
        await exchange(socket, events[:2])
        redis.crash()
        await until(lambda: is_unready(client))
        with contextlib.closing(open_store(db)) as other:
            other.take_over("default", ["c1"])
        frames = [frame for _ in range(2) for frame in await exchange(socket, events[2:])]
    redis.start()
    assert {frame["type"] for frame in frames} <= {"finding", "error"}


async def test_without_redis_http_calls_go_on_at_their_node_and_are_refused_elsewhere(nodes, redis):
    (_, first), (_, second), db = nodes
    held, taken, new = (numbered(failed_booking(), name) for name in ("held", "taken", "new"))
    async with http(first) as owner, http(second) as other:
        await post(first, held[:2] + taken[:2])
        redis.crash()
        for client in (owner, other):
            await until(partial(is_cut_off, client))
        with contextlib.closing(open_store(db)) as store:
            store.take_over("default", ["taken"])
        asked = (other, held[2:]), (owner, held[2:]), (other, new), (owner, taken[2:])
        answers = [await client.post("/v1/events", json=events) for client, events in asked]
    redis.start()
    steers = [[f["type"] for f in each.json()["items"]].count("directive") for each in answers]
    assert [each.status_code for each in answers] == [503, 200, 200, 503]
    assert steers == [0, 1, 1, 0]


@pytest.mark.parametrize("is_taken", [False, True])
async def test_without_redis_a_webhooks_call_is_steered_unless_taken(postgres, redis, is_taken):
    async with vendor_api(vapi_rule) as api:
        db = postgres.new_database()
        with serve("--db", db, "--redis", redis.url, "--control-host", api.host) as (_, url):
            updates = [vapi_update(VAPI_MESSAGES[:n], api.url + "/control") for n in (2, 4)]
            await post(url, updates[0], "/v1/hooks/vapi")
            redis.crash()
            async with http(url) as client:
                await until(partial(is_cut_off, client))
                with contextlib.closing(open_store(db)) as store:
                    store.take_over("default", ["c1" if is_taken else "another"])
                answer = await client.post("/v1/hooks/vapi", json=updates[1])
                await until(lambda: is_taken or api.requests)
                await client.post("/v1/hooks/vapi", json=updates[1])
    redis.start()
    assert (answer.status_code, len(api.requests)) == ((503, 0) if is_taken else (200, 1))


async def test_without_redis_a_node_takes_over_the_calls_that_it_was_forwarding(nodes, redis):
    (_, first), (_, second), db = nodes
    async with Traffic(second) as traffic, http(first) as client:
        await post(first, [script[0] for script in traffic.scripts.values()])
        await traffic.play(1, 2)
        redis.crash()
        await traffic.play(2, 4)
        assert len(traffic.of_type("directive")) == len(traffic.scripts)
        redis.start()
        await until(lambda: is_ready(client))
        await traffic.play(4, 6)
        await traffic.play(6)
    traffic.assert_nothing_lost_repeated_or_misdirected(db)


async def test_a_call_whose_sockets_node_is_gone_is_read_again_from_the_store(nodes):
    (_, first), (edge, second), db = nodes
    events = numbered(failed_booking())
    await post(first, events[0])
    async with Served(second, None, None).socket() as socket:
        await exchange(socket, events[1:2])
        edge.kill()
    # As that node would, had it only been cut off.
    async with supercharge(audit=db) as brain:
        brain.calls.resume = "any"
        await brain.observe({**events[2], "result": {"status": "confirmed"}})
    await asyncio.sleep(4)  # Two leases, before which it would not.
    async with http(first) as client:
        claim = {"call_id": "c1", **agent("You're booked for Tuesday at three.")}
        answer = await client.post("/v1/events", json=claim)
    assert [frame["type"] for frame in answer.json()["items"]] == ["ack"]


async def test_the_heartbeat_does_not_wait_behind_claims(redis):
    leases = needs("supafone_sidecar.server.cluster.leases").Leases(redis.url, 60)
    await leases.join("me")
    claims = [asyncio.create_task(leases.claim("me", str(n), True)) for n in range(2000)]
    await asyncio.sleep(0)
    assert await leases.renew("me") == {"me"}
    assert sum(claim.done() for claim in claims) < len(claims) / 2
    assert set(await asyncio.gather(*claims)) == {"me"}
    await leases.aclose()


async def is_cut_off(client):
    """A new call is taken only with Redis, or once the node has given up on it."""
    tick = {"type": "tick", "call_id": uuid.uuid4().hex}
    return await is_unready(client) and (await client.post("/v1/events", json=tick)).is_success


async def is_ready(client):
    return (await client.get("/readyz")).status_code == 200


async def is_unready(client):
    return not await is_ready(client)
