"""The speech hold: each sentence meets the truth reflexes before the caller hears it.

The first sentence that fails is swapped for its finding's safe line, and the reply ends there:
what follows a false "you're booked" is its invented confirmation number.
"""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator

from supafone_sidecar.core.reflex import Finding
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.text.streaming import MAX_SENTENCE_CHARS, Sentences


class SpeechHold:
    """One reply on its way to speech. Nothing here raises: after a fault, text passes as it is."""

    def __init__(self, call: AttachedCall) -> None:
        self.held: str | None = None
        """The sentence that was swapped, once one has been."""
        self._call = call
        self._sentences = Sentences()
        self.is_open = _only_watches(call)
        """Text is passing straight through, and not in whole sentences."""

    async def push(self, text: str) -> list[str]:
        """What may be spoken now that `text` has come."""
        spoken: list[str] = []
        step = len(text) + 1 if self.is_open else MAX_SENTENCE_CHARS
        for start in range(0, len(text), step):
            if start:  # A long text at once must not hold up the loop.
                await asyncio.sleep(0)
            for sentence in self._split(text[start : start + step]):
                spoken.append(await self._read_and_screen(sentence))
        if self.is_open:
            spoken.append(self._sentences.flush())
        return [part for part in spoken if part]

    async def flush(self) -> list[str]:
        """What is still to be spoken when the text ends."""
        last = await self._read_and_screen(self._sentences.flush())
        return [last] if last else []

    def whole(self, text: str) -> str:
        """For synchronous code, which runs the encoder on its own thread."""
        spoken = ""
        for sentence in [*self._split(text), self._sentences.flush()]:
            try:
                is_wanted = self._is_screening(sentence)
                finding = self._call.screen(sentence.strip()) if is_wanted else None
            except Exception as error:
                finding = None
                self._open(error)
            spoken += self._swapped(sentence, finding)
        return spoken

    def _split(self, text: str) -> list[str]:
        if self.held is not None or not text:
            return []
        if self.is_open:
            return [text]
        try:
            return self._sentences.push(text)
        except Exception as error:
            self._open(error)
            return [self._sentences.flush(), text]

    def _is_screening(self, sentence: str) -> bool:
        return self.held is None and not self.is_open and bool(sentence.strip())

    async def _read_and_screen(self, sentence: str) -> str:
        try:
            is_wanted = self._is_screening(sentence)
            finding = await self._call.screened(sentence.strip()) if is_wanted else None
        except Exception as error:
            finding = None
            self._open(error)
        return self._swapped(sentence, finding)

    def _swapped(self, sentence: str, finding: Finding | None) -> str:
        if finding is None or not finding.safe_line:
            return sentence if self.held is None else ""
        self.held = sentence.strip()
        self._call.feed(
            {"type": "speech_held", "text": self.held, "replacement": finding.safe_line}
        )
        return sentence[: len(sentence) - len(sentence.lstrip())] + finding.safe_line

    def _open(self, error: Exception) -> None:
        log_fault("the speech hold", error)
        self.is_open = True


def hold_text(call: AttachedCall, text: str) -> str:
    """A whole reply, as it may be spoken. With a transform, `await call.caught_up()` first."""
    return SpeechHold(call).whole(text)


async def hold_stream(call: AttachedCall, tokens: AsyncIterable[str]) -> AsyncIterator[str]:
    """A streamed reply, a sentence at a time. It is read to its end, for any tool calls in it."""
    await call.caught_up()
    hold = SpeechHold(call)
    try:
        async for token in tokens:
            for sentence in await hold.push(token):
                yield sentence
    except Exception:
        # Without the hold, the words before the stream broke would have been spoken.
        for sentence in await hold.flush():
            yield sentence
        raise
    for sentence in await hold.flush():
        yield sentence


def _only_watches(call: AttachedCall) -> bool:
    """In shadow mode, or while a person has paused steering, speech is not even delayed."""
    if live := call.live:
        return live.core.state.setup.mode == "shadow" or live.core.decisions.steers.paused
    return call.setup.mode == "shadow"
