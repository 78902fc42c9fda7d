"""The table of `code-exec`."""

import sqlalchemy as sa

metadata = sa.MetaData()

# A row outlives its sandbox: it is how a later run knows that there were variables to lose.
sandbox_holders = sa.Table(
    "sandbox_holders",
    metadata,
    sa.Column("user_id", sa.Text, primary_key=True),
    sa.Column("conversation_id", sa.Text, primary_key=True),
    sa.Column("replica", sa.Text, nullable=False),
)
