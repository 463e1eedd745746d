"""Remote specialists, and the desk as a server, against real A2A servers on loopback."""

import asyncio
import contextlib
from types import SimpleNamespace

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.responses import RedirectResponse
from starlette.routing import Route

from supafone_sidecar.server.listener import serving
from supafone_sidecar.testing import ScriptedModel
from tests.desk.teams import FALLBACK, INCOMPLETE, UNCERTAIN, Spy, causes, desk_of, routes, until
from tests.support.needs import needs

needs("a2a")

from a2a.client import ClientConfig, ClientFactory  # noqa: E402
from a2a.helpers import (  # noqa: E402
    get_data_parts,
    get_stream_response_text,
    new_data_part,
    new_task,
    new_text_message,
    new_text_part,
)
from a2a.server.agent_execution import AgentExecutor  # noqa: E402
from a2a.server.request_handlers import DefaultRequestHandler  # noqa: E402
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes  # noqa: E402
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater  # noqa: E402
from a2a.types import a2a_pb2 as a2a  # noqa: E402

from supafone_sidecar.desk.a2a.server import create_app  # noqa: E402

PATIENT = {"timeout_seconds": 86_400.0}


@pytest.fixture(autouse=True)
def no_deadline_for_cards(monkeypatch):
    """Client and server share one loop here, so a busy machine would look like a dead agent."""
    monkeypatch.setattr("supafone_sidecar.desk.a2a.cards._CARD_SECONDS", PATIENT["timeout_seconds"])


@contextlib.asynccontextmanager
async def host():
    """A server whose application can be set, or taken away, once its address is known."""
    it = SimpleNamespace(app=None, hits=[], ports=[])

    async def dispatch(scope, receive, send):
        if scope["type"] == "http":
            it.ports.append(scope["client"][1])
            it.hits.append(dict(scope["headers"]))
            await (it.app or Starlette())(scope, receive, send)

    async with serving(dispatch) as it.url:
        yield it


def agent_app(url, behave, heard, streaming=True, version="1.0"):
    class Executor(AgentExecutor):
        async def execute(self, context, event_queue):
            heard.append(context.message)
            if isinstance(behave, str):
                await event_queue.enqueue_event(new_text_message(behave))
                return
            ids = context.task_id, context.context_id
            if context.current_task is None:
                await event_queue.enqueue_event(new_task(*ids, a2a.TASK_STATE_SUBMITTED))
            await behave(context, TaskUpdater(event_queue, *ids))

        async def cancel(self, context, event_queue):
            await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()

    skill = a2a.AgentSkill(id="w", name="Weather", description="Rain and wind", tags=["forecast"])
    card = a2a.AgentCard(
        name="Met",
        description="Forecasts",
        version="1",
        supported_interfaces=[
            {"url": url, "protocol_binding": "JSONRPC", "protocol_version": version}
        ],
        capabilities={"streaming": streaming},
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
        skills=[skill],
    )
    handler = DefaultRequestHandler(Executor(), InMemoryTaskStore(), card)
    rpc = create_jsonrpc_routes(handler, "/", enable_v0_3_compat=version == "0.3")
    return Starlette(routes=create_agent_card_routes(card) + rpc)


@contextlib.asynccontextmanager
async def remote(behave, **options):
    async with host() as it:
        it.heard = []
        it.app = agent_app(it.url, behave, it.heard, **options)
        yield it


def calling(url, grant="read_only", own=None, **options):
    agents = {"met": {"agent_type": "a2a_agent", "url": url, **(own or {})}}
    options["limits"] = PATIENT | options.get("limits", {})
    return desk_of({}, agents=agents, grants={"met": grant}, **options)


async def asks_first(context, task):
    if context.current_task is None:
        await task.requires_input(task.new_agent_message([new_text_part("Deploy to  prod?")]))
        return
    await task.add_artifact([new_text_part("You said: ")], "a")
    await task.add_artifact([new_text_part(context.get_user_input())], "a", append=True)
    await task.complete()


async def test_a_card_describes_the_specialist_and_a_token_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("MET_TOKEN", "s3")
    async with remote("Dry.") as met, calling(met.url, own={"token_env": "MET_TOKEN"}) as desk:
        assert (await desk.ask("Will it rain?")).text == "Dry."
        assert (await desk.ask("My invoice")).text == FALLBACK
    assert {hit[b"authorization"] for hit in met.hits} == {b"Bearer s3"}


