"""Hooks a Pipecat pipeline where it stands; no processor is added to it.

Observers run off a queue, so a steer from one would trail the reply to a tool. A processor's own
frame events run in line, and are used instead.
"""

import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from pipecat.frames import frames
from pipecat.pipeline.llm_switcher import LLMSwitcher
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.async_tool_messages import parse_message
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMAssistantAggregator,
    LLMUserAggregator,
)
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.processors.frameworks.rtvi import RTVIProcessor
from pipecat.services.llm_service import FunctionCallRunnerItem, LLMService
from pipecat.services.tts_service import TTSService

from supafone_adapters.context import prompts_and_additions
from supafone_adapters.in_process import (
    REPLY_BEGUN,
    Hooks,
    Queued,
    declaration,
    quietly,
    refusal,
    require,
    steers_in_place,
)
from supafone_adapters.pipecat.speech_hold import TtsSpeechHold
from supafone_sidecar.live.adapter import Link, Outcome, Steer
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.tools.shapes import is_a
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.record import DeliveryStatus

_P = TypeVar("_P", bound=FrameProcessor)

_HEARD = (frames.InterimTranscriptionFrame, frames.TranscriptionFrame)
_NOT_SPOKEN = (*_HEARD, frames.TranslationFrame, frames.EagerTranscriptionFrame)
_TOOL_FRAMES = (
    frames.FunctionCallInProgressFrame,
    frames.FunctionCallResultFrame,
    frames.FunctionCallCancelFrame,
)
_ANSWERS = (frames.LLMTextFrame, frames.FunctionCallsStartedFrame, frames.LLMFullResponseEndFrame)
_TURN_ENDS = (
    frames.LLMFullResponseEndFrame,
    frames.LLMAssistantPushAggregationFrame,
    frames.EndFrame,
    frames.CancelFrame,
)


