import asyncio
import inspect


async def until(condition, seconds=90):
    """Wait for a condition, sync or async. The limit only ends a test that has failed."""
    async with asyncio.timeout(seconds):
        while not (await met if inspect.isawaitable(met := condition()) else met):
            await asyncio.sleep(0.02)
