"""Load settings from a mapping or a file. A mistake is a `ConfigError` that names the file."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import orjson
import yaml
from pydantic import ValidationError

from supafone_sidecar.config.text_files import read_text
from supafone_sidecar.config.yaml_text import located, parse_yaml
from supafone_sidecar.schema.corrections import Corrections
from supafone_sidecar.schema.errors import ConfigError, describe
from supafone_sidecar.schema.settings import Settings

_S = TypeVar("_S", bound=Settings)


class Version(NamedTuple):
    """Differs once a file is edited or replaced."""

    inode: int
    changed_ns: int
    size: int


_noted: ContextVar[dict[Path, Version | None] | None] = ContextVar("noted", default=None)


def version_of(path: Path) -> Version | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return Version(status.st_ino, status.st_ctime_ns, status.st_size)


@contextmanager
def noting_files() -> Iterator[dict[Path, Version | None]]:
    """Every settings file that is asked for meanwhile, as it was just before it was read."""
    files: dict[Path, Version | None] = {}
    token = _noted.set(files)
    try:
        yield files
    finally:
        _noted.reset(token)


def load_settings(
    kind: type[_S], source: _S | Mapping[str, Any] | str | PathLike[str] | None
) -> _S:
    """Build from an instance, a mapping, or a JSON, YAML or TOML file."""
    if isinstance(source, kind):
        return source
    where, folder = kind.__name__, Path()
    given: Any = {} if source is None else source
    if isinstance(source, str | PathLike):
        where, folder, given = str(source), Path(source).parent, read_settings(Path(source))
    if "corrections" in kind.model_fields:
        given = with_corrections_read(given, folder)
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise ConfigError(f"{where}: {describe(error)}") from None


def with_corrections_read(contract: Any, folder: Path) -> Any:
    """Only the operator's settings come this way, so no call's own contract can name a file."""
    named = contract.get("corrections") if isinstance(contract, Mapping) else None
    if not isinstance(named, str | PathLike):
        return contract
    return {**contract, "corrections": load_settings(Corrections, folder / named)}


def read_settings(path: Path) -> Any:
    """Parse a JSON, YAML or TOML file, by its suffix."""
    if (noted := _noted.get()) is not None:
        noted.setdefault(path, version_of(path))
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
