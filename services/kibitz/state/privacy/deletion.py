"""Taking things out of the record: a person, single messages, a message's old words, or everything past an age."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePath

import sqlalchemy as sa

from kibitz.contracts.stored.v1.dialogue_state_pb2 import Constraint
from kibitz.contracts.stored.v1.memory_pb2 import Retraction
from kibitz.contracts.stored.v1.turn_pb2 import Outcome, TurnOptions
from kibitz.contracts.v1.erasure_pb2 import Erasure
from kibitz.contracts.v1.privacy_pb2 import BlankRequest, DropConstraintRequest, EditRequest, ExpireRequest
from kibitz.shared.language.text import fold, words
from kibitz.shared.platform.database import insert
from kibitz.shared.platform.database.prepared import Prepared, one_of
from kibitz.shared.platform.users import user_digest
from kibitz.state.client_history.copies import abandoned_twins, drop_copies
from kibitz.state.geocoding import cache as geocoder_cache
from kibitz.state.privacy.conversation import redact_conversation
from kibitz.state.privacy.forgotten import Forgotten, brought_by
from kibitz.state.rooms.messages import ABANDONED, READABLE
from kibitz.state.rooms.store import lock_room_by_id, named
from kibitz.state.tables import conversations, erasures, files, messages, rooms, settings, steps, turns
from kibitz.state.traces.deletion import drop_content, drop_spans
from kibitz.state.traces.tables import EVERYONE
from kibitz.state.turns.history import HISTORY_TURNS
from kibitz.state.turns.lifecycle import Ending, cancel
from kibitz.state.turns.snapshots import drop_from_snapshots, keep_only, restart_turns

_TOLD = Prepared(
    sa.select(*turns.c["conversation_id", "message_id"], conversations.c.room_id)
    .join_from(turns, conversations)
    .where(one_of(turns.c.id, "ids"))
)
_CONFIRM_AGAIN_SECONDS = 30


def erase_user(connection: sa.Connection, user: str, now: float) -> tuple[Erasure, Sequence[str]]:
    """Gives what the other services must confirm, and the turns that were still pending."""
    drop_content(connection, EVERYONE, now)
    # All of it, since nothing records who asked for what.
    geocoder_cache.clear(connection)
    unconfirmed = {"unconfirmed_user": user, "announce_at": now + _CONFIRM_AGAIN_SECONDS}
    epoch = connection.execute(
        insert(connection, erasures)
        .values(user_digest=user_digest(user), epoch=1, **unconfirmed)
        .on_conflict_do_update(index_elements=["user_digest"], set_={"epoch": erasures.c.epoch + 1, **unconfirmed})
        .returning(erasures.c.epoch)
    ).scalar_one()

    theirs = messages.c.user_id == user
    their_rooms = sa.or_(rooms.c.owner == user, rooms.c.id.in_(sa.select(messages.c.room_id).where(theirs)))
    connection.execute(sa.select(rooms.c.id).where(their_rooms).order_by(rooms.c.id).with_for_update())
    their_turns = sa.select(turns.c.id).join(messages, messages.c.id == turns.c.message_id).where(theirs)
    pending = connection.scalars(their_turns.where(turns.c.status == "pending")).all()
    connection.execute(rooms.delete().where(rooms.c.owner == user))

    shared = brought_by(connection, theirs, with_names=True)
    for table in (messages, files, settings):
        connection.execute(table.delete().where(table.c.user_id == user))
    restart_turns(connection, shared.keys())
    for conversation_id, forgotten in shared.items():
        redact_conversation(connection, conversation_id, forgotten, lambda constraint: constraint.speaker == user)
        _find_head_again(connection, conversation_id)
    return Erasure(user=user, epoch=epoch), pending


def confirm(connection: sa.Connection, erasure: Erasure) -> None:
    this = erasures.update().where(
        erasures.c.user_digest == user_digest(erasure.user), erasures.c.epoch == erasure.epoch
    )
    connection.execute(this.values(unconfirmed_user=None, announce_at=None))


def take_unconfirmed(connection: sa.Connection, now: float) -> list[Erasure]:
    taking = erasures.update().where(erasures.c.announce_at <= now).values(announce_at=now + _CONFIRM_AGAIN_SECONDS)
    rows = connection.execute(taking.returning(erasures.c.unconfirmed_user, erasures.c.epoch))
    return [Erasure(user=row.unconfirmed_user, epoch=row.epoch) for row in rows]


def blank(connection: sa.Connection, request: BlankRequest, now: float) -> list[Ending]:
    """The rows stay, for the turns after them hang on them. Gives the turns that it cancelled."""
    owner = request.room.owner
    drop_content(connection, owner, now)
    room_id = connection.scalar(sa.select(rooms.c.id).where(named(request.room)).with_for_update())
    ids = {*request.message_ids, *abandoned_twins(connection, room_id, request.message_ids)}
    answers = sa.and_(messages.c.role.in_(["assistant", ABANDONED]), messages.c.reply_to.in_(ids))
    these = sa.and_(messages.c.room_id == room_id, sa.or_(messages.c.given_id.in_(ids), answers))
    affected = brought_by(connection, these)
    if owner:
        drop_copies(connection, owner, room_id, ids, affected)
    rows = connection.scalars(
        messages.update().where(these).values(role="blank", text="").returning(messages.c.id)
    ).all()
    drop_spans(connection, rows)
    unanswered = sa.select(turns.c.id).where(turns.c.message_id.in_(rows), turns.c.status == "pending")
    cancelled = [cancel(connection, turn_id, now) for turn_id in connection.scalars(unanswered).all()]
    _empty_turns(connection, rows)
    made = {file_id for each in affected.values() for file_id in each.made_files}
    connection.execute(files.delete().where(sa.or_(files.c.message_id.in_(rows), files.c.id.in_(made))))
    in_room = sa.select(messages.c.id).where(messages.c.room_id == room_id)
    if rows and owner and not connection.scalar(in_room.where(READABLE).limit(1)):
        connection.execute(files.delete().where(files.c.room_id == room_id))
        blanked = turns.c.message_id.in_(in_room.where(messages.c.role == "blank"))
        connection.execute(turns.update().where(blanked).values(options=b""))
    restart_turns(connection, affected.keys())
    for conversation_id, forgotten in affected.items():
        forgotten.texts[min(forgotten.texts, default=0)] += request.memories
        redact_conversation(connection, conversation_id, forgotten, forgotten.is_source_of, request.kept)
    return cancelled


def _empty_turns(connection: sa.Connection, message_rows: Collection[int]) -> None:
    """Only what the next turn goes on from stays: the snapshot, and a history that was brought along."""
    these = sa.select(turns).where(sa.or_(turns.c.message_id.in_(message_rows), turns.c.reply_id.in_(message_rows)))
    connection.execute(steps.delete().where(steps.c.turn_id.in_(these.with_only_columns(turns.c.id))))
    for turn in connection.execute(these).all():
        outcome, options = Outcome.FromString(turn.outcome), TurnOptions.FromString(turn.options)
        if turn.reply_id:
            outcome = Outcome(state=outcome.state)
            outcome.state.ClearField("last_questions")
        if turn.message_id in message_rows:
            options = TurnOptions(sequel=options.sequel if options.HasField("sequel") else None)
        kept = {"outcome": outcome.SerializeToString(), "options": options.SerializeToString()}
        connection.execute(turns.update().where(turns.c.id == turn.id).values(kept))


def retract(connection: sa.Connection, request: Retraction) -> None:
    told = _TOLD.all(connection, ids=list(request.turn_ids))
    for room_id in sorted({turn.room_id for turn in told}):
        lock_room_by_id(connection, room_id)
    since = defaultdict(list)
    for turn in told:
        since[turn.conversation_id].append(turn.message_id)
    kept, sources = list(request.kept), set(request.message_ids)
    if request.is_uncertain:
        # Then only a word that nobody else used shows that it was repeated.
        others = sa.select(messages.c.text).where(messages.c.role == "user", messages.c.given_id.not_in(sources))
        kept += connection.scalars(others.where(messages.c.conversation_id.in_(since)))

    def is_gone(constraint: Constraint) -> bool:
        return constraint.remembered and constraint.speaker == request.user and constraint.source_message_id in sources

    restart_turns(connection, since.keys())
    for conversation_id, rows in since.items():
        forgotten = Forgotten(names=set(request.names))
        forgotten.texts[min(rows)] += request.texts
        redact_conversation(connection, conversation_id, forgotten, is_gone, kept)


def drop_constraint(connection: sa.Connection, request: DropConstraintRequest) -> None:
    lock_room_by_id(connection, request.room_id)
    old, sources = request.constraint, set(request.message_ids)

    def is_gone(each: Constraint) -> bool:
        return each.source_message_id in sources and (each.speaker, fold(each.value)) == (old.speaker, fold(old.value))

    said = sa.select(messages.c.conversation_id).filter_by(room_id=request.room_id).distinct()
    for conversation_id in connection.scalars(said.where(messages.c.given_id.in_(sources))).all():
        if drop_from_snapshots(connection, conversation_id, is_gone):
            restart_turns(connection, [conversation_id])


def edit(connection: sa.Connection, request: EditRequest, now: float) -> None:
    """Only what has the very words that were edited away goes, so mending a typo costs nothing."""
    drop_content(connection, request.room.owner, now)
    room_id = connection.scalar(sa.select(rooms.c.id).where(named(request.room)).with_for_update())
    new = request.message
    this = sa.and_(
        messages.c.room_id == room_id,
        messages.c.given_id == new.id,
        messages.c.user_id == new.user,
        messages.c.role == "user",
    )
    old = connection.execute(sa.select(messages).where(this)).one_or_none()
    if old is None:
        return
    connection.execute(messages.update().where(this).values(text=new.text))
    if old.conversation_id is None:
        return
    dropped_words = set(words(old.text)) - set(words(new.text))

    def is_gone(constraint: Constraint) -> bool:
        return constraint.source_message_id == new.id and not dropped_words.isdisjoint(words(constraint.value))

    if drop_from_snapshots(connection, old.conversation_id, is_gone):
        restart_turns(connection, [old.conversation_id])
    forgotten = Forgotten()
    forgotten.texts[old.id].append(old.text)
    if request.HasField("files"):
        forgotten.uploads = _detach_all_but(connection, old.id, request.files.names)
        forgotten.texts[old.id] += (PurePath(name).stem for name in forgotten.uploads.values())
    redact_conversation(connection, old.conversation_id, forgotten, is_gone)


def _detach_all_but(connection: sa.Connection, message_row: int, names: Collection[str]) -> dict[str, str]:
    """Gives the names of the files that it deleted, by id."""
    others = files.delete().where(files.c.message_id == message_row, files.c.name.not_in(list(names)))
    gone = {file.id: file.name for file in connection.execute(others.returning(*files.c["id", "name"]))}
    for turn in connection.execute(sa.select(turns).filter_by(message_id=message_row)).all() if gone else ():
        options = TurnOptions.FromString(turn.options)
        keep_only(options.attachments, lambda file: file.id not in gone)
        connection.execute(turns.update().filter_by(id=turn.id).values(options=options.SerializeToString()))
    return gone


def expiring_rooms(connection: sa.Connection, request: ExpireRequest) -> Sequence[int]:
    is_due = sa.or_(
        sa.exists().where(messages.c.room_id == rooms.c.id, messages.c.sent_at < request.sent_before),
        sa.exists().where(files.c.room_id == rooms.c.id, files.c.stored_at < request.sent_before),
    )
    return connection.scalars(sa.select(rooms.c.id).where(rooms.c.agent == request.agent, is_due)).all()


def expire(connection: sa.Connection, room_id: int, sent_before: float, now: float) -> None:
    """A reply goes with its message."""
    owner = connection.scalar(sa.select(rooms.c.owner).filter_by(id=room_id))
    if owner is None:
        return
    drop_content(connection, EVERYONE, now)
    lock_room_by_id(connection, room_id)
    owed = sa.select(turns.c.message_id).where(sa.or_(turns.c.status == "pending", turns.c.announce_at.is_not(None)))
    old = sa.and_(messages.c.room_id == room_id, messages.c.sent_at < sent_before, messages.c.id.not_in(owed))
    replies = sa.select(turns.c.reply_id).where(turns.c.message_id.in_(sa.select(messages.c.id).where(old)))
    expiring = sa.and_(messages.c.room_id == room_id, sa.or_(old, messages.c.id.in_(replies.correlate(None))))
    affected = brought_by(connection, expiring)
    if owner:
        ids = {message_id for each in affected.values() for message_id in each.message_ids}
        drop_copies(connection, owner, room_id, ids, affected, with_turns=True)
    made = {file_id for each in affected.values() for file_id in each.made_files}
    connection.execute(messages.delete().where(expiring))
    is_old = sa.or_(files.c.stored_at < sent_before, files.c.id.in_(made))
    connection.execute(files.delete().where(files.c.room_id == room_id, is_old))
    restart_turns(connection, affected.keys())
    for conversation_id, forgotten in affected.items():
        # In time a long chat has had every common word expire, so only what a history could hold counts.
        redact_conversation(connection, conversation_id, forgotten, forgotten.is_source_of, reach=2 * HISTORY_TURNS)


def _find_head_again(connection: sa.Connection, conversation_id: str) -> None:
    replied = sa.select(turns.c.id).where(turns.c.conversation_id == conversation_id, turns.c.status == "replied")
    lost = conversations.update().where(
        conversations.c.id == conversation_id, conversations.c.head_turn_id.not_in(replied)
    )
    connection.execute(lost.values(head_turn_id=replied.order_by(turns.c.message_id.desc()).limit(1).scalar_subquery()))
