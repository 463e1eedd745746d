"""What an application may declare about its tools. Everything but the name is optional."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from supafone_sidecar.schema.settings import Settings, one_or_many, snake_case

ToolState = Literal["pending", "succeeded", "failed", "unknown", "cancelled"]


Names = Annotated[tuple[str, ...], BeforeValidator(one_or_many)]


class SuccessTest(Settings):
    """Success is a value at `path` (dotted; empty for the whole result).

    With `equals` it is one of those values, otherwise anything truthy. A result that does not
    pass is `failed` if it reads as a failure, and `unknown` if not.
    """

    path: str = ""
    equals: tuple[str | bool | int | float, ...] = ()


class ArgumentBound(Settings):
    """A list is within bounds when each of its items is."""

    minimum: float | None = None
    maximum: float | None = None
    one_of: tuple[str | bool | int | float, ...] = ()
    optional: bool = Field(default=False, description="Whether it may be left out, or null.")

    @model_validator(mode="after")
    def _leaves_room(self) -> Self:
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValueError("minimum is above maximum")
        return self


class ToolFence(Settings):
    """Checked before the tool runs. Arguments are named by dotted path."""

    stages: Names = Field(default=(), description="The stages that allow it; empty for all.")
    requires: Names = Field(default=(), description="Tools whose latest use must have succeeded.")
    confirm: bool = Field(default=False, description="The caller must say yes to the details.")
    read_back: Names | None = Field(
        default=None, description="The arguments that are those details, if not the usual ones."
    )
    bounds: dict[str, ArgumentBound] = Field(default_factory=dict)
    as_said: bool = Field(
        default=False, description="Refuse a write that contradicts the caller or the calendar."
    )
    once: bool = Field(default=True, description="Refuse a write that is done or may be.")
    same: Names = Field(default=(), description="The arguments that make a repeat; empty for all.")
    undone_by: Names = Field(default=(), description="Tools whose success allows it again.")

    @model_validator(mode="after")
    def _reads_back_to_confirm(self) -> Self:
        if self.read_back is not None and not self.confirm:
            raise ValueError("read_back needs confirm: true")
        return self


class ToolSpec(Settings):
    name: str = Field(min_length=1)
    description: str | None = None
    writes: bool | None = None
    confirms: bool | None = Field(
        default=None, description="False where its result is only somebody's word, and no record."
    )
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
