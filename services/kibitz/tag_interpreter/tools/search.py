"""What the tools with which the model searches again have in common."""

from abc import ABC, abstractmethod

from pydantic import BaseModel, Field, ValidationError

from kibitz.contracts.stored.v1.steps_pb2 import ToolResult
from kibitz.shared.models.chat.messages import Tool
from kibitz.shared.platform.storable import storable

MAX_SEARCHES = 2


class _Arguments(BaseModel):
    query: str = Field(min_length=1, max_length=500)


def search_tool(name: str, description: str) -> Tool:
    parameters = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
    return Tool(name, description, parameters, is_optional=True)


class Search(ABC):
    tool: Tool

    def __init__(self) -> None:
        self._made = 0

    async def run(self, arguments: str, step: str, among: int) -> ToolResult:
        self._made += 1
        if self._made > MAX_SEARCHES:
            return ToolResult(text=f"Not run: a reply may search {MAX_SEARCHES} times.", failed=True)
        try:
            query = storable(_Arguments.model_validate_json(arguments).query)
        except ValidationError:
            return ToolResult(text="Give `query`: a few words that say what to look for.", failed=True)
        return await self.find(query, step, among)

    @abstractmethod
    async def find(self, query: str, step: str, among: int) -> ToolResult:
        """`step` is the call's name in the journal, and `among` the number of calls that share the model's room."""
