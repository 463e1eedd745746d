import asyncio
import base64
import json
import logging
from collections import Counter

import httpx2
import pytest
import standardwebhooks as reference

from supafone_sidecar.schema.errors import ConfigError, StoreError
from supafone_sidecar.server.operations import AlertWebhook
from supafone_sidecar.server.tenant import Tenant
from tests.server.operations.receiver import receiver, until
from tests.support.calls import agent, caller, numbered
from tests.support.process import serve
from tests.support.serving import TOKEN, served
from tests.support.trail import END, cued_brain, false_claim, play

SECRET = "whsec_" + base64.b64encode(b"a secret of some length").decode()


async def alerts_for(hook, *events, retry_seconds=(0, 0), **settings):
    webhook = AlertWebhook(hook.url, SECRET, retry_seconds)
    async with cued_brain(**settings) as brain:
        brain.watch(webhook)
        await play(brain, "c1", *events)
    return webhook


def types(hook):
    return sorted(json.loads(body)["type"] for _, body in hook.requests)


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([caller("cue emergency")], "emergency"),
        ([caller("cue human_requested")], "human_requested"),
        ([caller("cue opt_out"), agent("Heard."), END], "opt_out"),
        ([caller("cue opt_out"), agent("Buy now.")], "opt_out steer_ignored"),
        ([caller("cue loop"), agent("Well."), END], ""),
        ([*false_claim(), END], "call_unresolved steer_ignored"),
        ([agent("cue rule_broken")] * 3, "escalated" + " rule_broken" * 3 + " steer_ignored" * 2),
    ],
)
async def test_which_moments_are_alerted(events, expected):
    with receiver() as hook:
        (await alerts_for(hook, *events)).close(30)
    assert types(hook) == expected.split()


async def test_a_finding_whose_action_is_alert_is_posted():
    with receiver() as hook:
        contract = {"reflexes": {"loop": {"action": "alert"}}}
        (await alerts_for(hook, caller("cue loop"), directive_contract=contract)).close(30)
    assert types(hook) == ["loop"]


async def test_no_contract_silences_an_emergency_and_nothing_said_is_sent():
    with receiver() as hook:
        silent = {"max_steers_per_call": 0, "confidence_threshold": 1}
        webhook = await alerts_for(
            hook, caller("cue emergency Zebediah"), END, directive_contract=silent
        )
        webhook.close(30)
    assert types(hook) == ["call_unresolved", "emergency"]
    assert not any(b"Zebediah" in body for _, body in hook.requests)


async def test_the_reference_library_accepts_the_servers_signature(monkeypatch):
    monkeypatch.setenv("SUPAFONE_ALERT_SECRET", SECRET)
    with receiver() as hook:
        async with served(cued_brain(), alert_url=hook.url) as server:
            await play(server.brain, "c1", caller("cue emergency"))
    ((headers, body),) = hook.requests
    assert reference.Webhook(SECRET).verify(body, headers)["data"]["call_id"] == "c1"
    with pytest.raises(reference.WebhookVerificationError):
        reference.Webhook(SECRET).verify(body.replace(b"c1", b"c2"), headers)


@pytest.mark.parametrize(
    ("statuses", "tries", "result"),
    [
        ([503, 429, 200], 3, "delivered"),
        ([None, 204], 2, "delivered"),
        ([500] * 9, 3, "failed"),
        ([400], 1, "failed"),
        ([307], 1, "failed"),
    ],
)
async def test_retries_are_bounded_and_keep_the_message(statuses, tries, result, caplog):
    with receiver(*statuses) as hook, caplog.at_level(logging.WARNING):
        webhook = await alerts_for(hook, caller("cue emergency"))
        await until(lambda: webhook.results("default")[result])
        webhook.close(30)
    assert len(hook.requests) == tries
    assert len({(headers["webhook-id"], body) for headers, body in hook.requests}) == 1
    assert "private-path" not in caplog.text


