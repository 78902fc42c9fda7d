"""Geocoders' answers, which are tied to no person."""

import sqlalchemy as sa

from kibitz.contracts.v1.geocoding_pb2 import GeocoderAnswer
from kibitz.shared.platform.database import insert
from kibitz.state.tables import geocoder_answers as answers

KEPT_SECONDS = 7 * 24 * 3600
MAX_ANSWERS = 20_000
MAX_BYTES = 32 * 2**20


def find(connection: sa.Connection, digest: str, now: float) -> bytes:
    fresh = sa.select(answers.c.encrypted).where(answers.c.digest == digest, answers.c.asked_at > now - KEPT_SECONDS)
    return connection.scalar(fresh) or b""


def expect(connection: sa.Connection, digest: str, now: float) -> None:
    """Adds an empty row for the answer to fill, so that one which arrives after an erasure is not stored."""
    empty = {"asked_at": now, "encrypted": b""}
    adding = insert(connection, answers).values(digest=digest, **empty)
    connection.execute(adding.on_conflict_do_update(index_elements=["digest"], set_=empty))


def store(connection: sa.Connection, answer: GeocoderAnswer) -> None:
    connection.execute(answers.update().filter_by(digest=answer.digest).values(encrypted=answer.encrypted))


def clear(connection: sa.Connection) -> None:
    connection.execute(answers.delete())


def trim(connection: sa.Connection, now: float) -> None:
    newest_first = (answers.c.asked_at.desc(), answers.c.digest)
    running = sa.select(
        answers.c.digest,
        sa.func.count().over(order_by=newest_first).label("answers"),
        sa.func.sum(sa.func.length(answers.c.encrypted)).over(order_by=newest_first).label("size"),
    ).subquery()
    surplus = sa.select(running.c.digest).where((running.c.answers > MAX_ANSWERS) | (running.c.size > MAX_BYTES))
    connection.execute(
        answers.delete().where(answers.c.digest.in_(surplus) | (answers.c.asked_at <= now - KEPT_SECONDS))
    )
