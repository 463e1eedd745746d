"""A call's page in Chromium: what it says of a whisper, and the evidence that it shows."""

import json

import httpx2
import pytest

from tests.server.console.pages import enter, expect
from tests.support.calls import agent, caller, numbered, tool_call, tool_result
from tests.support.process import serve
from tests.support.serving import TOKEN, Served
from tests.support.trail import play

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def whisper(page, text):
    await page.get_by_role("textbox", name="Whisper").fill(text)
    await page.get_by_role("button", name="Whisper", exact=True).click()


def line(page):
    return page.locator(".whisper-box [role=status]")


async def test_a_double_click_pauses_once_and_the_line_follows_the_call(page, server):
    await play(server.brain, "c1", caller("Hello."))
    await enter(page, server.url, "c1")
    box = await page.get_by_role("button", name="Pause steering").bounding_box()
    await page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    resume = page.get_by_role("button", name="Resume steering")
    await expect(resume).to_be_visible()
    # The second half of a double click, which a quick server answers ahead of.
    await resume.dispatch_event("click", {"detail": 2})
    await whisper(page, "Slow down.")
    await expect(line(page)).to_contain_text("Not sent yet")
    await expect(line(page)).to_contain_text("Steering is paused")
    await server.http.post("/v1/console/steering", json={"call_id": "c1", "paused": False})
    await expect(line(page)).not_to_contain_text("paused")
    await expect(page.locator("li.aside")).to_contain_text(["Steering paused", "Steering resumed"])
    await expect(page.locator("li.aside")).to_have_count(2)


async def test_a_whisper_that_fails_says_so_and_keeps_its_words(page, server):
    async def report(status, **more):
        record = (await server.brain.records("c1"))[-1]
        delivery = {"type": "delivery", "record_id": record.id, "status": status, **more}
        await server.brain.observe({"call_id": "c1", **delivery})

    await play(server.brain, "c1", caller("Hello."))
    await enter(page, server.url, "c1")
    words = page.get_by_role("textbox", name="Whisper")
    await page.route("**/whisper", lambda route: route.abort(), times=1)
    await whisper(page, "Slow down.")
    await expect(line(page)).to_have_text("Not sent: the server cannot be reached.")
    await words.press("Enter")
    await expect(words).to_have_value("")
    await report("failed", detail="The socket is closed.")
    await expect(line(page)).to_have_text("Not sent. The socket is closed.")
    await expect(line(page)).to_have_class("error")
    await expect(words).to_have_value("Slow down.")
    await words.press("Enter")
    await expect(line(page)).to_contain_text("Not sent yet")
    await report("acknowledged")
    await expect(line(page)).to_contain_text("The runtime confirmed it")
    await expect(page.locator(".about")).to_contain_text("1 steer sent, 1 not")
    await play(server.brain, "c1", agent("Of course."), first=2)
    await expect(line(page)).to_have_text("")


async def test_evidence_is_the_partial_that_raised_it_and_a_wrong_mark_clears_it(page, server):
    turn = agent("cue emergency now", final=False), agent("Queue up for the emergency exit.")
    await play(server.brain, "c1", *turn)
    await enter(page, server.url, "c1")
    await page.keyboard.press("n")
    await expect(page.locator(".cited")).to_contain_text("still speaking: cue emergency now")
    await expect(page.locator("li.evidence .then")).to_contain_text("cue emergency now")
    await expect(page.locator(".heading")).to_contain_text("Emergency")
    await page.get_by_role("button", name="Wrong").dblclick()
    await expect(page.locator("li.accepted")).to_contain_text("Marked wrong")
    await expect(page.locator(".heading .pill")).to_have_text("Live")


