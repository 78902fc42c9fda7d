"""For a gateway that knows when a person comes and goes."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from kibitz.contracts.v1.plugin_host_pb2 import Announcement, Visitor
from kibitz.contracts.v1.plugin_host_rpc import PluginHostClient
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import KibitzError

log = logging.getLogger(__name__)


@asynccontextmanager
async def connected(runtime: Runtime, visitor: Visitor, greeting: str = "") -> AsyncIterator[None]:
    await announce(runtime, Announcement(visitor=visitor, connected=greeting))
    try:
        yield
    finally:
        await announce(runtime, Announcement(visitor=visitor, disconnected=True))


async def announce(runtime: Runtime, announcement: Announcement) -> None:
    try:
        await runtime.client(PluginHostClient, retry_seconds=0).announce(announcement)
    except KibitzError as error:
        log.warning("Plugins were not told that the person %s: %s", announcement.WhichOneof("kind"), error)
