"""The optional libraries that audio needs."""

from importlib.util import find_spec

from supafone_sidecar.schema.errors import ConfigError, install_command

_MODULES = {"audio": ("aiortc", "av", "webrtcvad"), "whisper": ("torch", "transformers")}


def has(extra: str) -> bool:
    return all(find_spec(module) for module in _MODULES[extra])


def require(extra: str) -> None:
    if not has(extra):
        raise ConfigError(f"this needs the {extra} extra: {install_command(extra)}")
