import pytest

from kibitz.cli.embedded import embedded
from kibitz.contracts.stored.v1.catalog_pb2 import Question
from kibitz.contracts.v1.retrieval_pb2 import AskRequest, GetItemsRequest, SearchRequest
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.shared.platform.errors import InvalidInputError
from kibitz.shared.platform.settings import Settings


async def test_a_published_catalog_is_served_over_the_bus_and_a_plain_agent_is_refused(tmp_path):
    agents = tmp_path / "agents"
    agents.mkdir()
    (agents / "items.csv").write_text(
        "id,name,description\n1,Kettle,Boils a litre in a minute.\n2,Umbrella,Folds small.\n"
    )
    (agents / "shop.yaml").write_text("catalog:\n  items: items.csv\n")
    (agents / "plain.yaml").write_text("prompt: Be brief.\n")
    async with embedded(Settings(data_dir=tmp_path, database_url=None, nats_url=None), [agents]) as runtime:
        retrieval, shop = runtime.client(RetrievalClient), await runtime.agents.current("shop")

        (best,) = (await retrieval.search(SearchRequest(agent=shop, query="folding", limit=1))).items
        assert (best.name, [quote.text for quote in best.evidence]) == ("Umbrella", ["Folds small."])

        listed = await retrieval.get_items(GetItemsRequest(agent=shop, ids=["2", "gone", "1"]))
        assert [item.name for item in listed.items] == ["Umbrella", "Kettle"]

        question = Question(text="How fast does it boil?", item_ids=["1", "gone"])
        (answer,) = (await retrieval.ask(AskRequest(agent=shop, questions=[question]))).answers
        assert [quote.id for item in answer.items for quote in item.evidence] == ["description"]

        with pytest.raises(InvalidInputError, match="plain has no catalog"):
            await retrieval.search(SearchRequest(agent=await runtime.agents.current("plain"), query="anything"))
