"""A LiveKit session's tools: fenced before they run, and reported as they really ended."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from livekit.agents import Agent, AgentSession, RunContext, ToolError, llm

from supafone_adapters.in_process import Hooks, refusal
from supafone_adapters.livekit_speech import Speech
from supafone_sidecar.live.attached import AttachedCall


class Tools:
    def __init__(
        self, session: AgentSession[Any], call: AttachedCall, hooks: Hooks, speech: Speech
    ) -> None:
        self._session, self._call, self._hooks, self._speech = session, call, hooks, speech
        self._dealt_with: set[str] = set()

    def declared(self, agent: Agent) -> list[dict[str, Any]]:
        return [
            {"name": tool.info.name, "description": getattr(tool.info, "description", None)}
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
        self._speech.date_reply()
        if cause := await refusal(self._call, called.name, given.get("raw_arguments")):
            self._dealt_with.add(called.call_id)
            raise ToolError(cause)
        try:
            result = await original(run_ctx=run_ctx, **given)
        except TimeoutError:
            # The event would say "error", but a write that timed out may have gone through.
            self._settle(called, "timed out", "unknown")
            raise
        if isinstance(result, Agent):
            self._settle(called, {"handed_off_to": result.id}, "succeeded")
        elif isinstance(result, tuple | list) and any(isinstance(it, Agent) for it in result):
            rest = [it for it in result if not isinstance(it, Agent)]
            self._settle(called, rest[0] if len(rest) == 1 else rest, None)
        return result

    def _settle(self, called: llm.FunctionCall, result: Any, state: str | None) -> None:
        self._dealt_with.add(called.call_id)
        settled = {"tool_call_id": called.call_id, "name": called.name, "state": state}
        self._call.feed({"type": "tool_result", **settled, "result": result})


def _walk(tools: Iterable[Any]) -> Iterator[Any]:
    for tool in tools:
        yield tool
        if isinstance(tool, llm.Toolset):
            yield from _walk(tool.tools)
