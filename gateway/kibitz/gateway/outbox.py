"""Takes one route's entries from the outbox, sends each, and reports how that went."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from kibitz.contracts.v1.handoff_pb2 import HandoffChanged
from kibitz.contracts.v1.outbox_pb2 import OutboxEntry, Settlement, TakeRequest
from kibitz.contracts.v1.outbox_rpc import OutboxClient
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.language.addresses import without_addresses
from kibitz.shared.language.markdown import shortened
from kibitz.shared.platform.errors import KibitzError
from kibitz.shared.platform.settings import Settings
from kibitz.shared.platform.tasks import Tasks

log = logging.getLogger(__name__)

Send = Callable[[OutboxEntry], Awaitable[Settlement]]

_POLL_SECONDS = 2
_AT_ONCE = 4
SEND_SECONDS = 15
LEASE_SECONDS = SEND_SECONDS + 5
_STOPPING_SECONDS = 3
LONGEST_EXCERPT = 200


async def send_forever(runtime: Runtime, route: str, send: Send) -> None:
    outbox, woken = runtime.client(OutboxClient), asyncio.Event()

    async def attempt(entry: OutboxEntry) -> None:
        try:
            async with asyncio.timeout(SEND_SECONDS):
                settled = await send(entry)
        except TimeoutError:
            settled = Settlement(problem=f"There was no answer in {SEND_SECONDS} seconds.")
        except KibitzError as error:
            settled = Settlement(problem=str(error))
        if settled.problem:
            log.warning(
                "Hand-off %s: its %s is put off. %s", entry.handoff_id, route.replace("_", " "), settled.problem
            )
        settled.id, settled.attempt = entry.id, entry.attempt
        await outbox.settle(settled)
        woken.set()

    async with runtime.bus.listen(HandoffChanged, lambda _: woken.set()), Tasks(_STOPPING_SECONDS) as sending:
        while True:
            await sending.wait_for_slot(_AT_ONCE)
            woken.clear()
            wanted = TakeRequest(route=route, limit=_AT_ONCE - len(sending), lease_seconds=LEASE_SECONDS)
            try:
                for entry in (await outbox.take(wanted)).entries:
                    sending.spawn(attempt(entry))
            except KibitzError as error:
                log.warning("Reading the outbox is put off: %s", error)
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await woken.wait()


def excerpt(entry: OutboxEntry) -> str:
    """As little of the request as tells staff what it is about, for erasure cannot reach whoever was told."""
    return shortened(without_addresses(entry.message.message.text), LONGEST_EXCERPT)


def inbox_link(settings: Settings, handoff_id: str) -> str | None:
    return settings.public_url and f"{settings.public_url.rstrip('/')}/owner#inbox={handoff_id}"
