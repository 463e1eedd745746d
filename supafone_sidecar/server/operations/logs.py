"""Structured logs, with nothing in them that anyone said."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import orjson

from supafone_sidecar.audit.sql import iso_time
from supafone_sidecar.core.decisions import Step
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.schema.events import Event
from supafone_sidecar.server.operations import fields
from supafone_sidecar.server.operations.fields import Fields

logger = logging.getLogger("supafone_sidecar.decisions")


def log_decisions(call: LiveCall, event: Event, step: Step) -> None:
    """A watcher: a line at INFO for each call's start and end, each record and each follow-up."""
    if call.core.state.seq == 1:
        _log("call_started", call, fields.of_start(call))
    for record in step.records:
        _log("decision", call, fields.of_record(record))
    for record in step.updated:
        _log("follow_up", call, fields.of_record(record))
    if event.type == "call_end":
        _log("call_ended", call, fields.of_report(call))


class JsonFormatter(logging.Formatter):
    """One object a line. An exception gives its type and place, since its message may quote."""

    def format(self, record: logging.LogRecord) -> str:
        return orjson.dumps(_entry(record), default=str).decode()


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        head = " ".join(entry.pop(key) for key in ("time", "level", "logger", "message"))
        pairs = (f" {key}={orjson.dumps(value).decode()}" for key, value in entry.items())
        return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in head + "".join(pairs))


@contextmanager
def logging_as(form: str) -> Iterator[None]:
    """Give all of the process's logs this form, and let the decisions through."""
    root, handler = logging.getLogger(), logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if form == "json" else TextFormatter())
    # Only our own level is lowered: the websocket library logs whole frames when it is asked to.
    earlier, level = root.handlers, logger.level
    root.handlers = [handler]
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        root.handlers = earlier
        logger.setLevel(level)


def _log(what: str, call: LiveCall, details: Fields) -> None:
    logger.info(what, extra={"fields": fields.of_call(call) | details})


def _entry(record: logging.LogRecord) -> Fields:
    entry = {
        "time": iso_time(record.created),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": record.getMessage().encode(errors="replace").decode(),
        **getattr(record, "fields", {}),
    }
    if record.exc_info and record.exc_info[0]:
        frames = traceback.extract_tb(record.exc_info[2])[-5:]
        entry["error"] = record.exc_info[0].__name__
        entry["stack"] = [f"{frame.filename}:{frame.lineno}" for frame in frames]
    return entry
