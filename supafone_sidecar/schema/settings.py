"""The base of everything that a developer writes by hand: strict about keys, easy about case."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_ALIKE = 0.55
_LISTED = 24


def snake_case(key: object) -> str:
    return _CAMEL_HUMP.sub("_", str(key).strip()).lower().replace("-", "_")


def one_or_many(given: Any) -> Any:
    return (given,) if isinstance(given, str) else given


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that is not known: the one it resembles, or else the nearest ones."""
    name, known = name[:80], sorted(known)
    problem = f"unknown {what} {name!r}"
    if alike := difflib.get_close_matches(name.lower(), known, n=1, cutoff=_ALIKE):
        return f"{problem}; did you mean {alike[0]!r}?"
    nearest = difflib.get_close_matches(name, known, n=_LISTED, cutoff=0)
    more = ", ..." if len(known) > _LISTED else ""
    return f"{problem}; choose from {', '.join(nearest)}{more}" if nearest else problem


class Settings(BaseModel):
    """Loads from snake_case or camelCase. An unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        spelled = {}
        for key, value in given.items():
            name = snake_case(key)
            if name not in cls.model_fields:
                raise ValueError(unknown("key", str(key), cls.model_fields))
            if name in spelled:
                raise ValueError(f"{name} is given twice")
            spelled[name] = value
        return spelled
