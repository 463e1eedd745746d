"""The sessions that are attached to a brain, by the id of the call that each one carries."""

import weakref
from typing import Protocol

from supafone_sidecar.live.adapter import Link
from supafone_sidecar.schema.setup import Setup

_KEPT = 5000
_WRAPPED_EARLY = 1000


class Session(Protocol):
    """An `AttachedCall`, as its call sees it."""

    call_id: str
    setup: Setup
    link: Link | None
    interrupts: bool
    wrapped_tools: set[str]
    has_joined: bool
    """The call is known to be this session's, so a `call_start` only adds to it."""
    is_new: bool
    """It began in this process, so a call stored under its id was someone else's."""

    async def detach(self) -> None: ...


class Sessions:
    def __init__(self) -> None:
        self._all: weakref.WeakValueDictionary[str, Session] = weakref.WeakValueDictionary()
        self._kept: dict[str, Session] = {}
        self._wrapped_early: dict[str, set[str]] = {}

    def get(self, call_id: str) -> Session | None:
        return self._all.get(call_id)

    def all(self) -> list[Session]:
        return list(self._all.values())

    def add(self, session: Session) -> None:
        self._all[session.call_id] = session
        session.wrapped_tools |= self._wrapped_early.pop(session.call_id, set())

    def forget(self, session: Session) -> None:
        if self._all.get(session.call_id) is session:
            del self._all[session.call_id]
            self._kept.pop(session.call_id, None)

    def keep(self, session: Session) -> None:
        """With no live call to hold it, a handle that nobody kept would be collected."""
        self._kept[session.call_id] = session
        if len(self._kept) > _KEPT:
            del self._kept[next(iter(self._kept))]

    def hand_over(self, call_id: str) -> Session | None:
        """The session, for the live call that holds it from now on."""
        session = self._all.get(call_id)
        self._kept.pop(call_id, None)
        return session

    def note_wrapped(self, call_id: str, tool: str) -> None:
        """Some frameworks need their tools before there is a session."""
        if session := self._all.get(call_id):
            session.wrapped_tools.add(tool)
            return
        self._wrapped_early.setdefault(call_id, set()).add(tool)
        if len(self._wrapped_early) > _WRAPPED_EARLY:
            del self._wrapped_early[next(iter(self._wrapped_early))]
