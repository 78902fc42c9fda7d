"""Posts a notice of each hand-off in the staff's channel, and takes back what the person later erases."""

from contextlib import suppress

import discord

from kibitz.contracts.v1.outbox_pb2 import OutboxEntry, Settlement
from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.channels import ServerChannel, discord_id_of
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.outbound.dialect import Code
from kibitz.gateway.discord.outbound.pushing import sent_before
from kibitz.gateway.discord.outbound.writer import NONCE_ID_CHARACTERS
from kibitz.gateway.outbox import excerpt, inbox_link
from kibitz.shared.agents.turns.handoffs import phrase
from kibitz.shared.language import markdown


class StaffChannel:
    def __init__(self, context: BotContext) -> None:
        self._context = context
        self._client = context.client
        self._settings = context.settings

    async def send(self, entry: OutboxEntry) -> Settlement:
        """The receipt has the channel too, for the setting may change."""
        channel_id, role_id = self._settings.staff_channel, self._settings.staff_ping
        is_new = entry.HasField("handoff") and not entry.receipt
        # Before any request, since Discord bans an address that is refused too often.
        if is_new and channel_id and (missing := permissions.missing_to_speak(self._client.get_channel(channel_id))):
            return Settlement(problem=permissions.advice(missing, channel_id))
        if notice := await self._posted(entry):
            with suppress(discord.NotFound):
                if entry.HasField("handoff"):
                    text = await self._text(entry, notice.channel.id)
                    await notice.edit(content=text, allowed_mentions=discord.AllowedMentions.none())
                    return _receipt(notice)
                await notice.delete()
            return Settlement()
        if not (is_new and channel_id):
            return Settlement()
        roles = [discord.Object(role_id)] if role_id else []
        sent = await self._client.get_partial_messageable(channel_id).send(
            await self._text(entry, channel_id),
            nonce=entry.id[:NONCE_ID_CHARACTERS],
            allowed_mentions=discord.AllowedMentions(everyone=False, users=False, roles=roles, replied_user=False),
            suppress_embeds=True,
        )
        return _receipt(sent)

    async def _posted(self, entry: OutboxEntry) -> discord.PartialMessage | None:
        if entry.receipt:
            channel_id, message_id = map(int, entry.receipt.split("/"))
            return self._client.get_partial_messageable(channel_id).get_partial_message(message_id)
        if not self._settings.staff_channel:
            return None
        sent = await sent_before(self._context, entry, self._settings.staff_channel)
        # In its last line, where no visitor's words stand.
        return next((each for each in sent if entry.handoff_id in each.content.rpartition("\n")[2]), None)

    async def _text(self, entry: OutboxEntry, channel_id: int) -> str:
        handoff, runtime = entry.handoff, self._context.runtime
        language = handoff.language
        ping = f"<@&{self._settings.staff_ping}> " if self._settings.staff_ping else ""
        lines = [ping + phrase(language, "staff_wanted", agent=markdown.bold(handoff.room.agent))]
        if (quote := excerpt(entry)) and await self._is_private(channel_id):
            # In code, Discord makes no link, mention or formatting of it.
            lines.append(Code(quote).fenced())
        inbox = inbox_link(runtime.settings, handoff.id)
        links = [markdown.link(phrase(language, "open_inbox"), inbox) if inbox else f"`{handoff.id}`"]
        if address := await self._address_of(entry):
            links.append(address)
        return "\n".join([*lines, " · ".join(links)])

    async def _is_private(self, channel_id: int) -> bool:
        """Only the process that runs a server's shard knows who can read its channels."""
        channel = self._client.get_channel(channel_id)
        if isinstance(channel, discord.Thread):
            return channel.is_private() or await self._is_private(channel.parent_id)
        if not isinstance(channel, discord.abc.GuildChannel):
            return False
        return not channel.permissions_for(channel.guild.default_role).view_channel

    async def _address_of(self, entry: OutboxEntry) -> str:
        """Of the request, if it was made in a server."""
        handoff = entry.handoff
        channel_id, message_id = discord_id_of(handoff.room.name), handoff.request.id.partition(":")[0]
        if handoff.room.owner or not channel_id or not message_id.isdecimal():
            return ""
        with suppress(discord.NotFound, discord.Forbidden):
            channel = self._client.get_channel(channel_id) or await self._client.fetch_channel(channel_id)
            if isinstance(channel, ServerChannel):
                return channel.get_partial_message(int(message_id)).jump_url
        return ""


def _receipt(notice: discord.PartialMessage) -> Settlement:
    return Settlement(receipt=f"{notice.channel.id}/{notice.id}")
