"""Script and tool files, read as their author meant them, with errors that name the line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from supafone_sidecar.config.loading import naming_the_file, read_settings
from supafone_sidecar.config.text_files import read_text
from supafone_sidecar.config.yaml_text import parse_yaml
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.settings import snake_case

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
        line = f"line {_line_of(root, problem['loc'][is_bare:])}" if root else ""
        cause = problem["msg"].removeprefix("Value error, ")
        parts = (str(path), line, ".".join(map(str, problem["loc"])), cause)
        raise ConfigError(": ".join(filter(None, parts))) from None


def _parse(path: Path) -> tuple[Any, yaml.Node | None]:
    if path.suffix.lower() in (".json", ".toml"):
        return read_settings(path), None
    with naming_the_file(path):
        return parse_yaml(read_text(path), reads_switches=False)


def _line_of(node: yaml.Node, place: Sequence[int | str]) -> int:
    for part in place:
        if isinstance(node, yaml.MappingNode):
            node = next((item for key, item in node.value if snake_case(key.value) == part), node)
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part] if part < len(node.value) else node
    return int(node.start_mark.line) + 1
