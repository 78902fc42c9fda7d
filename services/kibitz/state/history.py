"""What was said before a turn, along its own branch."""

import sqlalchemy as sa

from kibitz.contracts.v1.common_pb2 import ROLE_ASSISTANT, ROLE_USER, Utterance
from kibitz.state.tables import messages, turns

HISTORY_TURNS = 50

_links = turns.c["parent_id", "message_id", "reply_id", "is_command"]
_newest = sa.select(*_links, sa.literal_column("1").label("depth")).where(turns.c.id == sa.bindparam("turn_id"))
_chain = _newest.cte("chain", recursive=True)
_chain = _chain.union_all(
    sa.select(*_links, _chain.c.depth + 1).where(turns.c.id == _chain.c.parent_id, _chain.c.depth < HISTORY_TURNS)
)
_said, _reply = messages.alias("said"), messages.alias("reply")
_HISTORY = (
    sa.select(*_said.c["given_id", "user_id", "text"], _reply.c.text.label("reply"))
    .select_from(_chain)
    .join(_said, _said.c.id == _chain.c.message_id)
    .join(_reply, _reply.c.id == _chain.c.reply_id)
    .where(~_chain.c.is_command)
    .order_by(_chain.c.depth.desc())
)


def history_up_to(connection: sa.Connection, turn_id: str) -> list[Utterance]:
    """Oldest first, ending with that turn's reply."""
    history: list[Utterance] = []
    for row in connection.execute(_HISTORY, {"turn_id": turn_id}) if turn_id else ():
        history.append(Utterance(id=row.given_id, role=ROLE_USER, user=row.user_id, text=row.text))
        history.append(Utterance(role=ROLE_ASSISTANT, text=row.reply))
    return history
