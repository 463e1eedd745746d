"""`doctor`'s look at the audit store. Opening it the usual way could create or migrate it."""

import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from supafone_sidecar.audit.location import default_path
from supafone_sidecar.audit.sqlite import APPLICATION_ID
from supafone_sidecar.audit.tables import FORMAT
from supafone_sidecar.cli.checkups import Check, Status
from supafone_sidecar.schema.errors import install_command

_LOW_DISK_BYTES = 100_000_000
_CHECKED_WHOLE_BYTES = 200_000_000
_CONNECT_SECONDS = 5


def check_store(where: str | None) -> Check:
    if where == ":memory:":
        return Check("store", "off", "memory only; calls are lost when the process ends")
    if where and "://" in where:
        return _check_postgres(where)
    path = (Path(where).expanduser() if where else default_path()).absolute()
    try:
        return _check_file(path)
    except (OSError, sqlite3.Error) as error:
        return Check("store", "problem", f"{path}: {getattr(error, 'strerror', None) or error}")


def _check_file(path: Path) -> Check:
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir():
        return Check("store", "problem", f"{path}: {folder} is not a folder")
    if path.exists() and not path.is_file():
        return Check("store", "problem", f"{path}: not a file")
    for needed in filter(Path.exists, (folder, path)):
        if not os.access(needed, os.W_OK):
            return Check("store", "problem", f"{needed}: this user cannot write to it")
    if not path.exists() or not path.stat().st_size:
        found = Check("store", "ok", f"{path} will be made on first use")
    else:
        found = _look_inside(path)
    if found.status == "ok" and (free := shutil.disk_usage(folder).free) < _LOW_DISK_BYTES:
        return Check("store", "warning", f"{path}: only {free // 1_000_000} MB are free")
    return found


def _look_inside(path: Path) -> Check:
    # Even a reader makes the side files of write-ahead logging, unless it is told that none is due.
    how = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.as_uri()}?{how}", uri=True)) as database:
        if not _is_ours(database):
            return Check("store", "problem", f"{path}: not a Supafone Sidecar audit file")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            return Check("store", "problem", f"{path}: format {version} is from a newer release")
        if path.stat().st_size <= _CHECKED_WHOLE_BYTES and (damage := _damage(database)):
            return Check("store", "problem", f"{path}: damaged ({damage})")
        (calls,) = database.execute("SELECT count(*) FROM calls").fetchone() if version else (0,)
    if os.name == "posix" and path.stat().st_mode & 0o044:
        return Check("store", "warning", f"{path}: other users can read its calls; chmod 600 it")
    return Check("store", "ok", f"{path}: format {version}, {calls:,} call{'s' * (calls != 1)}")


def _is_ours(database: sqlite3.Connection) -> bool:
    try:
        return bool(database.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
            raise
        return False


def _damage(database: sqlite3.Connection) -> str | None:
    verdicts = database.execute(f"PRAGMA quick_check({_CHECKED_WHOLE_BYTES})")
    for verdict in dict.fromkeys(str(verdict) for (verdict,) in verdicts):
        # SQLite 3.40 sees a NULL in each row of a table whose key is not its first columns.
        if null := re.fullmatch(r"NULL value in (\w+)\.(\w+)", verdict):
            query = f'SELECT 1 FROM "{null[1]}" WHERE typeof("{null[2]}") = \'null\' LIMIT 1'
            if database.execute(query).fetchone():
                return verdict
        elif verdict != "ok":
            return verdict
    return None


def _check_postgres(url: str) -> Check:
    scheme = url.partition("://")[0]
    if scheme not in ("postgres", "postgresql"):
        detail = f"{scheme}:// is not a store; give a path or a postgresql:// URL"
        return Check("store", "problem", detail)
    try:
        import psycopg
        import psycopg_pool  # noqa: F401
    except ImportError:
        return Check(
            "store", "problem", f"PostgreSQL needs its extra: {install_command('postgres')}"
        )
    try:
        with psycopg.connect(url, connect_timeout=_CONNECT_SECONDS) as database:
            name = f"PostgreSQL database {database.info.dbname} on {database.info.host}"
            status, found = _look_at_postgres(database, FORMAT)
    except psycopg.Error as error:
        if isinstance(error, psycopg.ProgrammingError) and error.sqlstate is None:
            # The driver's message would quote the URL, password and all.
            return Check("store", "problem", "the PostgreSQL URL cannot be read")
        return Check("store", "problem", _without_password(str(error).partition("\n")[0], url))
    return Check("store", status, f"{name}: {found}")


def _look_at_postgres(database: Any, newest: int) -> tuple[Status, str]:
    def ask(query: str) -> Any:
        return database.execute("SELECT " + query).fetchone()[0]

    if ask("current_setting('transaction_read_only')") == "on":
        return "problem", "it is read-only"
    if not ask("count(*) FROM pg_tables WHERE schemaname = 'supafone'"):
        if ask(
            "coalesce(has_schema_privilege(to_regnamespace('supafone'), 'CREATE'),"
            " has_database_privilege(current_database(), 'CREATE'))"
        ):
            return "ok", "its tables will be made on first use"
        return "problem", "this user cannot create its tables"
    if not ask("to_regclass('supafone.setups') IS NOT NULL"):
        return "problem", "the schema `supafone` is another program's"
    if (version := ask("max(version) FROM supafone.migrations")) > newest:
        return "problem", f"format {version} is from a newer release"
    if not ask("has_table_privilege('supafone.calls', 'INSERT')"):
        return "problem", "this user cannot write to it"
    return "ok", f"format {version}"


def _without_password(message: str, url: str) -> str:
    """An unescaped @ or / in a password turns the rest of it into a host, which errors quote."""
    password = url.partition("://")[2].rpartition("@")[0].partition(":")[2]
    for piece in filter(None, re.split("[@/:]", password)):
        message = message.replace(piece, "***")
    return message
