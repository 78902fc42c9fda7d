import asyncpg

from kibitz.cli.services import running
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.bundle import Bundle
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from tests.support.turns import claim, exchange, message


async def test_the_query_that_keda_scales_by_counts_the_conversations_that_are_owed_a_reply(overlays, new_database):
    triggers = [trigger for each in overlays["production"] for trigger in each.get("spec", {}).get("triggers", [])]
    [query] = {trigger["metadata"]["query"] for trigger in triggers if trigger["type"] == "postgresql"}
    settings = Settings(database_url=new_database())

    async with Host.open(settings) as host, running(host, ["state"]), Runtime("test", host) as runtime:
        await Publisher(runtime).publish(Bundle(Agent(name="bot")))
        state = runtime.client(StateClient)
        await exchange(state, message("hi", conversation="answered"))
        await claim(state, await state.submit(message("hi", conversation="running")))
        for text in ("one", "two", "three"):
            await state.submit(message(text, conversation="waiting"))

    connection = await asyncpg.connect(settings.database_url)
    depth = await connection.fetchval(query)
    await connection.close()
    assert depth == 2
