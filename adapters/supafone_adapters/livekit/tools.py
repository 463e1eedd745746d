"""A LiveKit session's tools: fenced before they run, and reported as they really ended."""

import asyncio
import inspect
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any

from livekit.agents import Agent, AgentSession, RunContext, ToolError, llm
from livekit.agents.voice.agent_activity import AgentActivity
from livekit.agents.voice.tool_executor import _ToolExecutor

from supafone_adapters.in_process import Hooks, refusal, require, steers_in_place
from supafone_adapters.livekit.speech import Speech
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.tools.shapes import open_result

RUNNING: ContextVar[tuple[str, ...]] = ContextVar("running", default=())
"""The tool calls that the code in hand was reached from, the outermost first."""


class Tools:
    def __init__(
        self, session: AgentSession[Any], call: AttachedCall, hooks: Hooks, speech: Speech
    ) -> None:
        self._session, self._call, self._hooks, self._speech = session, call, hooks, speech
        self._dealt_with: set[str] = set()
        self._started: set[str] = set()
        # Checked now: the executor is made only once the session runs, when we must not raise.
        require(session, "_activity")
        require(_ToolExecutor, "execute", "run_ctx", "raw_arguments")
        if "_tool_executor" not in inspect.unwrap(AgentActivity.__init__).__code__.co_names:
            require(AgentActivity, "_tool_executor")

    def of(self, agent: Agent) -> list[Any]:
        return [
            tool.info
            for tool in _walk([*self._session.tools, *agent.tools])
            if isinstance(tool, llm.FunctionTool | llm.RawFunctionTool)
        ]

    def hook(self) -> None:
        """Executors are private, but the only place that every kind of tool and model passes."""
        activity = self._session._activity
        if activity is None:
            return
        self._hooks.wrap(activity._tool_executor, "execute", self._execute)
        for toolset in _walk(activity.tools):
            if executor := getattr(toolset, "_executor", None):
                self._hooks.wrap(executor, "execute", self._execute)

    def report(self, event: Any) -> None:
        native = event.model_dump()
        if started := native.get("update", {}).get("function_call"):
            self._started.add(started["call_id"])
        for key in {"function_calls", "function_call_outputs"} & native.keys():
            native[key] = [it for it in native[key] if it["call_id"] not in self._dealt_with]
        if native.get("update", {}).get("call_id") not in self._dealt_with:
            self._call.feed_native(native)

    async def _execute(
        self, original: Callable[..., Any], *, run_ctx: RunContext[Any], **given: Any
    ) -> Any:
        if run_ctx.session is not self._session:
            return await original(run_ctx=run_ctx, **given)
        called = run_ctx.function_call
        self._speech.note_tool()
        if cause := await refusal(self._call, called.name, given.get("raw_arguments")):
            self._dealt_with.add(called.call_id)
            raise ToolError(cause)
        running = RUNNING.set((*RUNNING.get()[-7:], called.call_id))
        try:
            returned = await original(run_ctx=run_ctx, **given)
        except Exception as error:
            if isinstance(error, ToolError) and called.call_id not in self._started:
                self._dealt_with.add(called.call_id)  # A duplicate. The first is still running.
            if isinstance(error, TimeoutError):
                # The event would say "error", but a write that timed out may have gone through.
                self._settle(called, "timed out", "unknown")
            await self._steer_first()
            raise
        finally:
            RUNNING.reset(running)
        result, rebuild = open_result(returned, in_a_flow=False)
        if rebuild is None:
            self._settle(called, result, None)  # A handoff, whose event has no result.
        await self._steer_first()
        return returned

    async def _steer_first(self) -> None:
        """A speech-to-speech model is asked for its reply as soon as the tool returns."""
        await asyncio.sleep(0)  # The tool's own event is next in the loop's queue.
        await steers_in_place(self._call)

    def _settle(self, called: llm.FunctionCall, result: Any, state: str | None) -> None:
        self._dealt_with.add(called.call_id)
        settled = {"tool_call_id": called.call_id, "name": called.name, "state": state}
        self._call.feed({"type": "tool_result", **settled, "result": result})


def _walk(tools: Iterable[Any]) -> Iterator[Any]:
    for tool in tools:
        yield tool
        if isinstance(tool, llm.Toolset):
            yield from _walk(tool.tools)
