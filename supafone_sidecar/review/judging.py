"""Judges whole calls, in as many processes as there are cores, and gives them back in order."""

import asyncio
import multiprocessing
import signal
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.live.supercharge import make_reasoner, supercharge
from supafone_sidecar.replay.player import Player
from supafone_sidecar.review.calls import Note, RecordedCall
from supafone_sidecar.review.story import Line, Story
from supafone_sidecar.schema.errors import EventError, SidecarError
from supafone_sidecar.schema.record import CallReport

_WAITING_FOR_EACH_PROCESS = 8
_ERRORS_OF_A_CALL = 5


@dataclass(slots=True)
class Judged:
    file: str
    report: CallReport
    lines: list[Line]
    sees_tools: bool


Outcome = Judged | Note


class Judge:
    def __init__(self, settings: dict[str, Any]) -> None:
        """`settings` are those of `supercharge`."""
        self._runner, self._reasoner = asyncio.Runner(), make_reasoner(settings.get("llm"))
        self._settings = {**settings, "llm": self._reasoner or False}

    def __call__(self, call: RecordedCall) -> list[Outcome]:
        return self._runner.run(self._play(call))

    def close(self) -> None:
        if self._reasoner:
            self._runner.run(self._reasoner.aclose())
        self._runner.close()

    async def _play(self, recorded: RecordedCall) -> list[Outcome]:
        """A brain to each call, so that two with one id stay apart and nothing piles up."""
        notes: list[Outcome] = []
        story, heard = Story(), dict[str, LiveCall]()
        async with supercharge(audit=None, mode="shadow", **self._settings) as brain:
            player = Player(brain)
            brain.watch(story)
            brain.watch(lambda call, *_: heard.update(call=call))
            for line, event in recorded.events:
                try:
                    await player.play(event)
                except EventError as error:
                    notes.append(Note(recorded.file, f"line {line}: {error}"))
            del notes[_ERRORS_OF_A_CALL:]
            if not story.lines:
                return notes
            if not heard["call"].core.state.ended:
                await player.play({"type": "call_end", "call_id": heard["call"].call_id})
            core = heard["call"].core
        return [*notes, Judged(recorded.file, core.report(), story.lines, core.state.sees_tools)]


def judged(
    found: Iterable[RecordedCall | Note], settings: dict[str, Any], processes: int
) -> Iterator[Outcome]:
    if processes > 1:
        yield from _in_processes(found, settings, processes)
        return
    with closing(Judge(settings)) as judge:
        for each in found:
            yield from [each] if isinstance(each, Note) else judge(each)


def _in_processes(
    found: Iterable[RecordedCall | Note], settings: dict[str, Any], processes: int
) -> Iterator[Outcome]:
    # Not forked: this process has threads.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(processes, context, _start, (settings,))
    waiting: deque[Future[list[Outcome]]] = deque()
    try:
        for each in found:
            if isinstance(each, Note):
                yield each
                continue
            waiting.append(pool.submit(_judge, each))
            if len(waiting) >= processes * _WAITING_FOR_EACH_PROCESS:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenProcessPool:
        raise SidecarError("a worker process died; if memory is short, try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


_this_process: list[Judge] = []


def _start(settings: dict[str, Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    _this_process.append(Judge(settings))


def _judge(call: RecordedCall) -> list[Outcome]:
    return _this_process[0](call)
