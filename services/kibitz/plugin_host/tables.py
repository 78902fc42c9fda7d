"""The tables of `plugin-host`. They have rows only for agents with a plugin that listens."""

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
