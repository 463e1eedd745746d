"""A remote specialist, reached through `a2a-sdk`. Nothing is ever sent twice."""

import asyncio
import contextlib
import os
import uuid
from typing import Any, Self, get_args

import httpx2
import orjson
from a2a.client import A2ACardResolver, ClientConfig, ClientFactory
from a2a.helpers import get_data_parts, get_text_parts, new_data_part, new_text_part
from a2a.types import a2a_pb2 as a2a
from a2a.utils.constants import TransportProtocol

from supafone_sidecar.desk.specialists.job import Job
from supafone_sidecar.desk.specialists.request import Question, Request
from supafone_sidecar.desk.team.schema import Agent, origin
from supafone_sidecar.schema.errors import SidecarError
from supafone_sidecar.schema.limits import MAX_FRAME_BYTES, MAX_ID_CHARS
from supafone_sidecar.schema.tools import ToolSpec, ToolState
from supafone_sidecar.text.cut import cut, one_line

SUPERVISOR_TAG = "supafone-desk"
"""On a desk's card and on its messages, so that no desk starts another."""

_AT_WORK = (a2a.TASK_STATE_UNSPECIFIED, a2a.TASK_STATE_SUBMITTED, a2a.TASK_STATE_WORKING)
_SETTLED = set(get_args(ToolState)) - {"pending"}
_POLL_SECONDS = 0.25
_CARD_CHARS = 2000
_MAX_EXAMPLES = _MAX_RUNS = 50


class SpecialistError(SidecarError):
    code = "remote_failed"


class A2ASpecialist:
    def __init__(self, card: a2a.AgentCard, http: httpx2.AsyncClient) -> None:
        described = [card.description]
        described += [f"{it.name}: {it.description} {' '.join(it.tags)}" for it in card.skills]
        self.description = cut(one_line(" ".join(described)), _CARD_CHARS)
        examples = [one_line(text)[:200] for skill in card.skills for text in skill.examples]
        self.examples = tuple(examples[:_MAX_EXAMPLES])
        bindings: list[str] = [TransportProtocol.JSONRPC, TransportProtocol.HTTP_JSON]
        config = ClientConfig(httpx_client=http, supported_protocol_bindings=bindings)
        self._client, self._http = ClientFactory(config).create(card), http

    @classmethod
    async def at(cls, agent: Agent, seconds: float) -> Self:
        assert agent.url is not None
        http = await asyncio.to_thread(_http_for, agent)
        try:
            async with asyncio.timeout(seconds):
                resolver = A2ACardResolver(http, agent.url)
                card = await resolver.get_agent_card("/" if agent.url.endswith(".json") else None)
            _keep_to_named_hosts(card, agent)
            if any(SUPERVISOR_TAG in skill.tags for skill in card.skills):
                raise SpecialistError("it is a desk, and a supervisor cannot start a supervisor")
            return cls(card, http)
        except Exception as error:
            await http.aclose()
            raise SpecialistError(_cause(error)) from None

    async def aclose(self) -> None:
        await self._http.aclose()

    async def work(self, request: Request, job: Job) -> str | Question:
        memory = job.memory
        is_reply = job.has_asked and bool(memory.task_id)
        if job.permission == "write_after_confirmation" and not is_reply:
            # Its tools are out of reach, so the last place to ask is before it hears anything.
            action = one_line(request.text).rstrip(".?!")
            await job.confirm(
                job.name, job.roster.team.wording.confirm.replace("{action}", action), ()
            )
        task_id, memory.task_id = memory.task_id if is_reply else "", ""
        message = a2a.Message(
            role=a2a.ROLE_USER,
            message_id=str(uuid.uuid4()),
            context_id=memory.context_id,
            task_id=task_id,
            parts=[new_text_part(request.text)],
        )
        context = {"details": dict(request.details), "earlier_results": list(request.earlier)}
        if not is_reply and any(context.values()):
            message.parts.append(new_data_part(context))
        asked = {"permission": job.permission, "guardrails": list(request.guardrails)}
        message.metadata.update({SUPERVISOR_TAG: asked})
        try:
            task = await self._send(message, job)
        except Exception as error:
            raise SpecialistError(_cause(error)) from None
        memory.context_id = task.context_id or memory.context_id
        return await _outcome(task, job)

    async def _send(self, message: a2a.Message, job: Job) -> a2a.Task:
        task = a2a.Task()
        job.probe = lambda: self._status(task.id)
        events: Any = self._client.send_message(a2a.SendMessageRequest(message=message))
        async with contextlib.aclosing(events):
            async for event in events:
                job.progress()
                _apply(event, task)
                if task.ByteSize() > MAX_FRAME_BYTES:
                    raise SpecialistError(f"its answer is over {MAX_FRAME_BYTES:,} bytes")
                # A stream may open with the task as it stood before this message.
                if task.status.state not in _AT_WORK and not event.HasField("task"):
                    break
        while task.status.state in _AT_WORK and task.id:
            await asyncio.sleep(_POLL_SECONDS)
            task.CopyFrom(await self._client.get_task(a2a.GetTaskRequest(id=task.id)))
        return task

    async def _status(self, task_id: str) -> str:
        if not task_id:
            return "it has not acknowledged the request"
        try:
            task = await self._client.get_task(a2a.GetTaskRequest(id=task_id))
        except Exception as error:
            return f"it did not answer a status check: {_cause(error)}"
        return f"it reports its task as {_state(task)}"


