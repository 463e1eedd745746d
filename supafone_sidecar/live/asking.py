"""Which call a task is making a request for, so that the request's helper need not be told."""

import weakref
from contextvars import ContextVar
from typing import Any

_ASKED: ContextVar[tuple["weakref.ref[Any]", ...]] = ContextVar("asked", default=())


def note_guidance(call: Any) -> None:
    others = [ref for ref in _ASKED.get() if ref() not in (call, None)]
    _ASKED.set((*others[-1:], weakref.ref(call)))


def take_guided_call() -> Any:
    """The call whose guidance this task took. None if several, or one might get another's text."""
    calls = [call for ref in _ASKED.get() if (call := ref()) is not None]
    _ASKED.set(())
    return calls[0] if len(calls) == 1 else None
