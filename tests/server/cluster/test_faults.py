"""One node or two, on real servers. Each fault strikes in the middle of a dozen calls."""

import asyncio
import contextlib
import json
import random
import resource
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from websockets.asyncio.client import connect

from supafone_adapters.conformance.loopback import vendor_api
from supafone_sidecar import Reasoner, Remote, supercharge
from supafone_sidecar.audit.location import open_store
from supafone_sidecar.server.listener import serving
from tests.adapters.wire.hosted import VAPI_MESSAGES, vapi_rule, vapi_update
from tests.reasoner.test_providers import vendor
from tests.server.cluster.rig import Traffic, post, records
from tests.server.test_stream import exchange
from tests.support.calls import caller, failed_booking, numbered, tool_call
from tests.support.needs import missing
from tests.support.process import serve
from tests.support.serving import TOKEN, Served, served
from tests.support.waiting import until


async def test_events_may_land_on_any_node_and_reach_redis_only_sealed(nodes, redis):
    (_, first), (_, second), _ = nodes
    events = numbered([caller("My card is 4111 1111 1111 1111."), *failed_booking()])
    watch = ["redis-cli", "-u", redis.url, "monitor"]
    with subprocess.Popen(watch, stdout=subprocess.PIPE) as monitor:
        monitor.stdout.readline()
        await post(first, events[0])
        async with Served(second, None, None).socket() as socket:
            frames = await exchange(socket, [events[0], *events[1:]])
            await post(first, {"type": "whisper", "call_id": "c1", "text": "Offer Wednesday."})
            whispered = json.loads(await socket.recv())
        monitor.terminate()
        seen = monitor.stdout.read()
    assert [f["type"] for f in frames if f.get("id", "e4") == "e4"] == [
        "directive",
        "finding",
        "ack",
    ]
    assert whispered["directive"]["tactical_directive"] == "Offer Wednesday."
    assert await records(first, "c1") == await records(second, "c1") != []
    assert b"XADD" in seen and b"4111 1111" not in seen and b"Wednesday" not in seen


async def test_webhooks_land_on_either_node_and_each_steer_is_sent_once(postgres, redis):
    async with vendor_api(vapi_rule) as api:
        flags = "--db", postgres.new_database(), "--redis", redis.url, "--control-host", api.host
        with serve(*flags) as (owner, first), serve(*flags) as (_, second):

            async def hook(url, messages):
                update = vapi_update(VAPI_MESSAGES[:messages], api.url + "/control")
                await post(url, update, "/v1/hooks/vapi")

            async def is_on_record():
                return [record["delivery"] for record in await records(first, "c1")] == ["sent"]

            for url, messages in ((first, 2), (second, 4), (first, 4), (second, 3)):
                await hook(url, messages)
            await until(is_on_record)
            owner.kill()
            await hook(second, 5)
            await until(lambda: len(api.requests) == 2)
            found = [record["findings"] for record in await records(second, "c1")]
    assert [names for names in found if names != ["dead_air"]] == [
        ["tool_failed"],
        ["unverified_claim"],
    ]
    assert len({request.body["message"]["content"] for request in api.requests}) == len(
        api.requests
    )


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("connected_to", ["the owner", "the other"])
async def test_a_node_ends_mid_call(nodes, ending, connected_to):
    (owner, first), (_, second), db = nodes
    async with Traffic([first, second] if connected_to == "the owner" else second) as traffic:
        await post(first, [script[0] for script in traffic.scripts.values()])
        await traffic.play(1, 3)
        traffic.send(3, 5)
        owner.send_signal(ending)
        await traffic.play(5, 6)
        await traffic.play(6)
    traffic.assert_nothing_lost_repeated_or_misdirected(db)


async def test_a_silent_call_is_adopted_with_its_timers_and_its_cooldown(nodes):
    (owner, first), (_, second), _ = nodes
    contract = {"cooldown_seconds": 600, "reflexes": {"tool_stalled": {"seconds": 3}}}
    start = {"type": "call_start", "contract": contract}
    await post(first, numbered([start, {"type": "whisper", "text": "Be brief."}], "cool"))
    await post(first, numbered([start, tool_call("book_table")], "quiet"))
    owner.kill()
    await until(lambda: records(second, "quiet"))
    assert (await records(second, "quiet"))[0]["findings"] == ["tool_stalled"]
    await post(second, {"call_id": "cool", **caller("This is ridiculous, I am really angry now!")})
    assert [record["reason"] for record in await records(second, "cool")] == [None, "cooldown"]


async def test_a_paused_node_wakes_and_cannot_steer(nodes):
    (paused, first), (_, second), _ = nodes
    events = numbered(failed_booking())
    async with Served(first, None, None).socket() as stale:
        await exchange(stale, events[:2])
        paused.send_signal(signal.SIGSTOP)
        # Its own copy of the call would take this for a failure, and steer.
        await stale.send(json.dumps(events[2]))
        await post(second, {**events[2], "result": {"status": "confirmed"}})
        paused.send_signal(signal.SIGCONT)
        answer = json.loads(await stale.recv())
        while answer["type"] == "error":
            await asyncio.sleep(0.1)
            (answer,) = await exchange(stale, events[2:])
    assert answer["type"] == "ack"
    assert [r for r in await records(first, "c1") if r["findings"] == ["tool_failed"]] == []


