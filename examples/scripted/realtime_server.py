"""A scripted stand-in for OpenAI's Realtime service, on loopback.

Every frame, either way, must pass the `openai` package's types. A bad one closes the socket.
"""

import asyncio
import base64
import json
import uuid
from typing import Any, Self

from openai.types.realtime import RealtimeClientEvent, RealtimeServerEvent
from pydantic import TypeAdapter, ValidationError
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

from .script import Reply, Script, until

_FROM_CLIENT: TypeAdapter[Any] = TypeAdapter(RealtimeClientEvent)
_FROM_SERVER: TypeAdapter[Any] = TypeAdapter(RealtimeServerEvent)
_SESSION = {"type": "realtime", "model": "gpt-realtime"}


class RealtimeServer:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.items: list[dict[str, Any]] = []
        self.received: list[dict[str, Any]] = []
        self.faults: list[str] = []
        self.refuses_system_items = False
        self._truncated, self._is_speaking = 0, False
        self._socket: ServerConnection
        self._response: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        self._server = await serve(self._serve, "127.0.0.1", 0)
        self.url = f"ws://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/v1/realtime"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._cancel()
        self._server.close()
        await self._server.wait_closed()

    async def say(self, text: str) -> None:
        """The caller speaks, and the service replies by itself, as it does under server VAD."""
        await asyncio.sleep(0.02)  # A reply is 10 ms of audio, and clients time its playback.
        item_id, truncated, is_replying = _new_id(), self._truncated, self._is_speaking
        await self._send("input_audio_buffer.speech_started", item_id=item_id, audio_start_ms=0)
        if (talked_over := self._response) and is_replying:
            # A client cancels and truncates the reply long before the caller has finished.
            await until(lambda: talked_over.done() and self._truncated > truncated)
        await self._send("input_audio_buffer.speech_stopped", item_id=item_id, audio_end_ms=900)
        audio = {"type": "input_audio", "transcript": None}
        await self._add({"id": item_id, "type": "message", "role": "user", "content": [audio]})
        audio["transcript"] = text
        await self._send(
            "conversation.item.input_audio_transcription.completed",
            item_id=item_id,
            content_index=0,
            transcript=text,
            usage={"type": "duration", "seconds": 1},
        )
        self._start({})

    async def _serve(self, socket: ServerConnection) -> None:
        self._socket = socket
        try:
            await self._send("session.created", session=_SESSION)
            async for message in socket:
                frame = json.loads(message)
                _FROM_CLIENT.validate_python(frame)
                self.received.append(frame)
                await self._take(frame)
        except ValidationError as error:
            self.faults.append(str(error))
            await socket.close(1007)
        except ConnectionClosed:
            pass

    async def _take(self, frame: dict[str, Any]) -> None:
        known = next((it for it in self.items if it["id"] == frame.get("item_id")), None)
        match frame["type"]:
            case "session.update":
                prompt = {"instructions": frame["session"].get("instructions")}
                await self._send("session.updated", session=_SESSION | prompt)
            case "conversation.item.create":
                item = {"id": _new_id(), **frame["item"]}
                if len(item["id"]) > 32 or any(it["id"] == item["id"] for it in self.items):
                    self.faults.append(f"bad item id {item['id']}")
                if self.refuses_system_items and item.get("role") == "system":
                    error = {"type": "invalid_request_error", "message": "No system items."}
                    await self._send("error", error={**error, "event_id": frame.get("event_id")})
                else:
                    await self._add(item)
            case "conversation.item.delete" if known:
                self.items.remove(known)
                await self._send("conversation.item.deleted", item_id=known["id"])
            case "conversation.item.delete":
                self.faults.append(f"no item {frame['item_id']} to delete")
            case "conversation.item.truncate":
                self._truncated += 1
                where = {key: frame[key] for key in ("item_id", "content_index", "audio_end_ms")}
                await self._send("conversation.item.truncated", **where)
            case "response.create":
                self._start(frame.get("response") or {})
            case "response.cancel":
                await self._cancel()

    def _start(self, asked: dict[str, Any]) -> None:
        reply = self.script.answer([_as_message(item) for item in self.items])
        response = {"id": _new_id(), "output": [], "metadata": asked.get("metadata")}
        self._response = asyncio.create_task(self._respond(reply, response))

    async def _cancel(self) -> None:
        if self._response:
            self._response.cancel()
            await asyncio.gather(self._response, return_exceptions=True)

    async def _respond(self, reply: Reply, response: dict[str, Any]) -> None:
        status, self._is_speaking = "cancelled", reply.stalls
        await self._send("response.created", response={**response, "status": "in_progress"})
        try:
            if reply.text:
                await self._speak(reply, response["id"])
            for name, arguments in reply.tools:
                await self._call_tool(name, json.dumps(arguments), response["id"])
            status = "completed"
        finally:
            self._is_speaking = False
            usage = {"total_tokens": 0, "input_tokens": 0, "output_tokens": 0}
            await self._send(
                "response.done", response={**response, "status": status, "usage": usage}
            )

    async def _speak(self, reply: Reply, response_id: str) -> None:
        audio = {"type": "output_audio", "transcript": reply.text}
        item = {"id": _new_id(), "type": "message", "role": "assistant", "content": []}
        at = {"response_id": response_id, "output_index": 0}
        part = {**at, "item_id": item["id"], "content_index": 0}
        await self._send("response.output_item.added", item=item, **at)
        await self._add(item)
        item["content"] = [audio]
        self.script.spoken.append(reply.text)
        await self._send("response.content_part.added", part={"type": "audio"}, **part)
        silence = base64.b64encode(bytes(480)).decode()
        await self._send("response.output_audio.delta", delta=silence, **part)
        async for token in reply.tokens():
            await self._send("response.output_audio_transcript.delta", delta=token, **part)
        await self._send("response.output_audio.done", **part)
        await self._send("response.output_item.done", item={**item, "status": "completed"}, **at)

    async def _call_tool(self, name: str, arguments: str, response_id: str) -> None:
        called = {"call_id": _new_id(), "name": name, "arguments": arguments}
        item = {"id": _new_id(), "type": "function_call", "status": "in_progress", **called}
        at = {"response_id": response_id, "output_index": 0}
        await self._send("response.output_item.added", item=item, **at)
        await self._add(item)
        await self._send(
            "response.function_call_arguments.done", item_id=item["id"], **at, **called
        )
        await self._send("response.output_item.done", item={**item, "status": "completed"}, **at)

    async def _add(self, item: dict[str, Any]) -> None:
        previous = self.items[-1]["id"] if self.items else None
        self.items.append(item)
        await self._send("conversation.item.added", item=item, previous_item_id=previous)

    async def _send(self, kind: str, **fields: Any) -> None:
        frame = {"type": kind, "event_id": _new_id(), **fields}
        _FROM_SERVER.validate_python(frame)
        await self._socket.send(json.dumps(frame))


def _as_message(item: dict[str, Any]) -> tuple[str, str]:
    if item["type"] == "function_call_output":
        return "tool", item["output"]
    parts = (part.get("text") or part.get("transcript") or "" for part in item.get("content", ()))
    return item.get("role", "assistant"), " ".join(parts)


def _new_id() -> str:
    return uuid.uuid4().hex[:20]
