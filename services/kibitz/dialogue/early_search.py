"""A search that is sent along with an assessment, before the state that it should use is certain."""

from dataclasses import dataclass

from kibitz.contracts.stored.v1.dialogue_state_pb2 import DialogueState
from kibitz.contracts.v1.retrieval_pb2 import SearchRequest, SearchResult


@dataclass(frozen=True)
class EarlySearch:
    request: SearchRequest
    result: SearchResult

    def answers(self, search: SearchRequest) -> bool:
        """False if the assessment led to another state than the one searched, as when several people set a bound."""
        return (
            self.result.HasField("searched")
            and self.request.only_new == search.only_new
            and _criteria(self.result.searched) == _criteria(search.state)
        )


def _criteria(state: DialogueState) -> list[object]:
    """All that a search reads of a state and that an assessment can change."""
    by_key = sorted(state.constraints, key=lambda each: (each.key, each.remembered))
    constraints = [(it.key, it.value, it.operator, it.strength, it.bounds, it.relative) for it in by_key]
    return [constraints, state.wishes, state.order]
