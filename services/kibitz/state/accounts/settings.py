"""Each person's settings, for one agent or for all."""

import sqlalchemy as sa

from kibitz.contracts.v1.state_pb2 import PutSettingsRequest, SettingsScope
from kibitz.shared.agents.turns.submission import check_name, check_text
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.database.prepared import Prepared
from kibitz.shared.platform.storable import storable
from kibitz.state.tables import settings

_GENERAL_FIRST = Prepared(
    sa.select(settings.c.key, settings.c.value)
    .where(settings.c.user_id == sa.bindparam("user"))
    .where(sa.or_(settings.c.agent == "", settings.c.agent == sa.bindparam("agent")))
    .order_by(settings.c.agent)
)


def get_settings(connection: sa.Connection, scope: SettingsScope) -> dict[str, str]:
    return dict(_GENERAL_FIRST.all(connection, user=scope.user, agent=scope.agent))


def put_settings(connection: sa.Connection, request: PutSettingsRequest) -> dict[str, str]:
    check_name("user", request.scope.user)
    for key, value in request.values.items():
        check_name("setting", key)
        identity = {"user_id": request.scope.user, "agent": request.scope.agent, "key": key}
        if not value.strip():
            connection.execute(settings.delete().filter_by(**identity))
            continue
        check_text(value)
        stored = {"value": storable(value)}
        storing = insert(connection, settings).values(identity | stored)
        connection.execute(storing.on_conflict_do_update(index_elements=list(identity), set_=stored))
    return get_settings(connection, request.scope)
