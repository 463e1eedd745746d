"""The tools that an application registers for its specialists."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from string import Formatter
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, create_model

from supafone_sidecar.config.loading import load_settings
from supafone_sidecar.fences.arguments import leaves
from supafone_sidecar.fences.tool_fence import details_of
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.plain_json import plain_json
from supafone_sidecar.schema.tools import SuccessTest, ToolFence, ToolSpec
from supafone_sidecar.text.cut import one_line


@dataclass(frozen=True, slots=True)
class Tool:
    """A function with what is known of it. One not declared `writes=False` counts as a write."""

    function: Callable[..., Any]
    _: KW_ONLY
    writes: bool | None = None
    description: str | None = None
    success: SuccessTest | Mapping[str, Any] | None = None
    fence: ToolFence | Mapping[str, Any] | None = None
    confirmation: str | None = None
    """The question before a write, with `{argument}` where each detail goes."""


class Registered:
    def __init__(self, name: str, given: Tool | Callable[..., Any], declared: ToolSpec | None):
        tool = given if isinstance(given, Tool) else Tool(given)
        if not callable(tool.function):
            raise ConfigError(f"tools: {name} should be a function")
        self.function, self._confirmation = tool.function, tool.confirmation
        own = {
            "name": name,
            "writes": tool.writes,
            "description": tool.description or inspect.getdoc(tool.function),
            "success": tool.success,
            "fence": tool.fence,
        }
        # The team file is the operator's, so what it declares stands.
        fields = own | {key: value for key, value in declared or () if value is not None}
        self.is_declared = fields["writes"] is not None
        self.spec = load_settings(ToolSpec, fields | {"writes": fields["writes"] is not False})
        try:
            self._parameters = _parameters(name, tool.function)
            self.schema = self._parameters.model_json_schema()
            named = {part[1] for part in Formatter().parse(tool.confirmation or "")} - {None}
        except (PydanticUserError, NameError, TypeError, ValueError) as error:
            raise ConfigError(f"tools: {name}: {str(error).splitlines()[0]}") from None
        self._named = named
        for stray in named - self.schema["properties"].keys():
            raise ConfigError(f"tools: {name}: confirmation names {{{stray}}}, not an argument")

    def bind(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments as the function will get them, defaults included, for fences to see."""
        checked = self._parameters.model_validate(arguments)
        fields = self._parameters.model_fields
        return {(fields[key].alias or key) if key in fields else key: it for key, it in checked}

    def question(self, arguments: dict[str, Any], frame: str) -> str:
        """Built by code from the very arguments that will run."""
        if not self._confirmation:
            action = ", ".join(
                [self.spec.name.replace("_", " "), *_read_out(leaves(plain_json(arguments)))]
            )
            return one_line(frame.replace("{action}", action))
        # A model chooses the arguments, so one that the wording leaves out is said all the same.
        defaults = {field.alias: field.default for field in self._parameters.model_fields.values()}
        left_out = {
            name: value
            for name, value in arguments.items()
            if name not in self._named and value != defaults.get(name)
        }
        rest = _read_out(details_of(plain_json(left_out), self.spec.fence or ToolFence()))
        question = self._confirmation.format_map(arguments)
        return one_line(f"With {', '.join(rest)}: {question}" if rest else question)


def _read_out(details: Iterable[tuple[str, Any]]) -> list[str]:
    return [f"{path.replace('_', ' ').replace('.', ' ')} {value}" for path, value in details]


def _parameters(name: str, function: Callable[..., Any]) -> type[BaseModel]:
    parameters = inspect.signature(function, eval_str=True).parameters.values()
    if any(each.kind is each.POSITIONAL_ONLY for each in parameters):
        raise TypeError("its arguments must be ones that can be given by name")
    # Under aliases, since an argument may be called `json`, `copy` or `_id`.
    fields: dict[str, Any] = {
        f"argument_{at}": (
            Any if each.annotation is each.empty else each.annotation,
            Field(... if each.default is each.empty else each.default, alias=each.name),
        )
        for at, each in enumerate(parameters)
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }
    is_open = any(each.kind is each.VAR_KEYWORD for each in parameters)
    config = ConfigDict(extra="allow" if is_open else "forbid", coerce_numbers_to_str=True)
    return create_model(name, __config__=config, **fields)