@pytest.mark.parametrize("options", [{}, {"streaming": False}, {"version": "0.3"}])
async def test_its_question_is_relayed_and_each_conversation_has_its_own_context(options):
    async with remote(asks_first, **options) as met, calling(met.url, "write") as desk:
        assert (await desk.ask("Rain?", "a")).question == "Deploy to  prod?"
        assert (await desk.ask("Hm, NO ", "a")).text == "You said: Hm, NO "
        await desk.ask("Wind?", "a")
        await desk.ask("Wind?", "b")
    first, reply, later, other = met.heard
    assert first.task_id == reply.task_id != later.task_id
    assert first.context_id == reply.context_id == later.context_id != other.context_id


async def test_after_confirmation_a_remote_hears_nothing_until_the_user_agrees():
    async with remote("Seeded.") as met, calling(met.url, "write_after_confirmation") as desk:
        assert (await desk.ask("Make it rain")).text == "Shall I go ahead with this: Make it rain?"
        assert ((await desk.ask("no")).stopped, met.heard) == ("declined", [])
        await desk.ask("Make it rain")
        assert (await desk.ask("yes")).text == "Seeded."


async def test_an_unreachable_agent_is_reported_and_a_reload_finds_it():
    async with host() as met, calling(met.url, own={"description": "Rain"}) as desk:
        assert "met is unreachable" in desk.warnings[-1]
        assert "404" in causes(await desk.ask("Rain?"))
        met.app = agent_app(met.url, "Dry.", [])
        assert await desk.reload() == {}
        assert (await desk.ask("Rain?")).text == "Dry."
        met.app = None
        assert list(await desk.reload()) == ["met"]
        assert (await desk.ask("Rain?")).text == FALLBACK


async def test_an_agent_that_the_policy_does_not_allow_is_never_contacted():
    async with remote("Dry.") as met, calling(met.url, policy={}) as desk:
        assert ((await desk.ask("Rain?")).text, met.hits) == (FALLBACK, [])


async def test_neither_a_card_nor_a_redirect_leads_to_a_host_that_the_file_does_not_name():
    async with remote("Dry.") as other, host() as met:
        met.app = agent_app(other.url, "", [])
        async with calling(met.url) as desk:
            assert "neither url nor also_at" in desk.warnings[-1]
            assert (await desk.ask("Rain?")).text == FALLBACK
        away = Route(
            "/{path:path}",
            lambda r: RedirectResponse(other.url + r.url.path),
            methods=["GET", "POST"],
        )
        met.app = agent_app(met.url, "", [])
        async with calling(met.url) as desk:
            met.app = Starlette(routes=[away])
            assert (await desk.ask("Rain?")).text == INCOMPLETE
            assert "307" in (await desk.reload())["met"]
        assert other.hits == []
        met.app = agent_app(other.url, "", [])
        async with calling(met.url, own={"also_at": other.url}) as desk:
            assert (await desk.ask("Rain?")).text == "Dry."


async def test_a_failure_is_not_retried_and_the_other_results_are_kept():
    async def fails(context, task):
        await task.failed()

    model = ScriptedModel(routes("billing"), routes("met"), routes(("met", "again")))
    async with remote(fails) as met:
        desk = desk_of(
            {"billing": Spy("Paid.")},
            agents={"met": {"agent_type": "a2a_agent", "url": met.url}},
            grants={"billing": None, "met": "write"},
            lead={"return_to_supervisor": True},
            limits=PATIENT,
            llm=model,
        )
        async with desk:
            assert (await desk.ask("Both")).text == f"Paid.\n{UNCERTAIN}"
    [message] = met.heard
    assert get_data_parts(message.parts)[0]["earlier_results"] == ["Paid."]


async def test_the_watchdog_asks_a_silent_remote_for_its_status():
    go, seen = asyncio.Event(), []

    async def slow(context, task):
        await task.start_work()
        await go.wait()
        await task.complete(task.new_agent_message([new_text_part("Dry.")]))

    async with remote(slow) as met, calling(met.url, limits={"silent_seconds": 0.05}) as desk:
        asking = asyncio.create_task(desk.ask("Rain?", on_activity=seen.append))
        await until(lambda: any("reports its task as working" in each.text for each in seen))
        go.set()
        assert (await asking).text == "Dry."


