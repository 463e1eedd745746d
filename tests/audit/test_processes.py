"""Calls are stored whole in child processes, and begin on a full disk."""

import subprocess
import sys
from contextlib import closing

import pytest

from supafone_sidecar.audit.location import open_store
from tests.support.needs import needs

PRELUDE = """
import asyncio, multiprocessing, os, resource, sys
from supafone_sidecar import supercharge

async def call(brain, name):
    said = {"type": "transcript", "speaker": "caller", "text": "Hello."}
    for event in ({"type": "call_start"}, said, {"type": "call_end"}):
        await brain.observe({**event, "call_id": name})
"""
WITHOUT_ACLOSE = """
def job(db, name):
    asyncio.run(call(supercharge(audit=db), name))

if __name__ == "__main__":
    for method in ("forkserver", "fork"):
        child = multiprocessing.get_context(method).Process(target=job, args=(sys.argv[1], method))
        child.start()
        child.join()
"""
ACROSS_A_FORK = """
async def in_the_child():
    await call(brain, "child-early")
    await brain.records("child-early")
    os.write(opened, b".")
    os.read(has_closed, 1)
    await call(brain, "child-late")
    await brain.aclose()

brain = supercharge(audit=sys.argv[1])
asyncio.run(call(brain, "before"))
(has_opened, opened), (has_closed, closed) = os.pipe(), os.pipe()
if os.fork() == 0:
    asyncio.run(in_the_child())
    os._exit(0)
os.close(opened)
os.read(has_opened, 1)
asyncio.run(call(brain, "after"))
asyncio.run(brain.aclose())
os.write(closed, b".")
os.wait()
"""
ON_A_FULL_DISK = """
async def main():
    if sys.argv[2] == "used":
        await supercharge(audit=sys.argv[1]).aclose()
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, -1))
    async with supercharge(audit=sys.argv[1]) as brain:
        await call(brain, "c1")
        assert not await brain.host.writer.flush()
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))

asyncio.run(main())
"""


def events_stored_by(program, folder, db, *arguments):
    needs("resource")
    (folder / "program.py").write_text(PRELUDE + program)
    command = [sys.executable, folder / "program.py", db, *arguments]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stderr
    with closing(open_store(db, create=False)) as store:
        names = [call["call_id"] for call in store.calls("default").items]
        return {name: len(store.events("default", name).items) for name in names}


def test_a_job_process_that_never_closes_its_brain_stores_the_whole_call(tmp_path):
    stored = events_stored_by(WITHOUT_ACLOSE, tmp_path, tmp_path / "calls.db")
    assert stored == {"forkserver": 3, "fork": 3}


def test_a_brain_goes_on_storing_on_both_sides_of_a_fork(tmp_path, store_url):
    stored = events_stored_by(ACROSS_A_FORK, tmp_path, store_url)
    assert stored == {"before": 3, "after": 3, "child-early": 3, "child-late": 3}


@pytest.mark.parametrize("file", ["new", "used"])
def test_a_call_begins_on_a_full_disk_and_is_stored_once_there_is_room(tmp_path, file):
    assert events_stored_by(ON_A_FULL_DISK, tmp_path, tmp_path / "calls.db", file) == {"c1": 3}
