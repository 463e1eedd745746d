"""From what a user gives as `audit=` or `--db` to an open store."""

import logging
import os
from enum import Enum
from pathlib import Path

import platformdirs

from supafone_sidecar.audit.sqlite import MemoryStore, SqliteStore
from supafone_sidecar.audit.store import Store
from supafone_sidecar.schema.errors import ConfigError, install_command

logger = logging.getLogger(__name__)


class Default(Enum):
    FILE = "the default audit file"


Where = Store | str | os.PathLike[str] | Default | None


def default_path() -> Path:
    chosen = os.environ.get("SUPAFONE_DATA_DIR")
    return (
        Path(chosen) if chosen else platformdirs.user_data_path("supafone-sidecar")
    ) / "calls.db"


def open_store(
    where: Where = Default.FILE, create: bool = True, outlasts_outage: bool = False
) -> Store:
    """`outlasts_outage`: a file on a full disk is opened later, so that calls can begin now."""
    if isinstance(where, Store):
        return where
    if where is None or where == ":memory:":
        return MemoryStore()
    if where is Default.FILE:
        path = default_path()
        if create and not path.exists():
            logger.warning("Supafone Sidecar keeps calls in %s (audit=None keeps none)", path)
        return SqliteStore(path, create, outlasts_outage)
    if isinstance(where, str) and where.startswith(("postgresql://", "postgres://")):
        try:
            from supafone_sidecar.audit.postgres import PostgresStore
        except ModuleNotFoundError:
            raise ConfigError(f"PostgreSQL needs: {install_command('postgres')}") from None
        return PostgresStore(where, create)
    if isinstance(where, str) and "://" in where:
        scheme = where.partition("://")[0]
        raise ConfigError(f"audit: {scheme}:// is not a store; give a path or a postgresql:// URL")
    return SqliteStore(Path(where).expanduser(), create, outlasts_outage)
