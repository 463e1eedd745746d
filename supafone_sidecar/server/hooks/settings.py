"""Each tenant's secrets for each vendor, which come from the environment alone."""

import os
import re
from collections.abc import Sequence

from supafone_sidecar.audit.store import DEFAULT_TENANT
from supafone_sidecar.live.adapter import Account, Adapter, find_adapter
from supafone_sidecar.schema.errors import ConfigError

_HOST = re.compile(r"(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?|\[[0-9a-f:]+\](:\d{1,5})?", re.I)

_FORWARD_VARIABLE = re.compile(r"SUPAFONE_\w+_FORWARD_URL")
_WEB_URL = re.compile(r"https?://[\w.-]+(:\d{1,5})?([/?]\S*)?$", re.I)


def variable(runtime: str, what: str, tenant: str) -> str:
    """`SUPAFONE_VAPI_SECRET`, and for the tenant acme `SUPAFONE_VAPI_SECRET_ACME`."""
    parts = ["SUPAFONE", runtime, what, *([] if tenant == DEFAULT_TENANT else [tenant])]
    return re.sub(r"[^A-Z0-9]", "_", "_".join(parts).upper())


class HookSettings:
    def __init__(self, control_hosts: Sequence[str], vendor_urls: Sequence[str]) -> None:
        for host in control_hosts:
            if not _HOST.fullmatch(host):
                raise ConfigError(f"--control-host: {host!r} should be HOST, HOST:PORT or *.DOMAIN")
        self._control_hosts = tuple(control_hosts)
        self._base_urls: dict[str, str] = {}
        for given in vendor_urls:
            runtime, _, url = given.partition("=")
            if not url:
                raise ConfigError("--vendor-url: should be RUNTIME=URL")
            self._base_urls[find_adapter(runtime).name] = url
            Account(base_url=url)  # Refuses a bad address now, and not in the middle of a call.
        for name, url in os.environ.items():
            if _FORWARD_VARIABLE.match(name) and url.strip() and not _WEB_URL.match(url.strip()):
                raise ConfigError(f"{name}: should be an address that begins with https://")

    def forward_url(self, adapter: Adapter, tenant: str) -> str | None:
        return _setting(adapter.name, "FORWARD_URL", tenant)

    def account(self, adapter: Adapter, tenant: str) -> Account:
        key = _setting(adapter.name, "API_KEY", tenant)
        return Account(key, self._base_urls.get(adapter.name), self._control_hosts)

    def secret(self, adapter: Adapter, tenant: str) -> str | None:
        key = _setting(adapter.name, "API_KEY", tenant) if adapter.signs_with_api_key else None
        return _setting(adapter.name, "SECRET", tenant) or key


def check_tenants(names: Sequence[str]) -> None:
    """Two tenants whose variables are spelled alike would share their secrets."""
    seen: dict[str, str] = {}
    for name in names:
        other = seen.setdefault(variable("vapi", "SECRET", name), name)
        if other != name:
            raise ConfigError(f"the tenants {other!r} and {name!r} differ only in case or signs")


def _setting(runtime: str, what: str, tenant: str) -> str | None:
    return os.environ.get(variable(runtime, what, tenant), "").strip() or None
