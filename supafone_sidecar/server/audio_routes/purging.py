"""A node that keeps audio tells the store where, and deletes what was purged from elsewhere."""

import asyncio
import logging
from pathlib import Path

from supafone_sidecar.audit.kept_audio import follow_purges, list_folder
from supafone_sidecar.audit.sql import SqlStore
from supafone_sidecar.schema.errors import StoreError
from supafone_sidecar.server.service import Service

logger = logging.getLogger(__name__)

_EVERY_SECONDS = 60.0


def follow_audio_purges(service: Service, folder: Path) -> None:
    tasks: list[asyncio.Task[None]] = []

    def catch_up() -> None:
        for name, tenant in service.tenants.items():
            if isinstance(tenant.store, SqlStore):
                try:
                    list_folder(tenant.store, folder)
                    follow_purges(tenant.store, name, folder)
                except StoreError as error:
                    logger.error("purged audio will be looked for again: %s", error)

    async def keep_up() -> None:
        while True:
            await asyncio.sleep(_EVERY_SECONDS)
            await asyncio.to_thread(catch_up)

    async def start() -> None:
        await asyncio.to_thread(catch_up)
        tasks.append(asyncio.create_task(keep_up()))

    async def stop() -> None:
        for task in tasks:
            task.cancel()

    service.on_start.append(start)
    service.on_stop.append(stop)
