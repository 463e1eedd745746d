"""Wraps a Line agent's `process`, through which every event passes in both directions."""

import contextlib
import dataclasses
import inspect
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from typing import Any

from line.events import AgentSendText, CustomHistoryEntry
from line.llm_agent.tools.decorators import loopback_tool
from line.llm_agent.tools.utils import FunctionTool, ToolType

from supafone_adapters.in_process import (
    REPLY_BEGUN,
    Hooks,
    Queued,
    declaration,
    quietly,
    refusal,
    steers_in_place,
)
from supafone_sidecar.live.adapter import Link, Outcome, Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.speech_hold import SpeechHold
from supafone_sidecar.text.streaming import Sentences


class AgentLink(Link):
    def __init__(self, agent: Any, call: AttachedCall, hold: bool) -> None:
        self._agent, self._call, self._hold = agent, call, hold
        self._queued = Queued(call)
        self._watched: set[str] = set()
        self._is_asking = self._was_refused = False
        self._hooks, self._declaration = Hooks(), declaration(call)
        self._hooks.wrap(agent, "process", self._process)

    async def deliver(self, steer: Steer) -> Outcome:
        if self._is_asking:
            self._call.feed(REPLY_BEGUN)
        return self._queued.put(steer)

    async def withdraw(self) -> None:
        self._queued.drop()

    async def aclose(self) -> None:
        self._hooks.close()
        self._queued.drop("the call had ended")

    async def _process(
        self, original: Callable[..., Any], env: Any, event: Any, **given: Any
    ) -> AsyncIterator[Any]:
        own = given.get("context") or []
        own = [CustomHistoryEntry(content=own)] if isinstance(own, str) else list(own)
        tools = self._with_watched(given.get("tools") or [])
        self._hear(event, tools, given.get("config"), own)
        # The agent reads this list again for each request, the reply to a tool included.
        context = await self._steered(own)
        given |= {"context": context, "tools": tools}
        outputs = self._turn(lambda: original(env, event, **given))
        # The introduction is the operator's own text.
        is_held = self._hold and event.type != "call_started"
        self._is_asking, sentences, said = True, Sentences(), ""
        try:
            async for output in self._held(outputs) if is_held else outputs:
                if output.type == "agent_send_text":
                    # Line tells of the agent's words only with the caller's next turn.
                    finished = "".join(sentences.push(output.text))
                    said += finished
                    if finished or self._is_asking:
                        self._call.feed({**REPLY_BEGUN, "text": said.strip() or "…"})
                    self._is_asking = False
                elif output.type.startswith("agent_tool") and output.tool_name not in self._watched:
                    self._call.feed_native(output.model_dump())
                yield output
                if output.type == "agent_tool_returned":
                    context[:] = await self._steered(own)
                    self._is_asking = not said
            if rest := sentences.flush():
                self._call.feed({**REPLY_BEGUN, "text": (said + rest).strip()})
        finally:
            self._is_asking = False
            await outputs.aclose()

    async def _held(self, outputs: AsyncIterator[Any]) -> AsyncIterator[Any]:
        hold, last_text = SpeechHold(self._call), AgentSendText(text="")
        async for output in outputs:
            if output.type == "agent_send_text":
                last_text, spoken = output, await hold.push(output.text)
            else:
                spoken = [] if output.type.startswith("log_") else await hold.flush()
            for text in spoken:
                yield last_text.model_copy(update={"text": text})
            if output is not last_text:
                yield output
            if output.type == "agent_tool_returned":
                hold = SpeechHold(self._call)
        for text in await hold.flush():
            yield last_text.model_copy(update={"text": text})

    async def _steered(self, own: list[Any]) -> list[Any]:
        await steers_in_place(self._call)
        steer = self._queued.use("sent")
        frames = steer.frames if steer else ()
        return own + [CustomHistoryEntry(**frame) for frame in frames]

    @quietly
    def _hear(self, event: Any, tools: list[Any], config: Any, context: list[Any]) -> None:
        prompts = [getattr(it, "system_prompt", None) for it in (self._agent._config, config)]
        functions = (it for it in tools if isinstance(it, FunctionTool))
        added = (it.content for it in context if isinstance(it, CustomHistoryEntry))
        self._declaration.update(functions, prompts, added)
        self._call.feed_native(event.model_dump())

    def _with_watched(self, given: list[Any]) -> list[Any]:
        """Tools given to `process` take the place of the agent's own of the same name."""
        named, others = {}, [it for it in given if _function_tool(it) is None]
        for tool in filter(None, map(_function_tool, [*self._agent._tools, *given])):
            named[tool.name] = tool
        return [*map(self._watch, named.values()), *others]

    def _watch(self, tool: FunctionTool) -> FunctionTool:
        """Line announces a tool only once it has returned, too late to fence it or see it hang."""
        if tool.tool_type == ToolType.HANDOFF:
            return self._fenced_handoff(tool)
        if tool.tool_type != ToolType.GENERAL:
            return tool
        self._watched.add(tool.name)

        async def run(ctx: Any, **arguments: Any) -> AsyncIterator[Any]:
            self._is_asking = False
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

    def _fenced_handoff(self, tool: FunctionTool) -> FunctionTool:
        async def run(ctx: Any, event: Any, **arguments: Any) -> AsyncIterator[Any]:
            # Once it has taken over, Line calls it for every event.
            is_first = event.type == "agent_handed_off"
            if is_first and (cause := await refusal(self._call, tool.name, arguments)):
                self._was_refused = True
                raise PermissionError(cause)  # The only way to keep Line from handing off.
            async for value in _values(tool.func(ctx, event=event, **arguments)):
                yield value

        return dataclasses.replace(tool, func=run)

    async def _turn(self, process: Callable[[], Any]) -> AsyncGenerator[Any, None]:
        """Line ends a turn at a handoff, so after a refused one the caller would hear nothing."""
        for _ in range(2):
            self._was_refused = False
            async with contextlib.aclosing(process()) as outputs:
                async for output in outputs:
                    yield output
            if not self._was_refused:
                return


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
