"""Pipecat: a booking fails, and the agent is steered before it replies.

pip install ".[pipecat]" && python examples/pipecat_pipeline.py
"""

import asyncio

from loguru import logger
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.services.llm_service import FunctionCallParams
from pipecat.workers.runner import WorkerRunner
from scripted import pipecat_services as scripted
from scripted.script import failed_booking, show, until

from supafone_sidecar import supercharge


async def book_appointment(params: FunctionCallParams, day: str) -> None:
    """Book an appointment on a day of the week."""
    await params.result_callback({"error": f"{day} is full"})


async def main() -> None:
    script = failed_booking()
    stt, llm, tts = (
        scripted.ScriptedSTT(),
        scripted.ScriptedLLM(script),
        scripted.ScriptedTTS(script),
    )
    user, assistant = scripted.aggregators(LLMContext(tools=[book_appointment]))
    worker = PipelineWorker(Pipeline([stt, user, llm, tts, scripted.Speaker(), assistant]))

    @worker.event_handler("on_pipeline_started")
    async def play_the_caller(*_: object) -> None:
        await stt.say("Please book me in for Tuesday.")
        await until(lambda: script.heard.endswith("?"))
        await worker.stop_when_done()

    async with supercharge(worker, hold=True, audit=None):  # With Flows, give the FlowManager.
        runner = WorkerRunner()
        await runner.add_workers(worker)
        await runner.run()
    show(script)


logger.disable("pipecat")
asyncio.run(main())
