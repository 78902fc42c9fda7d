"""`kibitz chat` publishes drafts, so that it changes neither what a server serves nor another agent's data."""

from collections.abc import Sequence

from kibitz.cli.homes import OtherAgentError, given_and_real
from kibitz.cli.services import terminal_runtime
from kibitz.cli.sources import AgentSource
from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.contracts.v1.registry_pb2 import OpenDraftRequest
from kibitz.contracts.v1.registry_rpc import RegistryClient
from kibitz.shared.agents.bundle import digest
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.authoring.catalog.uploads import has_unrecorded_upload
from kibitz.shared.platform.settings import Settings


async def settings_for_chat(settings: Settings, sources: Sequence[AgentSource]) -> tuple[Settings, str]:
    """The settings, and a remark to print if a name is taken and the chat gets a data folder of its own."""
    # On a server's bus, the chat's services would answer that server's calls.
    settings = settings.model_copy(update={"nats_url": None})
    async with terminal_runtime(settings, ["state"]) as runtime:
        for source in sources:
            try:
                await source.home(runtime)
            except OtherAgentError as error:
                folder = settings.data_dir / "namesakes" / digest(given_and_real(source.path)[1].encode())[:12]
                remark = f"Another {source.name} comes from {error.home}, so this one keeps its data in {folder}."
                return settings.model_copy(update={"data_dir": folder, "database_url": None}), remark
    return settings, ""


async def start_draft(source: AgentSource, runtime: Runtime) -> AgentRef:
    home, homes = await source.home(runtime), runtime.client(RegistryClient)
    if home.path or not home.files_version:
        await homes.open_draft(OpenDraftRequest(agent=source.name))
        return await source.start(runtime)
    # The database is restored, or from before homes were recorded. It may be another manifest's, so a server decides.
    agent = await runtime.agents.get(AgentRef(name=source.name))
    has_upload = bool(agent.uploaded) or has_unrecorded_upload(agent, home.files_version)
    await homes.open_draft(OpenDraftRequest(agent=source.name, always=has_upload))
    return await source.start(runtime, claims=False)
