import inspect
from types import SimpleNamespace
from unittest.mock import create_autospec

import pytest
from livekit.agents import NOT_GIVEN, AgentSession, JobContext
from livekit.protocol.agent import Job

from examples.scripted.livekit_services import scripted_session
from examples.scripted.script import failed_booking, steers_in, until
from tests.start_pages.pages import DELIVERY, deliveries, load
from tests.support.process import serve


@pytest.mark.parametrize("mode", DELIVERY)
async def test_the_agent_is_supervised_as_the_page_says(mode, monkeypatch, tmp_path):
    script, made = failed_booking(), SimpleNamespace()

    def scripted(**plugins):
        inspect.signature(AgentSession).bind(**plugins)
        made.session = scripted_session(script)
        return made.session

    ctx = create_autospec(JobContext, instance=True, room=NOT_GIVEN, job=Job(id="job-1"))
    with serve("--db", tmp_path / "calls.db") as (_, url):
        page = load("livekit", monkeypatch, url, mode)
        page["AgentSession"] = scripted
        await page["entrypoint"](ctx)
        made.session.stt.say("Book me in for Tuesday.")
        await until(lambda: script.heard.endswith(("?", "Tuesday.")))
        await made.session.aclose()
        await ctx.add_shutdown_callback.call_args.args[0]()
        assert await deliveries(url, "tool_failed") == [DELIVERY[mode]]
    assert bool(steers_in(script.requests[1])) == (mode == "apply")
