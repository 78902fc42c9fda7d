"""What the clients, the tool server and the database each have to say. Messages are named by the sender's id."""

import asyncio
import re
from dataclasses import dataclass, field

import asyncpg

from kibitz.contracts.stored.v1.turn_pb2 import Outcome

RECEIPT = re.compile(r"receipt-[0-9a-f]{32}")

_TURNS = """
    SELECT message.given_id, message.number, turn.status, turn.attempt, turn.created_at, turn.outcome,
        before.given_id AS parent,
        ARRAY(SELECT result FROM steps WHERE turn_id = turn.id AND name LIKE '%/call-%') AS results
    FROM turns turn JOIN messages message ON message.id = turn.message_id
    LEFT JOIN turns parent ON parent.id = turn.parent_id LEFT JOIN messages before ON before.id = parent.message_id
"""
_REPLIES = "SELECT reply_to, number, text FROM messages WHERE role = 'assistant'"
_PENDING = "SELECT count(*) FROM turns WHERE status = 'pending'"


@dataclass(frozen=True)
class Ending:
    """`text` is None for a turn that failed. `streamed` is what the pieces before it added up to."""

    text: str | None
    streamed: str = ""


@dataclass
class Exchange:
    """One message, as its sender knows it. A sender who `leaves` never reads the reply, nor asks again."""

    message: str
    user: str
    agent: str = ""
    text: str = ""
    leaves: bool = False
    acknowledged_at: float | None = None
    endings: list[Ending] = field(default_factory=list)


@dataclass(frozen=True)
class StoredTurn:
    message: str
    number: int
    status: str
    stored_at: float
    parent: str | None = None
    attempts: int = 1
    failure: str = ""
    receipts: tuple[str, ...] = ()


@dataclass(frozen=True)
class StoredReply:
    message: str
    number: int
    text: str


@dataclass(frozen=True)
class ToolCall:
    message: str
    receipt: str


@dataclass(frozen=True)
class Evidence:
    """Exchanges are in the order of sending, and tool calls in the order of arrival."""

    exchanges: list[Exchange]
    turns: list[StoredTurn]
    replies: list[StoredReply]
    tool_calls: list[ToolCall]


def stored_turns(database_url: str) -> list[StoredTurn]:
    return [
        StoredTurn(
            message=row["given_id"],
            number=row["number"],
            status=row["status"],
            stored_at=row["created_at"],
            parent=row["parent"],
            attempts=row["attempt"],
            failure=Outcome.FromString(row["outcome"] or b"").failure.code,
            receipts=tuple(RECEIPT.findall(repr(row["results"]))),
        )
        for row in _rows(database_url, _TURNS)
    ]


def stored_replies(database_url: str) -> list[StoredReply]:
    return [StoredReply(*row) for row in _rows(database_url, _REPLIES)]


def pending_turns(database_url: str) -> int:
    return int(_rows(database_url, _PENDING)[0][0])


def _rows(database_url: str, query: str) -> list[asyncpg.Record]:
    """In SQL of our own, so that a fault in the product's queries cannot hide itself."""

    async def fetch() -> list[asyncpg.Record]:
        connection = await asyncpg.connect(database_url)
        try:
            return await connection.fetch(query)
        finally:
            await connection.close()

    return asyncio.run(fetch())
