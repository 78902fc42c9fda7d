"""The tool with which the model searches the catalog again."""

from collections.abc import Sequence

from pydantic import BaseModel, Field, ValidationError

from kibitz.contracts.stored.v1.catalog_pb2 import Item
from kibitz.contracts.stored.v1.steps_pb2 import ToolResult
from kibitz.contracts.v1.retrieval_pb2 import SearchRequest
from kibitz.contracts.v1.retrieval_rpc import RetrievalClient
from kibitz.shared.agents.turns.items import compact_json, drop_reviews, item_json
from kibitz.shared.models.chat.messages import Tool
from kibitz.shared.platform.storable import storable
from kibitz.tag_interpreter.reply_state import ReplyState

MAX_SEARCHES = 2

SEARCH_TOOL = Tool(
    "search_catalog",
    "Finds other items that meet the same requirements, ranked by your words. Only if those in the results fit poorly.",
    {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
    is_optional=True,
)


class _Arguments(BaseModel):
    query: str = Field(min_length=1, max_length=500)


class CatalogSearch:
    """The person's hard constraints still hold. A search changes nothing, so a resumed turn simply makes it again."""

    def __init__(self, reply: ReplyState, searches: Sequence[SearchRequest], *, shows_reviews: bool) -> None:
        self._shows_reviews = shows_reviews
        self._reply = reply
        self._searches = searches
        self._made = 0

    async def run(self, arguments: str) -> ToolResult:
        self._made += 1
        if self._made > MAX_SEARCHES:
            return ToolResult(text=f"Not run: a reply may search {MAX_SEARCHES} times.", failed=True)
        try:
            query = storable(_Arguments.model_validate_json(arguments).query)
        except ValidationError:
            return ToolResult(text="Give `query`: a few words that say what to look for.", failed=True)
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
