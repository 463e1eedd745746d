"""The secret behind fingerprints. It is never in the store, which alone gives nothing away."""

import logging
import os
import secrets
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

logger = logging.getLogger(__name__)


def fence_key() -> bytes:
    if given := os.environ.get("SUPAFONE_FENCE_KEY"):
        return given.encode()
    return _kept_in(platformdirs.user_config_path("supafone-sidecar") / "fence.key")


@cache
def _kept_in(path: Path) -> bytes:
    fresh = secrets.token_hex(32).encode()
    try:
        if not path.exists():
            _create(path, fresh)
        return path.read_bytes() or fresh
    except OSError as error:
        logger.warning("%s cannot be kept (%s); set SUPAFONE_FENCE_KEY", path, error.strerror)
        return fresh


def _create(path: Path, key: bytes) -> None:
    """Linked into place whole, so processes that start together agree on one key."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
        draft.write(key)
        with suppress(FileExistsError):
            os.link(draft.name, path)
