"""One review of one call, under a deadline, a cap on concurrency and a circuit breaker."""

import asyncio
import math
import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from supafone_sidecar.core.call import Call
from supafone_sidecar.reasoner.breaker import Breaker
from supafone_sidecar.reasoner.model import Messages, ModelError
from supafone_sidecar.reasoner.prompt import messages_for, messages_with
from supafone_sidecar.reasoner.providers import model_for
from supafone_sidecar.reasoner.questions import Question
from supafone_sidecar.reasoner.reply import SCHEMA, object_in, read_into
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.events import ModelReply
from supafone_sidecar.schema.plain_json import well_formed
from supafone_sidecar.schema.record import ModelUse, Record

_RAW_REPLY_CHARS = 8000


class Reasoner:
    """Pass one as `llm=` to set these limits in code. Several brains may share it."""

    def __init__(
        self,
        llm: Any,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        seconds: float | None = None,
        concurrency: int | None = None,
        max_tokens: int = 2048,
        breaker: Breaker | None = None,
    ) -> None:
        self.seconds = _positive(seconds, "SUPAFONE_LLM_SECONDS", 8)
        self._slots = asyncio.Semaphore(
            math.ceil(_positive(concurrency, "SUPAFONE_LLM_CONCURRENCY", 32))
        )
        self._model = model_for(llm, base_url, api_key)
        self._max_tokens = max_tokens
        self._breaker = breaker or Breaker()
        self.name = self._model.name

    async def review(self, call: Call, trigger: str, doubts: Sequence[Record]) -> ModelReply:
        reply = self._blank(call, trigger)
        await self._fill(reply, call, partial(messages_for, call, doubts), SCHEMA, read_into)
        return reply

    async def ask(
        self, call: Call, question: Question, trigger: str, seconds: float | None
    ) -> ModelReply:
        """`seconds`: a deadline of its own. Missing that does not count against the model."""

        def read(reply: ModelReply, text: str) -> None:
            question.read(reply, object_in(text, question.schema))

        reply = self._blank(call, trigger)
        reply.asked, reply.about = question.asked, question.about
        messages = partial(messages_with, call, question.system(), question.lines())
        try:
            async with asyncio.timeout(seconds):
                await self._fill(reply, call, messages, question.schema, read)
        except TimeoutError:
            reply.error, reply.opinion = f"no reply within {seconds:g} s", "late"
            reply.model.latency_ms = (seconds or 0) * 1000
        if reply.error and not reply.opinion:
            reply.opinion = "failed"
        return reply

    def _blank(self, call: Call, trigger: str) -> ModelReply:
        use = ModelUse(name=self.name)
        return ModelReply(call_id=call.state.call_id, trigger=trigger, seen=0, model=use)

    async def _fill(
        self,
        reply: ModelReply,
        call: Call,
        messages: Callable[[], Messages],
        schema: dict[str, Any],
        read: Callable[[ModelReply, str], None],
    ) -> None:
        started, use, text = time.monotonic(), reply.model, ""
        try:
            await self._wait_for_a_slot()
            try:
                if not self._breaker.allows():
                    raise ModelError("the model keeps failing, so it is being left to rest")
                reply.seen = call.state.seq
                text = await self._ask(messages(), schema)
            finally:
                self._slots.release()
            read(reply, text)
        except ModelError as error:
            reply.error = well_formed(str(error))
            text = text if error.partial is None else error.partial
        use.raw_reply = well_formed(text[:_RAW_REPLY_CHARS])
        for count in ("input_tokens", "output_tokens", "cached_tokens"):
            setattr(use, count, getattr(text, count, 0))
        use.latency_ms = round((time.monotonic() - started) * 1000, 1)

    async def probe(self) -> str | None:
        """Why the model cannot be used, or `None`. Sends nothing of any call."""
        try:
            await self._ask([{"role": "user", "content": "Fill in the JSON for a call gone well."}])
        except ModelError as error:
            return str(error) if error.partial is None else None
        return None

    async def aclose(self) -> None:
        if close := getattr(self._model, "aclose", None):
            await close()

    async def _wait_for_a_slot(self) -> None:
        try:
            async with asyncio.timeout(self.seconds):
                await self._slots.acquire()
        except TimeoutError:
            raise ModelError("too many model calls are in flight") from None

    async def _ask(self, messages: Messages, schema: dict[str, Any] = SCHEMA) -> str:
        asking = self._model.complete(messages, schema=schema, max_tokens=self._max_tokens)
        task = asyncio.ensure_future(asking)
        try:
            # Not `wait_for`, which would wait on a model that swallows its cancellation.
            await asyncio.wait([task], timeout=self.seconds)
        finally:
            is_late = task.cancel()
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            if is_late:
                raise ModelError(f"no reply within {self.seconds:g} s")
            text = task.result()
            if not isinstance(text, str):
                raise ModelError(f"the model returned {type(text).__name__}, not text")
        except (Exception, asyncio.CancelledError) as error:
            failure = error if isinstance(error, ModelError) else None
            # A refusal or a cut reply is about one call; the model itself is up.
            has_answered = failure is not None and failure.partial is not None
            self._breaker.succeeded() if has_answered else self._breaker.failed()
            raise failure or ModelError(f"the model raised {type(error).__name__}") from None
        self._breaker.succeeded()
        return text


def _positive(given: float | None, variable: str, default: float) -> float:
    try:
        value = float(os.environ.get(variable) or default) if given is None else given
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise ConfigError(f"{variable}, or its argument, should be a number above 0")
    return value
