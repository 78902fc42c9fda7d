"""Posts what staff wrote in the inbox, and the bot's notice that a hand-off has ended, once each."""

import discord

from kibitz.contracts.stored.v1.message_pb2 import ROLE_STAFF, Utterance
from kibitz.contracts.v1.handoff_pb2 import Handoff
from kibitz.contracts.v1.outbox_pb2 import OutboxEntry, Settlement
from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.channels import discord_id_of
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.inbound.staff_answers import StaffAnswers
from kibitz.gateway.discord.outbound.layout import MessagePart, answer_parts
from kibitz.gateway.discord.outbound.pushing import sent_before
from kibitz.gateway.discord.outbound.writer import NONCE_ID_CHARACTERS, reference_to
from kibitz.shared.agents.turns.handoffs import phrase
from kibitz.shared.language import markdown


class StaffReplies:
    def __init__(self, context: BotContext, answers: StaffAnswers) -> None:
        self._context = context
        self._store = context.store
        self._answers = answers

    async def send(self, entry: OutboxEntry) -> Settlement:
        said, handoff = entry.message.message, entry.handoff
        channel_id = discord_id_of(handoff.room.name)
        if not (said.text and channel_id):
            return Settlement()
        missing = permissions.missing_in(self._context.client.get_channel(channel_id))
        if missing & permissions.TO_SPEAK:
            return Settlement(problem=permissions.advice(missing, channel_id))
        is_timeout = said.role != ROLE_STAFF and handoff.closed_by == Handoff.CLOSED_BY_NO_ANSWER
        if is_timeout and await self._answers.were_missed(handoff):
            return Settlement()

        channel = self._context.client.get_partial_messageable(channel_id)
        sent, unrecorded = await self._store.parts_of(handoff.id, said.id), await self._unrecorded(entry, channel_id)
        question_id = said.reply_to.partition(":")[0]
        replied_to = int(question_id) if question_id.isdecimal() else None
        for number, part in enumerate(_parts_of(said, handoff.language, "attach_files" not in missing)):
            if part.slot in sent:
                continue
            message = next((each for each in unrecorded if _shows(each, part)), None) or await channel.send(
                part.text or None,
                files=part.files(),
                nonce=entry.id[:NONCE_ID_CHARACTERS] + part.slot,
                reference=None if number else reference_to(replied_to, channel_id, missing),  # type: ignore[arg-type]
                suppress_embeds=True,
            )
            unrecorded = []  # Each part is recorded before the next is sent.
            await self._store.add_part(handoff.id, part.slot, message.id, said.id)
        return Settlement()

    async def _unrecorded(self, entry: OutboxEntry, channel_id: int) -> list[discord.Message]:
        own = await sent_before(self._context, entry, channel_id)
        recorded = await self._store.stored_ids_of([each.id for each in own])
        return [each for each in own if each.id not in recorded]


def _parts_of(said: Utterance, language: str, may_attach: bool) -> list[MessagePart]:
    writer = " · ".join(filter(None, [markdown.plain(said.name, 100), phrase(language, "from_staff")]))
    heading = f"-# 👤 {writer}\n" if said.role == ROLE_STAFF else ""
    parts = answer_parts(heading + said.text, may_attach=may_attach)
    return [part for part in parts if part.text or may_attach]


def _shows(message: discord.Message, part: MessagePart) -> bool:
    return message.content == part.text and len(message.attachments) == len(part.uploads)
