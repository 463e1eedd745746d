"""Hooks a LiveKit `AgentSession`, and keeps one steer in the context of whichever agent is on."""

import asyncio
import contextlib
import functools
import logging
from collections.abc import AsyncIterable, AsyncIterator, Callable
from typing import Any, get_args

from livekit.agents import Agent, AgentSession, AgentTask, llm
from livekit.agents.voice.events import EventTypes

from supafone_adapters.context import prompts_and_additions
from supafone_adapters.in_process import Hooks, declaration, quietly, steers_in_place
from supafone_adapters.livekit import STEER_ID_PREFIX
from supafone_adapters.livekit.speech import Speech, chunks_of, held, on_first
from supafone_adapters.livekit.tools import RUNNING, Tools
from supafone_sidecar.live.adapter import Link, Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.live.tools.shapes import is_a
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.record import DeliveryStatus

logger = logging.getLogger(__name__)

_EVENTS: tuple[EventTypes, ...] = tuple(
    name
    for name in get_args(EventTypes)
    if name.startswith(("user_input", "conversation", "function", "tool", "speech", "close"))
)


class SessionLink(Link):
    def __init__(self, session: AgentSession[Any], call: AttachedCall, hold: bool) -> None:
        if hold and isinstance(session.llm, llm.RealtimeModel):
            raise ConfigError("hold: a speech-to-speech model has no text to hold; use interrupt")
        self._session, self._call, self._hold = session, call, hold
        self._hooks, self._declaration = Hooks(), declaration(call)
        self._speech = Speech(session, call)
        self._tools = Tools(session, call, self._hooks, self._speech)
        self._steer: Steer | None = None
        self._is_hearing = False
        self._realtime: llm.RealtimeSession[Any] | None = None
        for name in _EVENTS:
            session.on(name, self._on_event)
            self._hooks.on_close(session.off, name, self._on_event)
        if agent := self._agent():
            self._adopt(agent)
            call.feed({"type": "stage", "stage": agent.id})

    async def deliver(self, steer: Steer) -> DeliveryStatus:
        self._steer = steer
        self._speech.date_reply()
        return await self._write()

    async def withdraw(self) -> None:
        self._steer = None
        await self._write()

    async def interrupt(self) -> None:
        # Once the words are out, an interrupt would cut the next reply instead.
        if self._speech.is_under_way:
            self._speech.was_cut_by_us = True
            with contextlib.suppress(RuntimeError):  # The application forbade interruptions.
                self._session.interrupt()

    async def aclose(self) -> None:
        self._hooks.close()
        if self._steer:
            await self.withdraw()

    def _agent(self) -> Agent | None:
        try:
            return self._session.current_agent
        except RuntimeError:
            return None

    @quietly
    def _on_event(self, event: Any) -> None:
        match event.type:
            case "speech_created":
                self._tools.hook()
                if not event.user_initiated:
                    self._declare(self._session.current_agent.chat_ctx)
                    self._speech.expect_reply()
                return
            case "user_input_transcribed":
                self._is_hearing = self._is_hearing or bool(event.transcript.strip())
            case "tool_execution_updated" | "function_tools_executed":
                self._tools.report(event)
                return
            case "conversation_item_added" if event.item.type == "agent_handoff":
                agent = self._session.current_agent
                self._adopt(agent)
                waiting = list(RUNNING.get()) if isinstance(agent, AgentTask) else []
                item = {**event.item.model_dump(), "awaited_by": waiting}
                self._call.feed_native({"type": event.type, "item": item})
                return
            case "conversation_item_added" if event.item.type == "message":
                if event.item.role == "assistant":
                    self._speech.finish(event.item)
                    return
                self._is_hearing = self._is_hearing and event.item.role != "user"
        self._call.feed_native(event.model_dump(exclude={"error"}))

    def _adopt(self, agent: Agent) -> None:
        """Agents are hooked as they come on, so a handoff needs nothing from the application."""
        self._hooks.wrap(agent, "on_enter", self._on_enter)
        self._hooks.wrap(agent, "llm_node", self._llm_node)
        self._hooks.wrap(agent, "transcription_node", self._speech.transcription_node)
        self._tools.hook()
        if self._hold and isinstance(agent.llm, llm.RealtimeModel):
            logger.warning("hold: agent %r is speech-to-speech, so it is not held", agent.id)
        self._declare(agent.chat_ctx)

    @quietly
    def _declare(self, chat_ctx: llm.ChatContext) -> None:
        agent, history = self._session.current_agent, self._session.history.messages()
        prompt, spoken = str(agent.instructions), {it.id for it in history}
        said = {it.text_content for it in history}
        # A speech-to-speech model's words are in its context before they are in the history.
        is_cascade = not isinstance(agent.llm or self._session.llm, llm.RealtimeModel)
        messages = []
        for message in chat_ctx.messages():
            role, text = message.role, (message.text_content or "").replace(prompt, "").strip()
            is_speech = message.id in spoken or text in said or message.extra.get("is_summary")
            if role == "assistant" and is_cascade and not is_speech:
                role = "system"  # LiveKit's own recipe gives retrieved text this role.
            if not message.id.startswith(STEER_ID_PREFIX):
                messages.append({"role": role, "content": text})
        prompts, added = prompts_and_additions(messages)
        self._declaration.update(self._tools.of(agent), [prompt, *prompts], added)

    async def _on_enter(self, original: Callable[[], Any]) -> None:
        """A speech-to-speech agent starts from a context of its own, so the steer goes in again."""
        if self._steer:
            await self._write_again()
        await original()

    async def _write_again(self) -> None:
        try:
            async with asyncio.timeout(self._call.brain.host.limits.delivery_seconds):
                await self._write()
        except Exception as error:
            log_fault("carrying a steer over to another model", error)

    async def _llm_node(
        self, original: Callable[..., Any], chat_ctx: llm.ChatContext, *args: Any, **kwargs: Any
    ) -> AsyncIterable[Any]:
        """The reply to a tool is built from a copy made before the tool ran, so steer it here."""
        self._declare(chat_ctx)
        self._hear_typed(chat_ctx)
        await steers_in_place(self._call)
        self._place(chat_ctx)
        self._speech.expect_reply()
        reply = original(chat_ctx, *args, **kwargs)
        chunks: AsyncIterator[Any] = chunks_of(await reply if asyncio.iscoroutine(reply) else reply)
        # The agent's own node may add what it retrieves.
        chunks = on_first(chunks, functools.partial(self._declare, chat_ctx))
        return self._speech.watch(held(chunks, self._call) if self._hold else chunks)

    @quietly
    def _hear_typed(self, chat_ctx: llm.ChatContext) -> None:
        """Typed input is announced only after the model was asked. Speech may still be a guess."""
        turns = (it for it in reversed(chat_ctx.items) if getattr(it, "role", "") != "system")
        last = next(turns, None)
        if isinstance(last, llm.ChatMessage) and last.role == "user" and not self._is_hearing:
            self._call.feed_native({"type": "conversation_item_added", "item": last.model_dump()})

    @quietly
    def _place(self, chat_ctx: llm.ChatContext) -> None:
        chat_ctx.items = _without_steers(chat_ctx)
        if self._steer:
            chat_ctx.items.append(llm.ChatMessage.model_validate(self._steer.frames[0]))

    async def _write(self) -> DeliveryStatus:
        agent = self._agent()
        if agent is None:
            return "sent"  # The first request will carry it.
        try:
            realtime = agent.realtime_llm_session
        except RuntimeError:
            # Also makes LiveKit discard a reply that it began ahead of the steer.
            update = functools.partial(agent.update_chat_ctx, exclude_invalid_function_calls=False)
            return await self._rewrite(agent, update)
        self._follow(realtime)
        # Behind the fallback adapter, the session that is in use decides.
        if not _takes_system_messages(getattr(realtime, "_active", realtime)):
            self._steer = None
            return "unsupported"
        # The agent copies the service's items, and its next update would put an old steer back.
        agent._chat_ctx.items = _without_steers(agent._chat_ctx)
        # The session writes tool results under this lock, and each write replaces the context.
        async with getattr(agent._activity, "_rt_chat_ctx_lock", contextlib.nullcontext()):
            return await self._rewrite(realtime, realtime.update_chat_ctx)

    def _follow(self, realtime: llm.RealtimeSession[Any]) -> None:
        """A model that takes over from a failed one starts from the agent's history: no steer."""

        def put_back(_: object) -> None:
            if self._steer:
                self._call.spawn(self._write_again)

        if realtime is not self._realtime:
            self._realtime = realtime
            realtime.on("session_reconnected", put_back)
            self._hooks.on_close(realtime.off, "session_reconnected", put_back)

    async def _rewrite(
        self, owner: Agent | llm.RealtimeSession[Any], update: Callable[[llm.ChatContext], Any]
    ) -> DeliveryStatus:
        # No await between the copy and the update, or a turn added meanwhile would be lost.
        chat_ctx = owner.chat_ctx.copy()
        self._place(chat_ctx)
        await update(chat_ctx)
        is_there = self._steer and owner.chat_ctx.get_by_id(self._steer.frames[0]["id"])
        return "acknowledged" if is_there else "failed"


def _without_steers(chat_ctx: llm.ChatContext) -> list[llm.ChatItem]:
    return [item for item in chat_ctx.items if not item.id.startswith(STEER_ID_PREFIX)]


def _takes_system_messages(realtime: llm.RealtimeSession[Any]) -> bool:
    """Other plug-ins drop a system message, or hand it to the model as something said."""
    packages = ("livekit.agents.llm._realtime.openai", "livekit.plugins.openai")
    return realtime.capabilities.mutable_chat_context and any(
        is_a(realtime, package, "RealtimeSession") for package in packages
    )
