"""Keys that every replica of a gateway must agree on."""

import secrets

import sqlalchemy as sa

from kibitz.contracts.v1.signing_pb2 import SigningKey, SigningPurpose
from kibitz.contracts.v1.signing_rpc import SigningServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.agents.turns.submission import check_name
from kibitz.shared.platform.database import insert
from kibitz.state.tables import signing_keys


class SigningService(SigningServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._transact = runtime.database.transact

    async def get_signing_key(self, request: SigningPurpose) -> SigningKey:
        check_name("purpose", request.name)
        return SigningKey(secret=await self._transact(lambda db: _first_secret(db, request.name)))


def _first_secret(connection: sa.Connection, purpose: str) -> bytes:
    offered = {"purpose": purpose, "secret": secrets.token_bytes()}
    connection.execute(insert(connection, signing_keys).on_conflict_do_nothing(), offered)
    secret: bytes = connection.execute(sa.select(signing_keys).filter_by(purpose=purpose)).one().secret
    return secret
