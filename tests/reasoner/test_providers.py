"""Each provider through its real SDK, against a strict stand-in on loopback."""

import asyncio
import json
import os

import pytest
from anthropic.types import Message
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

from supafone_sidecar import Reasoner, supercharge
from supafone_sidecar.reasoner.breaker import Breaker
from supafone_sidecar.reasoner.providers import PROVIDERS
from supafone_sidecar.server.listener import serving
from tests.reasoner.test_reasoner import run
from tests.support.calls import caller
from tests.support.packets import packet

KEY = "sk-test-secret"
GOOD = json.dumps(packet())
TEXT = {"good": GOOD, "fenced": f"```json\n{GOOD}\n```", "refusal": "No.", "truncated": GOOD[:40]}


def anthropic_reply(case):
    if case == "empty refusal":
        return anthropic_reply("refusal").model_copy(update={"content": []})
    content = [
        {"type": "thinking", "thinking": "{}", "signature": "s"},
        {"type": "text", "text": TEXT[case]},
    ]
    reply = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": content}
    stop = {"refusal": "refusal", "truncated": "max_tokens"}.get(case, "end_turn")
    usage = {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 20}
    return Message.model_validate({**reply, "stop_reason": stop, "usage": usage})


def openai_reply(case):
    if case == "empty refusal":
        reply = openai_reply("good")
        reply.choices[0].message.content, reply.choices[0].finish_reason = None, "content_filter"
        return reply
    message = {"role": "assistant", "refusal" if case == "refusal" else "content": TEXT[case]}
    finish = "length" if case == "truncated" else "stop"
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    return ChatCompletion.model_validate(
        {"id": "m", "object": "chat.completion", "created": 0, "model": "m"}
        | {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}
        | {"usage": {**usage, "prompt_tokens_details": {"cached_tokens": 60}}}
    )


def vendor(case, requests):
    app = FastAPI()

    async def answer(request, reply):
        requests.append((request.headers, await request.json()))
        if case == "hang":
            await request.receive()  # Until the client gives up.
            return None
        if isinstance(case, int):
            failure = {"error": {"message": f"trouble with {KEY}"}}
            return JSONResponse(failure, case, {"retry-after": "600"})
        return reply(case).model_dump()

    @app.post("/v1/messages")
    async def messages(request: Request):
        return await answer(request, anthropic_reply)

    @app.post("/chat/completions")
    async def completions(request: Request):
        return await answer(request, openai_reply)

    return app


def assert_acceptable(provider, headers, body):
    if provider == "anthropic":
        assert KEY in headers.get("x-api-key", headers.get("authorization"))
        assert set(body) <= set(MessageCreateParamsNonStreaming.__annotations__)
        assert [message["role"] for message in body["messages"]] == ["user"]
        assert body["system"][0]["cache_control"] == {"type": "ephemeral"}
        schema = body["output_config"]["format"]["schema"]
    else:
        assert headers["authorization"] == f"Bearer {KEY}"
        assert ("openai-organization" in headers) == (provider == "openai")
        assert provider == "openai" or "x-gateway-key" not in headers
        assert ("provider" in body) == (provider == "openrouter")
        assert set(body) <= {*CompletionCreateParamsNonStreaming.__annotations__, "provider"}
        assert not (provider == "openai" and "max_tokens" in body)
        schema = body["response_format"]["json_schema"]["schema"]
    assert (body["model"], "temperature" in body) == ("vendor/m:free", False)
    assert schema["required"] == list(schema["properties"]) and not schema["additionalProperties"]
    assert all(set(field) <= {"type", "enum", "items"} for field in schema["properties"].values())


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_good_fenced_refused_cut_limited_failing_and_hanging_replies(provider, monkeypatch):
    monkeypatch.setenv(PROVIDERS[provider].key_variable or "SUPAFONE_LLM_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: secret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    async def ask(case):
        requests = []
        async with serving(vendor(case, requests)) as url:
            seconds = 0.3 if case == "hang" else 60
            reasoner = Reasoner(f"{provider}:vendor/m:free", base_url=url, seconds=seconds)
            (record,) = await run(reasoner, [caller("Please call me back.")])
        assert len(requests) == 1 or case == "hang"
        for headers, body in requests:
            assert_acceptable(provider, headers, body)
        assert KEY not in record.model_dump_json()
        return record

    good, fenced, *failures = await asyncio.gather(*map(ask, [*TEXT, 429, 500, "hang"]))
    assert good.directive.model_dump() == fenced.directive.model_dump() == packet()
    use = good.model
    assert (use.input_tokens, use.cached_tokens, use.output_tokens) == (100, 60, 20)
    causes = ["refusal", "stopped early", "HTTP 429", "HTTP 500", "no reply within"]
    for record, cause in zip(failures, causes, strict=True):
        assert record.reason == "model_failed" and cause in record.detail


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
async def test_an_empty_refusal_does_not_rest_the_model_for_other_calls(provider, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    breaker = Breaker(failures=1)
    async with serving(vendor("empty refusal", [])) as url:
        reasoner = Reasoner(provider, base_url=url, api_key=KEY, seconds=60, breaker=breaker)
        assert await reasoner.probe() is None
        (record,) = await run(reasoner, [caller("Please call me back.")])
    assert "stopped early" in record.detail and record.model.input_tokens == 100
    assert breaker.allows()


@pytest.mark.parametrize(
    ("llm", "effort"),
    [
        *((name, "low") for name in ("openai", "gemini", "groq", "cerebras", "openai:o4-mini")),
        ("anthropic:claude-haiku-5-5", "low"),
        ("openrouter:anthropic/claude-sonnet-4.6", "low"),
        *((name, None) for name in ("anthropic", "local", "openai:gpt-4.1", "openai:gpt-5-chat")),
    ],
)
async def test_only_a_reasoning_model_is_asked_for_a_low_effort(llm, effort, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    requests = []
    async with serving(vendor("good", requests)) as url:
        await run(Reasoner(llm, base_url=url, api_key=KEY, seconds=60), [caller("Call me back.")])
    ((_, body),) = requests
    assert body.get("reasoning_effort", body.get("output_config", {}).get("effort")) == effort


@pytest.mark.skipif("SUPAFONE_TEST_LLM_URL" not in os.environ, reason="needs a local model server")
async def test_a_real_small_model_is_understood_and_held_to_the_contract():
    reasoner = Reasoner("local", base_url=os.environ["SUPAFONE_TEST_LLM_URL"], seconds=900)
    contract = {"tactical_directive": {"max_chars": 60}, "empathy_directive": False}
    replies = []
    async with supercharge(audit=None, llm=reasoner, directive_contract=contract) as brain:
        brain.watch(lambda call, event, step: replies.append(event))
        await brain.observe({"call_id": "c1", **caller("I'm worried. Can someone call me at 5?")})
        await brain.settle("c1")
        records = await brain.records("c1")
    (reply,) = (event for event in replies if event.type == "model_reply")
    assert reply.error is None and reply.belief.intent and reply.model.output_tokens > 0
    for directive in filter(None, (record.directive for record in records)):
        assert len(directive.tactical_directive) <= 60 and not directive.empathy_directive
