"""A call to join from the side, by the id that its runtime gave it."""

from dataclasses import KW_ONLY, dataclass, field

from supafone_sidecar.live.adapter import Account, find_adapter
from supafone_sidecar.schema.errors import ConfigError


@dataclass(frozen=True, slots=True)
class Sideband:
    """Pass it where a session goes: `supercharge(Sideband("openai_realtime", id, api_key=key))`."""

    runtime: str
    call_id: str
    _: KW_ONLY
    api_key: str = field(repr=False)
    base_url: str | None = None
    retry_seconds: float = 0.25
    """The first wait after a drop. It doubles with each failure, up to 32 times as long."""
    attempts: int = 10
    """How many failures in a row end the trying."""

    def __post_init__(self) -> None:
        if not find_adapter(self.runtime).capabilities.sideband:
            raise ConfigError(f"{self.runtime} has no sideband; wrap its connection instead")
        for name in ("call_id", "api_key"):
            given = getattr(self, name)
            if not (isinstance(given, str) and given and given.isprintable() and given.isascii()):
                raise ConfigError(f"{name}: should be one line of ASCII text, and not empty")
        if not (self.retry_seconds > 0 and self.attempts > 0):
            raise ConfigError("retry_seconds and attempts: should be more than 0")
        Account(base_url=self.base_url)  # Refuses a bad address now.

    @property
    def account(self) -> Account:
        return Account(self.api_key, self.base_url)
