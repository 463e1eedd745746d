"""The files given to `serve --tenants` and `serve --profiles`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, SecretStr, model_validator

from supafone_sidecar.config.loading import with_corrections_read
from supafone_sidecar.core.reflex import Reflex
from supafone_sidecar.live.calls.setups import with_reasoner
from supafone_sidecar.live.supercharge import make_setup
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.settings import Settings
from supafone_sidecar.schema.setup import Mode, Setup

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]


class _SetupSettings(Settings):
    contract: dict[str, Any] | str | None = None
    scenario: dict[str, Any] | str | None = None
    mode: Mode | None = None

    def setup(self, server: Setup, folder: Path, reflexes: Sequence[type[Reflex]]) -> Setup:
        """Paths are relative to `folder`, that of the file that this is in."""
        contract = folder / self.contract if isinstance(self.contract, str) else self.contract
        contract = with_corrections_read(contract, folder)
        scenario: Any = self.scenario
        if isinstance(scenario, str) and not re.fullmatch(r"\w+", scenario):
            scenario = folder / scenario
        setup = make_setup(
            server.scenario if scenario is None else scenario,
            server.contract if contract is None else contract,
            self.mode or server.mode,
            reflexes=reflexes,
        )
        return with_reasoner(setup, server.has_reasoner)


class ProfileSettings(_SetupSettings):
    """What it leaves out comes from its tenant."""

    alert_url: Annotated[str, Field(pattern=r"^https?://[^\s/?#]+\S*$")] | None = None


class ProfilesFile(Settings):
    profiles: dict[Name, ProfileSettings]


class TenantSettings(_SetupSettings):
    """What it leaves out comes from the server's flags."""

    token: SecretStr | None = None
    token_env: str | None = None
    viewer_token: SecretStr | None = None
    viewer_token_env: str | None = None
    profiles: dict[Name, ProfileSettings] = Field(default_factory=dict)
    events_per_second: Annotated[float, Field(gt=0)] | None = None
    max_calls: Annotated[int, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _has_one_token(self) -> Self:
        if (self.token is None) == (self.token_env is None):
            raise ValueError("give either token or token_env")
        return self

    def tokens(self) -> tuple[str, str | None]:
        operator = _secret(self.token, self.token_env)
        if not operator:
            raise ConfigError("its token is empty")
        return operator, _secret(self.viewer_token, self.viewer_token_env)


class TenantsFile(Settings):
    tenants: dict[Name, TenantSettings] = Field(min_length=1)


def _secret(given: SecretStr | None, variable: str | None) -> str | None:
    if variable is None:
        return given.get_secret_value().strip() if given else None
    if not os.environ.get(variable, "").strip():
        raise ConfigError(f"the variable {variable} is not set")
    return os.environ[variable].strip()
