"""A Retell agent's prompt. No event holds it, so it is read from Retell's API."""

from collections.abc import Iterator
from typing import Any

from supafone_adapters.wire.addresses import api_url
from supafone_adapters.wire.control import Endpoint, fetch
from supafone_adapters.wire.fields import at, maybe_name, maybe_number
from supafone_sidecar.live.adapter import Account
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS

API = "https://api.retellai.com"
_ENGINES = {"llm_id": "/get-retell-llm/{}", "conversation_flow_id": "/get-conversation-flow/{}"}
_PROMPTS = frozenset({"general_prompt", "begin_message", "state_prompt", "global_prompt", "text"})


async def prompt_of(account: Account, call_id: str) -> str | None:
    """None unless all that the agent reads is seen: a part would make the rest look made up."""

    async def get(path: str, named: Any, id_field: str, version_field: str = "version") -> Any:
        if (name := maybe_name(named, id_field)) is None:
            return None
        version = maybe_number(named, version_field)
        query = "" if version is None else f"?version={version:.0f}"
        headers = {"Authorization": f"Bearer {account.api_key}"}
        return await fetch(Endpoint("GET", api_url(account, API, path + query, name), headers))

    call = await get("/v2/get-call/{}", {"call_id": call_id}, "call_id")
    agent = await get("/get-agent/{}", call, "agent_id", "agent_version")
    for id_field, path in _ENGINES.items():
        if engine := await get(path, at(agent, "response_engine"), id_field):
            found = list(_fields(engine))
            if any(key == "knowledge_base_ids" and value for key, value in found):
                return None
            texts = [value for key, value in found if key in _PROMPTS and isinstance(value, str)]
            defaults = at(engine, "default_dynamic_variables") or {}
            texts += [f"{name}: {value}" for name, value in defaults.items()]
            prompt = "\n".join(texts)
            return prompt if 0 < len(prompt) <= 10 * MAX_TEXT_CHARS else None
    return None


def _fields(value: Any) -> Iterator[tuple[str, Any]]:
    """At any depth, since each state, node and component has a prompt of its own."""
    for item in value if isinstance(value, list) else ():
        yield from _fields(item)
    for key, item in value.items() if isinstance(value, dict) else ():
        yield key, item
        yield from _fields(item)
