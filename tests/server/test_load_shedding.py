import asyncio
import json
import signal

import httpx2

from supafone_sidecar import supercharge
from supafone_sidecar.audit.location import open_store
from supafone_sidecar.server.load_shedding import LoadShedder, Shed
from supafone_sidecar.server.stream import MAX_UNANSWERED, Stream
from supafone_sidecar.server.tenant import Tenant
from supafone_sidecar.testing import ScriptedModel
from tests.server.test_stream import exchange
from tests.support.calls import caller, failed_booking, numbered
from tests.support.process import serve
from tests.support.serving import Served


async def test_the_model_goes_first_then_partials_then_new_calls_and_live_ones_never():
    model = ScriptedModel(None, repeat=True)
    async with supercharge(audit=None, llm=model) as brain:
        tenant = Tenant(brain)
        shedder, served = LoadShedder([tenant]), []

        async def is_taken(call_id, **fields):
            try:
                await tenant.submit({"call_id": call_id, **caller("Hello.", **fields)})
            except Exception as error:
                return error.code
            return True

        for number, lag in enumerate((0, 0.11, 0.26, 0.6, 0)):
            for _ in range(10):
                shedder.sample(lag, 0)
            asked = len(model.requests)
            taken = (
                await is_taken("live"),
                await is_taken("live", final=False),
                await is_taken(f"c{number}"),
            )
            await brain.settle()
            served.append((len(model.requests) > asked, *taken))
    assert served == [
        (True, True, True, True),
        (False, True, True, True),
        (False, True, "shed", True),
        (False, True, "shed", "overloaded"),
        (True, True, True, True),
    ]


def test_one_pause_is_not_overload():
    shedder = LoadShedder([])
    for lag in [0] * 10 + [5.0]:
        shedder.sample(lag, 0)
    assert shedder.level == Shed.NOTHING


async def test_a_reader_that_never_reads_is_held_back_and_stalls_nobody():
    async with supercharge(audit=None) as brain:
        tenant, heard, taken = Tenant(brain), asyncio.Queue(), 0
        stuck, well = Stream(tenant, lambda _: asyncio.Event().wait()), Stream(tenant, heard.put)

        async def flood():
            nonlocal taken
            while True:
                await stuck.take('{"type": "tick", "call_id": "noisy"}')
                taken += 1

        flooding = asyncio.create_task(flood())
        while taken < MAX_UNANSWERED - 1:
            await asyncio.sleep(0)
        for event in numbered(failed_booking()):
            await well.take(json.dumps(event))
        while json.loads(await heard.get()).get("id") != "e3":
            pass
        assert taken <= 2 * MAX_UNANSWERED
        for close in (flooding.cancel, stuck.close, well.close):
            close()


async def test_sigterm_refuses_new_calls_lets_a_live_one_end_and_exits_cleanly(tmp_path):
    events = numbered([*failed_booking(), {"type": "call_end"}])
    with serve("--db", tmp_path / "calls.db", "--drain-seconds", 60) as (process, url):
        async with (
            Served(url, None, None).socket() as socket,
            httpx2.AsyncClient(base_url=url, trust_env=False, timeout=60) as http,
        ):
            await exchange(socket, events[:1])
            process.send_signal(signal.SIGTERM)
            while (await http.get("/readyz")).status_code == 200:
                await asyncio.sleep(0.02)
            assert (await http.get("/healthz")).status_code == 200
            (refused,) = await exchange(socket, numbered([caller("Hello.")], "new"))
            frames = await exchange(socket, events[1:])
        assert await asyncio.to_thread(process.wait, 60) == 0
    assert refused["code"] == "overloaded"
    assert sorted(frame["type"] for frame in frames) == ["ack"] * 3 + ["directive", "finding"]
    store = open_store(tmp_path / "calls.db")
    assert store.call("default", "c1")["ended"]
    store.close()
