"""A call resumed from its checkpoint, or from its whole log, is the call that never stopped."""

import logging
import random
import zlib
from datetime import UTC, datetime
from itertools import count
from types import SimpleNamespace

import pytest

from supafone_sidecar import supercharge
from supafone_sidecar.audit.purge import purge_calls
from supafone_sidecar.core.reflex import Rank
from supafone_sidecar.core.transcript import Turn
from supafone_sidecar.live.history import checkpoint, objects
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.testing import ScriptedModel
from tests.judgment.scoring import labelled_calls
from tests.live.history.test_what_if import ADVICE, shout
from tests.support.calls import agent, caller, failed_booking, numbered
from tests.support.trail import END, Cued, play

CALLS = labelled_calls("calls")
RULES = [
    {"name": "no_price", "never": {"figure": "amount"}, "until": {"stage": "close"}},
    {"name": "disclosure", "must_say": ["this call is recorded"], "before": {"figure": "date"}},
    {"name": "no_diagnosis", "policy": "Never say whether a symptom is serious."},
]
OTHERS = [
    {"type": "tick"},
    {"type": "interruption"},
    {"type": "stage", "stage": "close"},
    {"type": "whisper", "text": "Offer a callback."},
    {"type": "knowledge", "text": "A cleaning is $80.", "data": {"open": ["09:00", "17:00"]}},
    {"type": "speech", "speaker": "caller", "speaking": True},
    {"type": "speech", "speaker": "caller", "speaking": False},
    {"type": "speech", "speaker": "agent", "speaking": False, "seconds": 3.0},
    caller("This is ridiculous, I have asked three times!"),
    caller("Hola, no hablo inglés, ¿puede ayudarme con mi reserva por favor?"),
    caller("Stop calling me."),
    agent("Could you tell me your order number?"),
    agent("Your total is $19.50, and I'll email you the receipt."),
    agent("Goodbye!"),
]
SMALL_TALK = [caller("I see, thank you."), agent("Of course.")] * 9


def served(**settings):
    brain = supercharge(**{"audit": None, **settings})
    brain.calls.resume, brain.host.keeps_time = "any", False
    return brain


def with_partials(events):
    for event in events:
        words = event["text"].split() if event["type"] == "transcript" else []
        for end in range(2, len(words), 4):
            yield {**event, "text": " ".join(words[:end]), "final": False}
        yield event


def without_secrets(events):
    """None is stored, so a call that is resumed after one masks more than it would have."""
    redactor, kept = Redactor(), []
    for given in events:
        redactor.mask(event := parse_event(given))
        kept += [given] if event == parse_event(given) else []
    return events if kept == events else without_secrets(kept)


def script(chance):
    events = [{"type": "call_start", "facts": {"plan": ["=", 1], "balance": "$75.00"}}]
    for number, call in enumerate(chance.sample(CALLS, 3)):
        for given in call["events"]:
            event = {k: v for k, v in given.items() if k not in ("id", "call_id", "ts")}
            event |= {"continues": True} if event["type"] == "call_start" else {}
            if "tool_call_id" in event:
                event["tool_call_id"] += f"-{number}"
            events += [event] if event["type"] != "call_end" else []
            events += chance.sample(OTHERS, chance.choice([0, 0, 1, 2]))
    timed, now = [], 0.0
    for event in with_partials(events):
        now += chance.choice([0.25, 0.5, 1, 12 if event["type"] == "tick" else 2])
        timed.append({**event, "ts": now})
    return without_secrets(numbered([*timed, END]))


async def stop(brain):
    assert await brain.host.writer.flush()
    brain.calls.free(brain.calls.live["c1"])


def checkpoints(brain):
    with brain.host.writer.store.reading() as execute:
        return [zlib.decompress(state) for (state,) in execute("SELECT state FROM checkpoints", ())]


async def behaviour(events, stops, settings, has_model, monkeypatch):
    """All that can be seen of a call that is dropped from memory after each event in `stops`."""
    model = {"llm": ScriptedModel(*[ADVICE, None, "not JSON"] * 200)} if has_model else {}
    seen, numbers = [], count()
    ids = SimpleNamespace(uuid4=lambda: SimpleNamespace(hex=str(next(numbers))))
    monkeypatch.setattr("supafone_sidecar.live.calls.questions.uuid", ids)
    async with served(**settings, **model) as brain:
        for number, event in enumerate(events[:-1]):
            await play(brain, "c1", event, first=number + 1)
            if number in stops:
                await stop(brain)
            core = (await brain.calls.adopt("c1")).core
            seen.append((core.report(), core.guidance(), core.deadline()))
        saved = checkpoints(brain)
        await play(brain, "c1", events[-1], first=len(events))
        timings = {"latency_ms": True, "model": {"latency_ms"}}
        for past in brain.host.writer.store.load("default", "c1")[1].steps():
            records = [record.model_dump(exclude=timings) for record in past.records]
            seen.append((past.event.id, getattr(past.event, "reading", None), records))
        seen += [(record.delivery, record.effect) for record in await brain.records("c1")]
    return seen, saved


