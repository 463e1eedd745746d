"""A scripted model for your own tests. The sidecar never falls back on it."""

import asyncio
import inspect
import json
from collections import deque
from typing import Any

from supafone_sidecar.reasoner.model import Messages, ModelError


class ScriptedModel:
    """Gives its replies in order.

    A reply is text; a mapping or `None` (silence), sent as JSON; an exception to raise; or a
    function of the messages, sync or async, that returns one of these. With `repeat`, the last
    reply is given for ever. Without it, a call past the script is a model failure.
    """

    name = "scripted"

    def __init__(self, *replies: Any, repeat: bool = False) -> None:
        self.requests: list[Messages] = []
        self._replies = deque(replies)
        self._repeat = repeat

    async def complete(self, messages: Messages, **options: Any) -> str:
        self.requests.append(messages)
        if not self._replies:
            raise ModelError("the scripted model has no replies left")
        is_kept = self._repeat and len(self._replies) == 1
        reply = self._replies[0] if is_kept else self._replies.popleft()
        await asyncio.sleep(0)
        if callable(reply):
            reply = reply(messages)
            reply = await reply if inspect.isawaitable(reply) else reply
        if isinstance(reply, BaseException):
            raise reply
        return reply if isinstance(reply, str) else json.dumps(reply)