class WorkerLink(Link):
    def __init__(self, worker: PipelineWorker, flow: Any, call: AttachedCall, hold: bool) -> None:
        self._worker, self._flow, self._call = worker, flow, call
        self._hooks = Hooks()
        self._queued = Queued(call)
        self._cancellable: set[str] = set()
        self._placed: tuple[LLMContext, Any] | None = None
        self._stage: str | None = None
        self._declaration = declaration(call)
        self._refused: set[str] = set()
        self._unacknowledged: dict[str, str] = {}
        self._is_asking = self._is_speaking = self._cut_by_us = False
        self._last_cut: int | None = None
        self._answered_cut: int | None = None
        self._llms = self._all(LLMService, "LLM service")
        try:
            self._hook(hold)
        except BaseException:
            self._hooks.close()
            raise

    async def deliver(self, steer: Steer) -> DeliveryStatus | Outcome:
        switcher = next(_find(self._worker.pipeline, LLMSwitcher), None)
        llm = switcher.active_llm if switcher else self._llms[0]
        if self._is_asking:
            self._call.feed(REPLY_BEGUN)
        if not _speaks_itself(llm):
            return self._queued.put(steer)
        if not is_a(llm, "pipecat", "OpenAIRealtimeLLMService"):
            return Outcome("unsupported", f"{type(llm).__name__} has no silent channel")
        return await self._append_item(llm, steer)

    async def withdraw(self) -> None:
        self._queued.drop()

    async def interrupt(self) -> None:
        # An interruption also cancels running tools, and would leave a write half done.
        if self._is_speaking and not self._cancellable:
            self._cut_by_us = True
            await self._worker.queue_frame(frames.InterruptionWorkerFrame())

    async def aclose(self) -> None:
        self._hooks.close()
        self._take_out()
        self._queued.drop("the call had ended")

    def _all(self, kind: type[_P], what: str) -> list[_P]:
        found = list(_find(self._worker.pipeline, kind))
        if not found:
            raise ConfigError(f"pipecat: the pipeline has no {what}")
        return found

    def _hook(self, hold: bool) -> None:
        pair = "context aggregators; add both halves of an LLMContextAggregatorPair"
        for user in self._all(LLMUserAggregator, pair):
            self._on(user, "on_before_process_frame", self._to_user)
            self._on(user, "on_before_push_frame", self._from_user)
        for assistant in self._all(LLMAssistantAggregator, pair):
            self._on(assistant, "on_before_process_frame", self._to_assistant)
        for client in _find(require(self._worker, "_pipeline"), RTVIProcessor):
            self._hooks.wrap(client, "_handle_send_text", self._typed)
        for llm in self._llms:
            self._on(llm, "on_before_process_frame", self._to_llm)
            self._on(llm, "on_before_push_frame", self._from_llm)
            # Private, but handlers come and go with each context, and all of them pass here.
            self._hooks.wrap(llm, "_run_function_call", functools.partial(self._run_tool, llm))
            if is_a(llm, "pipecat", "OpenAIRealtimeLLMService"):
                self._on(llm, "on_conversation_item_created", self._item_created)
        voice: Any = TTSService  # Abstract, which `type[...]` does not admit.
        for tts in self._all(voice, "TTS service, so no text to hold") if hold else ():
            self._hooks.wrap(tts, "process_frame", TtsSpeechHold(self._call).process_frame)

    def _on(self, processor: FrameProcessor, event: str, handler: Callable[..., Any]) -> None:
        processor.add_event_handler(event, handler)
        self._hooks.on_close(processor.remove_event_handler, event, handler)

    def _typed(self, original: Callable[..., Any], data: Any, *args: Any, **kwargs: Any) -> Any:
        """In frames, a client's text looks like the application's own messages."""
        self._call.feed({"type": "transcript", "speaker": "caller", "text": data.content})
        return original(data, *args, **kwargs)

    def _to_user(self, _: FrameProcessor, frame: frames.Frame) -> None:
        if isinstance(frame, _HEARD):
            self._feed(frame)

    def _from_user(self, user: LLMUserAggregator, frame: frames.Frame) -> None:
        if isinstance(frame, frames.StartFrame):
            self._declare(user.context)
        elif isinstance(frame, frames.LLMContextUserTurnFrame):
            self._feed(frame)

    async def _to_llm(self, llm: LLMService[Any], frame: frames.Frame) -> None:
        if isinstance(frame, frames.LLMContextFrame):
            self._declare(frame.context)
            self._follow_flow()
            await steers_in_place(self._call)
            if not _speaks_itself(llm):
                self._put_in(frame.context)
                self._is_asking = True

    def _from_llm(self, _: FrameProcessor, frame: frames.Frame) -> None:
        if isinstance(frame, frames.FunctionCallInProgressFrame):
            self._cancellable |= {frame.tool_call_id} if frame.cancel_on_interruption else set()
        elif isinstance(frame, _TOOL_FRAMES):
            self._cancellable.discard(frame.tool_call_id)
        if isinstance(frame, frames.InterruptionFrame):
            self._last_cut = frame.id
        elif isinstance(frame, frames.LLMTextFrame):
            self._answered_cut = self._last_cut
        if isinstance(frame, _ANSWERS):
            self._is_asking = False
        if isinstance(frame, frames.LLMFullResponseEndFrame):
            self._take_out()
        elif isinstance(frame, frames.LLMTextFrame) or (
            isinstance(frame, _TOOL_FRAMES) and frame.tool_call_id not in self._refused
        ):
            self._feed(frame)

    def _to_assistant(self, _: FrameProcessor, frame: frames.Frame) -> None:
        """What reaches the assistant aggregator has been through the transport: it was heard."""
        if isinstance(frame, frames.TextFrame):
            if frame.append_to_context and not isinstance(frame, _NOT_SPOKEN):
                self._is_speaking = True
                self._feed(frame, "TTSTextFrame")
        elif isinstance(frame, frames.InterruptionFrame):
            # A reply that began after the frame had passed the LLM is not cut by it.
            is_stale = frame.id == self._answered_cut and not self._is_speaking
            was_us, self._cut_by_us, self._is_speaking = self._cut_by_us, False, False
            if not is_stale:
                self._feed(frame, "LLMFullResponseEndFrame" if was_us else None)
        elif isinstance(frame, _TURN_ENDS):
            self._is_speaking = False
            self._feed(frame)

    @quietly
    def _feed(self, frame: frames.Frame, kind: str | None = None) -> None:
        self._follow_flow()
        known = next(k for k in type(frame).__mro__ if k.__module__ == frames.__name__)
        native = {**vars(frame), "type": kind or known.__name__, "id": None if kind else frame.id}
        if native.get("properties"):
            native["properties"] = vars(native["properties"])
        self._call.feed_native(native)

    def _follow_flow(self) -> None:
        """Flows has no event for a change of node."""
        node = self._flow.current_node if self._flow else None
        if node and node != self._stage:
            self._stage = node
            self._call.feed({"type": "stage", "stage": node})

    @quietly
    def _declare(self, context: LLMContext) -> None:
        prompts = [getattr(llm._settings, "system_instruction", None) for llm in self._llms]
        self._take_out()
        # Pipecat files a background tool's progress under the application's roles too.
        messages = (it for it in context.messages if not _is_tool_progress(it))
        opening, added = prompts_and_additions(messages)
        tools = getattr(context.tools, "standard_tools", ())
        self._declaration.update(tools, [*prompts, *opening], added)

    @quietly
    def _put_in(self, context: LLMContext) -> None:
        """For this request alone, so that no summary keeps the steer and no reset loses it."""
        self._take_out()
        if steer := self._queued.use("acknowledged"):
            message: Any = dict(steer.frames[0]["messages"][0])
            self._placed = context, message
            context.add_message(message)

    def _take_out(self) -> None:
        if self._placed:
            (context, ours), self._placed = self._placed, None
            context.set_messages([it for it in context.messages if it is not ours])

    def _acknowledge(self, record_id: str) -> None:
        self._call.feed({"type": "delivery", "record_id": record_id, "status": "acknowledged"})

    async def _append_item(self, llm: Any, steer: Steer) -> DeliveryStatus:
        """Never deleted: if the server had dropped the item, its error would end the service."""
        from pipecat.services.openai.realtime import events

        if not llm._api_session_ready:
            return "failed"  # The service would drop it without a word.
        content = [events.ItemContent(type="input_text", text=steer.text)]
        item = events.ConversationItem(type="message", role="system", content=content)
        self._unacknowledged[item.id] = steer.record_id
        await llm.send_client_event(events.ConversationItemCreateEvent(item=item))
        return "sent"

    def _item_created(self, _: FrameProcessor, item_id: str, item: object) -> None:
        if record_id := self._unacknowledged.pop(item_id, None):
            self._acknowledge(record_id)

    async def _run_tool(
        self, llm: LLMService[Any], original: Any, item: FunctionCallRunnerItem
    ) -> None:
        self._follow_flow()
        cause = await refusal(self._call, item.function_name, item.arguments)
        if cause is None:
            await original(item)
            return
        item.settled = True
        self._refused.add(item.tool_call_id)
        about = {
            name: getattr(item, name) for name in ("function_name", "tool_call_id", "arguments")
        }
        await llm.broadcast_frame(
            frames.FunctionCallInProgressFrame,
            cancel_on_interruption=True,
            group_id=item.group_id,
            **about,
        )
        result = {"ok": False, "error": cause}
        await llm.broadcast_frame(frames.FunctionCallResultFrame, result=result, **about)


def _find(processor: FrameProcessor, kind: type[_P]) -> Iterator[_P]:
    if isinstance(processor, kind):
        yield processor
    for inner in processor.processors:
        yield from _find(inner, kind)


def _is_tool_progress(message: Any) -> bool:
    return isinstance(message, dict) and parse_message(cast(Any, message)) is not None


def _speaks_itself(llm: LLMService[Any]) -> bool:
    is_live = is_a(llm, "pipecat", "OpenAILiveLLMService")
    return is_live or llm.service_metadata_frame().is_realtime_service
