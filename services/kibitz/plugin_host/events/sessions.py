"""Who is connected to which agent, and what plugins added to their prompt. Every replica sees the same."""

from dataclasses import dataclass

import sqlalchemy as sa

from kibitz.plugin_host.protocol import CallContext
from kibitz.plugin_host.tables import plugin_events_told as sent
from kibitz.plugin_host.tables import plugin_visits as sessions
from kibitz.shared.platform.database import insert

_SENT_KEPT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class SessionUpdate:
    is_first: bool
    """Nothing was stored about the person here before."""
    connects: bool
    changed_model: bool


def _matches(context: CallContext) -> sa.ColumnElement[bool]:
    return (
        (sessions.c.user_id == context.user)
        & (sessions.c.agent == context.agent)
        & (sessions.c.channel == context.channel)
    )


def _locked(connection: sa.Connection, context: CallContext) -> sa.RowMapping | None:
    return connection.execute(sa.select(sessions).where(_matches(context)).with_for_update()).mappings().first()


def start_or_extend(connection: sa.Connection, context: CallContext, now: float, idle_seconds: float) -> SessionUpdate:
    """The visit ends after `patience` seconds of silence, or after the longer time that it began with."""
    key = {"user_id": context.user, "agent": context.agent, "channel": context.channel}
    blank = insert(connection, sessions).values(**key, name="", roles=[], model="", notes={}, patience=0)
    is_first = connection.scalar(blank.on_conflict_do_nothing().returning(sessions.c.agent)) is not None
    before = _locked(connection, context)
    if before is None:  # Erased meanwhile.
        return SessionUpdate(is_first=False, connects=False, changed_model=False)
    model, idle_seconds = context.settings.get("model", ""), max(idle_seconds, before["patience"])
    seen = {
        "name": context.name,
        "roles": context.roles,
        "model": model,
        "patience": idle_seconds,
        "ends_at": now + idle_seconds,
    }
    connection.execute(sessions.update().where(_matches(context)).values(seen))
    return SessionUpdate(is_first, connects=before["ends_at"] is None, changed_model=model != before["model"])


def end(connection: sa.Connection, context: CallContext) -> list[CallContext]:
    return _end(connection, _matches(context) & sessions.c.ends_at.is_not(None))


def end_idle(connection: sa.Connection, now: float) -> list[CallContext]:
    connection.execute(sent.delete().where(sent.c.told_at < now - _SENT_KEPT_SECONDS))
    return _end(connection, sessions.c.ends_at < now)


def _end(connection: sa.Connection, which: sa.ColumnElement[bool]) -> list[CallContext]:
    ending = sessions.update().where(which).values(ends_at=None, patience=0, notes={}).returning(sessions)
    return [_context_of(row) for row in connection.execute(ending).mappings()]


def _context_of(row: sa.RowMapping) -> CallContext:
    return CallContext(
        user=row["user_id"], agent=row["agent"], channel=row["channel"], name=row["name"], roles=row["roles"]
    )


def notes_of(connection: sa.Connection, context: CallContext) -> dict[str, dict[str, str]]:
    """By tool, and then by event."""
    return connection.scalar(sa.select(sessions.c.notes).where(_matches(context))) or {}


def save_note(connection: sa.Connection, context: CallContext, tool: str, event: str, text: str) -> None:
    if (session := _locked(connection, context)) and session["ends_at"] is not None:
        notes = session["notes"] | {tool: session["notes"].get(tool, {}) | {event: text}}
        connection.execute(sessions.update().where(_matches(context)).values(notes=notes))


def save_model(connection: sa.Connection, context: CallContext, model: str) -> None:
    connection.execute(sessions.update().where(_matches(context)).values(model=model))


def is_known(connection: sa.Connection, context: CallContext) -> bool:
    return _locked(connection, context) is not None


def mark_sent(connection: sa.Connection, key: str, now: float) -> bool:
    row = insert(connection, sent).values(key=key, told_at=now).on_conflict_do_nothing()
    return connection.scalar(row.returning(sent.c.key)) is not None


def forget(connection: sa.Connection, user: str) -> list[CallContext]:
    deleted = connection.execute(sessions.delete().where(sessions.c.user_id == user).returning(sessions))
    return [_context_of(row) for row in deleted.mappings()]
