"""The load benchmark's yardstick: parse a JSON frame and send it back, on the server's stack."""

import contextlib

import orjson
import uvicorn
from fastapi import FastAPI, WebSocket, WebSocketDisconnect

from supafone_sidecar.server.listener import address, configure, listen

app = FastAPI()


@app.websocket("/v1/stream")
async def echo(socket: WebSocket) -> None:
    await socket.accept()
    with contextlib.suppress(WebSocketDisconnect):
        while True:
            await socket.send_text(orjson.dumps(orjson.loads(await socket.receive_text())).decode())


if __name__ == "__main__":
    bound = listen("127.0.0.1", 0)
    print(address(bound), flush=True)
    uvicorn.Server(configure(app)).run([bound])
