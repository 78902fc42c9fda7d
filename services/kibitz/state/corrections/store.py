"""The rows of corrections, and the revision by which replicas see that an agent's have changed."""

import uuid
from collections.abc import Mapping

import sqlalchemy as sa

from kibitz.contracts.v1.corrections_pb2 import Correction, CorrectionList, ListCorrectionsRequest
from kibitz.shared.agents.bundle import digest
from kibitz.shared.language.text import words
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.database.prepared import Prepared, one_of
from kibitz.state.tables import correction_revisions, correction_wordings, corrections

_REVISIONS = Prepared(sa.select(correction_revisions))
_WORDINGS = Prepared(
    sa.select(*correction_wordings.c["correction_id", "text", "message_id"])
    .where(one_of(correction_wordings.c.correction_id, "ids"))
    .order_by(correction_wordings.c.position)
)


def digest_of(wording: str) -> str:
    return digest(" ".join(words(wording)).encode())


def revisions(connection: sa.Connection) -> dict[str, str]:
    """By agent, for those that have corrections."""
    return dict(_REVISIONS.all(connection))


def revise(connection: sa.Connection, agent: str) -> None:
    """Call it before a change. It also makes the agent's other writers wait."""
    new = {"revision": uuid.uuid4().hex}
    adding = insert(connection, correction_revisions).values(agent=agent, **new)
    connection.execute(adding.on_conflict_do_update(index_elements=["agent"], set_=new))


def page(connection: sa.Connection, request: ListCorrectionsRequest) -> CorrectionList:
    # It is read first, so that it is never newer than the rows.
    revision = revisions(connection).get(request.agent)
    worded = sa.exists().where(correction_wordings.c.correction_id == corrections.c.id)
    query = sa.select(corrections).order_by(worded, corrections.c.updated_at.desc(), corrections.c.id)
    if request.agent:
        query = query.filter_by(agent=request.agent)
    if request.search:
        in_wording = worded.where(correction_wordings.c.text.icontains(request.search, autoescape=True))
        query = query.where(sa.or_(corrections.c.text.icontains(request.search, autoescape=True), in_wording))
    found = find(connection, query.offset(request.offset).limit(request.limit or None))
    return CorrectionList(corrections=found, revision=revision)


def find(connection: sa.Connection, query: sa.Select[tuple[object, ...]]) -> list[Correction]:
    found = {row["id"]: Correction(**row) for row in connection.execute(query).mappings()}
    for correction_id, text, message_id in _WORDINGS.all(connection, ids=list(found)):
        found[correction_id].wordings.append(text)
        if message_id:
            found[correction_id].visitors_wordings.append(text)
    return list(found.values())


def replace(connection: sa.Connection, correction: Correction, sources: Mapping[str, int | None]) -> None:
    """`sources` has each wording, with the row of the visitor's message that it was taken from."""
    connection.execute(corrections.delete().filter_by(id=correction.id))
    connection.execute(corrections.insert(), {each.name: getattr(correction, each.name) for each in corrections.c})
    rows = [
        {"correction_id": correction.id, "position": at, "text": text, "digest": digest_of(text), "message_id": source}
        for at, (text, source) in enumerate(sources.items())
    ]
    connection.execute(correction_wordings.insert(), rows)


def delete(connection: sa.Connection, correction_id: str) -> None:
    if agent := connection.scalar(sa.select(corrections.c.agent).filter_by(id=correction_id)):
        revise(connection, agent)
        connection.execute(corrections.delete().filter_by(id=correction_id))
        has_others = sa.exists().where(corrections.c.agent == agent)
        connection.execute(correction_revisions.delete().filter_by(agent=agent).where(~has_others))
