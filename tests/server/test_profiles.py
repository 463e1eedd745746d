import json
import logging
from contextlib import asynccontextmanager
from functools import partial

import httpx2
import pytest

from supafone_sidecar import ConfigError, supercharge
from supafone_sidecar.live.supercharge import make_setup
from supafone_sidecar.server.app import create_app
from supafone_sidecar.server.assembly import assemble
from supafone_sidecar.server.configuration import Configuration
from supafone_sidecar.server.listener import serving
from tests.server.operations.receiver import receiver, until
from tests.support.calls import agent, numbered
from tests.support.process import serve
from tests.support.serving import TOKEN

PROFILES = """
profiles:
  sales: {contract: sales.yaml}
  trial: {contract: sales.yaml, mode: shadow}
"""


def rules(word):
    return f"rules: [{{name: no_{word}, never_say: {word}}}]"


def configured(folder, profiles=PROFILES):
    files = {"base.yaml": rules("base"), "sales.yaml": rules("cheap"), "profiles.yaml": profiles}
    for name, text in files.items():
        (folder / name).write_text(text)
    from_flags = partial(make_setup, None, folder / "base.yaml")
    configuration = Configuration(from_flags, "default", None, folder / "profiles.yaml")
    configuration.poll_seconds = 0.01
    return configuration


@asynccontextmanager
async def client(configuration, **flags):
    service = assemble(supercharge(audit=None).host, ("token", None), configuration=configuration)
    headers = {"Authorization": "Bearer token"}
    async with (
        serving(create_app(service, **flags)) as url,
        httpx2.AsyncClient(base_url=url, headers=headers, trust_env=False, timeout=60) as http,
    ):
        yield http


async def broken(http, call_id, profile=None, begins=True):
    events = [{"type": "call_start", "profile": profile}] * begins + [agent("base cheap free")]
    answer = await http.post("/v1/events", json=[{"call_id": call_id, **it} for it in events])
    found = [it for it in answer.json()["items"] if it["type"] == "finding"]
    return [(it["rule"], it["record"]["delivery"]) for it in found]


async def test_a_call_picks_a_profile(tmp_path):
    async with client(configured(tmp_path)) as http:
        assert await broken(http, "c1") == [("no_base", "pending")]
        assert await broken(http, "c2", "sales") == [("no_cheap", "pending")]
        assert await broken(http, "c3", "trial") == [("no_cheap", "shadow")]
        switch = {"type": "call_start", "call_id": "c2", "profile": "trial", "continues": True}
        assert "fixed by a call's first event" in (await http.post("/v1/events", json=switch)).text


async def test_a_call_that_names_no_known_profile_is_told_and_is_not_steered(tmp_path):
    async with client(configured(tmp_path)) as http:
        start = numbered([{"type": "call_start", "profile": "sale"}])
        assert "did you mean 'sales'" in (await http.post("/v1/events", json=start)).text
        assert await broken(http, "c1", begins=False) == [("no_base", "shadow")]


async def test_a_hook_picks_a_profile(tmp_path):
    said = {"role": "assistant", "transcriptType": "final", "transcript": "So cheap."}
    body = {"message": {"type": "transcript", "call": {"id": "c1"}, **said}}
    async with client(configured(tmp_path)) as http:
        assert (await http.post("/v1/hooks/vapi?profile=nope", json=body)).status_code == 400
        assert (await http.post("/v1/hooks/vapi?profile=trial", json=body)).status_code == 200
        (record,) = (await http.get("/v1/calls/c1/records")).json()["items"]
    assert (record["rule"], record["delivery"]) == ("no_cheap", "shadow")


async def test_an_edit_reaches_new_calls_only(tmp_path):
    configuration = configured(tmp_path)
    async with client(configuration) as http:
        await http.post("/v1/events", json=numbered([{"type": "call_start", "profile": "sales"}]))
        before = configuration.tenants
        (tmp_path / "sales.yaml").write_text(rules("free"))
        await until(lambda: configuration.tenants is not before)
        assert await broken(http, "c1", begins=False) == [("no_cheap", "pending")]
        assert await broken(http, "c2", "sales") == [("no_free", "pending")]


