"""Fills a database with a year of made-up turns, in SQL."""

import random
import time

import sqlalchemy as sa

from kibitz.contracts.stored.v1.turn_pb2 import Outcome
from kibitz.state.migrations.upgrade import upgrade

YEAR = 365 * 86_400
TURNS_PER_CHAT = 4
_TEXTS = 4999
_RESULTS = {
    "answered": 700,
    "small_talk": 100,
    "not_known": 100,
    "nothing_fits": 50,
    "not_understood": 40,
    "handed_over": 9,
    "failed": 1,
}
_TOPICS = ["boots", "jacket", "hose", "gloves", "seeds", "delivery", "refund", "size", "Málaga", "退货"]


def _texts() -> list[dict[str, object]]:
    """Beside its topic, each has words whose frequencies fall off as in real text."""
    rng = random.Random(0)

    def filler(count: int) -> str:
        return " ".join(f"w{int(20_000 ** rng.random())}" for _ in range(count))

    rows = []
    for number in range(_TEXTS):
        topic, [result] = rng.choice(_TOPICS), rng.choices(list(_RESULTS), list(_RESULTS.values()))
        reply = f"Here is what the shop says of **{topic}**. {filler(25)}."
        outcome = Outcome(text=reply, result=f"RESULT_{result.upper()}").SerializeToString()
        question = f"What about the {topic}, please? {filler(5)}"
        rows.append({"k": number, "question": question, "reply": reply, "result": result, "outcome": outcome})
    return rows


def fill(connection: sa.Connection, turns: int) -> None:
    """Turn N, from 0, has the id N in 32 digits, and its question ends with "orderN".

    The agent `retired` has only the first 100 chats, `help` every tenth, and `pal` the rest.
    Every hundredth turn, from the seventh, opens a hand-off, and the last 250 are open.
    """
    upgrade(connection)
    is_sqlite = connection.dialect.name == "sqlite"
    texts = sa.Table(
        "made_up_texts",
        sa.MetaData(),
        sa.Column("k", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text) for name in ("question", "reply", "result")),
        sa.Column("outcome", sa.LargeBinary),
        prefixes=["TEMPORARY"],
    )
    texts.create(connection)
    connection.execute(texts.insert(), _texts())

    def id_of(number: str) -> str:
        return f"printf('%032d', {number})" if is_sqlite else f"lpad(CAST({number} AS text), 32, '0')"

    per, no_bytes = TURNS_PER_CHAT, "x''" if is_sqlite else "''"
    for statement in [
        f"""CREATE TEMPORARY TABLE made_up AS
        WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < {turns - 1})
        SELECT n, n % {_TEXTS} AS k, n / {per} + 1 AS room, n % {per} AS place, {id_of("n")} AS id,
            {id_of(f"n / {per}")} AS chat, 'person' || (n / {per} / 3) AS person,
            CASE WHEN n < {100 * per} THEN 'retired' WHEN n / {per} % 10 = 0 THEN 'help' ELSE 'pal' END AS agent,
            {time.time() - YEAR} + n * {YEAR / turns} AS at
        FROM numbers""",
        f"""INSERT INTO rooms (id, agent, owner, name, last_number)
        SELECT room, agent, person, chat, {2 * per} FROM made_up WHERE place = 0""",
        "INSERT INTO conversations (id, room_id) SELECT chat, room FROM made_up WHERE place = 0",
        """INSERT INTO messages
            (id, room_id, number, given_id, conversation_id, role, user_id, text, name, reply_to, addressed, sent_at)
        SELECT 2 * n + side, room, 2 * place + side, CASE side WHEN 1 THEN 'm' || n ELSE id END, chat,
            CASE side WHEN 1 THEN 'user' ELSE 'assistant' END, person,
            CASE side WHEN 1 THEN question || ' order' || n ELSE reply END, '',
            CASE side WHEN 1 THEN '' ELSE 'm' || n END, side = 1, at + side - 1
        FROM made_up JOIN made_up_texts USING (k) CROSS JOIN (SELECT 1 AS side UNION ALL SELECT 2) sides ORDER BY 1""",
        f"""INSERT INTO turns (id, conversation_id, message_id, reply_id, parent_id, agent_version, status, attempt,
            leased_until, confirms_delivery, options, outcome, traceparent, created_at, ended_at)
        SELECT id, chat, 2 * n + 1, 2 * n + 2, CASE place WHEN 0 THEN '' ELSE {id_of("n - 1")} END, '',
            CASE result WHEN 'failed' THEN 'failed' ELSE 'replied' END, 1, 0, false, {no_bytes}, outcome, '', at, at + 1
        FROM made_up JOIN made_up_texts USING (k) ORDER BY n""",
        """INSERT INTO turn_outcomes (turn_id, conversation_id, agent, ended_at, result, has_reply, rating)
        SELECT id, chat, agent, at + 1, result, result != 'failed', CASE n % 97 WHEN 0 THEN -1 WHEN 1 THEN 1 ELSE 0 END
        FROM made_up JOIN made_up_texts USING (k) ORDER BY n""",
        """INSERT INTO misses (turn_id, part, reason, agent, person, at, gap_id, status, digest)
        SELECT id, 0, result, agent, room / 3, at + 1, 1 + k * k % (1 + n % 5000), 'question', k
        FROM made_up JOIN made_up_texts USING (k) WHERE result NOT IN ('answered', 'small_talk') ORDER BY n""",
        """INSERT INTO ratings (turn_id, user_id, rating, comment, rated_at)
        SELECT id, person, 2 * (n % 97) - 1, '', at + 2 FROM made_up WHERE n % 97 < 2""",
        f"""INSERT INTO handoffs (id, room_id, conversation_id, user_id, request_id, last_id, language, opened_at,
            changed_at, is_quiet, waiting_since, closed_at, closed_by)
        SELECT id, room, chat, person, 2 * n + 1, 2 * n + 1, 'en', at, at, true, at,
            CASE WHEN n < {turns - 25_000} THEN at + 60 END, CASE WHEN n < {turns - 25_000} THEN 'staff' END
        FROM made_up WHERE n % 100 = 7""",
    ]:
        connection.execute(sa.text(statement))
    for table in () if is_sqlite else ("rooms", "messages"):
        connection.execute(sa.text(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}"))
