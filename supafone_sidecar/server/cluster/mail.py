"""Messages between nodes, sealed, since a forwarded event is not yet masked.

A node's name is its public key, and its private key is never stored, so whatever Redis keeps on
disk cannot be read, and nobody can write in another node's name.
"""

import asyncio
import logging
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import orjson
from nacl.exceptions import CryptoError
from nacl.public import Box, PrivateKey, PublicKey
from redis import RedisError

from supafone_sidecar.live.background import log_fault
from supafone_sidecar.server.cluster.leases import Leases

logger = logging.getLogger(__name__)

Message = list[Any]
UNREACHABLE = (RedisError, OSError)

_MAX_UNSENT = 50_000
_BOX_BYTES = 1 << 20
_RETRY_SECONDS = 0.1


class Mail:
    """Best effort: whoever waits for an answer asks again."""

    def __init__(self, leases: Leases) -> None:
        key = PrivateKey.generate()
        self.me = bytes(key.public_key).hex()
        self._leases = leases
        self._box = lru_cache(1024)(lambda node: Box(key, PublicKey(bytes.fromhex(node))))
        self._unsent: dict[str, list[bytes]] = {}
        self._has_unsent = asyncio.Event()
        self.is_idle = True

    def send(self, node: str, message: Message) -> None:
        unsent = self._unsent.setdefault(node, [])
        if len(unsent) < _MAX_UNSENT:
            unsent.append(orjson.dumps(message))
            self.is_idle = False
            self._has_unsent.set()

    async def keep_sending(self) -> None:
        while True:
            await self._has_unsent.wait()
            self._has_unsent.clear()
            unsent, self._unsent = self._unsent, {}
            for node, messages in unsent.items():
                try:
                    await self._post(node, messages)
                except UNREACHABLE:
                    logger.debug("mail to a node was lost")
            self.is_idle = not self._unsent

    async def keep_reading(
        self, deliver: Callable[[str, Message], None], cut_off: Callable[[], None]
    ) -> None:
        after = b"0-0"
        while True:
            try:
                entries = await self._leases.collect(self.me, after)
            except UNREACHABLE:
                cut_off()
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            for after, sender, box in entries:  # noqa: B007
                try:
                    for message in orjson.loads(self._box(sender).decrypt(box)):
                        deliver(sender, message)
                except (CryptoError, ValueError, LookupError, TypeError) as error:
                    log_fault("reading another node's mail", error)

    async def _post(self, node: str, messages: list[bytes]) -> None:
        start = size = 0
        for end, message in enumerate(messages, 1):
            size += len(message)
            if size >= _BOX_BYTES or end == len(messages):
                sealed = self._box(node).encrypt(b"[" + b",".join(messages[start:end]) + b"]")
                await self._leases.post(self.me, node, bytes(sealed))
                start, size = end, 0
