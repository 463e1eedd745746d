"""The console as a person uses it, in Chromium."""

import json
from pathlib import Path

import pytest

from supafone_sidecar.server.app import create_app
from supafone_sidecar.server.listener import serving
from supafone_sidecar.server.service import Service
from tests.server.console.pages import enter, expect
from tests.support.calls import agent, caller, tool_call, tool_result
from tests.support.serving import TOKEN, VIEWER_TOKEN
from tests.support.trail import END, cued_brain, false_claim, play

pytestmark = pytest.mark.asyncio(loop_scope="module")

MARKUP = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"


async def test_signing_in_and_out_keeps_the_token_out_of_every_url(page, server):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    await page.goto(server.url)
    await page.get_by_label("Token").fill("wrông")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("That token is not right.")).to_be_visible()
    await page.get_by_label("Token").fill(TOKEN)
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("No calls yet")).to_be_visible()
    await page.get_by_role("button", name="Sign out").click()
    await page.reload()
    await expect(page.get_by_label("Token")).to_be_visible()
    await enter(page, server.url)
    assert all(url.startswith(server.url) and TOKEN not in url for url in [*urls, page.url])


async def test_the_board_is_live_filters_and_works_from_the_keyboard(page, server):
    await enter(page, server.url)
    await play(server.brain, "first", caller("I lost my umbrella."))
    await play(server.brain, "second", *false_claim())
    await play(server.brain, "third", *false_claim(), END)
    ids = page.locator(".call-row .id")
    await expect(ids).to_have_text(["second", "first", "third"])
    await page.keyboard.press("j")
    await page.keyboard.press("j")
    await play(server.brain, "first", caller("cue emergency"), first=2)
    await expect(ids).to_have_text(["first", "second", "third"])
    await expect(page.locator(".call-row:focus")).to_contain_text("Emergency")
    await page.get_by_label("Finding").select_option("unverified_claim")
    await expect(ids).to_have_text(["second", "third"])
    await page.get_by_label("Outcome").select_option("clean")
    await page.get_by_role("button", name="Clear filters").click()
    await page.keyboard.press("/")
    await page.keyboard.type("umbrella")
    await expect(ids).to_have_text(["first"])
    for key in ("Escape", "j", "Enter"):
        await page.keyboard.press(key)
    await expect(page.get_by_role("heading", name="first")).to_be_visible()


async def test_a_steer_lights_up_its_evidence_and_can_be_marked(page, server):
    await play(server.brain, "c1", *false_claim(), caller("cue loop"), END)
    await enter(page, server.url, "c1")
    panel = page.get_by_label("Details")
    await expect(panel).to_contain_text("never put right")
    await expect(page.locator("li.suppressed")).to_contain_text("Cooldown")
    await expect(page.locator("li.accepted").first).to_contain_text("Ignored")
    await expect(page.get_by_role("textbox", name="Whisper")).to_be_hidden()
    await page.locator(".lane.tools .failed").click()
    await expect(page.locator("li[aria-current]")).to_contain_text("slot taken")
    assert (
        len({(await lane.bounding_box())["width"] for lane in await page.locator(".lane").all()})
        == 1
    )
    await page.locator("li.caller").first.click()
    await expect(panel.locator(".belief")).to_contain_text("IntentBookCaller")
    await page.keyboard.press("n")
    await page.keyboard.press("n")
    await expect(page.locator(".evidence")).to_contain_text(["slot taken", "you're booked"])
    await expect(page.locator("li.caller.evidence")).to_have_count(0)
    await expect(panel.locator(".belief")).to_contain_text("Book appointment")
    await expect(panel.locator(".packet ins")).to_contain_text(["Be kind."])
    await page.get_by_role("button", name="Right").click()
    await expect(page.get_by_role("button", name="Right", pressed=True)).to_be_focused()
    await page.keyboard.press("o")
    await expect(page.locator("tr.finding th")).to_contain_text(["Tool failed", "Unverified claim"])
    async with page.expect_download() as download:
        await page.get_by_role("button", name="Export marks").click()
    labelled = json.loads(Path(await (await download.value).path()).read_text())
    assert labelled["expect"] == {"unverified_claim": [["e4"]]}


async def test_whispering_and_pausing_a_live_call(page, server):
    await play(server.brain, "c1", caller("I was", final=False))
    await enter(page, server.url, "c1")
    await page.keyboard.press("w")
    await page.keyboard.type("Offer a callback, no joke.")
    await play(server.brain, "c1", caller("I was wondering."), first=2)
    await expect(page.locator("li.caller .said")).to_have_text(["I was wondering."])
    await page.keyboard.press("Enter")
    await expect(page.locator("li.accepted")).to_contain_text("Offer a callback, no joke.")
    await page.get_by_role("button", name="Pause steering").click()
    await expect(page.get_by_role("button", name="Resume steering")).to_be_visible()
    assert (await server.brain.report("c1")).paused


