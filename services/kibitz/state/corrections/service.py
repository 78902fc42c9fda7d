"""The servicer that keeps the owner's answers and word meanings."""

import uuid

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from kibitz.contracts.v1 import corrections_pb2 as contract
from kibitz.contracts.v1.corrections_pb2 import Correction, PutCorrectionRequest
from kibitz.contracts.v1.corrections_rpc import CorrectionServicer
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.language.text import words
from kibitz.shared.platform.errors import InvalidInputError, NotFoundError, PersonalDetailsError, TooLargeError
from kibitz.shared.platform.storable import storable
from kibitz.state.corrections import store, visitors
from kibitz.state.gaps import closing
from kibitz.state.tables import correction_wordings, corrections

MAX_WORDINGS_OF_AGENT = 5_000
MAX_WORDINGS = 50
MAX_WORDING_CHARACTERS = 1_000
MAX_ANSWER_CHARACTERS = 10_000
MAX_MEANING_CHARACTERS = 100


class CorrectionService(CorrectionServicer):
    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._now = runtime.clock

    async def put_correction(self, request: PutCorrectionRequest) -> Correction:
        _clean(request.correction)
        request.correction.updated_at = self._now()
        return await self._database.transact(lambda db: _put(db, request))

    async def delete_correction(self, request: contract.CorrectionRef) -> Empty:
        await self._database.transact(lambda db: store.delete(db, request.id))
        return Empty()

    async def list_corrections(self, request: contract.ListCorrectionsRequest) -> contract.CorrectionList:
        return await self._database.read(lambda db: store.page(db, request))


def _clean(correction: Correction) -> None:
    asked, given = ("word", "meaning") if correction.is_meaning else ("question", "answer")
    longest_wording = MAX_MEANING_CHARACTERS if correction.is_meaning else MAX_WORDING_CHARACTERS
    longest_text = MAX_MEANING_CHARACTERS if correction.is_meaning else MAX_ANSWER_CHARACTERS
    if len(correction.wordings) > MAX_WORDINGS or any(len(each) > longest_wording for each in correction.wordings):
        raise TooLargeError(f"A {asked} can have {MAX_WORDINGS} wordings, of {longest_wording:,} characters each.")
    if len(correction.text) > longest_text:
        raise TooLargeError(f"The {given} can have {longest_text:,} characters.")
    wordings = {store.digest_of(it): " ".join(storable(it).split()) for it in correction.wordings if words(it)}
    correction.wordings[:] = wordings.values()
    correction.text = storable(correction.text).strip()
    if not (correction.wordings and correction.text):
        raise InvalidInputError(f"Write both the {asked} and its {given}.")


def _put(connection: sa.Connection, request: PutCorrectionRequest) -> Correction:
    new = Correction()
    new.CopyFrom(request.correction)
    store.revise(connection, new.agent)
    if new.id and not connection.scalar(sa.select(corrections.c.id).filter_by(id=new.id, agent=new.agent)):
        raise NotFoundError("That answer has been deleted.")
    said = visitors.source_messages(connection, request)
    # A gap and a kept answer show the item's name, so there the owner has left it out on purpose.
    if not (new.is_meaning or new.id or request.gap_id):
        new.wordings[:] = dict.fromkeys(visitors.standing_alone(each, said) for each in new.wordings)
    if request.is_impersonal:
        said = []
    shown = " ".join([new.text, *(new.wordings if new.is_meaning else ())])
    if details := visitors.personal_details(shown, said):
        listed = ", ".join(f"“{each}”" for each in details)
        raise PersonalDetailsError(f"Anyone who asks would get this, and it has {listed} from the visitor.")

    new.id = _id_for(connection, new)
    own = sa.select(*correction_wordings.c["text", "message_id"]).filter_by(correction_id=new.id)
    old = {row.text: row.message_id for row in connection.execute(own.order_by(correction_wordings.c.position))}
    sources = {} if request.correction.id else dict(old)
    for each in new.wordings:
        sources[each] = old[each] if each in old else None if new.is_meaning else visitors.source_of(each, said)
    _check_room_for(connection, new, len(sources))
    store.replace(connection, new, dict.fromkeys(sources) if request.is_impersonal else sources)
    closing.close_answered(connection, request)
    return store.find(connection, sa.select(corrections).filter_by(id=new.id))[0]


def _id_for(connection: sa.Connection, new: Correction) -> str:
    """A wording belongs to one correction, which a second with the same text joins."""
    alike = (
        sa.select(*corrections.c["id", "text"], correction_wordings.c.text.label("wording"))
        .join_from(correction_wordings, corrections)
        .where(correction_wordings.c.digest.in_([*map(store.digest_of, new.wordings)]), corrections.c.id != new.id)
        .where(corrections.c.agent == new.agent, corrections.c.is_meaning == new.is_meaning)
    )
    others = connection.execute(alike).all()
    for other in others:
        if new.id or (other.id, other.text) != (others[0].id, new.text):
            given = "a meaning" if new.is_meaning else "an answer"
            raise InvalidInputError(f"“{other.wording}” has {given} already. Change that one, on the page Answers.")
    return str(others[0].id) if others else new.id or uuid.uuid4().hex


def _check_room_for(connection: sa.Connection, new: Correction, wordings: int) -> None:
    counted = sa.select(sa.func.count()).select_from(correction_wordings.join(corrections))
    others = counted.where(corrections.c.agent == new.agent, corrections.c.id != new.id)
    if connection.execute(others).scalar_one() + wordings > MAX_WORDINGS_OF_AGENT:
        raise TooLargeError(f"An agent's answers can have {MAX_WORDINGS_OF_AGENT:,} wordings in all. Delete some.")
