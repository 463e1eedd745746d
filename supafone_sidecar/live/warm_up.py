"""Loads the encoder, and all else that is slow the first time, away from the event loop."""

import gc
import os
from concurrent.futures import Future
from functools import cache

from supafone_sidecar.core.call import Call
from supafone_sidecar.live.adapter import adapters, runtime_names
from supafone_sidecar.live.background import running_loop
from supafone_sidecar.live.calls.queue import Steps, wait_for
from supafone_sidecar.nlu import batches
from supafone_sidecar.nlu.encoder import shared_encoder
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.reflexes import built_in
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.setup import Setup

_TOOL = {"tool_call_id": "t", "name": "book_table"}
# Patterns are compiled on first use, so this has some of everything.
_REHEARSAL: tuple[dict[str, object], ...] = (
    {"type": "transcript", "speaker": "caller", "text": "My code is 4417, for two on 3 March."},
    {"type": "tool_call", **_TOOL, "arguments": {"day": "2026-03-03", "guests": 2}},
    {"type": "tool_result", **_TOOL, "result": {"status": "booked", "id": "QX71", "deposit": 40}},
    {"type": "transcript", "speaker": "agent", "text": "You're booked at 7 pm. It's $40, QX71."},
)

# `supercharge` needs these at once, and a package is mostly imported before any loop runs.
built_in()
runtime_names()


class _Process:
    is_warm = False


def warm_up() -> None:
    """Load everything now, so that no call waits. It blocks for about half a second, once."""
    if not _Process.is_warm:
        _load()
    list(adapters())
    # Or each full collection would go through all that is loaded, for tens of milliseconds.
    gc.collect()
    gc.freeze()


def begin_warming_up() -> None:
    """At start-up. A folder that the user named is loaded at once, since it may be wrong."""
    if _Process.is_warm:
        return
    if running_loop() is None or os.environ.get("SUPAFONE_ENCODER"):
        _load()
    else:
        _loading()


def is_warm() -> bool:
    return _Process.is_warm


def until_warm() -> Steps[None]:
    """For a call's queue. The first events of a process wait here, and the loop does not."""
    if not _Process.is_warm:
        yield wait_for(_loading())


@cache
def _loading() -> Future[None]:
    return batches.shared.in_background(_load)


def _load() -> None:
    shared_encoder()
    call, redactor = Call("warm-up", Setup(), built_in()), Redactor()
    for number, given in enumerate(_REHEARSAL):
        event = parse_event({**given, "call_id": "warm-up", "id": f"e{number}"})
        redactor.mask(event)
        call.apply(event)
    _Process.is_warm = True
