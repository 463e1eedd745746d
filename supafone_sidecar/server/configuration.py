"""What a server's files say: each tenant's setup and profiles. Edits are taken up as it runs."""

import asyncio
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from supafone_sidecar.config.loading import load_settings, noting_files, version_of
from supafone_sidecar.core.reflex import Reflex
from supafone_sidecar.live.calls.setups import changed
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.setup import Setup
from supafone_sidecar.server.tenants_file import (
    ProfileSettings,
    ProfilesFile,
    TenantSettings,
    TenantsFile,
)

logger = logging.getLogger(__name__)

_FIXED = (
    "token",
    "token_env",
    "viewer_token",
    "viewer_token_env",
    "events_per_second",
    "max_calls",
)


@dataclass(frozen=True, slots=True)
class Configured:
    """One tenant's part."""

    setup: Setup
    profiles: dict[str, Setup]
    alert_urls: dict[str, str]
    """By profile. Often a secret, so it is no part of a stored setup."""
    settings: TenantSettings | None
    """`None` for the tenant that the flags describe."""


class Configuration:
    def __init__(
        self,
        from_flags: Callable[[], Setup],
        default_tenant: str | None,
        tenants_file: Path | None = None,
        profiles_file: Path | None = None,
        reflexes: Sequence[type[Reflex]] = (),
    ) -> None:
        if profiles_file and default_tenant is None:
            raise ConfigError("--profiles is for SUPAFONE_TOKEN; give a tenant its own `profiles`")
        self._from_flags, self._default, self._reflexes = from_flags, default_tenant, reflexes
        self._tenants_file, self._profiles_file = tenants_file, profiles_file
        self.poll_seconds = 1.0
        self.on_change: list[Callable[[], None]] = []
        self.refusal: str | None = None
        """Why the latest edit was refused."""
        with noting_files() as self._good:
            self.tenants = self._load()
        self._tried = self._seen = self._good

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(self.poll_seconds)
            if tenants := await asyncio.to_thread(self._edited):
                self.tenants = tenants
                for callback in self.on_change:
                    callback()
                logger.warning("the edited configuration is in force for new calls")

    def _edited(self) -> dict[str, Configured] | None:
        before, self._seen = self._seen, {path: version_of(path) for path in self._tried}
        # A file that has changed since the last look may be only half written.
        if self._seen == self._tried or self._seen != before:
            return None
        try:
            with noting_files() as read:
                self._refuse_emptied()
                tenants = self._load()
            self._refuse_what_needs_a_restart(tenants)
        except Exception as error:
            self._tried, self.refusal = self._seen | read, str(error)
            logger.error("an edit was refused, and the last good configuration stands: %s", error)
            return None
        self._tried, self._good, self.refusal = read, read, None
        return tenants

    def _refuse_emptied(self) -> None:
        """An empty contract is valid, but a failed save should not lift every rule."""
        for path, was in self._good.items():
            now = version_of(path)
            if now and not path.is_file():
                raise ConfigError(f"{path}: only a regular file can be read again")
            if now and was and was.size and not now.size:
                raise ConfigError(f"{path}: it is empty now; write {{}} if that is meant")

    def _refuse_what_needs_a_restart(self, tenants: Mapping[str, Configured]) -> None:
        def fixed(each: Mapping[str, Configured]) -> dict[str, list[object]]:
            return {
                n: [getattr(it.settings, key, None) for key in _FIXED] for n, it in each.items()
            }

        if fixed(tenants) != fixed(self.tenants):
            raise ConfigError("the list of tenants, their tokens and their limits need a restart")

    def _load(self) -> dict[str, Configured]:
        server, tenants = self._from_flags(), {}
        if self._default is not None:
            file = self._profiles_file
            profiles = load_settings(ProfilesFile, file).profiles if file else {}
            folder = file.parent if file else Path()
            tenants[self._default] = self._tenant(self._default, server, None, profiles, folder)
        file = self._tenants_file
        for name, settings in load_settings(TenantsFile, file).tenants.items() if file else ():
            assert file is not None
            try:
                if name in tenants:
                    raise ConfigError(f"there is a tenant named {name} already")
                tenants[name] = self._tenant(name, server, settings, settings.profiles, file.parent)
            except ConfigError as error:
                raise ConfigError(f"{file}: tenant {name}: {error}") from None
        if (taught := server.contract.corrections) and taught.tenant not in tenants:
            raise ConfigError(
                f"the corrections are those of tenant {taught.tenant!r}, not served here"
            )
        return tenants

    def _tenant(
        self,
        name: str,
        server: Setup,
        settings: TenantSettings | None,
        profiles: Mapping[str, ProfileSettings],
        folder: Path,
    ) -> Configured:
        setup = settings.setup(server, folder, self._reflexes) if settings else server
        setup, setups = _with_own_corrections(setup, name, server), {}
        for profile, given in profiles.items():
            try:
                own = _with_own_corrections(
                    given.setup(setup, folder, self._reflexes), name, server
                )
                if given.alert_url and not os.environ.get("SUPAFONE_ALERT_SECRET", "").strip():
                    raise ConfigError(
                        "alert_url: set SUPAFONE_ALERT_SECRET, which signs each alert"
                    )
            except ConfigError as error:
                raise ConfigError(f"profile {profile}: {error}") from None
            setups[profile] = changed(own, profile=profile)
        urls = {profile: it.alert_url for profile, it in profiles.items() if it.alert_url}
        return Configured(setup, setups, urls, settings)


def _with_own_corrections(setup: Setup, tenant: str, server: Setup) -> Setup:
    """Corrections hold one tenant's words and judgment, so no other inherits them."""
    taught = setup.contract.corrections
    if taught is None or taught.tenant == tenant:
        return setup
    if taught != server.contract.corrections:
        raise ConfigError(f"its corrections are those of tenant {taught.tenant!r}")
    return changed(setup, contract=setup.contract.with_corrections(None))
