"""Documents are searched in memory. Their vectors stay in `embeddings`, of which this table was a copy."""

from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.drop_table("knowledge_vectors")