async def test_a_remote_observe_does_not_wait_for_a_store_that_hangs(monkeypatch):
    monkeypatch.setattr("supafone_sidecar.audit.writer._STALLED_SECONDS", 3600)
    async with served() as server:
        remote = Remote(server.url, TOKEN, seconds=3600, on_error=lambda error: None)
        async with supercharge(remote=remote) as brain:
            store, answers = server.brain.host.writer.store, threading.Event()
            append = store.append
            monkeypatch.setattr(store, "append", lambda batch: answers.wait() and append(batch))
            try:
                async with asyncio.timeout(90):
                    results = [await brain.observe(event) for event in numbered(failed_booking())]
                    await brain.guidance("c1")
            finally:
                answers.set()
    assert results[-1].directive


async def test_an_event_that_waits_for_the_store_is_called_decided_to_whoever_asks(nodes):
    (_, first), (_, second), db = nodes
    events = numbered([{"type": "tick"}] * 4)
    await post(first, events[0])
    asks = (first, "?decided=true"), (second, "?decided=true"), (second, "")
    for event, (url, query) in zip(events[1:], asks, strict=True):
        address = url.replace("http", "ws", 1) + "/v1/stream" + query
        async with connect(address, additional_headers={"Authorization": f"Bearer {TOKEN}"}) as ws:
            with contextlib.closing(open_store(db)) as store, store.writing() as execute:
                execute("LOCK TABLE events", ())
                await ws.send(json.dumps(event))
                told = [json.loads(await ws.recv())] if query else await asyncio.sleep(0.3, [])
            told.append(json.loads(await ws.recv()))
        assert [frame["type"] for frame in told] == ["decided"] * bool(query) + ["ack"]


async def assert_steers_unacknowledged(traffic):
    acks = len(traffic.of_type("ack"))
    traffic.send(2, 3)
    await until(lambda: len(traffic.of_type("directive")) == len(traffic.scripts))
    await until(lambda: any(error.code == "store_failed" for error in traffic.errors))
    assert len(traffic.of_type("ack")) == acks


async def test_postgresql_restarts(nodes, postgres):
    (_, first), (_, second), db = nodes
    async with Traffic(second) as traffic:
        await post(first, [script[0] for script in traffic.scripts.values()][::2])
        await traffic.play(0, 2)
        postgres.crash()
        try:
            await assert_steers_unacknowledged(traffic)
        finally:
            postgres.start()
        await traffic.play(3)
    traffic.assert_nothing_lost_repeated_or_misdirected(db)


@contextlib.contextmanager
def node_on_a_small_disk(folder):
    """Gives its URL, its store as seen from here, and a function that fills or frees the disk."""
    mount = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        'mount -t tmpfs -o size=8m none "$0" && exec "$@"',
        folder,
    ]
    can_mount = subprocess.run(["env", *mount, "true"], capture_output=True).returncode == 0
    if not can_mount and not hasattr(resource, "prlimit"):
        missing("no way to fill a disk here")
    with serve("--db", folder / "calls.db", prefix=mount if can_mount else ()) as (node, url):
        inside = Path(f"/proc/{node.pid}/root{folder}")

        def fill(is_full):
            if not can_mount:
                # Without a mount of its own, a limit on file size fails the same writes.
                resource.prlimit(node.pid, resource.RLIMIT_FSIZE, (1 if is_full else -1, -1))
            elif is_full:
                with pytest.raises(OSError, match="No space"):
                    (inside / "filler").write_bytes(bytes(8 << 20))
            else:
                (inside / "filler").unlink()

        yield url, inside, fill


async def test_the_disk_fills(tmp_path):
    (tmp_path / "disk").mkdir()
    with node_on_a_small_disk(tmp_path / "disk") as (url, inside, fill):
        async with Traffic(url) as traffic:
            await traffic.play(0, 2)
            fill(True)
            await assert_steers_unacknowledged(traffic)
            fill(False)
            await traffic.play(3)
        for name in ("calls.db", "calls.db-wal"):
            (tmp_path / name).write_bytes((inside / name).read_bytes())
    traffic.assert_nothing_lost_repeated_or_misdirected(tmp_path / "calls.db")


async def test_the_model_hangs(tmp_path):
    asked, db = [], tmp_path / "calls.db"
    async with serving(vendor("hang", asked)) as model_url:
        brain = supercharge(audit=db, llm=Reasoner("local", base_url=model_url, seconds=600))
        async with served(brain) as server, Traffic(server.url) as traffic:
            await traffic.play(0, 1)
            await until(lambda: len(asked) == len(traffic.scripts))
            await traffic.play(1)
    traffic.assert_nothing_lost_repeated_or_misdirected(db)


async def test_sockets_drop_at_random(tmp_path):
    chance, cuts, db = random.Random(7), [], tmp_path / "calls.db"

    async def relay(reader, writer):
        upstream = await asyncio.open_connection("127.0.0.1", int(server.url.rpartition(":")[2]))

        async def pump(source, sink):
            budget = int(chance.expovariate(1 / 12_000)) + 600
            with contextlib.suppress(OSError):
                while budget > 0 and (data := await source.read(budget)):
                    budget -= len(data)
                    sink.write(data)
                    await sink.drain()
            cuts.append(budget == 0)
            writer.close()
            upstream[1].close()

        await asyncio.gather(pump(reader, upstream[1]), pump(upstream[0], writer))

    async with (
        served(supercharge(audit=db)) as server,
        await asyncio.start_server(relay, "127.0.0.1", 0) as proxy,
        Traffic(f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}", calls=3) as traffic,
    ):
        for position in range(7):
            await traffic.play(position, position + 1)
    assert sum(cuts) >= 3
    traffic.assert_nothing_lost_repeated_or_misdirected(db)
