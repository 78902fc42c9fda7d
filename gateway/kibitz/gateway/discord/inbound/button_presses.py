"""Turns a button press into a turn, in the conversation of the reply that has the button."""

from contextlib import suppress

import discord

from kibitz.contracts.stored.v1.turn_pb2 import Gesture
from kibitz.contracts.v1.state_pb2 import TurnRef
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import Turn
from kibitz.gateway.discord import permissions
from kibitz.gateway.discord.channels import DiscordChannel, kibitz_name
from kibitz.gateway.discord.context import BotContext
from kibitz.gateway.discord.errors import error_text
from kibitz.gateway.discord.inbound.access import AccessPolicy
from kibitz.gateway.discord.inbound.messages import interaction_request
from kibitz.gateway.discord.outbound.buttons import Button
from kibitz.gateway.discord.outbound.replies import ReplyDelivery
from kibitz.gateway.discord.outbound.responder import is_accepted
from kibitz.gateway.discord.outbound.writer import press_id
from kibitz.gateway.turns.client import TurnClient
from kibitz.shared.platform.errors import ForbiddenError, KibitzError, NotFoundError

_GONE = "I no longer have that reply. Ask me again."


class ButtonHandler:
    def __init__(self, context: BotContext, access: AccessPolicy, replies: ReplyDelivery) -> None:
        self._context = context
        self._runtime = context.runtime
        self._access = access
        self._replies = replies

    async def handle(self, interaction: discord.Interaction) -> None:
        button = Button.parse(str(interaction.data.get("custom_id")) if interaction.data else "")
        if button is None or interaction.message is None or not await is_accepted(interaction.response.defer()):
            return
        try:
            await self._check_allowed(interaction)
            turn = await self._turn_of(button, interaction)
            if button.verb == "retry":
                await self._retry(turn, interaction)
            else:
                await self._choose(button, turn, interaction, interaction.message.id)
        except KibitzError as error:
            await interaction.followup.send(error_text(error), ephemeral=True)

    async def _check_allowed(self, interaction: discord.Interaction) -> None:
        channel = DiscordChannel.of_interaction(interaction)
        if refusal := await self._access.refusal(interaction.user, channel):
            raise refusal
        # Discord lets whoever can see a button press it, and the answer is shown to all.
        granted = interaction.permissions
        if not (
            channel.is_direct or (granted.send_messages_in_threads if channel.is_thread else granted.send_messages)
        ):
            raise ForbiddenError("The buttons are for those who may write here.")
        if self._access.is_too_fast(interaction.user, interaction):
            raise self._access.rate_limit_error()
        if missing := permissions.missing_to_speak(self._context.client.get_channel(channel.id)):
            raise ForbiddenError(permissions.advice(missing, channel.id))

    async def _turn_of(self, button: Button, interaction: discord.Interaction) -> Turn:
        with suppress(NotFoundError):
            turn = await self._runtime.client(StateClient).get_turn(TurnRef(id=button.turn_id))
            is_here = turn.room.name == kibitz_name(interaction.channel_id or 0)
            if is_here and (button.verb == "retry" or button.position < len(turn.outcome.items)):
                return turn
        raise NotFoundError(_GONE)

    async def _retry(self, failed: Turn, interaction: discord.Interaction) -> None:
        if failed.message.user != kibitz_name(interaction.user.id):
            raise ForbiddenError("Only the person who asked can have it tried again.")
        await self._replies.begin(TurnClient(self._runtime).follow_retry(failed.id))
        await interaction.edit_original_response(view=None)

    async def _choose(self, button: Button, offer: Turn, interaction: discord.Interaction, pressed_id: int) -> None:
        item = offer.outcome.items[button.position]
        gestures = {"accept": Gesture(accept_item=item.id), "reject": Gesture(reject_item=item.id)}
        language = (await self._runtime.agents.get(offer.agent)).language
        label = button.label(language, item.name if button.verb in gestures else "")
        request = await interaction_request(self._context, interaction, label)
        # The channel may have another agent by now.
        request.room.CopyFrom(offer.room)
        request.message.id, request.message.reply_to = press_id(pressed_id, interaction.id), offer.id
        request.options.gesture.CopyFrom(gestures.get(button.verb, Gesture(more=True)))
        request.confirms_delivery = True
        await self._replies.begin(TurnClient(self._runtime).follow(request))
