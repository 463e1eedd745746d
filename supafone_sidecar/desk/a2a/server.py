"""The desk as an A2A server: JSON-RPC, streaming, one bearer token."""

import asyncio
import contextlib
import hmac
import importlib.metadata
import uuid
from collections import OrderedDict
from collections.abc import AsyncIterator

from a2a.helpers import new_data_part, new_task, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.context import ServerCallContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import a2a_pb2 as a2a
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH, PROTOCOL_VERSION_CURRENT
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from supafone_sidecar.desk.a2a.client import SUPERVISOR_TAG
from supafone_sidecar.desk.answers import Activity, Answer
from supafone_sidecar.desk.desk import Desk
from supafone_sidecar.schema.errors import ConfigError, SidecarError
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES

_TASKS_KEPT = 10_000
_QUESTION_SECONDS = 1800.0


def create_app(desk: Desk, url: str, token: str) -> ASGIApp:
    """`url` is where clients reach it, for the card. Everything but the card needs the token."""
    if not token.strip():
        raise ConfigError("a desk's server needs a token")
    card = _card(desk, url)
    handler = DefaultRequestHandler(
        _Executor(desk), _LatestTasks(), card, interrupted_task_timeout=_QUESTION_SECONDS
    )

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with desk:
            yield
            await handler.aclose()

    routes = create_agent_card_routes(card) + create_jsonrpc_routes(
        handler, "/", enable_v0_3_compat=True
    )
    return _Door(Starlette(routes=routes, lifespan=lifespan), token)


def _card(desk: Desk, url: str) -> a2a.AgentCard:
    """Like the desk itself, the card names topics only where the operator allows it."""
    team, roster = desk.team, desk.roster
    described = team.company.overview or "Answers requests."
    skills = [a2a.AgentSkill(id="desk", name="Desk", description=described, tags=[SUPERVISOR_TAG])]
    if team.supervisor.list_topics:
        routes = [route for tier in roster.tiers() for route in tier]
        allowed = [
            it
            for it in routes
            if it.name in roster.policy.specialists or not roster.barred(it.name)
        ]
        skills += [
            a2a.AgentSkill(
                id=f"topic-{at}", name=it.public_name, description=it.public_name, tags=["topic"]
            )
            for at, it in enumerate(allowed, 1)
        ]
    bearer = a2a.SecurityScheme(
        http_auth_security_scheme=a2a.HTTPAuthSecurityScheme(scheme="bearer")
    )
    interface = a2a.AgentInterface(
        url=url, protocol_binding="JSONRPC", protocol_version=PROTOCOL_VERSION_CURRENT
    )
    return a2a.AgentCard(
        name=team.name or "Desk",
        description=described,
        version=importlib.metadata.version("supafone-sidecar"),
        supported_interfaces=[interface],
        capabilities=a2a.AgentCapabilities(streaming=True),
        security_schemes={"bearer": bearer},
        security_requirements=[a2a.SecurityRequirement(schemes={"bearer": a2a.StringList()})],
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain", "application/json"],
        skills=skills,
    )


class _Executor(AgentExecutor):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._asking: OrderedDict[str, tuple[str, str, str]] = OrderedDict()
        """For each context with an open question: its task, the message before it, and its text."""

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id and context.context_id and context.message
        conversation = context.context_id
        if context.current_task is None:
            task = new_task(context.task_id, conversation, a2a.TASK_STATE_SUBMITTED)
            await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, context.task_id, conversation)
        try:
            if SUPERVISOR_TAG in context.message.metadata:
                cause = "a supervisor cannot start a supervisor"
                raise self._desk.refuse(conversation, "desk", cause)
            task_id, message_id, question = self._asking.get(conversation, ("", "", ""))
            if context.current_task and task_id != context.task_id:
                cause = "this task's question is no longer open, so its reply answers nothing"
                raise self._desk.refuse(conversation, "desk", cause)
            await updater.start_work()
            if message_id and message_id == context.message.message_id:
                # A client's retry of one yes must not answer the next question too.
                answer = Answer("question", question, question)
            else:
                answer = await self._ask(context.get_user_input(), conversation, updater)
        except SidecarError as error:
            await updater.reject(updater.new_agent_message([new_text_part(str(error))]))
            return
        self._asking.pop(conversation, None)
        if answer.kind == "question":
            self._asking[conversation] = context.task_id, context.message.message_id, answer.text
            if len(self._asking) > _TASKS_KEPT:
                self._asking.popitem(last=False)
        said = updater.new_agent_message([new_text_part(answer.text)])
        if answer.shortcuts:
            await updater.add_artifact([new_data_part({"shortcuts": answer.shortcuts})])
        if answer.kind == "question":
            await updater.requires_input(said)
        elif answer.kind == "error":
            await updater.failed(said)
        else:
            await updater.add_artifact([new_text_part(answer.text)], str(uuid.uuid4()), "answer")
            await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id and context.context_id
        # Otherwise the question would stay open, and a later yes would confirm it.
        if self._asking.get(context.context_id, (context.task_id,))[0] == context.task_id:
            self._asking.pop(context.context_id, None)
            self._desk.withdraw_question(context.context_id)
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()

    async def _ask(self, text: str, conversation: str, updater: TaskUpdater) -> Answer:
        outputs: asyncio.Queue[Activity | None] = asyncio.Queue()
        asking = asyncio.create_task(
            self._desk.ask(text, conversation, on_activity=outputs.put_nowait)
        )
        asking.add_done_callback(lambda _: outputs.put_nowait(None))
        try:
            while activity := await outputs.get():
                if activity.kind == "output":
                    await updater.start_work(
                        updater.new_agent_message([new_text_part(activity.text)])
                    )
            return await asking
        finally:
            asking.cancel()


class _LatestTasks(InMemoryTaskStore):
    """The SDK's store never forgets, and a server runs for months."""

    def __init__(self) -> None:
        super().__init__()
        self._order: OrderedDict[str, None] = OrderedDict()

    async def save(self, task: a2a.Task, context: ServerCallContext) -> None:
        await super().save(task, context)
        self._order[task.id] = None
        self._order.move_to_end(task.id)
        if len(self._order) > _TASKS_KEPT:
            await self.delete(self._order.popitem(last=False)[0], context)


class _Door:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] != "http" or scope["path"] == AGENT_CARD_WELL_KNOWN_PATH
        refusal = None if is_open else self._refusal(Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode(), self._token):
            error = {"code": "unauthorized", "message": "give the desk's bearer token"}
            return JSONResponse(error, 401, {"WWW-Authenticate": "Bearer"})
        if (
            "transfer-encoding" in headers
            or int(headers.get("content-length", 0)) > MAX_FRAME_BYTES
        ):
            message = f"a request needs a Content-Length of at most {MAX_FRAME_BYTES:,} bytes"
            return JSONResponse({"code": "limit", "message": message}, 413)
        return None
