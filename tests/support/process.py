"""`serve` as its own process, as a user runs it."""

import os
import subprocess
import sys
from contextlib import contextmanager

from tests.support.serving import TOKEN


@contextmanager
def serve(*flags, port=0, prefix=(), **environment):
    """Gives the process and its base URL, and kills it at the end."""
    command = [*prefix, sys.executable, "-m", "supafone_sidecar", "serve", "--port", str(port)]
    env = {**os.environ, "SUPAFONE_TOKEN": TOKEN, **environment}
    with subprocess.Popen(
        [*command, *map(str, flags)], env=env, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            announced = process.stdout.readline()
            assert announced.startswith("Listening on"), "the server did not start"
            yield process, announced.split()[-1]
        finally:
            process.kill()
