"""The base of everything that a developer writes by hand: strict about keys, easy about case."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

import orjson
import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from supafone_sidecar.schema.errors import ConfigError, describe
from supafone_sidecar.schema.text_files import read_text
from supafone_sidecar.schema.yaml_text import located, parse_yaml

_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_ALIKE = 0.55
_LISTED = 24


def snake_case(key: object) -> str:
    return _CAMEL_HUMP.sub("_", str(key).strip()).lower().replace("-", "_")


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

    @classmethod
    def load(cls, source: Self | Mapping[str, Any] | str | PathLike[str] | None) -> Self:
        """Build from an instance, a mapping, or a JSON, YAML or TOML file."""
        if isinstance(source, cls):
            return source
        where = cls.__name__
        given: Any = {} if source is None else source
        if isinstance(source, str | PathLike):
            where, given = str(source), read_settings(Path(source))
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise ConfigError(f"{where}: {describe(error)}") from None


def read_settings(path: Path) -> Any:
    """Parse a JSON, YAML or TOML file, by its suffix."""
    with naming_the_file(path):
        text = read_text(path)
        if not text.strip():
            return {}
        if path.suffix.lower() == ".toml":
            return tomllib.loads(text)
        if path.suffix.lower() == ".json":
            return orjson.loads(text)
        return parse_yaml(text, reads_switches=True)[0] or {}


@contextmanager
def naming_the_file(path: Path) -> Iterator[None]:
    """Turn a failure to read or parse it into a `ConfigError`."""
    try:
        yield
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line, cause = located(error)
        raise ConfigError(f"{path}: line {line}: {cause}") from None
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise ConfigError(f"{path}: {' '.join(str(error).split())}") from None
