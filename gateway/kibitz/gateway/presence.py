"""Tells plugins that a person has connected or disconnected."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from kibitz.contracts.v1.plugin_host_pb2 import SessionEvent, ToolUser
from kibitz.contracts.v1.plugin_host_rpc import PluginHostClient
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import KibitzError

log = logging.getLogger(__name__)


@asynccontextmanager
async def connected(runtime: Runtime, tool_user: ToolUser, greeting: str = "") -> AsyncIterator[None]:
    await announce(runtime, SessionEvent(tool_user=tool_user, connected=greeting))
    try:
        yield
    finally:
        await announce(runtime, SessionEvent(tool_user=tool_user, disconnected=True))


async def announce(runtime: Runtime, event: SessionEvent) -> None:
    try:
        await runtime.client(PluginHostClient, retry_seconds=0).announce(event)
    except KibitzError as error:
        log.warning("Plugins were not told that the person %s: %s", event.WhichOneof("kind"), error)
