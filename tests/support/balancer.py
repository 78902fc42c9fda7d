"""One address for several replicas, as a load balancer gives."""

import asyncio
from contextlib import asynccontextmanager, suppress


async def _pass_on(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
    writer.close()


@asynccontextmanager
async def balancer(ports):
    """Each connection goes to the first of the loopback ports that takes it. Gives the address."""

    async def connect(reader, writer):
        for port in ports:
            with suppress(OSError):
                answer, request = await asyncio.open_connection("127.0.0.1", port)
                await asyncio.gather(_pass_on(reader, request), _pass_on(answer, writer))
                break
        writer.close()

    async with await asyncio.start_server(connect, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
