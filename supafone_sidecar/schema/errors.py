"""Errors that name their cause."""

from pydantic import ValidationError


class SidecarError(Exception):
    """Base of every error raised on purpose. `code` is what the wire reports."""

    code = "error"


class ConfigError(SidecarError, ValueError):
    """A mistake in a contract, a scenario or a setting. Raised at start-up."""

    code = "bad_config"


class EventError(SidecarError, ValueError):
    """An event, or a file of events, that cannot be read. Other events go on."""

    code = "bad_event"


class LimitError(EventError):
    """Input past a stated limit."""

    code = "limit"


class OverloadError(LimitError):
    """No room for now. The same event may be sent again later."""

    code = "overloaded"


class StoreError(SidecarError):
    """The audit store cannot be opened, read or written."""

    code = "store_failed"


class UnknownCallError(SidecarError, LookupError):
    code = "unknown_call"

    def __init__(self, call_id: str) -> None:
        super().__init__(f"no call has the id {call_id[:80]!r}")


def describe(error: ValidationError) -> str:
    """Name each bad field without quoting its value, which may be a caller's words."""
    problems = []
    for problem in error.errors(include_url=False)[:5]:
        field = ".".join(str(part) for part in problem["loc"])
        message = _in_plain_words(problem["type"], problem["msg"], problem["input"])
        problems.append(f"{field}: {message}" if field else message)
    return "; ".join(problems)


def _in_plain_words(kind: str, message: str, given: object) -> str:
    """Whoever wrote the JSON or YAML knows nothing of our classes, or of tuples."""
    if kind in ("model_type", "dict_type"):
        message = "Input should be a mapping of keys to values"
    elif kind == "tuple_type":
        message = "Input should be a list"
    if given is None and kind.endswith("_type"):
        return f"{message}, but it is empty"
    if isinstance(given, bool) and kind == "string_type":
        return f"{message}; put a word such as no or off in quotes"
    return message.removeprefix("Value error, ")


def install_command(extra: str) -> str:
    """Works from any folder, however the package itself was installed."""
    return f'pip install "supafone-sidecar[{extra}]"'
