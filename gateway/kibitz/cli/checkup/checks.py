"""One function for each check. None of them changes what is stored."""

import asyncio
import os
from contextlib import aclosing

import nats
import sqlalchemy as sa

from kibitz.cli.checkup.findings import Check, Finding
from kibitz.code_exec.backends.backend import NoSandboxError
from kibitz.code_exec.probe import probe
from kibitz.contracts.v1.common_pb2 import Usage
from kibitz.shared.agents.agent import Agent
from kibitz.shared.database import open_database
from kibitz.shared.encoders.load import encoder_for
from kibitz.shared.errors import UnavailableError
from kibitz.shared.model.client import DEFAULT_MODEL, ModelClient
from kibitz.shared.model.messages import Message
from kibitz.shared.settings import Settings

_ANY_AGENT = Agent(name="doctor")
_HAS_PGVECTOR = sa.text("SELECT count(*) FROM pg_available_extensions WHERE name = 'vector'")


async def model(settings: Settings) -> Finding:
    if not settings.has_model:
        return Finding("off", "Only catalog agents reply. Set OPENAI_API_KEY, or OPENAI_BASE_URL and KIBITZ_MODEL.")
    async with ModelClient(settings) as client:
        reply = client.stream([Message("user", "Say OK.")], agent=_ANY_AGENT, usage=Usage(), max_tokens=16)
        async with aclosing(reply):
            await anext(reply)
    return Finding("ok", f"{settings.model or DEFAULT_MODEL} answers.")


async def bus(settings: Settings) -> Finding:
    if not settings.nats_url:
        return Finding("ok", "In one process. For several, set KIBITZ_NATS_URL.")
    causes: list[Exception] = []

    async def note(error: Exception) -> None:
        causes.append(error)

    servers = settings.nats_url.split(",")
    try:
        async with await nats.connect(servers, error_cb=note, max_reconnect_attempts=1, reconnect_time_wait=0) as link:
            await link.jetstream().account_info()
            return Finding("ok", "NATS, with JetStream.")
    except nats.js.errors.Error:
        return Finding("error", "NATS answers, but has no JetStream. Start it with -js.")
    except (nats.errors.Error, OSError) as error:
        cause = (causes or [error])[-1]
        return Finding(
            "error",
            f"NATS cannot be used ({str(cause) or type(cause).__name__}). Check that it runs, and KIBITZ_NATS_URL.",
        )


async def data_folder(settings: Settings) -> Finding:
    folder = settings.data_dir.absolute()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return Finding("ok", str(folder))
    return Finding("error", f"Cannot write in {folder}. Set KIBITZ_DATA_DIR to a folder of this user's.")


async def database(settings: Settings) -> Finding:
    is_postgres = (settings.database_url or "").startswith("postgres")
    if not settings.database_url and not (settings.data_dir / "kibitz.db").exists():
        return Finding("ok", "SQLite, made at the first start. For PostgreSQL, set KIBITZ_DATABASE_URL.")
    advice = "Check the server, and KIBITZ_DATABASE_URL." if is_postgres else "Check the file, or restore a backup."
    try:
        async with open_database(settings) as opened:
            tables = await opened.read(lambda connection: sa.inspect(connection).get_table_names())
            if is_postgres and not await opened.read(lambda connection: connection.scalar(_HAS_PGVECTOR)):
                return Finding("error", "PostgreSQL answers, but lacks the pgvector extension. Install it there.")
    except (UnavailableError, ValueError) as error:
        return Finding("error", f"{str(error).rstrip('.')}. {advice}")
    except sa.exc.DatabaseError as error:
        return Finding("error", f"The database cannot be read: {error.orig}. {advice}")
    return Finding("ok", f"{'PostgreSQL with pgvector' if is_postgres else 'SQLite'}, with {len(tables)} tables.")


async def encoder(settings: Settings) -> Finding:
    loaded = await asyncio.to_thread(encoder_for, _ANY_AGENT, settings)
    (vector,) = await asyncio.to_thread(loaded.encode, ["A test."])
    return Finding("ok", f"{loaded.name} gives {len(vector)} dimensions.")


async def sandbox(settings: Settings) -> Finding:
    try:
        libraries = await probe(settings)
    except NoSandboxError as error:
        was_asked_for = "sandbox" in settings.model_fields_set and settings.sandbox != "off"
        return Finding("error" if was_asked_for else "off", f"Agents cannot run code. {error}")
    return Finding("ok", f"{settings.sandbox} runs code. {libraries}")


CHECKS: dict[str, Check] = {
    "model": model,
    "bus": bus,
    "data": data_folder,
    "database": database,
    "encoder": encoder,
    "sandbox": sandbox,
}
