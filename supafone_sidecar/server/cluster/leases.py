"""All that is asked of Redis. Each step that must not be split is one script."""

from collections.abc import Sequence
from typing import Any

import redis.asyncio
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from supafone_sidecar.schema.errors import ConfigError

_CONNECTIONS = 8
# One hash tag, so that every key is in one slot.
_PREFIX = "{supafone}:"
_NAMES = f"""
local nodes, owners, me = '{_PREFIX}nodes', KEYS[1], ARGV[1]
local function key(kind, node) return '{_PREFIX}' .. kind .. ':' .. node end
local function lives(node) return redis.call('EXISTS', key('alive', node)) == 1 end
"""
_SCRIPTS = {
    "join": """
        redis.call('SET', key('alive', me), 1, 'PX', ARGV[2])
        return redis.call('SADD', nodes, me)""",
    "renew": """
        if redis.call('PEXPIRE', key('alive', me), ARGV[2]) == 0 then return false end
        local living = {}
        for _, node in ipairs(redis.call('SMEMBERS', nodes)) do
            if lives(node) then table.insert(living, node) end
        end
        return living""",
    "claim": """
        if not lives(me) then return false end
        local owner = redis.call('HGET', owners, ARGV[2])
        if owner and lives(owner) then return owner end
        if ARGV[3] == 'ask' then return '' end
        if owner then redis.call('SREM', key('calls', owner), ARGV[2]) end
        redis.call('HSET', owners, ARGV[2], me)
        redis.call('SADD', key('calls', me), ARGV[2])
        return me""",
    "release": """
        for i = 2, #ARGV do
            if redis.call('SREM', key('calls', me), ARGV[i]) == 1 then
                redis.call('HDEL', owners, ARGV[i])
            end
        end""",
    "orphans": """
        for _, node in ipairs(redis.call('SMEMBERS', nodes)) do
            if not lives(node) then
                local calls = redis.call('SRANDMEMBER', key('calls', node), ARGV[2])
                if #calls > 0 then return calls end
                redis.call('SREM', nodes, node)
                redis.call('DEL', key('inbox', node))
            end
        end
        return {}""",
    # A node whose heartbeat has expired can send nothing, whatever it still believes.
    "post": """
        if not lives(me) or not lives(ARGV[2]) then return false end
        local inbox = key('inbox', ARGV[2])
        return redis.call('XADD', inbox, 'MAXLEN', '~', 10000, '*', 'from', me, 'box', ARGV[3])""",
    "leave": "return redis.call('DEL', key('alive', me))",
}


class Leases:
    """Every method raises `redis.RedisError` or `OSError` when Redis cannot be reached."""

    def __init__(self, url: str, seconds: float) -> None:
        self._milliseconds = int(seconds * 1000)
        # A crowd of claims must not keep the heartbeat, or the mail, waiting for a connection.
        self._redis = _client(url, _CONNECTIONS, seconds)
        self._for_mail = _client(url, 2, seconds)
        # It gives up about when the node stops trusting its leases, which can then go on alone.
        self._for_heartbeat = _client(url, 1, seconds * 0.6)
        where = self._redis.connection_pool.connection_kwargs
        self.name = where.get("path") or f"{where.get('host')}:{where.get('port', 6379)}"
        own = {"join": self._for_heartbeat, "renew": self._for_heartbeat, "post": self._for_mail}
        self._scripts = {
            name: own.get(name, self._redis).register_script(_NAMES + body)
            for name, body in _SCRIPTS.items()
        }

    async def join(self, me: str) -> None:
        await self._run("join", me, self._milliseconds)

    async def renew(self, me: str) -> set[str] | None:
        """The living nodes, or `None` if this one's heartbeat had expired."""
        living = await self._run("renew", me, self._milliseconds)
        return None if living is None else {node.decode() for node in living}

    async def claim(self, me: str, call: str, takes: bool) -> str | None:
        """The call's owner: this node, if it `takes` and no living one has it; else empty.

        `None` if this node's own heartbeat has expired.
        """
        owner = await self._run("claim", me, call, "take" if takes else "ask")
        return None if owner is None else str(owner.decode())

    async def release(self, me: str, calls: Sequence[str]) -> None:
        await self._run("release", me, *calls)

    async def orphans(self, me: str, count: int) -> list[str]:
        """Some calls of a node that has died."""
        return [call.decode() for call in await self._run("orphans", me, count)]

    async def post(self, me: str, node: str, box: bytes) -> None:
        await self._run("post", me, node, box)

    async def collect(self, me: str, after: bytes) -> list[tuple[bytes, str, bytes]]:
        """Wait for mail: each entry's id, sender and box. What was read before is deleted."""
        inbox = f"{_PREFIX}inbox:{me}"
        async with self._for_mail.pipeline(transaction=False) as pipeline:
            pipeline.xtrim(inbox, minid=after, approximate=False)
            pipeline.xread({inbox: after}, count=256, block=max(1, self._milliseconds // 4))
            _, streams = await pipeline.execute()
        entries = streams[0][1] if streams else []
        return [(key, fields[b"from"].decode(), fields[b"box"]) for key, fields in entries]

    async def leave(self, me: str) -> None:
        await self._run("leave", me)

    async def aclose(self) -> None:
        for client in (self._redis, self._for_mail, self._for_heartbeat):
            await client.aclose()

    async def _run(self, script: str, *arguments: Any) -> Any:
        return await self._scripts[script]([_PREFIX + "owners"], arguments)


def _client(url: str, connections: int, seconds: float) -> redis.asyncio.Redis:
    try:
        pool = redis.asyncio.BlockingConnectionPool.from_url(
            url.replace("valkey", "redis", 1) if url.startswith("valkey") else url,
            max_connections=connections,
            timeout=seconds,
            socket_timeout=seconds,
            socket_connect_timeout=seconds,
            protocol=2,
            retry=Retry(NoBackoff(), 0),
        )
    except ValueError:
        raise ConfigError("--redis: should be a redis://, rediss:// or unix:// URL") from None
    return redis.asyncio.Redis.from_pool(pool)
