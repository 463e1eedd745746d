"""A LiveKit agent's words on their way out: reported as they go, and held if that was asked."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable
from typing import Any

from livekit.agents import AgentSession, FlushSentinel, llm

from supafone_adapters.in_process import REPLY_BEGUN
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.speech_hold import SpeechHold
from supafone_sidecar.text.streaming import Sentences


class Speech:
    """The session announces a reply only when it has been played, too late to interrupt it."""

    def __init__(self, session: AgentSession[Any], call: AttachedCall) -> None:
        self._session, self._call = session, call
        self._said = ""
        self._handle: object = None
        self._is_due = self._has_words = False
        self.was_cut_by_us = False

    @property
    def is_under_way(self) -> bool:
        return bool(self._said) and self._session.current_speech is self._handle

    def expect_reply(self) -> None:
        self._is_due, self._has_words = True, False

    def date_reply(self) -> None:
        """A reply that was asked for before a steer came cannot have heeded it."""
        if self._is_due and not self._said:
            self._call.feed(REPLY_BEGUN)

    def note_tool(self) -> None:
        """A tool is starting: "let me check" belongs before its result, however late it plays."""
        if self._has_words:
            self.date_reply()
        self._is_due = False

    def finish(self, message: llm.ChatMessage) -> None:
        item = message.model_dump()
        item["interrupted"] = message.interrupted and not self.was_cut_by_us
        self._said, self._is_due, self.was_cut_by_us = "", False, False
        self._call.feed_native({"type": "conversation_item_added", "item": item})

    async def watch(self, chunks: AsyncIterator[Any]) -> AsyncIterator[Any]:
        try:
            async for chunk in chunks:
                self._has_words = self._has_words or bool(_text_of(chunk).strip())
                yield chunk
        finally:
            await _close(chunks)

    async def transcription_node(
        self, original: Callable[..., Any], text: AsyncIterable[str], *args: Any, **kwargs: Any
    ) -> Any:
        node = original(self._reported(text), *args, **kwargs)
        return await node if asyncio.iscoroutine(node) else node

    async def _reported(self, text: AsyncIterable[str]) -> AsyncIterator[str]:
        handle, sentences = self._session.current_speech, Sentences()
        if self._said and handle is not self._handle:
            # The last reply was cut off before a word was played, so it was never announced.
            self._said = ""
            self._call.feed({"type": "interruption"})
        self._handle = handle
        try:
            async for delta in text:
                self._has_words = True
                self._add("".join(sentences.push(delta)))
                yield delta
            self._add(sentences.flush())
        finally:
            await _close(text)

    def _add(self, sentences: str) -> None:
        if sentences.strip():
            self._said += sentences
            self._call.feed({**REPLY_BEGUN, "text": self._said.strip()})


async def chunks_of(reply: Any) -> AsyncIterator[Any]:
    """An `llm_node` may return a stream, a string or nothing."""
    if isinstance(reply, str):
        yield reply
    elif isinstance(reply, AsyncIterable):
        try:
            async for chunk in reply:
                yield chunk
        finally:
            await _close(reply)


async def on_first(chunks: AsyncIterator[Any], act: Callable[[], None]) -> AsyncIterator[Any]:
    has_acted = False
    try:
        async for chunk in chunks:
            if not has_acted:
                has_acted = True
                act()
            yield chunk
    finally:
        await _close(chunks)


async def held(chunks: AsyncIterator[Any], call: AttachedCall) -> AsyncIterator[Any]:
    hold, is_first = SpeechHold(call), True
    try:
        async for chunk in chunks:
            text = _text_of(chunk)
            if hold.is_open or not (text or isinstance(chunk, FlushSentinel)):
                yield chunk
                continue
            is_first = is_first and bool(text)  # The agent's own flush does as well as ours.
            for sentence in await hold.push(text) if text else await hold.flush():
                yield sentence
                if is_first and sentence.strip():
                    # A TTS ends a sentence only on seeing the next, which is still being held.
                    yield FlushSentinel()
                    is_first = False
            if isinstance(chunk, llm.ChatChunk) and chunk.delta:
                delta = chunk.delta.model_copy(update={"content": None})
                yield chunk.model_copy(update={"delta": delta})
            elif isinstance(chunk, FlushSentinel):
                yield chunk
    except Exception:
        for sentence in await hold.flush():
            yield sentence
        raise
    else:
        for sentence in await hold.flush():
            yield sentence
    finally:
        await _close(chunks)


def _text_of(chunk: object) -> str:
    if isinstance(chunk, llm.ChatChunk):
        return (chunk.delta and chunk.delta.content) or ""
    return chunk if isinstance(chunk, str) else ""


async def _close(stream: object) -> None:
    if close := getattr(stream, "aclose", None):
        await close()
