"""Checks the application's functions at start-up, since during a call they can only be skipped."""

import inspect

from supafone_sidecar.schema.errors import ConfigError


def check_function(name: str, function: object, *parameters: str) -> None:
    """`parameters` name the positional arguments that it will be called with."""
    if not callable(function):
        raise ConfigError(f"{name}: should be a function, not {type(function).__name__}")
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return  # Some built-ins have none.
    try:
        signature.bind(*parameters)
    except TypeError as error:
        raise ConfigError(f"{name}: should take ({', '.join(parameters)}): {error}") from None
