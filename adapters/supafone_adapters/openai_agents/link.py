"""Hooks a `RealtimeSession` without taking any event from the application's own loop over it."""

import contextlib
from collections.abc import Callable
from typing import Any

import orjson
from agents import Handoff
from agents.realtime import RealtimeModelListener, RealtimeSession
from agents.realtime.model_inputs import RealtimeModelSendRawMessage, RealtimeModelSendToolOutput

from supafone_adapters.in_process import (
    REPLY_BEGUN,
    Hooks,
    declaration,
    quietly,
    refusal,
    require,
    steers_in_place,
)
from supafone_adapters.openai_realtime import OutOfBand
from supafone_sidecar.live.adapter import Link, Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.schema.record import DeliveryStatus

_ANSWERS = ("transcript_delta", "output_text_delta", "function_call", "turn_ended")


class SessionLink(Link, RealtimeModelListener):
    def __init__(self, session: RealtimeSession, call: AttachedCall) -> None:
        self._session, self._call = session, call
        self._hooks, self._declaration = Hooks(), declaration(call)
        self._agent: object = None
        self._item_id: str | None = None
        self._out_of_band = OutOfBand()
        self._aside: str | None = None
        """The item of a response on the side, which the SDK announces like speech."""
        self._unacknowledged: dict[str, str] = {}
        self._is_asking = self._cut_by_us = self._ended = False
        try:
            # Private, but the session's tools and event queue are the application's to keep.
            self._hooks.wrap(session, "_put_event", self._put_event)
            self._hooks.wrap(session, "_run_tool_input_guardrails", self._fence, "tool_call")
            self._hooks.wrap(session, "_handle_tool_call", self._fence_handoff)
            require(session, "_current_agent")
            self._hooks.wrap(session, "close", self._close)
        except BaseException:
            self._hooks.close()
            raise
        session.model.add_listener(self)
        self._hooks.on_close(session.model.remove_listener, self)

    async def deliver(self, steer: Steer) -> DeliveryStatus:
        """The ack comes later: the task that would read it may be the one waiting for this."""
        if self._is_asking:
            self._call.feed(REPLY_BEGUN)
        await self.withdraw()
        message = steer.frames[0]
        item_id = message["other_data"]["item"]["id"]
        self._unacknowledged[item_id] = steer.record_id
        await self._send(message)
        self._item_id = item_id
        return "sent"

    async def withdraw(self) -> None:
        item_id, self._item_id = self._item_id, None
        if item_id and not self._ended:
            await self._send(
                {"type": "conversation.item.delete", "other_data": {"item_id": item_id}}
            )

    async def interrupt(self) -> None:
        self._cut_by_us = True
        await self._session.interrupt()

    async def aclose(self) -> None:
        self._hooks.close()
        await self.withdraw()

    async def on_event(self, event: Any) -> None:
        if event.type == "audio":
            return
        self._hear(event)
        if event.type == "item_updated" and getattr(event.item, "output", None) is not None:
            # The model has sent a tool's output, and asks for the reply when this returns.
            await steers_in_place(self._call)

    async def _send(self, message: Any) -> None:
        await self._session.model.send_event(RealtimeModelSendRawMessage(message=message))

    @quietly
    def _hear(self, event: Any) -> None:
        self._follow_agent()
        if event.type == "output_text_delta" and event.item_id == self._aside:
            return
        data, is_cut = dict(vars(event)), event.type == "audio_interrupted"
        if event.type == "item_updated":
            data["item"] = event.item.model_dump()
        elif event.type == "raw_server_event":
            self._note_ack(event.data)
            if event.data.get("type") == "session.updated":
                # Instructions that are a function are seen here, as the service was given them.
                prompt = event.data["session"].get("instructions")
                self._declaration.update(self._session._current_agent.tools, [prompt])
            if self._out_of_band.includes(event.data):
                self._aside = event.data.get("item_id") or self._aside
            is_cut = event.data.get("type") == "conversation.item.truncated"
        elif event.type == "turn_started":
            self._is_asking, self._cut_by_us = True, False
        elif event.type in _ANSWERS:
            self._is_asking = False
        self._ended = self._ended or event.type == "end_of_stream"
        if not (is_cut and self._cut_by_us):
            self._call.feed_native({"type": "raw_model_event", "data": data})

    def _note_ack(self, event: dict[str, Any]) -> None:
        if event.get("type") in ("conversation.item.added", "conversation.item.created"):
            item_id, status, detail = event["item"].get("id"), "acknowledged", None
        elif event.get("type") == "error":
            error = event["error"]
            item_id, status, detail = error.get("event_id"), "failed", error.get("message")
        else:
            return
        if record_id := self._unacknowledged.pop(item_id, None):
            if status == "failed" and item_id == self._item_id:
                self._item_id = None
            outcome = {"record_id": record_id, "status": status, "detail": detail}
            self._call.feed({"type": "delivery", **outcome})

    def _follow_agent(self) -> None:
        """`update_agent` changes the agent with no event, so this does not wait for a handoff."""
        agent = self._session._current_agent
        if agent is not self._agent:
            self._agent = agent
            self._declaration.update(agent.tools, [agent.instructions])
            self._call.feed({"type": "stage", "stage": agent.name})

    def _put_event(self, original: Callable[[Any], Any], event: Any) -> Any:
        if event.type in ("tool_start", "handoff"):
            self._see(event)
        return original(event)

    @quietly
    def _see(self, event: Any) -> None:
        self._follow_agent()
        if event.type == "tool_start":
            started = {"tool": event.tool.name, "arguments": event.arguments}
            self._call.feed_native({"type": "tool_start", "call_id": event.call_id, **started})

    async def _fence(self, original: Callable[..., Any], *, tool_call: Any, **given: Any) -> Any:
        rejected = await original(tool_call=tool_call, **given)
        if rejected is not None:
            return rejected
        return await self._refusal(tool_call)

    async def _fence_handoff(self, original: Callable[..., Any], event: Any, **given: Any) -> Any:
        """A handoff passes no guardrail."""
        names = (
            it.tool_name if isinstance(it, Handoff) else Handoff.default_tool_name(it)
            for it in (given.get("agent_snapshot") or self._session._current_agent).handoffs
        )
        if event.name not in names or (cause := await self._refusal(event)) is None:
            return await original(event, **given)
        return await self._session.model.send_event(RealtimeModelSendToolOutput(event, cause, True))

    async def _refusal(self, tool_call: Any) -> str | None:
        arguments = tool_call.arguments
        with contextlib.suppress(orjson.JSONDecodeError):
            arguments = orjson.loads(arguments or "{}")
        return await refusal(self._call, tool_call.name, arguments)

    def _close(self, original: Callable[[], Any]) -> Any:
        if not self._ended:
            self._ended = True
            self._call.feed_native({"type": "raw_model_event", "data": {"type": "end_of_stream"}})
        return original()