async def test_a_viewer_is_offered_no_action(page, server):
    await play(server.brain, "c1", caller("cue emergency"))
    await enter(page, server.url, "c1", VIEWER_TOKEN)
    await page.locator("li.accepted").click()
    await expect(page.get_by_text("Read-only")).to_be_visible()
    await expect(page.get_by_role("heading", name="Evidence")).to_be_visible()
    for name in ("Right", "Whisper", "Pause steering"):
        await expect(page.get_by_role("button", name=name, exact=True)).to_have_count(0)


async def test_whatever_a_call_holds_stays_text_even_on_a_phone(page, server):
    links = ["javascript:window.ran=1", " JAVASCRIPT:1", "data:text/html,x", "//host", 7]
    shortcuts = [{"label": MARKUP, "url": url} for url in [*links, "https://example.invalid/a"]]
    await play(
        server.brain,
        MARKUP,
        {"type": "speech", "speaker": "caller", "speaking": True},
        {"type": "speech", "speaker": "caller", "speaking": False},
        {"type": "call_start", "metadata": {MARKUP: MARKUP}, "continues": True},
        caller(MARKUP + "W" * 3000),
        tool_call(MARKUP, arguments={MARKUP: MARKUP}),
        tool_result(MARKUP, {"error": MARKUP}),
        {"type": "stage", "stage": MARKUP},
        {"type": "speech_held", "text": MARKUP, "replacement": MARKUP},
        {"type": "refusal", "subject": MARKUP, "cause": MARKUP},
        {"type": "desk_activity", "kind": "reasoning", "text": MARKUP, "specialist": MARKUP},
        {"type": "desk_activity", "kind": "shortcuts", "data": [None, *shortcuts]},
        {"type": "whisper", "text": MARKUP, "author": MARKUP},
        agent(MARKUP),
    )
    await page.set_viewport_size({"width": 360, "height": 740})
    await enter(page, server.url, MARKUP)

    async def is_only_text():
        await expect(page.locator("main img, main script")).to_have_count(0)
        assert await page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [
            None,
            360,
        ]

    for kind in ("caller", "stage", "held", "desk", "whisper", "tool"):
        await expect(page.locator(f"li.{kind}").first).to_contain_text(MARKUP)
    await expect(page.locator(".timeline a")).to_have_attribute("href", "https://example.invalid/a")
    await expect(page.locator(".lane.caller .span")).to_have_count(1)
    for _ in range(await page.locator(".timeline li").count()):
        await page.keyboard.press("j")
        await is_only_text()
    for key, shown in (("c", ".call-row"), ("o", ".tiles")):
        await page.keyboard.press(key)
        await expect(page.locator(shown)).to_be_visible()
        await is_only_text()


async def test_the_policy_would_stop_markup_even_if_the_code_made_some(browser, server):
    async with await browser.new_context() as context:
        page = await context.new_page()
        await page.goto(server.url)
        with pytest.raises(Exception, match="TrustedHTML"):
            await page.evaluate("document.body.innerHTML = '<b>x</b>'")


async def test_a_lost_server_is_shown_and_the_page_carries_on_when_it_is_back(page, tmp_path):
    def app(brain):
        return create_app(Service.of(brain, TOKEN))

    async with serving(app(brain := cued_brain(audit=tmp_path / "calls.db"))) as url:
        await play(brain, "c1", caller("Before."))
        await enter(page, url, "c1")
    await expect(page.locator("#trouble")).to_contain_text("Disconnected")
    await expect(page.locator(".said")).to_have_text(["Before."])
    port = int(url.rpartition(":")[2])
    async with serving(app(brain := cued_brain(audit=tmp_path / "calls.db")), port=port):
        await play(brain, "c1", agent("After."), first=2)
        await expect(page.locator(".said")).to_have_text(["Before.", "After."])
        await expect(page.locator("#trouble")).to_be_hidden()


async def test_a_long_call_loads_in_pages_and_an_unknown_one_says_so(page, server):
    for number in range(620):
        await server.brain.observe({"type": "stage", "call_id": "long", "stage": f"s{number}"})
    await enter(page, server.url, "long")
    await expect(page.locator("li.stage")).to_have_count(400)
    await page.get_by_role("button", name="Show earlier").click()
    await expect(page.locator("li.stage")).to_have_count(620)
    await page.goto(f"{server.url}/#/call?id=nope")
    await expect(page.get_by_text("No such call")).to_be_visible()


async def test_the_theme_follows_the_system_until_one_is_chosen(page, server):
    await page.emulate_media(color_scheme="dark")
    await enter(page, server.url)
    await expect(page.locator("body")).to_have_css("background-color", "rgb(15, 19, 21)")
    await page.get_by_role("button", name="Theme").click()
    await page.reload()
    await expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 244)")
