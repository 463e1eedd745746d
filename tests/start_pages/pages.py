"""The programs on the pages for newcomers. `.ci/start-pages` installs what each one needs."""

import re
from pathlib import Path

import httpx2

from tests.support.serving import TOKEN
from tests.support.waiting import until

DOCS = Path(__file__).parents[2] / "docs"
KEYS = "DEEPGRAM_API_KEY", "OPENAI_API_KEY", "CARTESIA_API_KEY", "CARTESIA_VOICE_ID"
DELIVERY = {"shadow": "shadow", "apply": "acknowledged"}


def program(name, number=0):
    return re.findall(r"```python\n(.*?)```", (DOCS / f"start-{name}.md").read_text(), re.S)[number]


def load(name, monkeypatch, url, mode):
    """The program's names. Nothing is run."""
    for key in KEYS:
        monkeypatch.setenv(key, "unused")
    for key, value in (("SUPAFONE_TOKEN", TOKEN), ("SIDECAR_URL", url), ("SIDECAR_MODE", mode)):
        monkeypatch.setenv(key, value)
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    names = {"__name__": name}
    exec(program(name), names)
    return names


async def deliveries(url, finding):
    """What became of the finding's steers, in the one ended call with the page's metadata."""
    headers = {"Authorization": f"Bearer {TOKEN}"}
    async with httpx2.AsyncClient(base_url=url, headers=headers, trust_env=False) as http:

        async def calls():
            return (await http.get("/v1/calls", timeout=60)).json()["items"]

        async def has_ended():
            return any(call["ended"] for call in await calls())

        await until(has_ended)
        (call,) = await calls()
        assert call["metadata"] == {"prompt_version": "1"}
        records = (await http.get(f"/v1/calls/{call['call_id']}/records", timeout=60)).json()
    return [each["delivery"] for each in records["items"] if each["findings"] == [finding]]
