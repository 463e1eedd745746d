"""A hosted agent: webhooks in, a steer out through the control URL, and one inside a tool result.

The server here is the one that `supafone-sidecar serve` runs. A stand-in plays Vapi.

python examples/vapi_webhooks.py
"""

import asyncio
from typing import Any

import httpx2

from supafone_adapters.conformance.loopback import until, vendor_api
from supafone_sidecar import supercharge
from supafone_sidecar.server.app import create_app
from supafone_sidecar.server.listener import serving
from supafone_sidecar.server.service import Service

TOKEN = "example-token"


async def serve_tool(sidecar: httpx2.AsyncClient, webhook: dict[str, Any]) -> dict[str, Any]:
    """Your tool endpoint. Vapi posts `webhook` to it, and the agent replies to what it returns."""
    message = webhook["message"]
    (call,) = message["toolCallList"]
    result = '{"error": "slot taken"}'
    report = {"call_id": message["call"]["id"], "tool_call_id": call["id"], **call["function"]}
    try:
        reply = await sidecar.post("/v1/hooks/vapi/tool-result", json={**report, "result": result})
        result = reply.raise_for_status().json()["result"]
    except httpx2.HTTPError:
        pass  # The call comes first: without the sidecar, the result goes back as it is.
    return {"results": [{"toolCallId": call["id"], "result": result}]}


async def main() -> None:
    async with vendor_api(lambda body: ()) as vapi:
        app = create_app(Service.of(supercharge(audit=None), TOKEN), control_host=[vapi.host])
        headers = {"Authorization": f"Bearer {TOKEN}"}
        async with (
            serving(app) as url,
            # A real tool endpoint would wait for well under a second.
            httpx2.AsyncClient(
                base_url=url, headers=headers, trust_env=False, timeout=30
            ) as sidecar,
        ):
            call = {"id": "call-1", "monitor": {"controlUrl": f"{vapi.url}/call-1/control"}}
            book = {"id": "t1", "function": {"name": "book_appointment", "arguments": "{}"}}
            asked = {"type": "tool-calls", "call": call, "toolCallList": [book]}
            answer = await serve_tool(sidecar, {"message": asked})
            print("tool result:", answer["results"][0]["result"])

            claim = {"role": "assistant", "transcript": "You're all booked for Tuesday."}
            said = {"type": "transcript", "transcriptType": "final", "call": call, **claim}
            await sidecar.post("/v1/hooks/vapi", json={"message": said})
            await until(lambda: vapi.requests)
            print("control URL:", vapi.requests[0].body)


if __name__ == "__main__":
    asyncio.run(main())
