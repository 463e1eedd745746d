import json
import re

import pytest
from httpx2 import AsyncClient

from supafone_sidecar.server.app import create_app
from supafone_sidecar.server.console import call_page
from supafone_sidecar.server.listener import serving
from supafone_sidecar.server.service import Service
from supafone_sidecar.server.tenant import Tenant
from tests.support.calls import agent, caller, numbered
from tests.support.serving import VIEWER_TOKEN, Served, served
from tests.support.trail import END, cued_brain, false_claim, play

READS = ["session", "board", "choices", "overview?edges=0,60", "marks", "call?call_id=c1"]
WRITES = {
    "whisper": {"text": "Slow down."},
    "steering": {"paused": True},
    "marks": {"record_id": "rec_1", "finding": "loop", "verdict": "right"},
}


@pytest.fixture
async def server():
    async with served(cued_brain(directive_contract={"tacticalDirective": {"maxChars": 30}})) as it:
        yield it


async def post(server, action, call_id="c1", **body):
    return await server.http.post(f"/v1/console/{action}", json={"call_id": call_id, **body})


async def page(server, after=0, call_id="c1"):
    answer = await server.http.get("/v1/console/call", params={"call_id": call_id, "after": after})
    return answer.json()


async def test_the_files_need_no_token_and_load_nothing_from_elsewhere(server):
    del server.http.headers["Authorization"]
    index = await server.http.get("/")
    assert "default-src 'none'" in index.headers["content-security-policy"]
    assert "unsafe" not in index.headers["content-security-policy"]
    wanted, seen = re.findall(r'(?:src|href)="console/([^"]+)"', index.text), set()
    for name in wanted:
        answer = await server.http.get(f"/console/{name}")
        assert answer.status_code == 200, name
        seen.add(name)
        wanted += set(re.findall(r'from "\./([^"]+)"', answer.text)) - set(wanted)
    assert {"app.js", "call-log.js", "base.css"} <= seen
    unchanged = await server.http.get("/", headers={"If-None-Match": index.headers["etag"]})
    assert unchanged.status_code == 304
    assert (await server.http.get("/console/files.py")).status_code == 404


async def test_a_viewer_reads_but_cannot_act_and_a_token_in_a_url_opens_nothing(server):
    await play(server.brain, "c1", caller("Hello."))
    server.http.headers["Authorization"] = f"Bearer {VIEWER_TOKEN}"
    for path in READS:
        assert (await server.http.get(f"/v1/console/{path}")).status_code == 200
    for action, body in WRITES.items():
        assert (await post(server, action, **body)).status_code == 403
    del server.http.headers["Authorization"]
    for path in READS:
        url = f"/v1/console/{path}{'&' if '?' in path else '?'}token={VIEWER_TOKEN}"
        assert (await server.http.get(url)).status_code == 401


async def test_a_whisper_meets_the_contract_reaches_the_client_once_and_is_audited(server):
    async with server.socket() as socket:
        await socket.send(json.dumps(numbered([caller("Hello.")])[0]))
        assert json.loads(await socket.recv())["type"] == "ack"
        await post(server, "whisper", text="Slow down. Then offer them a callback.")
        whisper = {"id": "w1", "author": "desk 4", "text": "Slow down."}
        for _ in range(2):
            assert (await post(server, "whisper", **whisper)).status_code == 200
        frame = json.loads(await socket.recv())
    assert frame["directive"]["tactical_directive"] == "Slow down."
    too_long, record = await server.brain.records("c1")
    assert (too_long.reason, record.id, record.source) == ("too_long", frame["record_id"], "human")
    assert (await page(server))["events"][2]["event"]["author"] == "desk 4"


async def test_a_tenant_can_neither_read_nor_touch_anothers_call():
    ours, theirs = cued_brain(), cued_brain()
    theirs.host.tenant, theirs.host.writer = "other", ours.host.writer
    service = Service.of(ours, "ours")
    service.add(Tenant(theirs), "theirs")
    async with (
        serving(create_app(service)) as url,
        AsyncClient(base_url=url, trust_env=False) as http,
    ):
        server = Served(url, ours, http)
        await play(ours, "c1", caller("cue emergency Zebediah"))
        (record,) = await ours.records("c1")
        mark = {"record_id": record.id, "finding": "emergency", "verdict": "right"}
        http.headers["Authorization"] = "Bearer ours"
        assert (await post(server, "marks", **mark)).status_code == 200
        assert "Zebediah" in json.dumps(await page(server))
        http.headers["Authorization"] = "Bearer theirs"
        for action, body in {**WRITES, "marks": mark}.items():
            assert (await post(server, action, **body)).status_code == 404
        await play(theirs, "c1", caller("Hello."))
        for path in ("board", *READS[3:], "board?search=zeb"):
            shown = (await http.get(f"/v1/console/{path}")).text
            assert "Zebediah" not in shown and "emergency" not in shown
        assert 'finding="emergency"} 0.0' in (await http.get("/metrics")).text


