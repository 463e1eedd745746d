import httpx2
import pytest

from supafone_sidecar import ConfigError, supercharge
from supafone_sidecar.server.app import create_app
from supafone_sidecar.server.assembly import assemble
from supafone_sidecar.server.listener import serving
from supafone_sidecar.server.rate_limit import RateLimit, RateLimitedError
from tests.support.calls import caller, failed_booking, numbered

TENANTS = """
tenants:
  clinic: {token_env: CLINIC_TOKEN, contract: strict.yaml}
  garage: {token: garage-token, events_per_second: 0.001}
"""


def service_of(tmp_path, text):
    (tmp_path / "strict.yaml").write_text("operator_guardrails: [Quote no fees.]")
    (tmp_path / "tenants.yaml").write_text(text)
    return assemble(supercharge(audit=None).host, None, tmp_path / "tenants.yaml")


async def test_each_tenant_has_its_own_calls_contract_and_rate(tmp_path, monkeypatch):
    monkeypatch.setenv("CLINIC_TOKEN", "clinic-token")
    clinic, garage = ({"Authorization": f"Bearer {name}-token"} for name in ("clinic", "garage"))
    async with (
        serving(create_app(service_of(tmp_path, TENANTS))) as url,
        httpx2.AsyncClient(base_url=url, trust_env=False, timeout=60) as http,
    ):
        steered = await http.post("/v1/events", json=numbered(failed_booking()), headers=clinic)
        assert "Quote no fees." in steered.json()["items"][0]["directive"]["guardrails"]
        assert (await http.get("/v1/calls/c1/events", headers=garage)).status_code == 404
        own = numbered([caller("My brakes squeak.")])
        for status in (200, 429):
            assert (await http.post("/v1/events", json=own, headers=garage)).status_code == status
        (stored,) = (await http.get("/v1/calls/c1/events", headers=garage)).json()["items"]
        assert own[0].items() <= stored.items()
        for path in ("/v1/calls", "/v1/calls/c1/records", "/v1/calls/c1/report", "/metrics"):
            assert "book_appointment" not in (await http.get(path, headers=garage)).text
        assert "brakes" not in (await http.get("/v1/calls/c1/events", headers=clinic)).text


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (TENANTS, "tenant clinic: the variable CLINIC_TOKEN is not set"),
        ("tenants: {a: {token: same}, b: {token: same}}", "tenant b: another tenant has the same"),
        ("tenants: {a: {tokn: x}}", "did you mean 'token'"),
        ("tenants: {a: {}}", "give either token or token_env"),
        ("tenants: {a/b: {token: x}}", "a/b"),
        ("tenants: {a: {token: x, contract: gone.yaml}}", "gone.yaml"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, named):
    with pytest.raises(ConfigError, match=named):
        service_of(tmp_path, text)


def test_the_rate_allows_a_burst_and_refills():
    clock = [0.0]
    rate = RateLimit(5, lambda: clock[0])
    for seconds, allowed in ((0, 10), (1, 5), (100, 10)):
        clock[0] += seconds
        for _ in range(allowed):
            rate.take()
        with pytest.raises(RateLimitedError):
            rate.take()
