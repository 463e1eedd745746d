"""What a desk may do. Nothing is allowed until it is named here."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from supafone_sidecar.schema.settings import Settings, snake_case
from supafone_sidecar.schema.tools import Names

Positive = Annotated[int, Field(ge=1, strict=True)]
Seconds = Annotated[float, Field(gt=0, strict=True)]


def spelled(given: Any) -> Any:
    """A choice may be written `read only`, `read-only` or `readOnly`."""
    return snake_case(given).replace(" ", "_") if isinstance(given, str) else given


Permission = Annotated[
    Literal["read_only", "write_after_confirmation", "write"], BeforeValidator(spelled)
]


class Grant(Settings):
    """What one specialist may do. A bare permission is short for a grant with no tools."""

    permission: Permission = "read_only"
    tools: Names = ()
    models: Names | None = None
    """Fewer of the policy's models, for work that some providers must not see."""
    max_concurrent: Positive = 2

    @model_validator(mode="before")
    @classmethod
    def _from_permission(cls, given: Any) -> Any:
        return {"permission": given} if isinstance(given, str) else {} if given is None else given


class Policy(Settings):
    specialists: Mapping[str, Grant] = Field(default_factory=dict)
    providers: Names = ()
    models: Names = ()
    """Smallest first."""
    max_concurrent: Positive = 4
    silent_seconds: Seconds = 15.0
    timeout_seconds: Seconds = 60.0

    @field_validator("specialists", mode="before")
    @classmethod
    def _from_names(cls, given: Any) -> Any:
        is_list = isinstance(given, list | tuple) and all(isinstance(name, str) for name in given)
        return dict.fromkeys(given) if is_list else given

    @model_validator(mode="after")
    def _grants_only_narrow(self) -> Self:
        for name, grant in self.specialists.items():
            for model in set(grant.models or ()) - set(self.models):
                raise ValueError(f"{name} names the model {model!r}, which is not in models")
        return self

    def models_for(self, specialist: str | None = None) -> list[str]:
        """The models that a specialist may use, or else the supervisor, smallest first."""
        grant = self.specialists.get(specialist or "")
        own = self.models if grant is None or grant.models is None else grant.models
        return [name for name in self.models if name in own and provider(name) in self.providers]


def provider(model: str) -> str:
    return model.partition(":")[0]
