"""The geocoders' queues and cached answers."""

import sqlalchemy as sa

from kibitz.state.tables import metadata

geocoder_queues = sa.Table(
    "geocoder_queues",
    metadata,
    sa.Column("server", sa.Text, primary_key=True),
    # When the next request may be sent, and when one that joins the queue now could be.
    sa.Column("free_at", sa.Float, nullable=False),
    sa.Column("ends_at", sa.Float, nullable=False),
    sa.Column("paused_until", sa.Float, nullable=False),
    # Pairs of a time and a payer.
    sa.Column("slots", sa.JSON, nullable=False),
)

geocoder_answers = sa.Table(
    "geocoder_answers",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("asked_at", sa.Float, nullable=False, index=True),
    # Empty until the server has answered.
    sa.Column("encrypted", sa.LargeBinary, nullable=False),
)
