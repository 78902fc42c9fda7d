"""The tool with which the model searches the catalog again."""

from collections.abc import Sequence

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.contracts.stored.v1.steps_pb2 import ToolResult
from kibitz.contracts.v1.retrieval_pb2 import SearchRequest
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.shared.agents.turns.items import compact_json, drop_reviews, item_json
from kibitz.tag_interpreter.reply_state import ReplyState
from kibitz.tag_interpreter.tools.search import Search, search_tool


class CatalogSearch(Search):
    """The person's hard constraints still hold. A search changes nothing, so a resumed turn simply makes it again."""

    tool = search_tool(
        "search_catalog",
        "Finds other items that meet the same requirements, ranked by your words. "
        "Only if those in the results fit poorly.",
    )

    def __init__(self, reply: ReplyState, searches: Sequence[SearchRequest], *, shows_reviews: bool) -> None:
        super().__init__()
        self._shows_reviews = shows_reviews
        self._reply = reply
        self._searches = searches

    async def find(self, query: str, step: str, among: int) -> ToolResult:
        found: list[Item] = []
        for search in self._searches:
            search.query = query
            items = (await self._reply.runtime.client(RetrievalClient).search(search)).items
            search.state.passed_over.extend(item.id for item in items)
            found += items
        self._reply.unreported.found.extend(found)
        for item in () if self._shows_reviews else found:
            drop_reviews(item)
        return ToolResult(text=compact_json([item_json(item) for item in found]) if found else "Nothing else fits.")
