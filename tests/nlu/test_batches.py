"""The encoder's queue: who goes first, and who is refused first."""

import asyncio
import threading

import pytest

from supafone_sidecar.nlu import batches
from supafone_sidecar.nlu.batches import EMERGENCY, PARTIAL, RECORDING, TRUTH, Batches


@pytest.fixture
def busy(monkeypatch):
    """A queue whose one thread is busy until `release` is set, and what it has encoded."""
    queue, release, encoded = Batches(), threading.Event(), []
    monkeypatch.setattr(batches, "encode_now", lambda texts: encoded.append(texts[0]) or True)
    queue.in_background(release.wait)
    yield queue, release, encoded
    release.set()
    queue.stop_threads()


async def ask(queue, name, urgency, texts=1):
    asking = asyncio.create_task(queue.encode([name] * texts, urgency, None))
    await asyncio.sleep(0)
    return asking


async def test_a_callers_final_overtakes_the_rest_and_a_recording_goes_last(busy):
    queue, release, encoded = busy
    wanted = {"recording": RECORDING, "claim": TRUTH, "partial": PARTIAL, "caller": EMERGENCY}
    asked = [await ask(queue, name, urgency) for name, urgency in wanted.items()]
    release.set()
    assert all(await asyncio.gather(*asked))
    assert encoded == ["caller", "claim", "partial", "recording"]


@pytest.mark.parametrize(
    ("backlog", "taken"),
    [(1, "partial claim caller"), (100, "claim caller"), (1000, "caller"), (10_000, "")],
)
async def test_overload_sheds_partials_then_truth_then_callers_and_never_a_recording(
    busy, backlog, taken
):
    queue, release, _ = busy
    await ask(queue, "backlog", RECORDING, backlog)
    wanted = {"partial": PARTIAL, "claim": TRUTH, "caller": EMERGENCY, "recording": RECORDING}
    asked = [await ask(queue, name, urgency) for name, urgency in wanted.items()]
    release.set()
    answers = dict(zip(wanted, await asyncio.gather(*asked), strict=True))
    assert [name for name in wanted if answers[name]] == [*taken.split(), "recording"]


async def test_a_request_past_its_deadline_is_not_encoded_and_frees_its_room(busy):
    queue, release, encoded = busy
    assert not await queue.encode(["late"], TRUTH, 0.01)
    await asyncio.sleep(0)
    release.set()
    assert await queue.encode(["next"], TRUTH, None)
    assert (encoded, queue.waiting) == (["next"], 0)
