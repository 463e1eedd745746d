"""The `openai` SDK for its retries, aimed at an endpoint that may be anybody's."""

import asyncio
from typing import Any

import httpx2
import openai


class _Http(openai.DefaultAsyncHttpxClient):
    """Sends only the SDK's body: its headers hold keys from the environment, meant for OpenAI."""

    def __init__(self, url: str, key: str, seconds: float) -> None:
        super().__init__(timeout=None, follow_redirects=False)
        self._url, self._seconds = url, seconds
        self.headers["Content-Type"] = "application/json"
        if key:
            self.headers["Authorization"] = f"Bearer {key}"

    async def send(self, request: Any, **_: Any) -> Any:
        request = self.build_request("POST", self._url, content=request.content)
        try:
            # For the whole reply: some gateways send white space while they wait.
            async with asyncio.timeout(self._seconds):
                return await super().send(request)
        except TimeoutError:
            raise httpx2.ReadTimeout("") from None


def chat_client(url: str, key: str, seconds: float, retries: int) -> openai.AsyncOpenAI:
    http = _Http(url, key, seconds)
    return openai.AsyncOpenAI(api_key="unused", http_client=http, max_retries=retries)
