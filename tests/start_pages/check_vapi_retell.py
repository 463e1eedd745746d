import asyncio
import functools

import httpx2
import orjson
import retell
import vapi
from retell.lib.webhook_auth import symmetric

from supafone_adapters.conformance.loopback import vendor_api
from tests.adapters.wire import hosted
from tests.start_pages.pages import deliveries, program
from tests.support.process import serve

SECRETS = {"SUPAFONE_VAPI_SECRET": "vapi-secret", "SUPAFONE_RETELL_API_KEY": "retell-key"}
ASKS, METADATA = "Let me speak to a real person.", {"prompt_version": "1"}


async def settings_from(number, api, url, monkeypatch):
    """Runs the page's script, and gives what it sent to the vendor."""
    ids = dict.fromkeys(["VAPI_PRIVATE_KEY", "VAPI_ASSISTANT_ID", "RETELL_AGENT_ID"], "a1")
    for key, value in {**SECRETS, **ids, "SIDECAR_URL": url}.items():
        monkeypatch.setenv(key, value)
    for sdk, name in ((vapi, "Vapi"), (retell, "Retell")):
        monkeypatch.setattr(sdk, name, functools.partial(getattr(sdk, name), base_url=api.url))
    await asyncio.to_thread(exec, program("vapi-retell", number), {})
    (request,) = api.requests
    return request.body


async def post(url, body, headers):
    async with httpx2.AsyncClient(trust_env=False, timeout=60) as http:
        (await http.post(url, content=body, headers=headers)).raise_for_status()


async def test_vapi_is_pointed_at_a_server_that_takes_its_calls(monkeypatch, tmp_path):
    async with vendor_api(lambda body: None) as api:
        with serve("--db", tmp_path / "calls.db", "--mode", "shadow", **SECRETS) as (_, url):
            settings = await settings_from(0, api, url, monkeypatch)
            assert settings["monitorPlan"] == {"controlEnabled": True}
            report = hosted.vapi_report([{"role": "user", "message": ASKS}])
            report["message"]["assistant"] = {"metadata": METADATA}
            assert report["message"]["type"] in settings["serverMessages"]
            server = settings["server"]
            await post(server["url"], orjson.dumps(report), server["headers"])
            assert await deliveries(url, "human_requested") == ["shadow"]


async def test_retell_is_pointed_at_a_server_that_takes_its_calls(monkeypatch, tmp_path):
    async with vendor_api(lambda body: None) as api:
        flags = "--db", tmp_path / "calls.db", "--mode", "shadow", "--vendor-url"
        with serve(*flags, f"retell={api.url}", **SECRETS) as (_, url):
            settings = await settings_from(1, api, url, monkeypatch)
            ended = hosted.retell([hosted.retell_said("user", ASKS)], "call_ended")
            ended["call"]["metadata"] = METADATA
            assert ended["event"] in settings["webhook_events"]
            body = orjson.dumps(ended).decode()
            signed = {"x-retell-signature": symmetric["sign"](body, "retell-key")}
            await post(settings["webhook_url"], body, signed)
            assert await deliveries(url, "human_requested") == ["shadow"]