async def test_a_large_result_can_be_read_to_its_end_and_escape_returns_to_now(page, server):
    rows = [{"row": number, "note": "x" * 40} for number in range(700)] + ["the very end"]
    turns = [caller(f"Line {number}.") for number in range(40)]
    await play(server.brain, "c1", tool_call("find"), tool_result("find", rows), *turns)
    await enter(page, server.url, "c1")
    await page.locator("li.tool").last.click()
    await expect(page.locator(".inspector section pre")).to_contain_text("the very end")
    await expect(page.locator("li.caller").last).not_to_be_in_viewport()
    await page.keyboard.press("Escape")
    await expect(page.locator("li.caller").last).to_be_in_viewport()
    await play(server.brain, "c1", *turns[:9], caller("The newest."), first=43)
    await expect(page.get_by_text("The newest.")).to_be_in_viewport()


async def test_a_small_phone_gives_the_transcript_half_of_its_screen(page, server):
    await play(server.brain, "c1", *[caller(f"Line {number}.") for number in range(30)])
    await page.set_viewport_size({"width": 320, "height": 568})
    await enter(page, server.url, "c1")
    assert (await page.locator(".scroller").bounding_box())["height"] > 568 / 2
    for part in (page.locator("li.caller").last, page.get_by_role("textbox", name="Whisper")):
        await expect(part).to_be_in_viewport(ratio=0.9)


async def whisper_across_a_reconnect(page, console, socket):
    async def next_whisper(client):
        while (frame := json.loads(await client.recv()))["type"] != "directive":
            pass
        return frame

    async with socket() as client:
        await client.send(json.dumps(numbered([caller("This is José.")])[0]))
        assert json.loads(await client.recv())["type"] == "ack"
    await enter(page, console, "c1")
    await whisper(page, "Offer Wednesday.")
    await expect(line(page)).to_contain_text("Not sent yet")
    async with socket() as client:
        await client.send(json.dumps({"type": "tick", "call_id": "c1"}))
        frame = await next_whisper(client)
        assert frame["directive"]["tactical_directive"] == "Offer Wednesday."
        sent = {"type": "delivery", "record_id": frame["record_id"], "status": "sent"}
        await client.send(json.dumps({"call_id": "c1", **sent}))
        await expect(line(page)).to_contain_text("Sent at")
        await whisper(page, "Then Friday.")
        assert (await next_whisper(client))["directive"]["tactical_directive"] == "Then Friday."


async def test_a_whisper_made_while_the_client_is_away_reaches_it_once(page, server):
    await whisper_across_a_reconnect(page, server.url, server.socket)


async def test_on_two_nodes_either_one_whispers_to_searches_and_marks_the_others_call(
    page, postgres, redis
):
    flags = "--db", postgres.new_database(), "--redis", redis.url, "--lease-seconds", 60
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with serve(*flags) as (_, owner), serve(*flags) as (_, other):
        async with httpx2.AsyncClient(base_url=owner, headers=headers, trust_env=False) as http:

            async def post(event):
                answer = await http.post("/v1/events", json={"call_id": "c1", **event}, timeout=60)
                answer.raise_for_status()

            quiet = {"reflexes": {"dead_air": {"enabled": False}}}
            await post({"type": "call_start", "metadata": {"line": "north"}, "contract": quiet})
            await whisper_across_a_reconnect(page, other, Served(other, None, None).socket)
            await post(tool_call("book_appointment"))
            await post(tool_result("book_appointment", {}, ok=False))
            await page.locator("li.decision", has_text="Tool failed").click()
            await page.get_by_role("button", name="Wrong").click()
            await expect(page.get_by_text("Marked wrong")).to_be_visible()
            await post({"type": "call_end"})
        await enter(page, owner)
        await page.get_by_role("searchbox").fill("north jose")
        await expect(page.locator(".matches")).to_have_text("1 call matches")
        await expect(page.locator(".call-row .standing")).to_have_text("Clean")
        await page.goto(f"{owner}/#/overview?by=line")
        await expect(page.locator("tr.group td")).to_have_text(["0", "0 0%", *"0000", "1"])
