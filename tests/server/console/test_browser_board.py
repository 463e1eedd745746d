"""The board and the overview in Chromium, whose clock is in Los Angeles."""

import re

import pytest

from supafone_sidecar.server.app import create_app
from supafone_sidecar.server.listener import serving
from supafone_sidecar.server.service import Service
from supafone_sidecar.server.tenant import Tenant
from tests.server.console.pages import enter, expect
from tests.support.calls import agent, caller, tool_call, tool_result
from tests.support.trail import END, cued_brain, play

pytestmark = pytest.mark.asyncio(loop_scope="module")


def start(prompt, **more):
    return {"type": "call_start", "metadata": {"prompt": prompt}, **more}


async def test_the_overview_counts_each_finding_by_group_and_links_to_those_calls(page, server):
    opt_out = caller("cue opt_out")
    await play(server.brain, "heeded", start("v1"), opt_out, agent("Heard."), END)
    await play(server.brain, "ignored", start("v2"), opt_out, agent("No."), END)
    await play(server.brain, "shadow", start("v2", mode="shadow"), opt_out, END)
    await enter(page, server.url)
    await page.keyboard.press("o")
    await expect(page.locator("tr.finding td")).to_have_text(
        ["3", "3 100%", "2", "1 50%", "1", "0", "0"]
    )
    steered = page.locator(".tile", has_text="Steered")
    await expect(steered).to_have_text("Steered2calls; 2 steers sent, 1 in shadow")
    await page.get_by_label("Group by").select_option("prompt")
    group = page.locator("tr.group", has_text="v2")
    await expect(group.locator("td")).to_have_text(["2", "2 100%", "1", "0 0%", "1", "0", "0"])
    await group.get_by_role("link").click()
    await expect(page.locator(".call-row .id")).to_have_text(["shadow", "ignored"])
    await expect(page.locator(".matches")).to_have_text("2 calls match")
    await page.get_by_label("Value").fill("v1")
    await expect(page.locator(".call-row .id")).to_have_text(["heeded"])
    await page.go_back()
    await expect(group).to_be_visible()
    await steered.click()
    await expect(page.locator(".call-row .id")).to_have_text(["ignored", "heeded"])
    await page.goto(f"{server.url}/#/?key=promt&value=v1")
    await expect(page.get_by_text("did you mean 'prompt'")).to_be_visible()


async def test_days_are_the_readers_own_and_a_recording_keeps_its_date(page, server):
    # Clocks there went forward on 9 March 2025. In UTC, each of these is on the day after.
    for day, zone in ((8, "-08:00"), (9, "-07:00"), (10, "-07:00")):
        said = caller("cue opt_out", ts=f"2025-03-{day:02}T23:30:00{zone}")
        await play(server.brain, f"on-{day}", said, END)
    await enter(page, server.url)
    await page.get_by_label("Time").select_option("days")
    await page.get_by_label("From").fill("2025-03-09")
    await page.get_by_label("To", exact=True).fill("2025-03-09")
    await expect(page.locator(".call-row")).to_have_text([re.compile("on-9.*Mar 9, 2025, 11:30")])
    await page.goto(f"{server.url}/#/overview?from=2025-03-01&to=2025-03-31")
    chart = page.locator(".chart", has_text="Findings over time")
    await chart.get_by_text("Values").press("Enter")
    await expect(chart.locator("tbody tr")).to_have_text(
        ["Mar 8, 20251", "Mar 9, 20251", "Mar 10, 20251"]
    )
    await page.get_by_label("To", exact=True).fill("2025-03-20")
    await expect(chart.locator(".column")).to_have_count(20)
    await expect(chart.locator("tbody")).to_be_visible()


async def test_an_emergency_leads_its_times_run_and_a_transfer_clears_it(page, server):
    await play(server.brain, "fire", caller("cue emergency"))
    await play(server.brain, "asks", caller("cue human_requested"))
    await enter(page, server.url)
    await expect(page.locator(".call-row .id")).to_have_text(["fire", "asks"])
    first = page.locator(".call-row").first
    await expect(first).to_contain_text(re.compile(r"Emergencywaiting \d+:\d\d"))
    for running in (first.locator(".waiting"), first.locator(".length")):
        await expect(running).not_to_have_text(await running.inner_text())
    transfer = tool_call("transfer_to_human"), tool_result("transfer_to_human", {}, ok=True)
    await play(server.brain, "fire", *transfer, first=2)
    await expect(page.locator(".call-row")).to_contain_text(["Needs a person", "Transferred"])
    await expect(page).to_have_title(re.compile(r"^\(1\)"))


async def test_escape_keeps_the_search_and_back_returns_to_the_same_place(page, server):
    for number in range(80):
        await server.brain.observe({"call_id": f"c{number}", **caller("It’s José O’Brien.")})
    await enter(page, server.url)
    await page.get_by_role("searchbox").fill("o'brien jose")
    await page.keyboard.press("Escape")
    await expect(page.locator(".matches")).to_have_text("80 calls match")
    await expect(page.get_by_role("searchbox")).to_have_value("o'brien jose")
    await page.get_by_role("button", name="Search older calls").click()
    await expect(page.locator(".call-row")).to_have_count(30)
    await page.locator(".call-row").last.click()
    await expect(page.get_by_role("heading", name="c0")).to_be_visible()
    await page.go_back()
    await expect(page.locator(".call-row:focus .id")).to_have_text("c0")
    await expect(page.locator(".call-row:focus")).to_be_in_viewport()
    await page.go_back()
    await expect(page.locator(".call-row")).to_have_count(50)


async def test_each_tab_keeps_its_own_tenant_and_a_link_leaves_the_wall_signed_in(page):
    brains = {name: cued_brain() for name in ("north", "south")}
    for name, brain in brains.items():
        brain.host.tenant = name
        await play(brain, f"{name}-1", caller("Hello."))
    service = Service.of(brains["north"], "north-token")
    service.add(Tenant(brains["south"]), "south-token")

    async def stay_signed_in(tab, token):
        await tab.get_by_label("Token").fill(token)
        await tab.get_by_label("Stay signed in").check()
        await tab.keyboard.press("Enter")

    async def shows(tab, name, calls=1):
        ids = [f"{name}-{number}" for number in range(calls, 0, -1)]
        await expect(tab.locator(".call-row .id")).to_have_text(ids)
        await expect(tab.locator("#role")).to_have_text(name)

    async with serving(create_app(service)) as url:
        await page.goto(url)
        await stay_signed_in(page, "north-token")
        await shows(page, "north")
        other = await page.context.new_page()
        await enter(other, url, token="south-token")
        await shows(other, "south")
        await other.get_by_role("button", name="Sign out").click()
        fresh = await page.context.new_page()
        await fresh.goto(url)
        await shows(fresh, "north")
        await stay_signed_in(other, "south-token")
        await shows(other, "south")
        await play(brains["north"], "north-2", caller("Hello."))
        await shows(page, "north", 2)
        await page.reload()
        await shows(page, "north", 2)


async def test_a_server_that_hangs_is_shown_before_any_request_times_out(page, server):
    await enter(page, server.url)
    await page.goto(f"{server.url}/#/overview?since=30d")
    await expect(page.locator(".tiles")).to_be_visible()
    await expect(page.locator("#link")).to_have_text("Connected")
    held = []
    await page.route("**/v1/console/**", lambda route: held.append(route))
    await expect(page.locator("#trouble")).to_contain_text("the server is not answering")
    await expect(page.locator("#link")).to_have_text("Disconnected")
    assert len(held) == 1
    await page.unroute_all()
    await expect(page.locator("#link")).to_have_text("Connected")