async def test_pausing_stops_steers_but_not_findings(server):
    await play(server.brain, "c1", caller("Hello."))
    await post(server, "steering", paused=True)
    await play(server.brain, "c1", caller("cue emergency"), first=2)
    await post(server, "steering", paused=False)
    await play(server.brain, "c1", caller("cue opt_out"), first=3)
    records = await server.brain.records("c1")
    assert [(record.reason, record.alert) for record in records] == [("paused", True), (None, True)]


@pytest.mark.parametrize(
    ("reply", "effects"),
    [
        ("Heard. The refund takes five days.", ["followed", "unknown"]),
        ("The refund takes five days.", ["ignored", "unknown"]),
        ("Note: the refund takes five days.", ["leaked", "leaked"]),
    ],
)
async def test_a_whisper_leaves_the_steer_before_it_to_be_judged_and_may_be_passed_on(
    server, reply, effects
):
    whisper = {"type": "whisper", "text": "The refund takes five days."}
    await play(server.brain, "c1", caller("cue opt_out"), whisper, agent(reply))
    assert [later["effect"] for later in (await page(server))["follow_ups"]] == effects


async def test_a_call_resumed_after_an_outage_counts_the_outage_in_its_length(tmp_path):
    async with cued_brain(audit=tmp_path / "calls.db") as brain:
        brain.host.keeps_time = True
        await brain.observe({"call_id": "c1", **caller("Hello.")})
        await brain.host.writer.flush()
        with brain.host.writer.store.writing() as execute:
            execute("UPDATE calls SET started = started - 300", ())
    async with served(cued_brain(audit=tmp_path / "calls.db")) as server:
        server.brain.host.keeps_time = True
        await server.http.post("/v1/events", json={"call_id": "c1", **END})
        assert 300 <= (await page(server))["report"]["seconds"] < 600


@pytest.mark.parametrize("action", ["whisper", "steering"])
async def test_only_a_call_that_runs_here_can_be_steered(tmp_path, action):
    async with (
        cued_brain(audit=tmp_path / "calls.db") as application,
        served(cued_brain(audit=tmp_path / "calls.db")) as server,
    ):
        await play(application, "theirs", caller("Hello."))
        await play(server.brain, "over", caller("Hello."), END)
        before = (await server.http.get("/v1/calls")).json()
        for call_id, status, cause in (
            ("nope", 404, "no call has the id"),
            ("over", 409, "has ended"),
            ("theirs", 409, "not running on this server"),
        ):
            answer = await post(server, action, call_id, **WRITES[action])
            assert answer.status_code == status and cause in answer.json()["message"]
        assert (await server.http.get("/v1/calls")).json() == before


@pytest.mark.parametrize(
    ("action", "body", "cause"),
    [
        ("whisper", {"text": " "}, "nothing to whisper"),
        ("whisper", {"text": "Hi.", "source": "desk"}, "source"),
        ("steering", {"paused": "maybe"}, "paused"),
        ("marks", {**WRITES["marks"], "verdict": "so-so"}, "verdict"),
    ],
)
async def test_a_bad_action_names_its_field(server, action, body, cause):
    await play(server.brain, "c1", caller("Hello."))
    answer = await post(server, action, **body)
    assert answer.status_code == 400 and cause in answer.json()["message"]


@pytest.mark.parametrize(
    "path",
    [
        *("board?since=soon", "board?outcome=x", "board?search=%00", "board?serch=x"),
        *("board?key=nope&value=1", "board?value=1", "overview?edges=0,1&by=nope"),
        *("overview?edges=5", "overview?edges=2,1", "overview?edges=x", "overview"),
    ],
)
async def test_a_bad_filter_is_the_requests_fault(server, path):
    assert (await server.http.get(f"/v1/console/{path}")).status_code == 400


async def test_the_page_holds_turns_tool_states_and_each_change_of_belief(server):
    iso = [{**event, "ts": f"2026-03-01T10:00:0{2 * n}Z"} for n, event in enumerate(false_claim())]
    await play(server.brain, "a/../b?#", *iso, agent("So", final=False), agent("Sorry."))
    events = (await page(server, call_id="a/../b?#"))["events"]
    assert [each["t"] for each in events[:3]] == [0, 2, 4]
    assert [each.get("state") for each in events[:3]] == [None, "pending", "failed"]
    assert [each["belief"]["intent"] for each in events[:2]] == ["book", "book_appointment"]
    assert events[-1]["turn"] == events[-2]["turn"] and "belief" not in events[-1]


async def test_pages_add_up_to_the_whole_from_any_cursor(store_url, monkeypatch):
    async with served(cued_brain(audit=store_url)) as server:
        await play(server.brain, "c1", *false_claim(), END)
        await play(server.brain, "c2", *false_claim(), END)
        whole = await page(server, call_id="c2")
        monkeypatch.setattr(call_page, "PAGE_EVENTS", 2)
        # The last page first, as a node that has never seen this call would be asked.
        pages = [await page(server, after) for after in (6, 4, 2, 0)][::-1]
    assert [each["more"] for each in pages] == [True, True, True, False]
    events = [{**event, "event": None} for each in pages for event in each["events"]]
    assert events == [{**event, "event": None} for event in whole["events"]]
    assert [record["seq"] for each in pages for record in each["records"]] == [3, 5]
    assert "ignored" in [later["effect"] for later in pages[-1]["follow_ups"]]
