"""Counts the links of a reply that its person opens."""

from collections import Counter

import sqlalchemy as sa

from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.contracts.v1.outcomes_pb2 import Click
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.errors import NotFoundError
from kibitz.state.outcomes.ratings import reply_seen_by
from kibitz.state.outcomes.totals import add_counts, day_of
from kibitz.state.tables import link_clicks


def note_click(connection: sa.Connection, click: Click, now: float) -> None:
    """Only a link that the reply has is counted, and only once, so that nobody can run the totals up."""
    turn = reply_seen_by(connection, click.turn_id, click.user)
    if click.user != turn.message.user or click.target not in _targets(turn.outcome).get(click.kind, ()):
        raise NotFoundError("The reply has no such link.")
    adding = insert(connection, link_clicks).values(turn_id=turn.id, kind=click.kind, target=click.target)
    if connection.scalar(adding.on_conflict_do_nothing().returning(link_clicks.c.kind)):
        add_counts(connection, {(day_of(now), turn.room.agent): Counter([f"{click.kind}_clicks"])})


def _targets(outcome: Outcome) -> dict[str, list[str]]:
    return {
        "product": [*(item.id for item in outcome.items), *outcome.state.accepted],
        "cart": [""] if outcome.state.accepted else [],
        "citation": [str(each.number) for each in outcome.citations],
    }
