"""Runs the app under uvicorn, and drains it on exit."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import uvicorn

from kibitz.gateway.auth import listening_host
from kibitz.gateway.http.app import create_app
from kibitz.gateway.http.context import GatewayContext
from kibitz.gateway.http.draining import DrainMiddleware
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.tasks import grace_left

log = logging.getLogger(__name__)

_ERROR_REPLY_SECONDS = 1


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command handles signals, because it must stop the services too."""
        yield


@asynccontextmanager
async def http_server(runtime: Runtime, agent_names: Sequence[str], port: int) -> AsyncIterator[str]:
    """Gives the server's address."""
    host = listening_host(runtime.settings)
    family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InvalidInputError(f"Cannot listen on {shown}:{port}: {error.strerror}. Choose another --port.") from None
    # Connections inherit it. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    app = DrainMiddleware(create_app(GatewayContext(runtime, agent_names)))
    server = _Server(uvicorn.Config(app, lifespan="off", log_config=None, access_log=False))
    address = f"http://{shown}:{listener.getsockname()[1]}"
    serving = runtime.spawn(server.serve([listener]))
    log.info("HTTP is on %s", address)
    try:
        yield address
    finally:
        server.config.timeout_graceful_shutdown = int(grace_left()) + _ERROR_REPLY_SECONDS
        server.should_exit = True
        await asyncio.wait([serving], timeout=int(grace_left()))
        app.cut_requests()
        await serving
