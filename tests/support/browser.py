"""The system's Chromium, driven by Playwright."""

from contextlib import asynccontextmanager

from tests.support.needs import needs, needs_program

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@asynccontextmanager
async def chromium():
    program = needs_program("chromium")
    async with needs("playwright.async_api").async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=_FLAGS)
        try:
            yield browser
        finally:
            await browser.close()
