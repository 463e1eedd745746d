"""Purging old calls while the server runs."""

import asyncio
import logging
import time

from supafone_sidecar.audit.purge import purge_older
from supafone_sidecar.audit.sql import SqlStore
from supafone_sidecar.schema.errors import StoreError

logger = logging.getLogger(__name__)

_LONGEST_WAIT_SECONDS = 600.0
_BETWEEN_BATCHES_SECONDS = 0.05


async def keep_purging(store: SqlStore, tenant: str, seconds: float) -> None:
    """Delete the calls that have been quiet for `seconds`: now, and then until cancelled."""
    while True:
        batches = purge_older(store, tenant, time.time() - seconds)
        try:
            while await asyncio.to_thread(next, batches, 0):
                await asyncio.sleep(_BETWEEN_BATCHES_SECONDS)
        except StoreError as error:
            logger.error("old calls could not be purged, and will be tried again: %s", error)
        await asyncio.sleep(min(seconds / 10, _LONGEST_WAIT_SECONDS))
