"""The resident memory of a process with one call, and what each stage adds.

python -m benchmarks.memory
"""

import asyncio
import importlib
import resource
import tempfile

import psutil


def show(stage: str) -> None:
    print(f"{stage:32}{psutil.Process().memory_info().rss / 1e6:5.0f} MB", flush=True)


async def main(folder: str) -> None:
    show("Python and asyncio")
    for name in ("numpy", "onnxruntime", "supafone_sidecar"):
        importlib.import_module(name)
        show(f"import {name}")
    from benchmarks.dialogue import dialogues, long_call
    from supafone_sidecar import supercharge, warm_up

    warm_up()
    show("warm_up()")
    async with supercharge(audit=f"{folder}/calls.db", llm=False, call_id="one") as brain:
        for event in long_call(dialogues(None), 0, 300, partials=True):
            await brain.call.observe(event)
        await brain.call.records()
        show("one call, of 300 events")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(f"{'the peak, on Linux':32}{peak / 1e6:5.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(scratch))
