"""Names what a person wanted and the catalog did not have, for the owner's list of gaps."""

from collections.abc import Iterator, Sequence

from kibitz.contracts.stored.v1.dialogue_state_pb2 import OPERATOR_NOT, STRENGTH_SOFT
from kibitz.contracts.v1.response_pb2 import Move
from kibitz.contracts.v1.retrieval_pb2 import VariantMatch
from kibitz.shared.language.markdown import clip

_LACKING = (VariantMatch.STATUS_SOLD_OUT, VariantMatch.STATUS_NO_SUCH)
_MOST = 5
_LONGEST = 200


def unmet_in(moves: Sequence[Move]) -> list[str]:
    return [clip(each, _LONGEST) for each in dict.fromkeys(it for move in moves for it in _unmet(move) if it)][:_MOST]


def _unmet(move: Move) -> Iterator[str]:
    yield from move.unanswered.unknown_names
    yield from (f"{item.name} (sold out)" for item in move.acknowledge.unavailable)
    for answer in move.tell.answers:
        names = {item.id: item.name for item in answer.items}
        yield from (_variant(names.get(it.item.id, ""), it) for it in answer.matches if it.status in _LACKING)
    if move.HasField("unavailable"):
        yield _variant(move.unavailable.item.name, move.unavailable)
    elif move.no_match.shortfall.absent:
        yield from move.no_match.shortfall.absent
    elif move.HasField("no_match") and not move.no_match.shortfall.already_offered:
        request = move.no_match.request
        # What is remembered of a person is theirs, and they did not ask for it here.
        asked = [each for each in request.constraints if not each.remembered]
        hard = [each for each in asked if each.strength != STRENGTH_SOFT] or asked
        named = [f"{each.key}: {'not ' * (each.operator == OPERATOR_NOT)}{each.value}" for each in hard]
        yield ", ".join(named or request.wishes)


def _variant(name: str, match: VariantMatch) -> str:
    options = [f"{each.name}: {' or '.join(each.values)}" for each in match.asked]
    return ", ".join([name, *options]) + " (sold out)" * (match.status == VariantMatch.STATUS_SOLD_OUT)
