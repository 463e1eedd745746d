import asyncio

import pytest
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.runner.types import SmallWebRTCRunnerArguments
from pipecat.transports.smallwebrtc.connection import SmallWebRTCConnection

from examples.scripted import pipecat_services as scripted
from examples.scripted.script import failed_booking, steers_in, until
from tests.start_pages.pages import DELIVERY, deliveries, load
from tests.support.process import serve


@pytest.mark.parametrize("mode", DELIVERY)
async def test_the_bot_is_supervised_as_the_page_says(mode, monkeypatch, tmp_path):
    script, stt, has_started = failed_booking(), scripted.ScriptedSTT(), asyncio.Event()

    def pipeline(real):
        user, assistant = scripted.aggregators(real[-1].context)
        llm, tts = scripted.ScriptedLLM(script), scripted.ScriptedTTS(script)
        return Pipeline([stt, user, llm, tts, scripted.Speaker(), assistant])

    def worker(given):
        made = PipelineWorker(given)
        made.add_event_handler("on_pipeline_started", lambda *_: has_started.set())
        return made

    connection = SmallWebRTCConnection(ice_servers=[])
    with serve("--db", tmp_path / "calls.db") as (_, url):
        page = load("pipecat", monkeypatch, url, mode)
        page.update(Pipeline=pipeline, PipelineWorker=worker)
        running = asyncio.create_task(page["bot"](SmallWebRTCRunnerArguments(connection)))
        await until(lambda: has_started.is_set() or running.done())
        await stt.say("Book me in for Tuesday.")
        await until(lambda: script.heard.endswith(("?", "Tuesday.")) or running.done())
        await connection._call_event_handler("closed")
        await asyncio.wait_for(running, 60)
        assert await deliveries(url, "tool_failed") == [DELIVERY[mode]]
    assert bool(steers_in(script.requests[1])) == (mode == "apply")
