"""Real PostgreSQL and Redis servers, private to the test run, on loopback."""

import glob
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.support.needs import needs, needs_program


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Daemon:
    def __init__(self, command, answers, **options):
        self._command, self._answers, self._options = command, answers, options
        self.start()

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(self._command, **quiet, **self._options)
        give_up = time.monotonic() + 60
        while subprocess.run(self._answers, **quiet).returncode:
            assert self._process.poll() is None and time.monotonic() < give_up, self._command
            time.sleep(0.05)

    def crash(self):
        """SIGQUIT: neither server saves anything on its way out."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait(60)


@pytest.fixture(scope="session")
def postgres():
    psycopg = needs("psycopg")
    path = os.pathsep.join(
        [*sorted(glob.glob("/usr/lib/postgresql/*/bin"))[::-1], os.environ["PATH"]]
    )
    programs = os.path.dirname(os.path.realpath(needs_program("initdb", path)))
    # PostgreSQL will not run as root, and that other user cannot enter pytest's own folders.
    folder = tempfile.mkdtemp()
    user = {"user": "nobody", "cwd": folder} if os.getuid() == 0 else {}
    if user:
        shutil.chown(folder, "nobody")
    initdb = [f"{programs}/initdb", "-D", folder, "-U", "test", "-A", "trust", "-E", "UTF8", "-N"]
    subprocess.run([*initdb, "--locale=C"], check=True, capture_output=True, **user)
    port = free_port()  # Only now: another process could have taken it during `initdb`.
    where = ["-h", "127.0.0.1", "-p", str(port)]
    server = Daemon(
        [f"{programs}/postgres", "-D", folder, *where, "-k", ""],
        [f"{programs}/pg_isready", *where, "-U", "test"],
        **user,
    )
    base, numbers = f"postgresql://test:hunter2@127.0.0.1:{port}/", itertools.count()

    def new_database():
        name = f"calls_{next(numbers)}"
        with psycopg.connect(base + "postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return base + name

    server.new_database, server.port = new_database, port
    server.is_ready = f"{programs}/pg_isready"
    yield server
    server.crash()
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def pgbouncer(postgres):
    """In transaction mode. It forgets a session's settings at once, as a busy one would."""
    program = needs_program("pgbouncer", os.pathsep.join(["/usr/sbin", os.environ["PATH"]]))
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        Path(folder, "users").write_text('"test" "hunter2"\n')
        Path(folder, "settings.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = {folder}/users\npool_mode = transaction\n"
            "default_pool_size = 3\nserver_reset_query_always = 1\nserver_login_retry = 0\n"
        )
        server = Daemon(
            [program, f"{folder}/settings.ini"],
            [postgres.is_ready, "-h", "127.0.0.1", "-p", str(port), "-U", "test"],
            **({"user": "nobody"} if os.getuid() == 0 else {}),
        )
        server.new_database = lambda: postgres.new_database().replace(
            f":{postgres.port}/", f":{port}/"
        )
        yield server
        server.crash()


@pytest.fixture
def redis(tmp_path):
    needs("redis")
    port = str(free_port())
    server = Daemon(
        [needs_program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""],
        [needs_program("redis-cli"), "-p", port, "ping"],
        cwd=tmp_path,
    )
    server.url = f"redis://127.0.0.1:{port}"
    yield server
    server.crash()


@pytest.fixture(params=["sqlite", "postgresql", "pgbouncer"])
def store_url(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "calls.db")
    server = "postgres" if request.param == "postgresql" else request.param
    return request.getfixturevalue(server).new_database()
