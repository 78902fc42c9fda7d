"""Whether the agents that follow a shop or a URL are in step with it."""

from kibitz.cli.doctor.database import read_table
from kibitz.cli.doctor.findings import Finding
from kibitz.gateway.syncs import describe
from kibitz.shared.platform.settings import Settings
from kibitz.state.agents.syncs import listed
from kibitz.state.tables import agent_syncs


async def syncs(settings: Settings) -> Finding:
    found = await read_table(settings, agent_syncs, lambda db: list(listed(db).syncs))
    if found is None:
        return Finding("off", "Unknown until the database can be read.")
    text = " ".join(f"{sync.agent}: {describe(sync)}" for sync in found) or "No agent has read a shop or a URL."
    if any(sync.failed for sync in found):
        return Finding("error", text)
    return Finding("off" if any(sync.problem for sync in found) else "ok", text)
