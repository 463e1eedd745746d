"""Script and tool files, read as their author meant them, with errors that name the line."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from supafone_sidecar.config.loading import naming_the_file, read_settings
from supafone_sidecar.config.text_files import read_text
from supafone_sidecar.config.yaml_text import line_of, parse_yaml
from supafone_sidecar.schema.errors import ConfigError

_M = TypeVar("_M", bound=BaseModel)


def read_file(path: Path, model: type[_M], list_key: str) -> _M:
    """A file that is a bare list is the value of `list_key`."""
    given, root = _parse(path)
    is_bare = isinstance(given, list)
    if not (is_bare or isinstance(given, dict)):
        raise ConfigError(f"{path}: should hold a list of {list_key}")
    try:
        return model.model_validate({list_key: given} if is_bare else given)
    except ValidationError as error:
        # The first alone: one bad script also makes the list of scripts "too short".
        problem = error.errors(include_input=False, include_url=False)[0]
        line = f"line {line_of(root, problem['loc'][is_bare:])}" if root else ""
        cause = problem["msg"].removeprefix("Value error, ")
        parts = (str(path), line, ".".join(map(str, problem["loc"])), cause)
        raise ConfigError(": ".join(filter(None, parts))) from None


def _parse(path: Path) -> tuple[Any, yaml.Node | None]:
    if path.suffix.lower() in (".json", ".toml"):
        return read_settings(path), None
    with naming_the_file(path):
        return parse_yaml(read_text(path), reads_switches=False)
