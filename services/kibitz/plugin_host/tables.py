"""The tables of `plugin-host`, used only for agents with an event listener. A visit is a session."""

import sqlalchemy as sa

metadata = sa.MetaData()

plugin_visits = sa.Table(
    "plugin_visits",
    metadata,
    sa.Column("user_id", sa.Text, primary_key=True),
    sa.Column("agent", sa.Text, primary_key=True),
    sa.Column("channel", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("roles", sa.JSON, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("notes", sa.JSON, nullable=False),
    # Seconds with no message after which the session ends.
    sa.Column("patience", sa.Float, nullable=False),
    # Null once the person has disconnected.
    sa.Column("ends_at", sa.Float, index=True),
)

plugin_events_told = sa.Table(
    "plugin_events_told",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("told_at", sa.Float, nullable=False, index=True),
)
