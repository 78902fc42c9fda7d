"""Whether staff are told of hand-offs, and what has not arrived."""

from kibitz.cli.doctor.database import read_table
from kibitz.cli.doctor.findings import Finding
from kibitz.gateway.discord.settings import DiscordSettings
from kibitz.gateway.webhook import endpoint_of
from kibitz.shared.agents.outbox import REPLY, STAFF_CHANNEL, WEBHOOK
from kibitz.shared.platform.settings import Settings
from kibitz.state.outbox.leases import problems
from kibitz.state.tables import outbox

_NAMES = {WEBHOOK: "the webhook", STAFF_CHANNEL: "the staff channel", REPLY: "people on Discord"}


async def notices(settings: Settings) -> Finding:
    discord = DiscordSettings.read()
    chosen = {
        WEBHOOK: endpoint_of(settings),
        STAFF_CHANNEL: discord.token and discord.staff_channel,
    }
    routes = [route for route, setting in chosen.items() if setting]
    recorded = await read_table(settings, outbox, problems)
    if recorded is None:
        return Finding("off", "Unknown until the database can be read.")
    failing = [each for each in recorded if each.route in (*routes, REPLY)]
    found = [f"Not delivered to {_NAMES[route]}: {count}. {problem}" for route, problem, count in failing]
    if any(each.route != REPLY for each in failing):
        return Finding("error", " ".join(found))
    if not routes:
        found.append("Nobody is told of a hand-off. Set KIBITZ_HANDOFF_WEBHOOK_URL or KIBITZ_DISCORD_STAFF_CHANNEL.")
    elif not settings.public_url:
        found.append("Notices of hand-offs have no link to the inbox. Set KIBITZ_PUBLIC_URL.")
    told = f"Hand-offs are announced to {' and '.join(_NAMES[each] for each in routes)}."
    return Finding("off", " ".join(found)) if found else Finding("ok", told)
