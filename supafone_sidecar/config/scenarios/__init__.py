"""The bundled scenarios, and loading a user's own."""

from collections.abc import Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from supafone_sidecar.config.loading import load_settings
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.scenario import Scenario
from supafone_sidecar.schema.settings import unknown

ScenarioSource = Scenario | Mapping[str, Any] | str | PathLike[str] | None

BUNDLED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}


@cache
def bundled_scenario(name: str) -> Scenario:
    if name not in BUNDLED:
        raise ConfigError(unknown("scenario", name, BUNDLED))
    return load_settings(Scenario, BUNDLED[name])


def load_scenario(source: ScenarioSource) -> Scenario:
    """A bundled scenario's name, a file, a mapping or a `Scenario`."""
    if source is None:
        return bundled_scenario("generic")
    if isinstance(source, str) and not Path(source).suffix and not Path(source).is_file():
        return bundled_scenario(source)
    return load_settings(Scenario, source)
