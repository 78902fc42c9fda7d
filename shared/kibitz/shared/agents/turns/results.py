"""The names of a turn's results, as the database, the API and the owner's pages have them."""

from kibitz.contracts.stored.v1.turn_pb2 import RESULT_NOT_KNOWN, RESULT_NOT_UNDERSTOOD, RESULT_NOTHING_FITS, Result

UNRECORDED = "unrecorded"
MISSES = {RESULT_NOT_KNOWN, RESULT_NOTHING_FITS, RESULT_NOT_UNDERSTOOD}


def result_name(result: Result) -> str:
    return Result.Name(result).removeprefix("RESULT_").lower() if result else UNRECORDED


RESULTS = {result_name(each): each for each in map(Result.Value, Result.keys())}
