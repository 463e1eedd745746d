"""Reads a team and its policy. A mistake is reported with its line and its key."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError

from supafone_sidecar.config.text_files import read_text
from supafone_sidecar.config.yaml_text import line_of, located, parse_yaml
from supafone_sidecar.desk.team.checks import Problem, mistakes, model_mistakes
from supafone_sidecar.desk.team.policy import Policy
from supafone_sidecar.desk.team.schema import Team
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.settings import Settings

TeamSource = Team | Mapping[str, Any] | str | os.PathLike[str]
PolicySource = Policy | Mapping[str, Any] | str | os.PathLike[str] | None

NO_POLICY = "there is no policy, so nothing is allowed"
_S = TypeVar("_S", bound=Settings)
_UNKNOWN_KEY = re.compile(r"unknown key (['\"])(.*?)\1")
_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Loaded:
    team: Team
    policy: Policy | None
    policy_problem: str | None
    """Why there is no policy."""


def load(source: TeamSource, policy: PolicySource = None) -> Loaded:
    """A policy given here takes the place of the team's own."""
    document = _Document(source, "team")
    team = document.parse(Team)
    document.refuse(mistakes(team))
    if policy is None and team.policy_file:
        policy = document.folder / Path(team.policy_file).expanduser()
    if policy is None:
        chosen = team.policy
    elif isinstance(policy, Policy | Mapping):
        chosen = _Document(policy, "policy").parse(Policy)
    else:
        try:
            chosen = _Document(policy, "policy").parse(Policy)
        except ConfigError as error:
            return Loaded(team, None, f"the policy is unreadable, so nothing is allowed: {error}")
    if chosen is None:
        return Loaded(team, None, NO_POLICY)
    document.refuse(model_mistakes(team, chosen))
    # A copy, so that whoever still holds the original cannot widen it.
    return Loaded(team, chosen.model_copy(deep=True), None)


class _Document:
    def __init__(self, source: TeamSource | Policy, what: str) -> None:
        self._where, self.folder = what, Path()
        self._root: yaml.Node | None = None
        self._data: Any = source
        if isinstance(source, str | os.PathLike):
            self._where, self.folder = str(source), Path(source).parent
            self._read(Path(source))

    def parse(self, kind: type[_S]) -> _S:
        if not isinstance(self._data, Mapping | kind):
            raise ConfigError(f"{self._where}:1: should hold keys and their values")
        try:
            return kind.model_validate(self._data)
        except ValidationError as error:
            raise self._error(_problems(error)) from None

    def refuse(self, problems: Iterable[Problem]) -> None:
        if found := list(problems):
            raise self._error(found)

    def _read(self, path: Path) -> None:
        try:
            self._data, self._root = parse_yaml(read_text(path), reads_switches=True)
        except OSError as error:
            raise ConfigError(f"{path}: {error.strerror or error}") from None
        except yaml.MarkedYAMLError as error:
            line, cause = located(error)
            raise ConfigError(f"{path}:{line}: not YAML: {cause}") from None
        except (yaml.YAMLError, ValueError, EOFError, RecursionError) as error:
            raise ConfigError(f"{path}: not YAML: {' '.join(str(error).split())}") from None

    def _error(self, problems: Iterable[Problem]) -> ConfigError:
        lines = []
        for path, message in list(problems)[:_SHOWN]:
            key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
            where = f"{self._where}:{line_of(self._root, path)}" if self._root else self._where
            lines.append(": ".join(filter(None, (where, key.lstrip("."), message))))
        return ConfigError("\n".join(lines))


def _problems(error: ValidationError) -> Iterator[Problem]:
    for problem in error.errors(include_input=False, include_url=False):
        path, message = tuple(problem["loc"]), problem["msg"].removeprefix("Value error, ")
        if found := _UNKNOWN_KEY.match(message):
            path = (*path, found[2])
            if found[2] in ("role", "goal"):
                message = "a supervisor's role and goal are fixed; a specialist has a description"
        if problem["type"] == "too_short" and error.error_count() > 1:
            continue
        yield path, "should be a list" if problem["type"] == "tuple_type" else message
