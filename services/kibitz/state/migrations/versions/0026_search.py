"""The index by which conversations are searched. Old messages are only queued here, and indexed in the background."""

import sqlalchemy as sa
from alembic import op

from kibitz.shared.platform.database import RowId

revision = "0026"
down_revision = "0025"

_QUEUE = "UPDATE search_entries SET terms = NULL WHERE message_id = NEW.{}"
_TRIGGERS = {
    "search_added": ("INSERT ON messages", "INSERT INTO search_entries (message_id) VALUES (NEW.id)"),
    "search_changed": ("UPDATE ON messages", _QUEUE.format("id")),
    "search_ended": ("UPDATE OF status ON turns", _QUEUE.format("message_id")),
}
_SPOIL = "UPDATE search_blocks SET is_stale = 1 WHERE block = OLD.id / 16384 AND NOT is_stale"
_SQLITE_TRIGGERS = {
    "search_deleted": ("DELETE ON messages", _SPOIL),
    "search_rewritten": ("UPDATE OF text ON messages WHEN OLD.text != NEW.text", _SPOIL),
}


def upgrade() -> None:
    op.create_table(
        "search_entries",
        sa.Column("message_id", RowId, sa.ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("sent_at", sa.Double),
        sa.Column("terms", sa.Text),
    )
    op.execute("INSERT INTO search_entries (message_id) SELECT id FROM messages")
    queued = sa.text("terms IS NULL")
    op.create_index("search_queue", "search_entries", ["message_id"], sqlite_where=queued, postgresql_where=queued)
    op.create_table(
        "search_blocks",
        sa.Column("block", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("earliest", sa.Double, nullable=False),
        sa.Column("latest", sa.Double, nullable=False),
        sa.Column("is_stale", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    if op.get_bind().dialect.name == "sqlite":
        for name, (event, action) in (_TRIGGERS | _SQLITE_TRIGGERS).items():
            op.execute(f"CREATE TRIGGER {name} AFTER {event} BEGIN {action}; END")
        return
    # A search reads the list of pending insertions once for each block, so that list is kept short.
    op.execute(
        "CREATE INDEX search_index ON search_entries USING gin (array_to_tsvector(string_to_array(terms, ' '))) "
        "WITH (gin_pending_list_limit = 64) WHERE terms IS NOT NULL"
    )
    for name, (event, action) in _TRIGGERS.items():
        op.execute(
            f"CREATE OR REPLACE FUNCTION kibitz_{name}() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN {action}; RETURN NULL; END $$"
        )
        op.execute(f"CREATE TRIGGER {name} AFTER {event} FOR EACH ROW EXECUTE FUNCTION kibitz_{name}()")