async def test_a_stuck_receiver_holds_up_no_call_and_reports_leave_room_for_emergencies():
    with receiver() as hook:
        hook.answering.clear()
        webhook = AlertWebhook(hook.url, SECRET, max_waiting=4)
        async with cued_brain() as brain:
            brain.watch(webhook)
            for number in range(5):
                await play(brain, f"report-{number}", caller("cue unverified_claim"), END)
            for number in range(3):
                await play(brain, f"urgent-{number}", caller("cue emergency"))
            await until(lambda: len(hook.requests) == 4)
            assert types(hook) == ["call_unresolved"] * 2 + ["emergency"] * 2
            hook.answering.set()
            await until(lambda: run_out_the_holds(brain) == 0)
        webhook.close(30)
    assert len({headers["webhook-id"] for headers, _ in hook.requests}) == 8


def run_out_the_holds(brain):
    with brain.host.writer.store.writing() as execute:
        execute("UPDATE alerts SET held_until = 0", ())
        return execute("SELECT count(*) FROM alerts", ())[0][0]


async def test_an_alert_that_was_waiting_when_its_node_was_killed_is_sent_by_the_next(
    store_url, monkeypatch
):
    monkeypatch.setenv("SUPAFONE_ALERT_SECRET", SECRET)
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with receiver() as hook:
        hook.answering.clear()
        with serve("--db", store_url, "--alert-url", hook.url) as (_, url):
            event = {"call_id": "c1", **caller("I have chest pain and I cannot breathe.")}
            posted = httpx2.post(
                url + "/v1/events", json=event, headers=headers, trust_env=False, timeout=60
            )
            assert posted.status_code == 200
            await until(lambda: hook.requests)
        hook.answering.set()
        async with served(cued_brain(audit=store_url), alert_url=hook.url) as server:
            await until(lambda: run_out_the_holds(server.brain) == 0)
    assert types(hook) == ["emergency"] * 2
    assert len({(headers["webhook-id"], body) for headers, body in hook.requests}) == 1


async def test_an_emergency_that_is_sent_again_has_one_id_and_the_next_calls_has_another():
    def full(*_):
        raise StoreError("the disk is full")

    def ids():
        told = (each for each in hook.requests if json.loads(each[1])["type"] == "emergency")
        return [headers["webhook-id"] for headers, _ in told]

    async def send(tenant, events):
        receipts = [await tenant.submit(event) for event in events]
        return {frame["type"] for frame in await tenant.acknowledge(receipts)}

    call = numbered([{"type": "call_start"}, caller("cue emergency"), END])
    with receiver() as hook:
        for is_full in (True, False):  # The first node dies with nothing stored.
            webhook = AlertWebhook(hook.url, SECRET)
            async with cued_brain() as brain:
                brain.calls.resume, tenant = "any", Tenant(brain)
                brain.watch(webhook)
                if is_full:
                    brain.host.writer.store.append = full
                for _ in range(3):
                    assert await send(tenant, call) == {"error" if is_full else "ack"}
                    await asyncio.sleep(0)
                if not is_full:
                    await send(tenant, [{**call[0], "id": "again"}, *call[1:]])
            webhook.close(30)
    assert sorted(Counter(ids()).values()) == [1, 2]


async def test_closing_gives_a_waiting_retry_its_last_try():
    with receiver(503) as hook:
        webhook = await alerts_for(hook, caller("cue emergency"), retry_seconds=[3600])
        await until(lambda: webhook.results("default")["retried"])
        webhook.close(30)
    assert webhook.results("default")["delivered"] == 1


@pytest.mark.parametrize(
    ("url", "secret", "cause"),
    [
        ("ftp://localhost/", SECRET, "http"),
        ("http://localhost:port/", SECRET, "http"),
        ("http://localhost/", "short", "at least 16"),
        ("http://localhost/", "whsec_é", "base64"),
    ],
)
def test_a_bad_setting_fails_at_start_up(url, secret, cause):
    with pytest.raises(ConfigError, match=cause):
        AlertWebhook(url, secret)
