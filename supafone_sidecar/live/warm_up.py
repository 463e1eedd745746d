"""Loads the encoder, and all else that is slow the first time, away from the event loop."""

import gc
import os
from concurrent.futures import Future
from functools import cache
from importlib import import_module

from supafone_sidecar.core.call import Call
from supafone_sidecar.live.adapter import adapters, runtime_names
from supafone_sidecar.live.background import running_loop
from supafone_sidecar.live.calls.queue import Steps, wait_for
from supafone_sidecar.nlu import batches
from supafone_sidecar.nlu.encoder import shared_encoder
from supafone_sidecar.reasoner.providers import model_for
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.reflexes import built_in
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.setup import Setup

_TOOL = {"tool_call_id": "t", "name": "book_table"}
# Patterns are compiled on first use, so this has some of everything.
_REHEARSAL: tuple[dict[str, object], ...] = (
    {"type": "transcript", "speaker": "caller", "text": "My code is 4417, for two on 3 March."},
    {"type": "transcript", "speaker": "caller", "text": "Password: a1b2c3d4, card 4111 1111 1111."},
    {"type": "tool_call", **_TOOL, "arguments": {"day": "2026-03-03", "guests": 2}},
    {"type": "tool_result", **_TOOL, "result": {"status": "booked", "id": "QX71", "deposit": 40}},
    {"type": "transcript", "speaker": "agent", "text": "You're booked at 7 pm. It's $40, QX71."},
)

# `supercharge` needs these at once, and a package is mostly imported before any loop runs.
built_in()
runtime_names()


class _Process:
    is_warm = is_frozen = False


def warm_up(_process: object = None, /, *, llm: str | None = None) -> None:
    """Load everything now, so that no call waits. It blocks for about a second, once.

    It takes an argument so that it can be LiveKit's `setup_fnc`, which cannot be a lambda.
    `llm` is as for `supercharge`: its provider's SDK is loaded too.
    """
    if not _Process.is_warm:
        _load()
    list(adapters())
    import_module("supafone_sidecar.live.remote.brain")
    chosen = os.environ.get("SUPAFONE_LLM", "").strip() if llm is None else llm
    if chosen and chosen != "none":
        model_for(chosen, api_key="unused")
    if not _Process.is_frozen:
        # Or each full collection would go through all that is loaded, for tens of milliseconds.
        _Process.is_frozen = True
        gc.collect()
        gc.freeze()


def load_unless_on_a_loop() -> None:
    """A folder that the user named is loaded even there, since it may be wrong."""
    if not _Process.is_warm and (running_loop() is None or os.environ.get("SUPAFONE_ENCODER")):
        _load()


def begin_loading() -> None:
    if not _Process.is_warm:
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
