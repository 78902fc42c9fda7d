"""The names of a turn's results, as the database, the API and the owner's pages have them."""

from kibitz.contracts.stored.v1.turn_pb2 import RESULT_NOT_KNOWN, RESULT_NOT_UNDERSTOOD, RESULT_NOTHING_FITS, Result
from kibitz.contracts.v1.turn_pb2 import TURN_STATUS_FAILED, TURN_STATUS_REPLIED, Turn

UNRECORDED = "unrecorded"
MISSES = {RESULT_NOT_KNOWN, RESULT_NOTHING_FITS, RESULT_NOT_UNDERSTOOD}


def result_name(result: Result) -> str:
    return Result.Name(result).removeprefix("RESULT_").lower() if result else UNRECORDED


def outcome_of(turn: Turn) -> str | None:
    """None for a turn that is pending, or was cancelled with no result, as a channel's chatter is."""
    if turn.status == TURN_STATUS_FAILED:
        return "failed"
    return result_name(turn.outcome.result) if turn.outcome.result or turn.status == TURN_STATUS_REPLIED else None
