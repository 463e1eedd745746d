"""`brain.tool`: report a tool's call and result, and hand any steer back inside that result.

A runtime starts its reply the moment a tool returns, so no other channel is sure to be in time.
"""

import asyncio
import functools
import inspect
import re
import threading
import uuid
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import orjson
from pydantic import BaseModel

from supafone_sidecar.live.adapter import Steer
from supafone_sidecar.live.background import log_fault, running_loop
from supafone_sidecar.live.supervisor import Supervisor
from supafone_sidecar.live.tools import shapes
from supafone_sidecar.live.tools.arguments import by_name
from supafone_sidecar.schema.errors import LimitError
from supafone_sidecar.schema.events import Delivery
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.plain_json import Deferred, plain_or_deferred

NOTE_KEY = "supervisor_note"
_CUT_OFF = re.compile("Timeout|Transport|Connection|Disconnected")
_KEPT_CHARS = 20_000

_F = TypeVar("_F", bound=Callable[..., Any])


def with_note(result: Any, note: str) -> Any:
    """The result with the note in it. The tool's own object is never changed."""
    if isinstance(result, str):
        try:
            opened = orjson.loads(result) if result.lstrip().startswith("{") else None
        except orjson.JSONDecodeError:
            opened = None
        if opened is None:
            return f"{result}\n\n{note}"
        return orjson.dumps({**opened, NOTE_KEY: note}).decode()
    if isinstance(result, BaseModel):
        result = result.model_dump(mode="json", by_alias=True)
    if isinstance(result, Mapping):
        return {**result, NOTE_KEY: note}
    return {"result": result, NOTE_KEY: note}


class _Use:
    """One run of a wrapped tool. A fault in here is logged, and the tool runs regardless."""

    def __init__(
        self, brain: Supervisor, call_id: str, name: str, arguments: dict[str, Any], in_a_flow: bool
    ) -> None:
        self.has_answered = False
        self._brain, self._call_id, self._name = brain, call_id, name
        self._arguments, self._in_a_flow = arguments, in_a_flow
        self._common = {
            "call_id": call_id,
            "tool_call_id": "tool-" + uuid.uuid4().hex[:16],
            "name": name,
        }

    async def refusal(self) -> Any:
        cause = await self._brain.checked_tool(self._call_id, self._name, self._arguments)
        return self._refused(cause)

    def refusal_now(self) -> Any:
        return self._refused(self._brain.check_tool(self._call_id, self._name, self._arguments))

    def _refused(self, cause: str | None) -> Any:
        if cause is None:
            return None
        refused = {"ok": False, "error": cause}
        return (refused, None) if self._in_a_flow else refused

    async def answer(self, returned: Any) -> Any:
        """Report the result, and give back what the tool returned with any steer inside it."""
        self.has_answered = True
        result, rebuild = shapes.open_result(returned, self._in_a_flow)
        steer = await self.report(self.returned(result), ride=rebuild is not None)
        return rebuild(with_note(result, steer.text)) if steer and rebuild else returned

    def answering(self, callback: Callable[..., Any]) -> Callable[..., Any]:
        async def result_callback(result: Any, **options: Any) -> None:
            is_final = getattr(options.get("properties"), "is_final", True)
            await callback(await self.answer(result) if is_final else result, **options)

        return result_callback

    def called(self) -> dict[str, Any]:
        return {"type": "tool_call", **self._common, "arguments": _bounded(self._arguments)}

    def returned(self, result: Any) -> dict[str, Any]:
        return {"type": "tool_result", **self._common, "result": _bounded(result)}

    def raised(self, error: BaseException) -> dict[str, Any]:
        # A write that was cut off, or that timed out, may have gone through.
        is_cut_off = not isinstance(error, Exception) or (
            any(_CUT_OFF.search(kind.__name__) for kind in type(error).__mro__)
        )
        state = "cancelled" if isinstance(error, asyncio.CancelledError) else "unknown"
        return {**self.returned(error), "state": state if is_cut_off else "failed"}

    async def report(self, event: dict[str, Any], ride: bool = False) -> Steer | None:
        try:
            steer = (await self._brain.enter(parse_event(event, defers=True), ride)).steer
            if ride and steer:
                await self._brain.enter(_rode_in_result(steer))
            elif steer:
                await asyncio.sleep(0)
            return steer
        except Exception as error:
            log_fault(f"reporting the {self._name} tool", error)
            return None

    def report_now(self, event: dict[str, Any], ride: bool = False) -> Steer | None:
        try:
            result = self._brain.observe_now(event, ride)
            if ride and result and result.steer:
                self._brain.observe_now(_rode_in_result(result.steer))
            return result.steer if result else None
        except Exception as error:
            log_fault(f"reporting the {self._name} tool", error)
            return None


