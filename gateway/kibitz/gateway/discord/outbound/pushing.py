"""What the senders of the outbox's entries share."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import discord

from kibitz.contracts.v1.outbox_pb2 import OutboxEntry, Settlement
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import EXPECTED_ERRORS
from kibitz.gateway.discord.inbound.messages import SAID
from kibitz.gateway.discord.outbound.writer import MOST_SEARCHED
from kibitz.gateway.outbox import Send, send_forever

_CLOCK_MARGIN = timedelta(minutes=1)


async def push_forever(context: BotContext, route: str, send: Send, ready: asyncio.Event) -> None:
    async def reporting(entry: OutboxEntry) -> Settlement:
        try:
            return await send(entry)
        except discord.HTTPException as error:
            return Settlement(
                problem=f"Discord answered {error.status} (code {error.code}). {error.text[:200]}".strip()
            )
        except EXPECTED_ERRORS as error:
            return Settlement(problem=f"It could not be sent to Discord ({type(error).__name__}).")

    await ready.wait()
    await send_forever(context.runtime, route, reporting)


async def sent_before(context: BotContext, entry: OutboxEntry, channel_id: int) -> list[discord.Message]:
    """The bot's messages among which an earlier attempt's may be. Its nonce holds only for a few minutes."""
    if entry.attempt > 1:
        since = datetime.fromtimestamp(entry.created_at, UTC) - _CLOCK_MARGIN
        channel = context.client.get_partial_messageable(channel_id)
        with suppress(discord.Forbidden, discord.NotFound):
            history = channel.history(after=since, limit=MOST_SEARCHED)
            return [each async for each in history if each.type in SAID and context.is_me(each.author)]
    return []
