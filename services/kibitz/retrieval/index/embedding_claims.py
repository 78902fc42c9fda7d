"""Which replica embeds which texts. A claim lapses unless it is renewed, so a dead replica's work is taken over."""

import time
from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from kibitz.retrieval.tables import embedding_claims as claims
from kibitz.shared.platform.database import insert


@dataclass(frozen=True)
class EmbeddingClaims:
    """Clocks that disagree can only make a text be embedded twice, or late."""

    encoder: str
    seconds: float

    def take(self, digests: Collection[bytes], connection: sa.Connection) -> set[bytes]:
        """Those that nobody else holds."""
        now = time.time()
        connection.execute(claims.delete().where(claims.c.lapses_at < now))
        # In key order, so that two replicas that want the same batch cannot deadlock.
        rows = [{"encoder": self.encoder, "digest": key, "lapses_at": now + self.seconds} for key in sorted(digests)]
        taking = insert(connection, claims).on_conflict_do_nothing().returning(claims.c.digest)
        return set(connection.scalars(taking, rows))

    def renew(self, digests: Collection[bytes], connection: sa.Connection) -> None:
        connection.execute(claims.update().where(self._on(digests)).values(lapses_at=time.time() + self.seconds))

    def release(self, digests: Collection[bytes], connection: sa.Connection) -> None:
        connection.execute(claims.delete().where(self._on(digests)))

    def _on(self, digests: Collection[bytes]) -> sa.ColumnElement[bool]:
        return sa.and_(claims.c.encoder == self.encoder, claims.c.digest.in_(digests))
