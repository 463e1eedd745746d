"""The encoder runs off the loop, and a call goes on without it."""

import asyncio
import os
import subprocess
import sys
import threading
import time
import uuid

import pytest

from supafone_sidecar import Limits, supercharge
from supafone_sidecar.live.calls import queue
from supafone_sidecar.live.speech_hold import hold_stream, hold_text
from supafone_sidecar.nlu import batches
from supafone_sidecar.nlu.encoder import shared_encoder
from supafone_sidecar.redaction.redactor import Redactor
from tests.live.test_brain import play
from tests.support.calls import agent, caller, failed_booking, tool_call, tool_result


def novel():
    """A word that no cache has seen."""
    return "".join(chr(ord("a") + int(digit, 16)) for digit in uuid.uuid4().hex[:8])


@pytest.fixture
def inferred_on(monkeypatch):
    """The thread of each inference."""
    encoder, threads = shared_encoder(), []

    def encode(text):
        if not encoder.known(text):
            threads.append(threading.current_thread())
        return type(encoder).encode(encoder, text)

    monkeypatch.setitem(vars(encoder), "encode", encode)
    return threads


@pytest.fixture
def stalled():
    """The encoder's thread does nothing until this is set."""
    release = threading.Event()
    batches.shared.in_background(release.wait)
    yield release
    release.set()


def readings(brain):
    seen = []
    brain.watch(lambda call, event, step: seen.append(getattr(event, "reading", None)))
    return seen


async def test_events_the_speech_hold_and_a_fence_all_infer_off_the_loop(inferred_on):
    async def reply():
        yield f"You're booked for Tuesday, {novel()}."

    async def book():
        return {"status": "confirmed"}

    name = f"book_{novel()}"
    async with supercharge(audit=None, tools={"name": name, "fence": {}}) as brain:
        call, counts = brain.attach(call_id="c1"), [0]
        await play(brain, [caller(f"It's {novel()}."), agent(f"Hello, {novel()}.")])
        counts.append(len(inferred_on))
        assert await call.tool(book, name=name)() == {"status": "confirmed"}
        counts.append(len(inferred_on))
        assert [sentence async for sentence in hold_stream(call, reply())]
        counts.append(len(inferred_on))
    assert counts == sorted(set(counts)) and threading.current_thread() not in inferred_on


async def test_what_needs_no_inference_is_decided_at_once_unless_its_own_call_is_waiting(stalled):
    async with supercharge(audit=None, limits=Limits(read_seconds=60)) as brain:
        seen = []
        brain.watch(lambda call, event, step: seen.append((call.call_id, event.type)))
        waits, other = brain.attach(call_id="waits"), brain.attach(call_id="other")
        waits.feed(caller(f"It's {novel()}."))
        for call in waits, other:
            call.feed({"type": "stage", "stage": "greeting"})
        assert seen == [("other", "stage")]
        stalled.set()
        await waits.caught_up()
    assert seen[1:] == [("waits", "transcript"), ("waits", "stage")]


async def test_past_the_deadline_the_reading_says_so_and_flags_and_fences_go_on(stalled):
    name = f"book_{novel()}"
    tools = {"name": "pay", "writes": True, "fence": {"requires": [name]}}
    async with supercharge(audit=None, tools=tools, limits=Limits(read_seconds=0.01)) as brain:
        failure = [tool_call(name), tool_result(name, {"success": False})]
        result = await play(brain, [caller(f"It's {novel()}."), *failure])
        assert result.records[0].findings == ["tool_failed"]
        assert "did not succeed" in brain.check_tool("c1", "pay", {})
        await brain.host.writer.flush()
        assert brain.host.writer.store.events("default", "c1").items[0]["reading"]["skipped"]


async def test_a_recording_has_no_deadline(stalled):
    async with supercharge(audit=None, limits=Limits(read_seconds=0.001)) as brain:
        brain.host.keeps_time, seen = False, readings(brain)
        asyncio.get_running_loop().call_later(0.05, stalled.set)
        await play(brain, [caller(f"It's {novel()}.")])
    assert not seen[0].skipped


async def test_synchronous_code_sees_what_was_fed_just_before_it(stalled):
    async with supercharge(audit=None) as brain:
        call, seen = brain.attach(call_id="c1"), readings(brain)
        for event in [caller(f"It's {novel()}."), *failed_booking()]:
            call.feed(event)
        assert not seen
        assert "booked" not in hold_text(call, "You're booked for Tuesday.")
        assert not seen[0].skipped
        stalled.set()


async def test_a_large_result_is_masked_off_the_loop_and_keeps_its_place(monkeypatch):
    mask, masked_on = Redactor.mask, {}

    def noting(self, event):
        masked_on[event.type] = threading.current_thread()
        mask(self, event)

    monkeypatch.setattr(Redactor, "mask", noting)
    async with supercharge(audit=None) as brain:
        call, kinds = brain.attach(call_id="c1"), []
        brain.watch(lambda call, event, step: kinds.append(event.type))
        call.feed(tool_result("get_orders", {"rows": list(range(5000))}))
        call.feed({"type": "interruption"})
        await call.caught_up()
    assert kinds == ["tool_result", "interruption"]
    assert masked_on["tool_result"] is not masked_on["interruption"] is threading.current_thread()


FORKS = """
import asyncio, os, sys
from supafone_sidecar import Limits, supercharge

async def is_read(text):
    async with supercharge(audit=None, limits=Limits(read_seconds=60)) as brain:
        seen = []
        brain.watch(lambda call, event, step: seen.append(event.reading))
        await brain.observe(dict(type="transcript", call_id="c", speaker="caller", text=text))
    return not seen[0].skipped

async def begin_loading():
    supercharge(audit=None)

asyncio.run(begin_loading())
for text in ("Forked while it loads.", "Forked after it has run."):
    if (child := os.fork()) == 0:
        os._exit(not asyncio.run(is_read(text)))
    assert os.waitpid(child, 0)[1] == 0 and asyncio.run(is_read(text))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_reads_too():
    subprocess.run([sys.executable, "-c", FORKS], check=True, timeout=120)


def test_a_wrong_encoder_folder_fails_at_start_up_though_a_loop_is_running(tmp_path):
    program = "import asyncio, supafone_sidecar as s\nasync def f(): s.supercharge(audit=None)\n"
    done = subprocess.run(
        [sys.executable, "-c", program + "asyncio.run(f())"],
        env={**os.environ, "SUPAFONE_ENCODER": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert f"ConfigError: the encoder in {tmp_path} cannot be loaded" in done.stderr


@pytest.mark.parametrize(("gap", "is_read"), [(0.0, True), (5.0, False)])
async def test_under_overload_a_call_that_has_gone_on_skips_to_its_callers_words(
    gap, is_read, monkeypatch
):
    """With no gap the events were sent all at once, as a recording's may be."""
    async with supercharge(audit=None, limits=Limits(read_seconds=60)) as brain:
        await play(brain, [caller("Hello.")])
        seen, release = readings(brain), threading.Event()
        batches.shared.in_background(release.wait)
        monkeypatch.setattr(batches.shared, "waiting", batches.BEHIND.room)
        monkeypatch.setattr(queue, "monotonic", lambda: time.monotonic() + gap)
        said = [caller(f"It's {novel()}."), agent(f"Hi, {novel()}."), caller(f"Help, {novel()}!")]
        observing = asyncio.gather(*(brain.observe({**it, "call_id": "c1"}) for it in said))
        await asyncio.sleep(0)
        release.set()
        await observing
    assert [not reading.skipped for reading in seen[:3]] == [True, is_read, True]
