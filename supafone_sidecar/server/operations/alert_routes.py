"""Sends each call's alerts to its profile's URL, or else to the server's."""

import logging
from collections import Counter

from supafone_sidecar.core.decisions import Step
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.events import Event
from supafone_sidecar.server.operations.alerts import AlertWebhook
from supafone_sidecar.server.service import Service

logger = logging.getLogger(__name__)


class AlertRoutes:
    def __init__(self, service: Service, url: str | None, secret: str, with_text: bool) -> None:
        self._service, self._url, self._secret, self._with_text = service, url, secret, with_text
        self._webhooks: dict[str, AlertWebhook] = {}
        self._urls: dict[tuple[str, str | None], str | None] = {}
        """By tenant and profile. A profile that is deleted stays, for its live calls."""
        self._open()

    def __bool__(self) -> bool:
        return bool(self._webhooks)

    def __call__(self, call: LiveCall, event: Event, step: Step) -> None:
        if url := self._urls.get((call.log.tenant, call.log.setup.profile)) or self._url:
            self._webhooks[url](call, event, step)

    def refresh(self) -> None:
        """Take up the profiles' URLs, and the alerts that a stopped process left for them."""
        try:
            self._open()
        except ConfigError as error:
            logger.error("a profile's alert_url cannot be used: %s", error)
        for name, tenant in self._service.tenants.items():
            own = (url for (owner, _), url in self._urls.items() if owner == name)
            for url in filter(None, {self._url, *own}):
                self._webhooks[url].recover(tenant.brain.host.writer, name)

    def results(self, tenant: str) -> dict[str, int]:
        total: Counter[str] = Counter()
        for webhook in self._webhooks.values():
            total.update(webhook.results(tenant))
        return dict(total)

    def close(self) -> None:
        for webhook in self._webhooks.values():
            webhook.close()

    def _open(self) -> None:
        configuration = self._service.configuration
        urls: dict[tuple[str, str | None], str | None] = {
            (name, profile): tenant.alert_urls.get(profile)
            for name, tenant in (configuration.tenants.items() if configuration else ())
            for profile in tenant.profiles
        }
        for url in filter(None, {self._url, *urls.values()} - self._webhooks.keys()):
            self._webhooks[url] = AlertWebhook(url, self._secret, with_text=self._with_text)
        self._urls |= urls
