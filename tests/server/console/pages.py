"""A browser on the console, for the tests that use one."""

from urllib.parse import quote

from tests.support.needs import needs
from tests.support.serving import TOKEN

expect = needs("playwright.async_api").expect
expect.set_options(timeout=60_000)


async def enter(page, url, call_id=None, token=TOKEN):
    await page.goto(f"{url}/#token={token}")
    await expect(page.get_by_role("heading", name="Calls", exact=True)).to_be_visible()
    if call_id:
        await page.goto(f"{url}/#/call?id={quote(call_id, safe='')}")
        await expect(page.locator(".timeline")).to_be_visible()
