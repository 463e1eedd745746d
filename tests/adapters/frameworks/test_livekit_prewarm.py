"""The manual's prewarm line, run by LiveKit's own job process."""

import asyncio
import multiprocessing
import re
from pathlib import Path

import pytest

from supafone_sidecar import warm_up

agents = pytest.importorskip("livekit.agents")
MANUAL = Path(__file__).parents[3] / "docs/python.md"


async def test_livekit_can_send_the_manuals_prewarm_to_a_job_process_and_run_it():
    from livekit.agents.ipc.job_proc_executor import ProcJobExecutor

    line = re.search(r"^server = (AgentServer\(.*)$", MANUAL.read_text(), re.M)[1]
    server = eval(line, {"AgentServer": agents.AgentServer, "warm_up": warm_up})
    process = ProcJobExecutor(
        initialize_process_fnc=server.setup_fnc,
        job_entrypoint_fnc=asyncio.sleep,
        session_end_fnc=None,
        simulation_end_fnc=None,
        inference_executor=None,
        initialize_timeout=120,
        close_timeout=30,
        session_end_timeout=30,
        memory_warn_mb=0,
        memory_limit_mb=0,
        ping_interval=60,
        ping_timeout=120,
        high_ping_threshold=60,
        http_proxy=None,
        mp_ctx=multiprocessing.get_context("spawn"),
        loop=asyncio.get_running_loop(),
    )
    await process.start()
    try:
        await process.initialize()  # Raises if the function did.
    finally:
        await process.aclose()
    assert process.exitcode == 0
