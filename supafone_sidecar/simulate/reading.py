"""Script and tool files, read as their author meant them, with errors that name the line."""

import re
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.settings import read_settings, snake_case
from supafone_sidecar.schema.text_files import read_text

_M = TypeVar("_M", bound=BaseModel)
_TAG = "tag:yaml.org,2002:"
_AS_IN_JSON = re.compile(r"(?i:true|false)|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?")
_GUESSED = {_TAG + name for name in ("bool", "int", "float", "timestamp", "value")}
_LINE_START = re.compile(r"^[ \xa0-]*(?:\w+:\xa0*)?", re.M)
_CUT_AT_A_NUMBER = re.compile(r" +#\d")


class _Loader(yaml.SafeLoader):
    """YAML 1.1 reads 15:30 as 930, 01234 as 668 and No as false. Here they stay as typed."""

    def __init__(self, text: str) -> None:
        # Text copied from a web page has no-break spaces where YAML needs plain ones.
        self._text = _LINE_START.sub(lambda found: found.group().replace("\xa0", " "), text)
        super().__init__(self._text)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]
        return _TAG + "str" if tag in _GUESSED and not _AS_IN_JSON.fullmatch(value) else tag

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        node = super().compose_scalar_node(anchor)
        if node.style is None and _CUT_AT_A_NUMBER.match(self._text, node.end_mark.index):
            _refuse(node, "a # begins a comment here, so put the text in quotes")
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen: set[Hashable] = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            if key.value in seen:
                _refuse(key, f"{key.value} is given twice")
            seen.add(key.value)
            between = self._text[key.end_mark.index : value.end_mark.index]
            if node.flow_style and value.value == "" and ":" not in between:
                _refuse(key, "a comma ends a value inside {}, so put the text in quotes")
        return node


def _refuse(node: yaml.Node, problem: str) -> NoReturn:
    raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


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
    try:
        loader = _Loader(read_text(path))
        root = loader.get_single_node()
        return (loader.construct_document(root) if root else None), root
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise ConfigError(f"{path}: {line}{cause}") from None
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise ConfigError(f"{path}: {' '.join(str(error).split())}") from None


def _line_of(node: yaml.Node, place: Sequence[int | str]) -> int:
    for part in place:
        if isinstance(node, yaml.MappingNode):
            node = next((item for key, item in node.value if snake_case(key.value) == part), node)
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part] if part < len(node.value) else node
    return int(node.start_mark.line) + 1