@pytest.mark.parametrize("source", ["checkpoint", "log"])
@pytest.mark.parametrize("seed", range(4))
async def test_a_resumed_call_behaves_as_one_that_never_stopped(seed, source, monkeypatch, caplog):
    chance = random.Random(seed)
    monkeypatch.setattr(checkpoint, "_EVERY_EVENTS", 2 if source == "checkpoint" else 10**6)
    events = script(chance)
    settings = {"directive_transform": shout} if seed % 4 == 1 else {}
    settings |= {"directive_contract": {"rules": RULES[: 3 if seed % 4 == 2 else 2]}}
    stops = set(chance.sample(range(len(events)), 40 if source == "checkpoint" else 6))
    unbroken, _ = await behaviour(events, (), settings, seed % 4 == 2, monkeypatch)
    resumed, saved = await behaviour(events, stops, settings, seed % 4 == 2, monkeypatch)
    for ours, theirs in zip(resumed, unbroken, strict=True):
        assert ours == theirs
    assert bool(saved) == (source == "checkpoint")
    assert [each.getMessage() for each in caplog.records if each.levelno >= logging.ERROR] == []


async def test_only_the_events_since_the_checkpoint_are_entered(store_url, monkeypatch):
    async with served(audit=store_url) as brain:
        await play(brain, "c1", *failed_booking(), *SMALL_TALK)
    async with served(audit=store_url) as brain:
        entered, remember = [], checkpoint.Checkpoints.remember
        monkeypatch.setattr(
            checkpoint.Checkpoints, "remember", lambda *a: entered.append(a[1].id) or remember(*a)
        )
        call = await brain.calls.adopt("c1")
        assert entered[-1] == "e21" and "e14" not in entered
        assert call.core.report().findings == {"tool_failed": 1}


@pytest.mark.parametrize(
    "change",
    [
        ("stamp", "0.0.1"),
        ("state", b"not compressed"),
        ("state", zlib.compress(b"[[], 5]")),
        ("state", zlib.compress(b'[[["os.system", []]], [0, "true"]]')),
    ],
)
async def test_a_checkpoint_that_is_foreign_or_damaged_gives_way_to_the_log(change):
    async with served() as brain:
        await play(brain, "c1", *failed_booking(), *SMALL_TALK)
        before = await brain.report("c1")
        await stop(brain)
        with brain.host.writer.store.writing() as execute:
            assert execute(f"UPDATE checkpoints SET {change[0]} = ? RETURNING log", change[1:])
        assert (await brain.calls.adopt("c1")).core.report() == before


async def test_a_checkpoint_holds_nothing_from_before_masking():
    contract = {"rules": RULES[1:2]}
    async with served(
        redact=lambda t: t.replace("Okafor", "NAME"), directive_contract=contract
    ) as b:
        await play(b, "c1", *SMALL_TALK[:14], caller("My card is 4111 1111 1111 1111."))
        call = b.calls.live["c1"]
        call.core.screen("Thank you, Mrs Okafor.")
        await b.observe({"call_id": "c1", **caller("I'm Okafor, and my PIN is 7319.")})
        assert await b.host.writer.flush()
        (saved,) = checkpoints(b)
    assert b"I'm NAME" in saved
    assert not any(word in saved for word in (b"Okafor", b"4111 ", b"41111", b"is 7319", b'"7319'))


async def test_masking_goes_on_from_a_checkpoint():
    async with served() as brain:
        account = caller("My account number is 12345678901.")
        await play(
            brain, "c1", account, *SMALL_TALK[1:14], agent("What is your PIN?"), caller("Um.")
        )
        assert checkpoints(brain)
        await stop(brain)
        other = caller("My other account number is 98765432109.")
        await play(brain, "c1", caller("7319"), other, first=17)
        *_, pin, second = (e["text"] for e in brain.host.writer.store.events("default", "c1").items)
    assert "7319" not in pin and "[account XB" in second


@pytest.mark.parametrize("how", ["end", "purge"])
async def test_a_checkpoint_goes_with_its_call(store_url, how):
    async with served(audit=store_url) as brain:
        await play(brain, "c1", *SMALL_TALK)
        assert checkpoints(brain)
        if how == "purge":
            purge_calls(brain.host.writer.store, "default", ["c1"])
        await play(brain, "c1", *[END] * (how == "end"), *SMALL_TALK, first=19)
        assert checkpoints(brain) == []


async def test_none_is_taken_in_process_or_with_an_applications_reflex():
    for brain in (supercharge(audit=None), served(reflexes=[Cued])):
        async with brain:
            await play(brain, "c1", *SMALL_TALK)
            assert checkpoints(brain) == []


def test_objects_come_back_with_their_types_and_what_they_shared():
    turn, given = Turn("caller", "Hi", True, 1.0, "k", "e1", 1, labels={"yes": 0.5}), count()
    odd = {(1, "a"): {2**70, float("inf")}, "=": ["=", 0], 3: datetime(2026, 1, 2, tzinfo=UTC)}
    value = [turn, (turn, Rank.TRUTH), odd, {"n": -(2**70)}, given]
    back = objects.load(objects.dump(value, [given], {}), [given])
    assert back == value and back[0] is back[1][0] and back[1][1] is Rank.TRUTH


@pytest.mark.parametrize(
    "named",
    [
        '["pathlib.Path", []]',
        '["supafone_sidecar.core.call.Counter", []]',
        '["supafone_sidecar.core.call.rebuild", []]',
        '["supafone_sidecar.core.transcript.Turn", ["speaker"]]',
    ],
)
def test_only_our_own_classes_with_todays_fields_are_made(named):
    with pytest.raises((ValueError, TypeError)):
        objects.load(f'[[{named}], [0, "caller"]]'.encode(), [])
