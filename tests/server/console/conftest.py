import pytest_asyncio

from tests.support.browser import chromium
from tests.support.serving import served
from tests.support.trail import cued_brain

fixture = pytest_asyncio.fixture(loop_scope="module")


@pytest_asyncio.fixture(loop_scope="module", scope="module")
async def browser():
    async with chromium() as browser:
        yield browser


@fixture
async def page(browser):
    async with await browser.new_context(
        timezone_id="America/Los_Angeles", locale="en-US"
    ) as context:
        page, faults = await context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield page
        assert faults == []


@fixture
async def server():
    async with served(cued_brain(directive_contract={"operator_guardrails": ["Be kind."]})) as it:
        yield it
