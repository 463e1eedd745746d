"""An alert stays in the store until it is settled, so that a crash cannot lose it.

It is stored with the event that raised it, and posted without waiting for that. The process that is
sending it keeps renewing its hold. When a hold runs out, any sender for that URL takes over.
"""

import logging
import threading
import time
import weakref
from collections import deque

from supafone_sidecar.audit import forks
from supafone_sidecar.audit.rows import Execute, value_list
from supafone_sidecar.audit.sql import HELD_SECONDS, SqlStore
from supafone_sidecar.audit.store import Message
from supafone_sidecar.audit.writer import Writer
from supafone_sidecar.schema.errors import StoreError
from supafone_sidecar.server.operations.sender import Sender

logger = logging.getLogger(__name__)

_EVERY_SECONDS = HELD_SECONDS / 5
_AT_ONCE = 200
_SETTLED_KEPT = 100_000


class StoredAlerts:
    _thread: threading.Thread | None

    def __init__(self, sender: Sender) -> None:
        self._sender, sender.on_settled = sender, self._note_settled
        self._tenants: weakref.WeakKeyDictionary[Writer, frozenset[str]]
        self._tenants = weakref.WeakKeyDictionary()
        self._is_closed = False
        self._start_idle()
        forks.guard(self)

    def follow(self, writer: Writer, tenant: str) -> None:
        """Look after this tenant's alerts in this store, from now on."""
        if tenant not in (tenants := self._tenants.get(writer, frozenset())):
            self._tenants[writer] = tenants | {tenant}
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, name="stored alerts", daemon=True)
            self._thread.start()

    def close(self, seconds: float) -> None:
        """Once the sender is closed: leave what it could not deliver to another. Blocks."""
        self._is_closed = True
        self._wake.set()
        if self._thread:
            self._thread.join(seconds)

    def before_fork(self) -> None:
        pass

    def after_fork(self, is_child: bool) -> None:
        if is_child:
            self._start_idle()

    def _start_idle(self) -> None:
        self._settled: deque[str] = deque(maxlen=_SETTLED_KEPT)
        self._wake = threading.Event()
        self._thread = None

    def _note_settled(self, message: Message) -> None:
        message.is_settled = True
        self._settled.append(message.id)
        self._wake.set()

    def _run(self) -> None:
        while True:
            is_last = self._is_closed
            self._wake.clear()
            self._catch_up()
            if is_last:
                return
            self._wake.wait(_EVERY_SECONDS)

    def _catch_up(self) -> None:
        settled = [self._settled.popleft() for _ in range(len(self._settled))]
        is_done = True
        for writer in filter(None, (ref() for ref in self._tenants.keyrefs())):
            if isinstance(store := writer.store, SqlStore) and not writer.is_closed:
                try:
                    # A row that is on its way in would outlive its deletion.
                    if settled and not writer.flush_blocking(_EVERY_SECONDS):
                        raise StoreError("it is behind")
                    self._update(store, settled)
                    self._take_over(store, sorted(self._tenants[writer]))
                except StoreError as error:
                    is_done = False
                    logger.debug("stored alerts will be looked at again: %s", error)
        if not is_done:
            self._settled.extend(settled)

    def _update(self, store: SqlStore, settled: list[str]) -> None:
        held = self._sender.held()
        until = 0.0 if self._is_closed else time.time() + HELD_SECONDS
        if settled or held:
            with store.writing() as execute:
                _for_each(execute, "DELETE FROM alerts", [], settled)
                _for_each(execute, "UPDATE alerts SET held_until = ?", [until], held)

    def _take_over(self, store: SqlStore, tenants: list[str]) -> None:
        destination, now = self._sender.destination, time.time()
        due = (
            "SELECT id, tenant, body, is_urgent FROM alerts WHERE destination = ?"
            f" AND held_until < ? AND tenant IN {value_list(tenants)}"
            " ORDER BY is_urgent DESC, held_until LIMIT ?"
        )
        values = destination, now, *tenants, _AT_ONCE
        with store.reading() as execute:
            if self._is_closed or not execute(due, values):
                return
        with store.writing() as execute:
            rows = execute(due + store.row_lock, values)
            ids = [row[0] for row in rows]
            _for_each(execute, "UPDATE alerts SET held_until = ?", [now + HELD_SECONDS], ids)
        for message_id, tenant, body, is_urgent in rows:
            if message_id not in self._settled:
                message = Message(message_id, tenant, destination, body.encode(), bool(is_urgent))
                self._sender.send(message, is_stored=True)


def _for_each(execute: Execute, statement: str, values: list[float], ids: list[str]) -> None:
    for start in range(0, len(ids), _AT_ONCE):
        some = ids[start : start + _AT_ONCE]
        execute(f"{statement} WHERE id IN {value_list(some)}", [*values, *some])
