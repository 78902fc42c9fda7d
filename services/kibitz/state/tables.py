"""The tables of `state`. Times are seconds since the epoch."""

import sqlalchemy as sa

from kibitz.shared.platform.database import RowId

metadata = sa.MetaData()


erasures = sa.Table(
    "erasures",
    metadata,
    # A digest, so that not even the id of an erased person stays.
    sa.Column("user_digest", sa.Text, primary_key=True),
    # Whatever is derived from a person's messages is written only if this has not moved meanwhile.
    sa.Column("epoch", sa.Integer, nullable=False),
    # What they said before this is never learned.
    sa.Column("erased_at", sa.Double),
    # Both are null once every service has confirmed.
    sa.Column("unconfirmed_user", sa.Text),
    sa.Column("announce_at", sa.Double, index=True),
)

rooms = sa.Table(
    "rooms",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("agent", sa.Text, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("last_number", sa.BigInteger, nullable=False),
    # When the sweep should announce that messages are unsorted. Null when none is.
    sa.Column("announce_at", sa.Double, index=True),
    sa.UniqueConstraint("owner", "agent", "name", name="rooms_by_name"),
    sqlite_autoincrement=True,
)

conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("room_id", RowId, sa.ForeignKey("rooms.id", ondelete="CASCADE"), nullable=False, index=True),
    # The newest turn that was replied to, and so the parent of the next.
    sa.Column("head_turn_id", sa.Text),
    # Its history begins after this message.
    sa.Column("reset_number", sa.BigInteger, nullable=False, server_default="0"),
)

