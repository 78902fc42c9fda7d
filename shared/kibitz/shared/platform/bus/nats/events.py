"""Events on one bounded and replicated JetStream stream, with a durable pull consumer for each group and subject."""

import asyncio
import contextvars
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import JetStreamContext, api
from nats.js.errors import APIError, BadRequestError, NoStreamResponseError, NotFoundError

from kibitz.shared.platform.bus.nats.connection import CONNECTION_ERRORS, translated_errors
from kibitz.shared.platform.bus.transport import MAX_DELIVERIES, REDELIVERY_SECONDS, EventHandler, Packet
from kibitz.shared.platform.tasks import DRAIN_SECONDS, Tasks, repeat

log = logging.getLogger(__name__)

_ACK_WAIT_SECONDS = 10
_FETCH_SECONDS = 3


STREAM = "KIBITZ"
MAX_EVENTS = 1_000_000
_KEPT_SECONDS = 24 * 3600
_COPIES = 3


class Events:
    def __init__(self, client: Client) -> None:
        self._jetstream = client.jetstream(timeout=2)

    async def publish(self, subject: str, event: Packet) -> None:
        with translated_errors():
            try:
                await self._jetstream.publish(subject, event.body, headers=event.wire_headers() or None)
            except NoStreamResponseError:
                await ensure_stream(self._jetstream)
                await self._jetstream.publish(subject, event.body, headers=event.wire_headers() or None)

    @asynccontextmanager
    async def consume(self, subject: str, group: str, handler: EventHandler, concurrency: int) -> AsyncIterator[None]:
        durable = f"{group}_{subject.removeprefix('kibitz.events.')}".replace(".", "_")

        async def pull() -> None:
            while True:
                try:
                    await self._pull_until_error(subject, durable, handler, deliveries, concurrency)
                except CONNECTION_ERRORS as error:
                    log.warning("Cannot read %s. Is JetStream on (nats-server -js)? %s", subject, error)
                    await asyncio.sleep(1)

        async with Tasks(DRAIN_SECONDS) as deliveries, Tasks() as puller:
            puller.spawn(pull())
            yield

    async def _pull_until_error(
        self, subject: str, durable: str, handler: EventHandler, deliveries: Tasks, concurrency: int
    ) -> None:
        await ensure_stream(self._jetstream)
        config = api.ConsumerConfig(ack_wait=_ACK_WAIT_SECONDS, max_deliver=MAX_DELIVERIES, max_ack_pending=-1)
        subscription = await self._jetstream.pull_subscribe(subject, durable, STREAM, config)
        try:
            while True:
                await deliveries.wait_for_slot(concurrency)
                try:
                    # One at a time: a larger batch waits to be filled, and keeps work from other replicas.
                    [message] = await subscription.fetch(1, _FETCH_SECONDS)
                except TimeoutError:
                    # A fetch also times out if the server has lost its storage. In that case this raises.
                    await subscription.consumer_info()
                else:
                    deliveries.spawn(_deliver(message, handler), contextvars.Context())
        finally:
            with suppress(*CONNECTION_ERRORS):
                await subscription.unsubscribe()


async def _deliver(message: Msg, handler: EventHandler) -> None:
    async with Tasks() as background:
        background.spawn(repeat(_ACK_WAIT_SECONDS / 3, message.in_progress, *CONNECTION_ERRORS))
        handled = await handler(Packet.from_wire(message.data, message.headers or {}))
    with suppress(*CONNECTION_ERRORS):
        await (message.ack() if handled else message.nak(REDELIVERY_SECONDS))


async def ensure_stream(jetstream: JetStreamContext) -> None:
    """Makes it, or gives it the bound and the copies that it lacks. An operator's other settings stay."""
    try:
        found = await jetstream.stream_info(STREAM)
    except NotFoundError:
        with suppress(BadRequestError):  # Another replica was quicker.
            await _create(jetstream)
        return
    config = found.config
    if config.max_msgs == config.max_bytes == -1:
        config = (await jetstream.update_stream(config, max_msgs=MAX_EVENTS)).config
    if found.cluster and found.cluster.name and config.num_replicas == 1:
        try:
            await jetstream.update_stream(config, num_replicas=_COPIES)
        except APIError as error:
            log.warning("The stream %s is on one server of the cluster only: %s", STREAM, error.description)


async def _create(jetstream: JetStreamContext) -> None:
    config = api.StreamConfig(name=STREAM, subjects=["kibitz.events.>"], max_age=_KEPT_SECONDS, max_msgs=MAX_EVENTS)
    try:
        await jetstream.add_stream(config, num_replicas=_COPIES)
    except APIError:  # There are fewer servers than that.
        await jetstream.add_stream(config)
