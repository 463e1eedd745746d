"""Audio that waits to be analysed: bounded, and read with both speakers in step."""

from collections import deque

from supafone_sidecar.audio.pcm import Chunk

MAX_SECONDS = 60.0
"""Per speaker. Synthesised speech may come far faster than it is played."""
_MAX_CHUNKS = 12_000
QUIET_SECONDS = 1.0
"""A track that sends nothing for this long is taken to be silent, and is not waited for."""


class Inbox:
    """One speaker's. Times are seconds from the start of the audio; `now` is the wall's."""

    def __init__(self) -> None:
        self.end = 0.0
        self.shed_seconds = 0.0
        self.has_ended = False
        self._chunks: deque[Chunk] = deque()
        self._seconds = self._last_put = 0.0

    def put(self, chunk: Chunk, now: float) -> None:
        self._chunks.append(chunk)
        self._seconds += chunk.end - chunk.at
        self.end, self._last_put = max(self.end, chunk.end), now
        while self._seconds > MAX_SECONDS or len(self._chunks) > _MAX_CHUNKS:
            oldest = self._pop()
            self.shed_seconds += oldest.end - oldest.at

    def known_until(self, now: float) -> float:
        """Up to when nothing more is expected from this speaker."""
        if now - self._last_put < QUIET_SECONDS:
            return self.end
        return max(self.end, now - QUIET_SECONDS)

    def take(self, until: float) -> list[Chunk]:
        taken = []
        while self._chunks and self._chunks[0].at < until:
            taken.append(self._pop())
        return taken

    def _pop(self) -> Chunk:
        chunk = self._chunks.popleft()
        self._seconds -= chunk.end - chunk.at
        return chunk