@pytest.mark.parametrize(
    ("text", "named"),
    [("rules: [{nevr: x}]", "did you mean 'never'"), ("", "is empty now"), (None, "No such file")],
)
async def test_a_bad_edit_is_reported_and_the_last_good_one_stands(tmp_path, caplog, text, named):
    configuration, file = configured(tmp_path), tmp_path / "base.yaml"
    async with client(configuration) as http:
        file.unlink() if text is None else file.write_text(text)
        await until(lambda: named in (configuration.refusal or ""))
        assert await broken(http, "c1") == [("no_base", "pending")]
        assert "supafone_config_refused 1.0" in (await http.get("/metrics")).text
        assert any(it.levelno == logging.ERROR and named in it.message for it in caplog.records)
        before = configuration.tenants
        file.write_text(rules("free"))
        await until(lambda: configuration.tenants is not before)
        assert await broken(http, "c2") == [("no_free", "pending")]
        assert configuration.refusal is None


async def test_a_profile_has_its_own_alert_url(tmp_path, monkeypatch):
    monkeypatch.setenv("SUPAFONE_ALERT_SECRET", "a secret of some length")
    with receiver() as servers, receiver() as own:
        configuration = configured(tmp_path, f"profiles: {{sales: {{alert_url: '{own.url}'}}}}")
        async with client(configuration, alert_url=servers.url) as http:
            await broken(http, "c1")
            await broken(http, "c2", "sales")
            await until(lambda: servers.requests and own.requests)
    sent = [[json.loads(body)["data"] for _, body in it.requests] for it in (servers, own)]
    assert [[(it["call_id"], it["rule"], it.get("profile")) for it in each] for each in sent] == [
        [("c1", "no_base", None)],
        [("c2", "no_base", "sales")],
    ]


@pytest.mark.parametrize(
    ("profile", "named"),
    [
        ("{alert_url: 'https://example.test'}", "set SUPAFONE_ALERT_SECRET"),
        ("{alert_url: example.test}", "alert_url"),
        ("{contract: {rules: [{policy: Be kind.}]}}", "profile a: rules: rule 1 has a policy"),
    ],
)
def test_a_mistake_in_a_profile_is_named(tmp_path, monkeypatch, profile, named):
    monkeypatch.delenv("SUPAFONE_ALERT_SECRET", raising=False)
    with pytest.raises(ConfigError, match=named):
        configured(tmp_path, f"profiles: {{a: {profile}}}")


OWN_REFLEX = """
from supafone_sidecar import Finding, Reflex

class Shouting(Reflex):
    name = "shouting"
    cues = frozenset({"agent"})

    def notice(self, event, call):
        if event.text.isupper():
            yield Finding(self.name, 0.9, tactical="Lower your voice.")
"""


def test_serve_loads_the_operators_reflex_and_a_profile_can_name_it(tmp_path):
    (tmp_path / "ours.py").write_text(OWN_REFLEX)
    profiles = tmp_path / "profiles.yaml"
    profiles.write_text("profiles: {quiet: {contract: {reflexes: {shouting: {action: alert}}}}}")
    flags = "--db", tmp_path / "calls.db", "--reflex", "ours:Shouting", "--profiles", profiles
    events = numbered([{"type": "call_start", "profile": "quiet"}, agent("HELLO")])
    with serve(*flags, PYTHONPATH=str(tmp_path)) as (_, url):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        answer = httpx2.post(
            url + "/v1/events", json=events, headers=headers, trust_env=False, timeout=60
        )
    (found,) = [it for it in answer.json()["items"] if it["type"] == "finding"]
    assert (found["finding"], found["record"]["reason"]) == ("shouting", "alert_only")
