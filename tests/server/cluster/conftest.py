import pytest

from tests.support.process import serve


@pytest.fixture
def nodes(postgres, redis):
    """Two nodes' processes and URLs, and their database."""
    db = postgres.new_database()
    flags = "--db", db, "--redis", redis.url, "--lease-seconds", 2, "--drain-seconds", 0
    with serve(*flags) as first, serve(*flags) as second:
        yield first, second, db
