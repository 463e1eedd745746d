"""What an application may declare about its tools. Everything but the name is optional."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, model_validator

from supafone_sidecar.schema.settings import Settings, snake_case

ToolState = Literal["pending", "succeeded", "failed", "unknown", "cancelled"]


class SuccessTest(Settings):
    """Success is a value at `path` (dotted; empty for the whole result).

    With `equals` it is one of those values, otherwise anything truthy. A result that does not
    pass is `failed` if it reads as a failure, and `unknown` if not.
    """

    path: str = ""
    equals: tuple[str | bool | int | float, ...] = ()


class ArgumentBound(Settings):
    minimum: float | None = None
    maximum: float | None = None
    one_of: tuple[str | bool | int | float, ...] = ()


class ToolFence(Settings):
    """Checked before the tool runs."""

    stages: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    confirm: bool = False
    bounds: dict[str, ArgumentBound] = Field(default_factory=dict)
    once: bool = True


class ToolSpec(Settings):
    name: str = Field(min_length=1)
    description: str | None = None
    writes: bool | None = None
    success: SuccessTest | None = None
    fence: ToolFence | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name_or_definition(cls, given: Any) -> Any:
        """Take a bare name, or an OpenAI, Anthropic or MCP tool definition, as it is."""
        if isinstance(given, str):
            return {"name": given}
        if not isinstance(given, Mapping):
            return given
        if isinstance(given.get("function"), Mapping):
            given = given["function"]
        spec = {key: value for key, value in given.items() if snake_case(key) not in _VENDOR_KEYS}
        hints = given.get("annotations")
        if isinstance(hints, Mapping) and isinstance(hints.get("readOnlyHint"), bool):
            spec.setdefault("writes", not hints["readOnlyHint"])
        return spec


_VENDOR_KEYS = frozenset(
    {"type", "title", "parameters", "input_schema", "output_schema", "strict", "annotations"}
)
