"""What a tool of the MCP address is made of."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from kibitz.contracts.v1.agent_pb2 import AgentRef
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime

MAX_PAGE = 50
MAX_QUERY_CHARACTERS = 2000

Json = dict[str, Any]
Arguments = TypeVar("Arguments", bound=BaseModel)


@dataclass(frozen=True)
class ServedAgent:
    runtime: Runtime
    ref: AgentRef
    agent: Agent


@dataclass(frozen=True)
class Tool(Generic[Arguments]):
    """It only reads. Its function gives its name and, as the docstring, its description."""

    run: Callable[[ServedAgent, Arguments], Awaitable[Json]]
    arguments: type[Arguments]
    is_offered_by: Callable[[Agent], bool]

    @property
    def name(self) -> str:
        return self.run.__name__

    @cached_property
    def schema(self) -> Json:
        return self.arguments.model_json_schema()
