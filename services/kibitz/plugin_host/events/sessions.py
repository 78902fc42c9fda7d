"""Who is connected to which agent, and what plugins added to their prompt. Every replica sees the same."""

from dataclasses import dataclass

import sqlalchemy as sa

from kibitz.plugin_host.protocol import Scene
from kibitz.plugin_host.tables import plugin_events_told as told
from kibitz.plugin_host.tables import plugin_visits as visits
from kibitz.shared.platform.database import insert

_TOLD_KEPT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Arrival:
    is_first: bool
    """Nothing was stored about the person here before."""
    connects: bool
    changed_model: bool


def _of(scene: Scene) -> sa.ColumnElement[bool]:
    return (visits.c.user_id == scene.user) & (visits.c.agent == scene.agent) & (visits.c.channel == scene.channel)


def _locked(connection: sa.Connection, scene: Scene) -> sa.RowMapping | None:
    return connection.execute(sa.select(visits).where(_of(scene)).with_for_update()).mappings().first()


def arrive(connection: sa.Connection, scene: Scene, now: float, patience: float) -> Arrival:
    """The visit ends after `patience` seconds of silence, or after the longer time that it began with."""
    key = {"user_id": scene.user, "agent": scene.agent, "channel": scene.channel}
    blank = insert(connection, visits).values(**key, name="", roles=[], model="", notes={}, patience=0)
    is_first = connection.scalar(blank.on_conflict_do_nothing().returning(visits.c.agent)) is not None
    before = _locked(connection, scene)
    if before is None:  # Erased meanwhile.
        return Arrival(is_first=False, connects=False, changed_model=False)
    model, patience = scene.settings.get("model", ""), max(patience, before["patience"])
    seen = {"name": scene.name, "roles": scene.roles, "model": model, "patience": patience, "ends_at": now + patience}
    connection.execute(visits.update().where(_of(scene)).values(seen))
    return Arrival(is_first, connects=before["ends_at"] is None, changed_model=model != before["model"])


def leave(connection: sa.Connection, scene: Scene) -> list[Scene]:
    return _end(connection, _of(scene) & visits.c.ends_at.is_not(None))


def end_silent(connection: sa.Connection, now: float) -> list[Scene]:
    connection.execute(told.delete().where(told.c.told_at < now - _TOLD_KEPT_SECONDS))
    return _end(connection, visits.c.ends_at < now)


def _end(connection: sa.Connection, which: sa.ColumnElement[bool]) -> list[Scene]:
    ending = visits.update().where(which).values(ends_at=None, patience=0, notes={}).returning(visits)
    return [_scene(row) for row in connection.execute(ending).mappings()]


def _scene(row: sa.RowMapping) -> Scene:
    return Scene(user=row["user_id"], agent=row["agent"], channel=row["channel"], name=row["name"], roles=row["roles"])


def notes_of(connection: sa.Connection, scene: Scene) -> dict[str, dict[str, str]]:
    """By tool, and then by event."""
    return connection.scalar(sa.select(visits.c.notes).where(_of(scene))) or {}


def keep_note(connection: sa.Connection, scene: Scene, tool: str, event: str, text: str) -> None:
    if (visit := _locked(connection, scene)) and visit["ends_at"] is not None:
        notes = visit["notes"] | {tool: visit["notes"].get(tool, {}) | {event: text}}
        connection.execute(visits.update().where(_of(scene)).values(notes=notes))


def keep_model(connection: sa.Connection, scene: Scene, model: str) -> None:
    connection.execute(visits.update().where(_of(scene)).values(model=model))


def is_known(connection: sa.Connection, scene: Scene) -> bool:
    return _locked(connection, scene) is not None


def first_telling(connection: sa.Connection, key: str, now: float) -> bool:
    row = insert(connection, told).values(key=key, told_at=now).on_conflict_do_nothing()
    return connection.scalar(row.returning(told.c.key)) is not None


def forget(connection: sa.Connection, user: str) -> list[Scene]:
    deleted = connection.execute(visits.delete().where(visits.c.user_id == user).returning(visits))
    return [_scene(row) for row in deleted.mappings()]