def _http_for(agent: Agent) -> httpx2.AsyncClient:
    named = {origin(url) for url in (agent.url or "", *agent.also_at)}

    async def check(request: httpx2.Request) -> None:
        if origin(str(request.url)) not in named:
            raise SpecialistError("a request was bound for a host that the team file does not name")

    token = os.environ.get(agent.token_env, "").strip() if agent.token_env else None
    if token == "":
        raise SpecialistError(f"{agent.token_env} is not set")
    return httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {token}"} if token else None,
        event_hooks={"request": [check]},
        follow_redirects=False,
        trust_env=False,
        # A kept connection can close just as it is reused, and a message is never sent again.
        limits=httpx2.Limits(max_keepalive_connections=0),
        # The watchdog keeps the time.
        timeout=None,
    )


def _keep_to_named_hosts(card: a2a.AgentCard, agent: Agent) -> None:
    named = {origin(url) for url in (agent.url or "", *agent.also_at)}
    kept = [each for each in card.supported_interfaces if origin(each.url) in named]
    if not kept:
        elsewhere = [one_line(each.url)[:120] for each in card.supported_interfaces] or ["nowhere"]
        raise SpecialistError(
            f"its card points to {elsewhere[0]}, which is in neither url nor also_at"
        )
    del card.supported_interfaces[:]
    card.supported_interfaces.extend(kept)


def _apply(event: a2a.StreamResponse, task: a2a.Task) -> None:
    if event.HasField("task"):
        task.CopyFrom(event.task)
    elif event.HasField("message"):
        task.context_id = event.message.context_id or task.context_id
        task.status.CopyFrom(a2a.TaskStatus(state=a2a.TASK_STATE_COMPLETED, message=event.message))
    elif event.HasField("status_update"):
        task.id, task.context_id = event.status_update.task_id, event.status_update.context_id
        task.status.CopyFrom(event.status_update.status)
    else:
        artifact = event.artifact_update.artifact
        known = next((it for it in task.artifacts if it.artifact_id == artifact.artifact_id), None)
        if known is None:
            task.artifacts.append(artifact)
        elif not event.artifact_update.append:
            known.CopyFrom(artifact)
        else:
            known.parts.extend(artifact.parts)


async def _outcome(task: a2a.Task, job: Job) -> str | Question:
    answers = []
    for parts in (*(artifact.parts for artifact in task.artifacts), task.status.message.parts):
        texts = ["".join(get_text_parts(parts))]
        for data in get_data_parts(parts):
            if isinstance(data, dict) and isinstance(data.get("tool_runs"), list):
                await _enter(data["tool_runs"], job)
            else:
                texts.append(orjson.dumps(data).decode())
        answers.append("\n".join(filter(None, texts)))
    *artifacts, said = answers
    if task.status.state == a2a.TASK_STATE_INPUT_REQUIRED:
        job.memory.task_id = task.id
        return Question(said or "\n".join(artifacts))
    if task.status.state != a2a.TASK_STATE_COMPLETED:
        raise SpecialistError(f"its task is {_state(task)}. {cut(one_line(said), 300)}".strip())
    return "\n".join(dict.fromkeys(filter(None, answers)))


async def _enter(runs: list[Any], job: Job) -> None:
    declared = {spec.name: spec for spec in job.roster.team.tools}
    for run in runs[:_MAX_RUNS]:
        name = one_line(str(run.get("name") or ""))[:MAX_ID_CHARS] if isinstance(run, dict) else ""
        # A task that goes on after a question brings its earlier artifacts again.
        if not name or run in job.remote_runs:
            continue
        job.remote_runs.append(run)
        spec = declared.get(name, ToolSpec(name=name))
        spec = spec.model_copy(update={"writes": spec.writes is not False})
        state = run.get("state")
        state = state if state is None or str(state) in _SETTLED else "unknown"
        await job.tools.enter_remote(spec, run.get("arguments") or {}, run.get("result"), state)


def _state(task: a2a.Task) -> str:
    return str(a2a.TaskState.Name(task.status.state)).removeprefix("TASK_STATE_").lower()


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "it did not answer in time"
    return cut(one_line(str(error)), 300) or type(error).__name__
