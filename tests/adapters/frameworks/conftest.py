import gc
import logging
import socket

import pytest

from tests.adapters.frameworks.rigs import rigs


@pytest.fixture(autouse=True, scope="package")
def short_collections():
    """The frameworks' imports are millions of objects, which every collection would walk."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """Frameworks fetch models and send telemetry unasked, and swallow the error when that fails."""
    reached = []
    connect, look_up = socket.socket.connect, socket.getaddrinfo

    def check(host):
        if host not in ("127.0.0.1", "localhost", "::1", None):
            reached.append(host)
            raise OSError(f"a test reached for {host}")

    def checked_connect(self, address):
        if isinstance(address, tuple):
            check(address[0])
        return connect(self, address)

    def checked_look_up(host, *args, **kwargs):
        check(host)
        return look_up(host, *args, **kwargs)

    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setattr(socket.socket, "connect", checked_connect)
    monkeypatch.setattr(socket, "getaddrinfo", checked_look_up)
    yield
    assert not reached


@pytest.fixture
def no_faults(caplog):
    """Hooks swallow their errors to spare the call, so a test must look for them."""
    yield
    ours = [it for it in caplog.get_records("call") if it.name.startswith("supafone")]
    faults = [it for it in ours if it.levelno >= logging.ERROR or it.name.endswith("attached")]
    assert not [it.getMessage() for it in faults]


@pytest.fixture
async def rig(no_faults):
    async with rigs() as make:
        yield make