messages = sa.Table(
    "messages",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("room_id", RowId, sa.ForeignKey("rooms.id", ondelete="CASCADE"), nullable=False),
    sa.Column("number", sa.BigInteger, nullable=False),
    # The sender's id for it. The bot's own has its turn's id.
    sa.Column("given_id", sa.Text, nullable=False),
    # Null until a channel's message is sorted.
    sa.Column("conversation_id", sa.Text),
    # "user" or "assistant"; "staff", which no memory sees; or "notice", "command", "blank" or "abandoned", which no
    # prompt sees either.
    sa.Column("role", sa.Text, nullable=False),
    # Who wrote it or, for the bot's own and staff's, whom it answers.
    sa.Column("user_id", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("reply_to", sa.Text, nullable=False),
    sa.Column("addressed", sa.Boolean, nullable=False),
    sa.Column("sent_at", sa.Double, nullable=False),
    sa.UniqueConstraint("room_id", "number", name="messages_by_number"),
    sa.UniqueConstraint("room_id", "given_id", name="messages_by_given_id"),
    sa.Index("messages_by_conversation", "conversation_id", "room_id", "number"),
    sa.Index("messages_by_user", "user_id", "sent_at"),
    sqlite_autoincrement=True,
)

turns = sa.Table(
    "turns",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("conversation_id", sa.Text, sa.ForeignKey("conversations.id", ondelete="CASCADE")),
    sa.Column("message_id", RowId, sa.ForeignKey("messages.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("reply_id", RowId, sa.ForeignKey("messages.id", ondelete="SET NULL"), index=True),
    # Null until the first lease settles it, unless the turn is a branch. Empty for a first turn.
    sa.Column("parent_id", sa.Text),
    sa.Column("agent_version", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    # Counts leases, and so is the fencing token.
    sa.Column("attempt", sa.Integer, nullable=False),
    sa.Column("leased_until", sa.Double, nullable=False),
    # When the sweep should announce the turn again. Null once nothing is owed for it.
    sa.Column("announce_at", sa.Double, index=True),
    sa.Column("confirms_delivery", sa.Boolean, nullable=False),
    # A `TurnOptions` message.
    sa.Column("options", sa.LargeBinary, nullable=False),
    # An `Outcome` message, with the snapshot of the dialogue state.
    sa.Column("outcome", sa.LargeBinary),
    sa.Column("traceparent", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("ended_at", sa.Double),
    sa.Index("turns_in_line", "conversation_id", "status", "message_id"),
    sa.Index("turns_by_status", "status", "message_id"),
)


def _of_turn() -> sa.Column[str]:
    return sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True)


def _counts(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.BigInteger, nullable=False, server_default="0") for name in names]


USAGE = ("model_calls", "input_tokens", "output_tokens")

# A narrow row for each ended turn, but for a channel's chatter that was never for the bot. Ids follow the ending.
turn_outcomes = sa.Table(
    "turn_outcomes",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), nullable=False),
    # Empty if the turn ended before its message was sorted.
    sa.Column("conversation_id", sa.Text, nullable=False),
    # The room's.
    sa.Column("agent", sa.Text, nullable=False),
    sa.Column("ended_at", sa.Double, nullable=False),
    # As `result_name` gives it.
    sa.Column("result", sa.Text, nullable=False),
    sa.Column("has_reply", sa.Boolean, nullable=False),
    # -1 if anyone rates the reply down, else 1 if anyone rates it up, else 0.
    sa.Column("rating", sa.Integer, nullable=False, server_default="0"),
    sa.Column("choices", sa.Integer, nullable=False, server_default="0"),
    # It has been added to `daily_totals`.
    sa.Column("is_counted", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Index("turn_outcomes_by_turn", "turn_id", unique=True),
    sa.Index("turn_outcomes_by_conversation", "conversation_id", "ended_at"),
    sa.Index("turn_outcomes_by_time", "ended_at"),
    sa.Index("turn_outcomes_by_agent", "agent", "ended_at"),
    sa.Index("turn_outcomes_by_result", "result", "ended_at", "agent"),
    sqlite_autoincrement=True,
)
# SQLite uses a partial index only for a query that repeats its condition.
IS_RATED = turn_outcomes.c.rating != sa.literal_column("0")
IS_UNCOUNTED = ~turn_outcomes.c.is_counted
sa.Index(
    "turn_outcomes_by_rating", *turn_outcomes.c["rating", "ended_at"], sqlite_where=IS_RATED, postgresql_where=IS_RATED
)
sa.Index("turn_outcomes_to_count", turn_outcomes.c.id, sqlite_where=IS_UNCOUNTED, postgresql_where=IS_UNCOUNTED)

ratings = sa.Table(
    "ratings",
    metadata,
    _of_turn(),
    sa.Column("user_id", sa.Text, primary_key=True, index=True),
    # 1 or -1.
    sa.Column("rating", sa.Integer, nullable=False),
    sa.Column("comment", sa.Text, nullable=False),
    sa.Column("rated_at", sa.Double, nullable=False),
)

# The links of a reply that its person has opened, as in the message `Click`.
link_clicks = sa.Table(
    "link_clicks",
    metadata,
    _of_turn(),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("target", sa.Text, primary_key=True),
)

# What a turn spent before any reply. One that is stopped or fails has no other record of it.
turn_spending = sa.Table("turn_spending", metadata, _of_turn(), *_counts(*USAGE))

# These two name no person, so they outlive erasure and retention. Days are as in `spending`.
daily_totals = sa.Table(
    "daily_totals",
    metadata,
    sa.Column("day", sa.Integer, primary_key=True),
    sa.Column("agent", sa.Text, primary_key=True),
    *_counts("conversations", "replies", "rated_up", "rated_down", "choices"),
    *_counts("answered", "not_known", "nothing_fits", "not_understood", "handed_over", "failed", "stopped"),
    *_counts("asked_back", "noted", "small_talk", "unrecorded", "product_clicks", "cart_clicks", "citation_clicks"),
)

daily_spending = sa.Table(
    "daily_spending",
    metadata,
    sa.Column("day", sa.Integer, primary_key=True),
    # Empty for work outside any turn, such as sleep.
    sa.Column("agent", sa.Text, primary_key=True),
    sa.Column("model", sa.Text, primary_key=True),
    *_counts(*USAGE),
)

steps = sa.Table(
    "steps",
    metadata,
    sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("result", sa.LargeBinary, nullable=False),
)

files = sa.Table(
    "files",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("room_id", RowId, sa.ForeignKey("rooms.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("user_id", sa.Text, nullable=False, index=True),
    # The message that it was attached to. Null for a file that a turn made.
    sa.Column("message_id", RowId, sa.ForeignKey("messages.id", ondelete="CASCADE"), index=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("media_type", sa.Text, nullable=False),
    sa.Column("size", sa.BigInteger, nullable=False),
    sa.Column("stored_at", sa.Double, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

# A file with no message may also be one that a turn made, or be on a branch that was left. Those are not here.
unattached_uploads = sa.Table(
    "unattached_uploads",
    metadata,
    sa.Column("file_id", sa.Text, sa.ForeignKey("files.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("uploaded_at", sa.Double, nullable=False),
)

# What follows the first part of a file, which is `files.content`.
file_parts = sa.Table(
    "file_parts",
    metadata,
    sa.Column("file_id", sa.Text, sa.ForeignKey("files.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("start", sa.BigInteger, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

settings = sa.Table(
    "settings",
    metadata,
    sa.Column("user_id", sa.Text, primary_key=True),
    # Empty for every agent.
    sa.Column("agent", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)

spending = sa.Table(
    "spending",
    metadata,
    # Days since the epoch, in UTC.
    sa.Column("day", sa.Integer, primary_key=True),
    # Empty for the day's total. A user's digest stays until the day is over, or erasure would refill their budget.
    sa.Column("payer", sa.Text, primary_key=True),
    sa.Column("model_calls", sa.BigInteger, nullable=False),
    sa.Column("input_tokens", sa.BigInteger, nullable=False),
    sa.Column("output_tokens", sa.BigInteger, nullable=False),
)

blobs = sa.Table(
    "blobs",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("stored_at", sa.Double, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

agent_versions = sa.Table(
    "agent_versions",
    metadata,
    sa.Column("version", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("stored_at", sa.Double, nullable=False),
    sa.Column("definition", sa.Text, nullable=False),
)

agent_blobs = sa.Table(
    "agent_blobs",
    metadata,
    sa.Column("version", sa.Text, sa.ForeignKey("agent_versions.version", ondelete="CASCADE"), primary_key=True),
    sa.Column("digest", sa.Text, sa.ForeignKey("blobs.digest"), primary_key=True),
)

agents = sa.Table(
    "agents",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, sa.ForeignKey("agent_versions.version"), nullable=False),
    # What the owner's files last gave. It differs from `version` after an upload.
    sa.Column("files_version", sa.Text),
)

# The registry: which manifest has an agent's name, and until when a server counts as serving it.
agent_homes = sa.Table(
    "agent_homes",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    # The manifest, as it was named and with links followed.
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("real_path", sa.Text, nullable=False),
    # Where the row was written. It means nothing in a copy.
    sa.Column("database", sa.Text, nullable=False),
)

agent_holds = sa.Table(
    "agent_holds",
    metadata,
    # Empty for a server of every agent.
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("database", sa.Text, nullable=False),
    sa.Column("held_until", sa.Double, nullable=False),
)

agent_syncs = sa.Table(
    "agent_syncs",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("tried_at", sa.Double, nullable=False),
    # When a read last succeeded.
    sa.Column("read_at", sa.Double),
    sa.Column("problem", sa.Text, nullable=False),
)

signing_keys = sa.Table(
    "signing_keys",
    metadata,
    sa.Column("purpose", sa.Text, primary_key=True),
    sa.Column("secret", sa.LargeBinary, nullable=False),
)

# The digests by which a client's history finds its turn.
exchanges = sa.Table(
    "exchanges",
    metadata,
    sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("room_id", RowId, nullable=False, index=True),
    # The turn before it, or empty. Unlike `parent_id`, it leads on past a reset or an imported history.
    sa.Column("previous_id", sa.Text, nullable=False),
    # As in the messages `ExchangeDigest`, `ClientHistory` and `ImportedHistory`.
    sa.Column("asked", sa.LargeBinary, nullable=False),
    sa.Column("said", sa.LargeBinary, nullable=False),
    sa.Column("reply", sa.LargeBinary),
    sa.Column("caller", sa.LargeBinary, nullable=False),
    sa.Column("opening_turn_id", sa.Text, nullable=False),
    # Nothing has been said in its room since.
    sa.Column("is_last", sa.Boolean, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Index("exchanges_by_history", "asked", "reply", "is_last", "created_at"),
    sa.Index("exchanges_by_message", "said", "reply", "created_at"),
)

span_groups = sa.Table(
    "span_groups",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("trace_id", sa.Text, nullable=False),
    # When the turn was stored, so that its groups leave the history together.
    sa.Column("turn_at", sa.Double, nullable=False, index=True),
    # Both as in `SpanGroup`.
    sa.Column("content", sa.LargeBinary),
    sa.Column("spans", sa.LargeBinary, nullable=False),
)

EVERYONE = ""
content_cutoffs = sa.Table(
    "content_cutoffs",
    metadata,
    # A user's digest, or `EVERYONE`. That row always exists: storing and forgetting take turns by locking it.
    sa.Column("scope", sa.Text, primary_key=True),
    # A turn that began before this may have read what has been forgotten, so its spans keep no content.
    sa.Column("until", sa.Double, nullable=False),
)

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

# The columns are those of the message `Lesson`.
lessons = sa.Table(
    "lessons",
    metadata,
    sa.Column("revision", RowId, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, index=True, unique=True),
    sa.Column("agent", sa.Text, nullable=False),
    sa.Column("room_agent", sa.Text, nullable=False),
    sa.Column("room_owner", sa.Text, nullable=False),
    sa.Column("room_name", sa.Text, nullable=False, index=True),
    sa.Column("parent", sa.Text, nullable=False, index=True),
    sa.Column("link", sa.Text, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("is_known", sa.Boolean, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("learned_at", sa.Double, nullable=False),
    # Zero unless it is known.
    sa.Column("characters", sa.Integer, nullable=False),
    # A `LessonParts` message.
    sa.Column("parts", sa.LargeBinary, nullable=False),
    sa.Index("lessons_by_agent", "agent", "revision", "characters"),
    sqlite_autoincrement=True,
)

# Whose messages a lesson has. Most of those are in no room: the bot did not store them when they were said.
lesson_messages = sa.Table(
    "lesson_messages",
    metadata,
    sa.Column("revision", RowId, sa.ForeignKey("lessons.revision", ondelete="CASCADE"), primary_key=True),
    sa.Column("message_id", sa.Text, primary_key=True, index=True),
    sa.Column("user_id", sa.Text, primary_key=True, index=True),
)

lesson_readings = sa.Table(
    "lesson_readings",
    metadata,
    sa.Column("lesson_id", sa.Text, primary_key=True),
    sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True, index=True),
)

# Messages that were forgotten while a lesson had them.
forgotten_messages = sa.Table("forgotten_messages", metadata, sa.Column("digest", sa.Text, primary_key=True))

# A conversation has at most one that is open, which its room's lock sees to. What people wrote stays in `messages`.
handoffs = sa.Table(
    "handoffs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("room_id", RowId, nullable=False, index=True),
    sa.Column("conversation_id", sa.Text, nullable=False, index=True),
    sa.Column("user_id", sa.Text, nullable=False, index=True),
    # The message that asked for a person, the newest of the person's or staff's, and the one that has an address.
    sa.Column("request_id", RowId, sa.ForeignKey("messages.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("last_id", RowId, sa.ForeignKey("messages.id", ondelete="SET NULL"), index=True),
    sa.Column("address_id", RowId, sa.ForeignKey("messages.id", ondelete="SET NULL"), index=True),
    sa.Column("language", sa.Text, nullable=False),
    # The rest are as in the message `Handoff`, with null for zero.
    sa.Column("opened_at", sa.Double, nullable=False),
    sa.Column("changed_at", sa.Double, nullable=False),
    sa.Column("is_quiet", sa.Boolean, nullable=False),
    sa.Column("waiting_since", sa.Double),
    sa.Column("expires_at", sa.Double, index=True),
    sa.Column("closed_at", sa.Double),
    sa.Column("closed_by", sa.Text),
    sa.Index("handoffs_in_order", "closed_at", "opened_at", "id"),
)

corrections = sa.Table(
    "corrections",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("agent", sa.Text, nullable=False, index=True),
    sa.Column("is_meaning", sa.Boolean, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("updated_at", sa.Double, nullable=False),
)

correction_wordings = sa.Table(
    "correction_wordings",
    metadata,
    sa.Column("correction_id", sa.Text, sa.ForeignKey("corrections.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
    # Of its words, without case or punctuation.
    sa.Column("digest", sa.Text, nullable=False, index=True),
    # The visitor's message that it was taken from. Null for the owner's own words.
    sa.Column("message_id", RowId, sa.ForeignKey("messages.id", ondelete="CASCADE"), index=True),
)

# Each turn is told these, so that no replica answers from corrections that have changed.
correction_revisions = sa.Table(
    "correction_revisions",
    metadata,
    sa.Column("agent", sa.Text, primary_key=True),
    sa.Column("revision", sa.Text, nullable=False),
)

# A question that was missed, or something that was wanted in vain. Those of one meaning make a gap.
misses = sa.Table(
    "misses",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("turn_id", sa.Text, sa.ForeignKey("turns.id", ondelete="CASCADE"), nullable=False),
    # Zero for the message. From 1, a position in the outcome's `unmet`.
    sa.Column("part", sa.Integer, nullable=False),
    # A turn's result, "handed_over" or "rated_down".
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("agent", sa.Text, nullable=False),
    # Part of a digest of their id.
    sa.Column("person", sa.BigInteger, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    # The id of the gap's first miss. Null until it is grouped.
    sa.Column("gap_id", sa.BigInteger),
    # "waiting" until it is grouped, "question" or "wanted" while it is listed, and then "closed".
    sa.Column("status", sa.Text, nullable=False),
    # Of its agent and its words.
    sa.Column("digest", sa.BigInteger, index=True),
    sa.UniqueConstraint("turn_id", "part", name="misses_by_turn"),
    sa.Index("misses_to_count", "status", "gap_id", "person", "at", "agent"),
    sa.Index("misses_by_gap", "gap_id", "status", "at"),
    sqlite_autoincrement=True,
)

# Only the first miss with its words has one.
miss_vectors = sa.Table(
    "miss_vectors",
    metadata,
    sa.Column("miss_id", RowId, sa.ForeignKey("misses.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("agent", sa.Text, nullable=False),
    sa.Column("vector", sa.LargeBinary, nullable=False),
    sa.Index("miss_vectors_by_agent", "agent", "miss_id"),
)

# Triggers add a row for each message, and empty `terms` whenever the message or its turn changes.
search_entries = sa.Table(
    "search_entries",
    metadata,
    sa.Column("message_id", RowId, sa.ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("sent_at", sa.Double),
    # Short hashes. Null while the message waits to be indexed.
    sa.Column("terms", sa.Text),
    sa.Index(
        "search_queue", "message_id", sqlite_where=sa.text("terms IS NULL"), postgresql_where=sa.text("terms IS NULL")
    ),
)

search_blocks = sa.Table(
    "search_blocks",
    metadata,
    sa.Column("block", sa.Integer, primary_key=True, autoincrement=False),
    # When its messages were sent. Imported history is out of order, so blocks may overlap.
    sa.Column("earliest", sa.Double, nullable=False),
    sa.Column("latest", sa.Double, nullable=False),
    # On SQLite, a trigger sets this when the block's full-text table has words that are gone.
    sa.Column("is_stale", sa.Boolean, nullable=False, server_default=sa.false()),
)

# What a gateway must push for a hand-off. It holds no text, and outlives an erasure only to take back what was posted.
outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("route", sa.Text, nullable=False),
    sa.Column("handoff_id", sa.Text, nullable=False, index=True),
    sa.Column("message_id", RowId, sa.ForeignKey("messages.id", ondelete="SET NULL"), index=True),
    sa.Column("created_at", sa.Double, nullable=False),
    # Null while what was posted is up to date, and zero once an attempt has read the message.
    sa.Column("due_at", sa.Double),
    # The end of a lease, or of the wait after a failure.
    sa.Column("held_until", sa.Double, nullable=False, server_default="0"),
    sa.Column("attempt", sa.Integer, nullable=False, server_default="0"),
    sa.Column("problem", sa.Text, nullable=False, server_default=""),
    sa.Column("receipt", sa.Text, nullable=False, server_default=""),
    sa.Index("outbox_by_due_at", "due_at"),
)