def wrap(brain: Supervisor, function: _F, call_id: str, given_name: str | None) -> _F:
    """The wrapper has the function's signature, and is async only if the function is."""
    unwrapped = inspect.unwrap(getattr(function, "func", function))
    name = given_name or cast(str, getattr(unwrapped, "__name__", type(function).__name__))
    brain.calls.sessions.note_wrapped(call_id, name)
    try:
        signature: inspect.Signature | None = inspect.signature(function)
    except ValueError:
        signature = None

    # The fence's check and the ledger's entry are one step, or two runs could both pass `once`.
    admitting = threading.Lock()

    def begin(args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Use:
        given, arguments = (*args, *kwargs.values()), by_name(signature, args, kwargs)
        in_a_flow = shapes.is_in_a_flow(given)
        if params := shapes.callback_params(given):
            arguments = dict(params.arguments)
        elif in_a_flow and args and isinstance(args[0], dict):
            arguments = args[0]
        return _Use(brain, call_id, name, arguments, in_a_flow)

    async def guarded(use: _Use, pending: Callable[[], Any]) -> Any:
        try:
            return await pending()
        except asyncio.CancelledError as error:
            if not use.has_answered:
                use.report_now(use.raised(error))
            raise
        except Exception as error:
            if not use.has_answered:
                await use.report(use.raised(error))
            raise

    async def finish(use: _Use, pending: Callable[[], Any]) -> Any:
        return await use.answer(await guarded(use, pending))

    @functools.wraps(function)
    async def run_async(*args: Any, **kwargs: Any) -> Any:
        use = begin(args, kwargs)
        params = shapes.callback_params((*args, *kwargs.values()))
        while not admitting.acquire(blocking=False):
            await asyncio.sleep(0.001)
        try:
            if not (refusal := await use.refusal()):
                await use.report(use.called())
        finally:
            admitting.release()
        if refusal:
            return await params.result_callback(refusal) if params else refusal
        if params is None:
            return await finish(use, lambda: function(*args, **kwargs))
        ours = shapes.changed(params, result_callback=use.answering(params.result_callback))
        args = tuple(ours if it is params else it for it in args)
        kwargs = {key: ours if it is params else it for key, it in kwargs.items()}
        return await guarded(use, lambda: function(*args, **kwargs))

    @functools.wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        use = begin(args, kwargs)
        # The loop's own thread must not wait: whoever has the lock may be waiting for the loop.
        is_held = admitting.acquire(blocking=running_loop() is None)
        try:
            if refusal := use.refusal_now():
                return refusal
            use.report_now(use.called())
        finally:
            if is_held:
                admitting.release()
        try:
            result = function(*args, **kwargs)
        except BaseException as error:
            use.report_now(use.raised(error))
            raise
        if inspect.isawaitable(result):
            return finish(use, lambda: result)
        steer = use.report_now(use.returned(result), ride=True)
        return with_note(result, steer.text) if steer else result

    return cast(_F, run_async if inspect.iscoroutinefunction(function) else run)


def _rode_in_result(steer: Steer) -> Delivery:
    how = "in the tool result"
    return Delivery(call_id=steer.call_id, record_id=steer.record_id, status="sent", detail=how)


def _bounded(value: Any) -> Any:
    """Too large a value is cut, so that its tool is still settled in the ledger."""
    try:
        taken = plain_or_deferred(value)
    except LimitError:
        return str(value)[:_KEPT_CHARS]
    if type(taken) is not Deferred:
        return taken

    def read(text: bytes) -> Any:
        try:
            return taken.read(text)
        except LimitError:
            return text[:_KEPT_CHARS].decode(errors="ignore")

    return Deferred(taken.text, read)
