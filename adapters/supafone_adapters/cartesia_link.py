"""Wraps a Line agent's `process`, through which every event passes in both directions."""

import dataclasses
import inspect
import uuid
from collections.abc import AsyncIterator, Callable
from typing import Any

from line.events import AgentSendText, CustomHistoryEntry
from line.llm_agent.tools.decorators import loopback_tool
from line.llm_agent.tools.utils import FunctionTool, ToolType

from supafone_adapters.in_process import Hooks, quietly, refusal, steers_in_place
from supafone_sidecar.live.adapter import Link, Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.speech_hold import SpeechHold
from supafone_sidecar.schema.record import DeliveryStatus


class AgentLink(Link):
    def __init__(self, agent: Any, call: AttachedCall, hold: bool) -> None:
        self._agent, self._call, self._hold = agent, call, hold
        self._steer: Steer | None = None
        self._watched: set[str] = set()
        self._hooks = Hooks()
        self._hooks.wrap(agent, "process", self._process)

    async def deliver(self, steer: Steer) -> DeliveryStatus:
        self._steer = steer
        return "sent"

    async def withdraw(self) -> None:
        self._steer = None

    async def aclose(self) -> None:
        self._hooks.close()

    async def _process(
        self, original: Callable[..., Any], env: Any, event: Any, **given: Any
    ) -> AsyncIterator[Any]:
        own = given.get("context") or []
        own = [CustomHistoryEntry(content=own)] if isinstance(own, str) else list(own)
        tools = self._with_watched(given.get("tools") or [])
        if event.type == "call_started":
            self._declare(tools)
        self._call.feed_native(event.model_dump())
        # The agent reads this list again for each request, the reply to a tool included.
        context = await self._steered(own)
        hold = SpeechHold(self._call) if self._hold and event.type != "call_started" else None
        outputs = original(env, event, **{**given, "context": context, "tools": tools})
        last_text = None
        try:
            async for output in outputs:
                if hold and output.type == "agent_send_text":
                    last_text = output
                    for text in hold.push(output.text):
                        yield output.model_copy(update={"text": text})
                    continue
                if hold and last_text and not output.type.startswith("log_"):
                    for rest in _rest(hold, last_text):
                        yield rest
                if output.type.startswith("agent_tool") and output.tool_name not in self._watched:
                    self._call.feed_native(output.model_dump())
                yield output
                if output.type == "agent_tool_returned":
                    context[:] = await self._steered(own)
                    hold = hold and SpeechHold(self._call)
            for rest in _rest(hold, last_text) if hold and last_text else ():
                yield rest
        finally:
            await outputs.aclose()

    async def _steered(self, own: list[Any]) -> list[Any]:
        await steers_in_place(self._call)
        return own + [
            CustomHistoryEntry(**it) for it in (self._steer.frames if self._steer else ())
        ]

    @quietly
    def _declare(self, tools: list[Any]) -> None:
        named = [it for it in tools if isinstance(it, FunctionTool)]
        declared = [{"name": it.name, "description": it.description} for it in named]
        prompt = self._agent._config.system_prompt
        self._call.feed({"type": "call_start", "tools": declared, "instructions": prompt})

    def _with_watched(self, given: list[Any]) -> list[Any]:
        """Tools given to `process` take the place of the agent's own of the same name."""
        named, others = {}, [it for it in given if _function_tool(it) is None]
        for tool in filter(None, map(_function_tool, [*self._agent._tools, *given])):
            named[tool.name] = tool
        return [*map(self._watch, named.values()), *others]

    def _watch(self, tool: FunctionTool) -> FunctionTool:
        """Line announces a tool only once it has returned, too late to fence it or see it hang."""
        if tool.tool_type != ToolType.GENERAL:
            return tool
        self._watched.add(tool.name)

        async def run(ctx: Any, **arguments: Any) -> AsyncIterator[Any]:
            if cause := await refusal(self._call, tool.name, arguments):
                yield {"ok": False, "error": cause}
                return
            about = {"tool_call_id": "tool-" + uuid.uuid4().hex[:16], "name": tool.name}
            self._call.feed({"type": "tool_call", **about, "arguments": arguments})
            settled, has_result = {"type": "tool_result", **about}, False
            try:
                async for value in _values(tool.func(ctx, **arguments)):
                    if not type(value).__module__.startswith("line."):
                        self._call.feed({**settled, "result": value})
                        has_result = True
                    yield value
            except Exception as error:
                state = "unknown" if isinstance(error, TimeoutError) else "failed"
                self._call.feed({**settled, "result": str(error), "state": state})
                raise
            except BaseException:
                if not has_result:
                    self._call.feed({**settled, "state": "cancelled"})
                raise
            if not has_result:
                self._call.feed(settled)

        return dataclasses.replace(tool, func=run)


def _function_tool(tool: Any) -> FunctionTool | None:
    if isinstance(tool, FunctionTool):
        return tool
    return loopback_tool(tool) if inspect.isroutine(tool) else None


async def _values(returned: Any) -> AsyncIterator[Any]:
    if inspect.isawaitable(returned):
        returned = await returned
    if hasattr(returned, "__aiter__"):
        async for value in returned:
            yield value
    else:
        yield returned


def _rest(hold: SpeechHold, like: AgentSendText) -> list[AgentSendText]:
    return [like.model_copy(update={"text": text}) for text in hold.flush()]
