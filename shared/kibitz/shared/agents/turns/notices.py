"""Which notices the owner and the person are shown, and the texts of notices that several services share."""

from kibitz.contracts.stored.v1.turn_pb2 import Outcome

OUT_OF_TOKENS = "The model reached its length limit, so the reply may be incomplete."


def notices_for(outcome: Outcome, *, owner: bool) -> list[str]:
    """What goes beside the reply's text. Only the owner is told causes, which may name servers and settings."""
    told = [*outcome.notices, outcome.failure.message] if owner else outcome.personal_notices
    return [notice for notice in told if notice and notice not in outcome.text]
