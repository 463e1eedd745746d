"""Play one call in one arm. Time is call time, so a tool that hangs costs no real seconds."""

import json
import re
from dataclasses import dataclass
from typing import Any

import orjson

from supafone_sidecar.schema.limits import MAX_ID_CHARS, MAX_TEXT_CHARS
from supafone_sidecar.simulate.endpoint import Endpoint, Message, ToolRequest
from supafone_sidecar.simulate.model_caller import reworded
from supafone_sidecar.simulate.plan import PlannedCall
from supafone_sidecar.simulate.played import Line
from supafone_sidecar.simulate.script import Step
from supafone_sidecar.simulate.supervision import Supervision

_SECONDS_A_WORD, _GAP_SECONDS = 0.3, 0.5
_TOOL_ROUNDS = 4
# Chat Completions refuses a tool call with no result, so runtimes put one in while they wait.
_STILL_RUNNING = {"status": "in_progress"}
_ECHO = re.compile(r"<(\w+)>")
_NO_SUCH_TOOL = {"error": "this tool is not available"}


@dataclass(frozen=True, slots=True)
class Cast:
    agent: Endpoint
    caller: Endpoint | None = None
    supplies_tool_calls: bool = True


class Conversation:
    """The agent is asked to speak after each step, unless the script takes the next turn for it."""

    def __init__(self, call: PlannedCall, cast: Cast, supervision: Supervision) -> None:
        self._call, self._cast, self._supervision = call, cast, supervision
        self._messages: list[Message] = [{"role": "system", "content": call.prompt}]
        self._lines: list[Line] = []
        self._now, self._at, self._tool_calls = 0.0, 0, 0

    async def play(self) -> list[Line]:
        call = self._call
        await self._observe(
            type="call_start", tools=call.tools, instructions=call.prompt, contract=call.contract
        )
        steps = [(at, step) for at, step in enumerate(call.script.steps) if self._is_played(at)]
        for (self._at, step), following in zip(
            steps, [*(step for _, step in steps[1:]), None], strict=True
        ):
            await self._take(step)
            is_waiting = step.hangs is not None
            if following is None or (following.caller and not step.agent and not is_waiting):
                await self._reply()
        await self._observe(type="call_end")
        return self._lines

    def _is_played(self, at: int) -> bool:
        step, *later = self._call.script.steps[at:]
        if self._cast.supplies_tool_calls:
            return not step.tool or step.arguments is not None
        # "One moment" before a scripted tool call would take the turn in which the agent makes it.
        return not (step.tool or (step.agent and later and later[0].arguments is not None))

    async def _take(self, step: Step) -> None:
        if step.caller:
            text = step.caller
            if self._cast.caller:
                text = await reworded(self._cast.caller, text, self._lines, self._call.seed)
            self._messages.append({"role": "user", "content": text})
            await self._speak("caller", Line(kind="caller", text=text, step=self._at))
        elif step.agent:
            self._messages.append({"role": "assistant", "content": step.agent})
            await self._speak("agent", Line(kind="scripted", text=step.agent))
        else:
            function = {"name": step.tool, "arguments": _as_text(step.arguments)}
            await self._use_tools("", [ToolRequest.model_validate({"function": function})])

    async def _reply(self) -> None:
        for _ in range(_TOOL_ROUNDS):
            messages, note = await self._supervision.steered(self._messages)
            if note:
                self._lines.append(Line(kind="steer", text=note))
            reply = await self._cast.agent.complete(messages, self._call.seed, self._call.tools)
            written = reply.content.strip()[:MAX_TEXT_CHARS]
            spoken = self._supervision.spoken(written).strip()
            if spoken != written:
                self._lines.append(Line(kind="held", text=written))
            if spoken:
                await self._speak("agent", Line(kind="agent", text=spoken))
            if not reply.tool_calls:
                if spoken:
                    self._messages.append({"role": "assistant", "content": spoken})
                return
            await self._use_tools(spoken, reply.tool_calls)

    async def _use_tools(self, spoken: str, requests: list[ToolRequest]) -> None:
        # Our own ids keep the next request the same in every arm. Mistral wants nine characters.
        ids = [f"call{self._tool_calls + number:05d}" for number in range(len(requests))]
        self._tool_calls += len(requests)
        calls = [
            {**request.model_dump(exclude={"index"}), "id": call_id, "type": "function"}
            for call_id, request in zip(ids, requests, strict=True)
        ]
        self._messages.append({"role": "assistant", "content": spoken or None, "tool_calls": calls})
        for call_id, request in zip(ids, requests, strict=True):
            await self._run_tool(call_id, request)

    async def _run_tool(self, call_id: str, request: ToolRequest) -> None:
        name = " ".join(re.findall(r"[\w.-]+", request.function.name))[:MAX_ID_CHARS] or "unnamed"
        use = {"tool_call_id": call_id, "name": name}
        await self._observe(type="tool_call", **use, arguments=request.function.arguments)
        at, arguments = self._step_of(name), _parsed(request.function.arguments)
        step = None if at is None else self._call.script.steps[at]
        if step and step.hangs:
            result, shown = _STILL_RUNNING, f"no answer after {step.hangs:g} s"
            self._now += step.hangs
            await self._observe(type="tick")
        else:
            result = _filled(getattr(step, step.outcome), arguments) if step else _NO_SUCH_TOOL
            shown = _as_text(result)
            self._now += _GAP_SECONDS
            await self._observe(type="tool_result", **use, result=result)
        self._messages.append(
            {"role": "tool", "tool_call_id": call_id, "content": _as_text(result)}
        )
        text = f"{name}({request.function.arguments}) → {shown}"
        self._lines.append(Line(kind="tool", text=text, step=at, arguments=arguments))

    def _step_of(self, tool: str) -> int | None:
        """The tool's latest step before the caller's next line; failing that, its first."""
        steps = self._call.script.steps
        named = [at for at, step in enumerate(steps) if step.tool == tool]
        if steps[self._at].tool == tool:
            return self._at
        until = next((at for at in range(self._at + 1, len(steps)) if steps[at].caller), len(steps))
        return max((at for at in named if at < until), default=named[0] if named else None)

    async def _speak(self, speaker: str, line: Line) -> None:
        self._lines.append(line)
        await self._observe(type="transcript", speaker=speaker, text=line.text[:MAX_TEXT_CHARS])
        self._now += _GAP_SECONDS + _SECONDS_A_WORD * len(line.text.split())

    async def _observe(self, **event: Any) -> None:
        await self._supervision.observe(self._now, **event)


def _parsed(arguments: str) -> dict[str, Any]:
    try:
        parsed = orjson.loads(arguments)
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _filled(result: Any, arguments: dict[str, Any]) -> Any:
    """A back end echoes what it was sent, right or wrong. `<day>` is the argument `day`."""
    if isinstance(result, dict):
        return {key: _filled(value, arguments) for key, value in result.items()}
    if isinstance(result, list):
        return [_filled(value, arguments) for value in result]
    if not isinstance(result, str):
        return result
    if whole := _ECHO.fullmatch(result):
        return arguments.get(whole[1], result)
    return _ECHO.sub(lambda found: _as_text(arguments.get(found[1], found[0])), result)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
