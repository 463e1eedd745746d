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
    for problem in error.errors(include_input=False, include_url=False)[:5]:
        field = ".".join(str(part) for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{field}: {message}" if field else message)
    return "; ".join(problems)
