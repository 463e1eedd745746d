"""What a specialist is given, and all that it can reach."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from supafone_sidecar.desk.answers import Report


@dataclass(frozen=True, slots=True)
class Question:
    """Return one to ask the user. The specialist is then called again, with the reply."""

    text: str


class Reach(Protocol):
    async def use_tool(self, name: str, arguments: Mapping[str, Any]) -> Any: ...
    async def ask(self, question: str) -> str: ...
    def progress(self, text: str) -> None: ...


class Working(Protocol):
    """A specialist's `Job`, as the parts that it is built on see it."""

    name: str
    question: str | None
    details: Sequence[Any]
    is_orphan: bool
    report: Report | None
    task: "asyncio.Task[None]"

    async def confirm(self, subject: str, question: str, details: Sequence[Any]) -> None: ...
    def resume(self, reply: str) -> None: ...
    def orphan(self) -> None: ...
    def progress(self, text: str = "") -> None: ...
    def tell_person(self, text: str) -> None: ...


class Request(str):
    """The message, as a string, so that any function of text is a specialist."""

    conversation: str
    user_text: str
    """The user's request in their own words, which the message may rephrase."""
    recent: Sequence[tuple[str, str]]
    """The latest (speaker, text) of the conversation."""
    history: Sequence[tuple[str, str]]
    """This specialist's earlier (message, reply) in the conversation."""
    earlier: Sequence[str]
    """What other specialists have answered to this request."""
    details: Mapping[str, str]
    """The `needs` that the user has given."""
    guardrails: Sequence[str]
    state: dict[str, Any]
    """This specialist's own, for this conversation."""
    _reach: Reach

    @classmethod
    def of(cls, text: str, reach: Reach, **context: Any) -> "Request":
        request = cls(text)
        vars(request).update(context, _reach=reach)
        return request

    @property
    def text(self) -> str:
        return str(self)

    async def use_tool(self, name: str, /, **arguments: Any) -> Any:
        """Run a tool inside its fences, asking the user first where they say so.

        Raises `RefusedError`, or whatever the tool raised.
        """
        return await self._reach.use_tool(name, arguments)

    async def ask(self, question: str) -> str:
        """Put a question to the user word for word, and get their reply unchanged."""
        return await self._reach.ask(question)

    def progress(self, text: str = "") -> None:
        """Tell the watchdog and the console that the work goes on. Safe from any thread."""
        self._reach.progress(text)


Specialist = Callable[[Request], Any]


async def run_function(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Await the application's function. One that blocks runs in a thread, off the call's loop."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    running: Awaitable[Any] = asyncio.ensure_future(asyncio.to_thread(function, *args, **kwargs))
    try:
        result = await asyncio.shield(running)
    except asyncio.CancelledError:
        # A thread cannot be stopped, so it keeps its place under the concurrency limit.
        await asyncio.gather(running, return_exceptions=True)
        raise
    return await result if inspect.isawaitable(result) else result
