"""Tidying the store while the server runs. Each job runs now, and then until it is cancelled."""

import asyncio
import logging
import time

from supafone_sidecar.audit.leftovers import end_leftovers
from supafone_sidecar.audit.purge import purge_older
from supafone_sidecar.audit.sql import SqlStore
from supafone_sidecar.schema.errors import StoreError

logger = logging.getLogger(__name__)

_LONGEST_WAIT_SECONDS = 600.0
_BETWEEN_BATCHES_SECONDS = 0.05
# Time for a call's own process, if it is running, to end the call properly first.
_GRACE_SECONDS = 60.0


async def keep_purging(store: SqlStore, tenant: str, seconds: float) -> None:
    """Delete the calls that have been quiet for `seconds`."""
    while True:
        batches = purge_older(store, tenant, time.time() - seconds)
        try:
            while await asyncio.to_thread(next, batches, 0):
                await asyncio.sleep(_BETWEEN_BATCHES_SECONDS)
        except StoreError as error:
            logger.error("old calls could not be purged, and will be tried again: %s", error)
        await asyncio.sleep(min(seconds / 10, _LONGEST_WAIT_SECONDS))


async def keep_ending_leftovers(store: SqlStore, tenant: str, idle_seconds: float) -> None:
    while True:
        before = time.time() - idle_seconds - _GRACE_SECONDS
        try:
            while await asyncio.to_thread(end_leftovers, store, tenant, before):
                await asyncio.sleep(_BETWEEN_BATCHES_SECONDS)
        except StoreError as error:
            logger.debug("leftover calls could not be ended, and will be tried again: %s", error)
        await asyncio.sleep(_GRACE_SECONDS)
