"""The tag interpreter service."""

import asyncio
from collections.abc import AsyncGenerator, Callable

from kibitz.contracts.v1.agent_pb2 import Progress
from kibitz.contracts.v1.response_pb2 import ReplyPiece
from kibitz.contracts.v1.tag_interpreter_pb2 import GenerateRequest
from kibitz.contracts.v1.tag_interpreter_rpc import TagInterpreterServicer
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.per_version import PerVersion
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.models.chat.client import ModelClient
from kibitz.tag_interpreter.clients.wikipedia import Wikipedia
from kibitz.tag_interpreter.reply import generate
from kibitz.tag_interpreter.reply_state import Dependencies
from kibitz.tag_interpreter.sql.tables import CatalogTable


class TagInterpreterService(TagInterpreterServicer):
    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies = dependencies

    def generate(self, request: GenerateRequest) -> AsyncGenerator[ReplyPiece, None]:
        return generate(self._dependencies, request)


async def start(runtime: Runtime) -> None:
    async def catalog_table(agent: Agent, _: Callable[[Progress], None]) -> CatalogTable | None:
        if agent.catalog is None or agent.tags.database is None:
            return None
        return await asyncio.to_thread(CatalogTable.of, await runtime.agents.items(agent))

    model = await ModelClient.metered(runtime)
    dependencies = Dependencies(runtime, model, Wikipedia(), PerVersion(runtime, catalog_table))
    await runtime.serve(TagInterpreterService(dependencies))