@pytest.mark.parametrize(
    ("grant", "entered"),
    [
        ({"permission": "write", "tools": ["seed"]}, [("seed", "succeeded")]),
        ({"permission": "write"}, []),
        ({"permission": "read_only", "tools": ["seed"]}, []),
    ],
)
async def test_a_remotes_tool_runs_count_only_where_the_policy_names_them(grant, entered):
    async def reports(context, task):
        runs = [{"name": "seed", "arguments": {"n": "1"}, "result": "ok", "state": "succeeded"}, 7]
        await task.add_artifact([new_text_part("Done."), new_data_part({"tool_runs": runs})])
        await task.complete()

    async with remote(reports) as met, calling(met.url, grant) as desk:
        answer = await desk.ask("Rain")
    assert [(run.name, run.state) for run in answer.tool_runs] == entered
    assert (answer.text, len(answer.refusals)) == ("Done.", 1 - len(entered))


@contextlib.asynccontextmanager
async def served_desk(**options):
    async def billing(request):
        return f"Invoice {await request.ask('Which invoice?')} is paid."

    headers = {"Authorization": "Bearer t0k", "Connection": "close"}
    async with (
        desk_of({"billing": billing, "shipping": Spy("Sent.")}, limits=PATIENT, **options) as desk,
        host() as it,
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=None) as it.http,
    ):
        it.app, it.desk = create_app(desk, it.url, "t0k"), desk
        it.client = await ClientFactory(ClientConfig(httpx_client=it.http)).create_from_url(it.url)

        async def send(text, metadata=None, id=None, **ids):
            message = new_text_message(text, role=a2a.ROLE_USER, **ids)
            message.message_id = id or message.message_id
            message.metadata.update(metadata or {})
            request = a2a.SendMessageRequest(message=message)
            events = [event async for event in it.client.send_message(request)]
            return events[-1].status_update, [get_stream_response_text(each) for each in events]

        it.send = send
        yield it


async def test_the_desk_is_an_a2a_server_that_streams_asks_and_answers():
    async with served_desk() as it:
        update, texts = await it.send("My invoice and my parcel")
        assert update.status.state == a2a.TASK_STATE_INPUT_REQUIRED
        assert texts[-2:] == ["Sent.", "Sent.\nWhich invoice?"]
        assert FALLBACK in (await it.send("INV-9 zebra"))[1]
        done, texts = await it.send("INV-7", context_id=update.context_id, task_id=update.task_id)
        assert done.status.state == a2a.TASK_STATE_COMPLETED
        assert "Invoice INV-7 is paid." in texts


async def test_a_reply_to_an_old_task_or_a_resent_message_answers_no_new_question():
    async with served_desk() as it:
        old, _ = await it.send("My invoice", context_id="c")
        await it.send("INV-1", context_id="c")
        await it.send("My invoice", id="m1", context_id="c")
        late, _ = await it.send("INV-2", context_id="c", task_id=old.task_id)
        assert late.status.state == a2a.TASK_STATE_REJECTED
        new, texts = await it.send("My invoice", id="m1", context_id="c")
        assert texts[-1] == "Which invoice?"
        _, texts = await it.send("INV-3", context_id="c", task_id=new.task_id)
        assert "Invoice INV-3 is paid." in texts


async def test_no_message_rides_on_a_connection_that_the_server_may_be_closing():
    async with remote("Dry.") as met, calling(met.url) as desk:
        await desk.ask("Rain?")
    assert len(set(met.ports)) == len(met.ports) == 2


async def test_cancelling_a_task_withdraws_its_question():
    async with served_desk() as it:
        update, _ = await it.send("My invoice")
        await it.client.cancel_task(a2a.CancelTaskRequest(id=update.task_id))
        assert "Sent." in (await it.send("My parcel", context_id=update.context_id))[1]


@pytest.mark.parametrize("lists", [False, True])
async def test_the_server_needs_its_token_and_its_card_keeps_the_roster(lists):
    async with served_desk(lead={"list_topics": lists}) as it:
        wrong = {"Authorization": "Bearer nope"}
        assert (await it.http.post(it.url, json={}, headers=wrong)).status_code == 401
        assert (await it.http.post(it.url, content=iter_chunks())).status_code == 413
        card = await it.http.get(it.url + "/.well-known/agent-card.json", headers=wrong)
    assert (card.status_code, "billing" in card.text) == (200, lists)


async def iter_chunks():
    yield b"{}"


async def test_a_desk_neither_calls_a_desk_nor_serves_one():
    async with served_desk() as it, calling(it.url) as outer:
        assert "cannot start a supervisor" in outer.warnings[-1]
        update, _ = await it.send("My parcel", {"supafone-desk": {}}, context_id="c9")
        assert update.status.state == a2a.TASK_STATE_REJECTED
        assert [record.reason for record in await it.desk.records("c9")] == ["refused"]
