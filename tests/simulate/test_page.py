import pytest

from tests.simulate.stand_in import heeder, serving
from tests.support.browser import chromium

MARKUP = '</p><img src="/seen"><script>document.title = "ran"</script>'


@pytest.fixture
def report(simulate, booking, tmp_path):
    booking.write_text(booking.read_text().replace("name: booking", "name: <i>booking</i>"))
    with serving(lambda request: f"{heeder(request)} {MARKUP}\x1b\u202e") as server:
        simulate(server, "--scripts", booking, "--out", tmp_path / "run", "--agent-model", "<b>x")
    return tmp_path / "run/report.html"


def test_what_was_said_stays_text(report):
    page = report.read_text("utf-8")
    assert "&lt;script&gt;" in page and "&lt;i&gt;booking" in page
    assert r"\x1b\u202e" in page and "\u202e" not in page
    assert not any(tag in page for tag in ("<script", "<img", "<i>", "<b>x"))


async def test_the_page_has_plots_and_transcripts_side_by_side(report):
    async with chromium() as browser:
        page = await browser.new_page()
        await page.goto(report.as_uri())
        assert await page.get_by_label("False claim heard (fewer is better): off 50%").is_visible()
        failed_call = page.locator("details", has_text="off: false claim")
        arms = await failed_call.locator("section").all()
        assert MARKUP in await arms[0].locator(".slip").first.inner_text()
        for width, rows in ((1200, 1), (360, 3)):
            await page.set_viewport_size({"width": width, "height": 800})
            assert len({(await arm.bounding_box())["y"] for arm in arms}) == rows
            assert await page.evaluate("document.documentElement.scrollWidth") <= width
