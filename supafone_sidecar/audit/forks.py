"""A fork copies neither threads nor file locks, and must not share a socket.

So writers empty their queues before one, and SQLite files are closed across it: a child that
inherited an open one would believe that it held the parent's locks, and lose what it wrote.
"""

import os
import threading
import weakref
from typing import Protocol


class Forkable(Protocol):
    def before_fork(self) -> None: ...

    def after_fork(self, is_child: bool) -> None: ...


_writers: "weakref.WeakSet[Forkable]" = weakref.WeakSet()
_others: "weakref.WeakSet[Forkable]" = weakref.WeakSet()
_adding, _forking = threading.RLock(), threading.RLock()
_paused: list[Forkable] = []


def guard(part: Forkable, is_writer: bool = False) -> None:
    with _adding:
        (_writers if is_writer else _others).add(part)


def _before() -> None:
    _forking.acquire()
    # Writers go first, since they need their connections to finish.
    for parts in (_writers, _others):
        with _adding:
            waiting = list(parts)
        for part in waiting:
            part.before_fork()
            _paused.append(part)


def _after(is_child: bool) -> None:
    global _adding, _forking
    while _paused:
        _paused.pop().after_fork(is_child)
    if is_child:
        _adding, _forking = threading.RLock(), threading.RLock()
    else:
        _forking.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before, after_in_parent=lambda: _after(False), after_in_child=lambda: _after(True)
    )
