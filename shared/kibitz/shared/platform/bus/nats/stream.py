"""The stream that holds every event: bounded, and copied to three servers where there are that many."""

import logging
from contextlib import suppress

from nats.js import JetStreamContext, api
from nats.js.errors import APIError, BadRequestError, NotFoundError

log = logging.getLogger(__name__)

STREAM = "KIBITZ"
MAX_EVENTS = 1_000_000
_KEPT_SECONDS = 24 * 3600
_COPIES = 3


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
