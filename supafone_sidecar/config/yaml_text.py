"""YAML read as its author meant it. What would silently lose text is refused, with its line."""

import re
from collections.abc import Hashable, Iterable
from typing import Any, NoReturn

import yaml

from supafone_sidecar.schema.settings import snake_case

_TAG = "tag:yaml.org,2002:"
_PLAIN = re.compile(r"(?i:true|false)|-?(?:(?:0|[1-9]\d*)(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?")
_GUESSED = {_TAG + name for name in ("bool", "int", "float", "timestamp", "value")}
_LINE_START = re.compile(r"^[ \xa0-]*(?:\w+:\xa0*)?", re.M)
_CUT_AT_A_NUMBER = re.compile(r" +#\d")


def parse_yaml(text: str, *, reads_switches: bool) -> tuple[Any, yaml.Node | None]:
    """The value, and its nodes, which know their lines. Raises `yaml.YAMLError`.

    `reads_switches` takes yes, no, on and off for true and false. In dialogue they are words.
    """
    loader = _Loader(text, reads_switches)
    root = loader.get_single_node()
    return (loader.construct_document(root) if root else None), root


def located(error: yaml.MarkedYAMLError) -> tuple[int, str]:
    """An error's line, from 1, and its cause."""
    mark = error.problem_mark or error.context_mark
    return mark.line + 1 if mark else 1, ", ".join(filter(None, (error.context, error.problem)))


def line_of(node: yaml.Node, path: Iterable[int | str]) -> int:
    """The line of the key, or of the nearest thing around it that the file does hold."""
    line = node.start_mark.line
    for part in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            pairs = [pair for pair in node.value if snake_case(pair[0].value) == snake_case(part)]
            if not pairs:
                break
            line, node = pairs[0][0].start_mark.line, pairs[0][1]
    return int(line) + 1


class _Loader(yaml.SafeLoader):
    """YAML 1.1 reads 15:30 as 930 and 01234 as 668. Here they stay as typed."""

    def __init__(self, text: str, reads_switches: bool) -> None:
        # Text copied from a web page has no-break spaces where YAML needs plain ones.
        self._text = _LINE_START.sub(lambda found: found.group().replace("\xa0", " "), text)
        self._guessed = _GUESSED - {_TAG + "bool"} if reads_switches else _GUESSED
        super().__init__(self._text)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]
        return _TAG + "str" if tag in self._guessed and not _PLAIN.fullmatch(value) else tag

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        node = super().compose_scalar_node(anchor)
        is_bare_text = node.style is None and node.tag in (_TAG + "str", _TAG + "null")
        if is_bare_text and _CUT_AT_A_NUMBER.match(self._text, node.end_mark.index):
            _refuse(node, "a # begins a comment here, so put the text in quotes")
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen: set[Hashable] = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            # YAML lets the last of two keys win, which would hide half of a policy from its reader.
            if key.value in seen:
                _refuse(key, f"{key.value} is given twice")
            seen.add(key.value)
            between = self._text[key.end_mark.index : value.end_mark.index]
            if node.flow_style and value.value == "" and ":" not in between:
                _refuse(key, "a comma ends a value inside {}, so put the text in quotes")
        return node


def _refuse(node: yaml.Node, problem: str) -> NoReturn:
    raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
