"""`kibitz trace`: finds a turn's spans, through `state` or straight from the database."""

import sqlalchemy as sa

from kibitz.cli.environment import log_to_file, read_settings
from kibitz.gateway.terminal.waterfall import show
from kibitz.gateway.traces.tree import SpanTree, load_span_tree
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.platform.errors import NotFoundError
from kibitz.shared.platform.runtime import Host
from kibitz.shared.platform.settings import Settings
from kibitz.state.tables import span_groups
from kibitz.state.traces.service import TraceService


async def show_trace(turn: str, *, details: bool) -> None:
    settings = read_settings()
    log_to_file(settings)
    show(await _tree(settings, turn), details)


async def _tree(settings: Settings, turn: str) -> SpanTree:
    # The database answers even when every service has stopped.
    asks_state = bool(settings.nats_url and not settings.database_url)
    own = settings if asks_state else settings.model_copy(update={"nats_url": None})
    async with Host.open(own) as host, Runtime("terminal", host) as runtime:
        if not asks_state:
            if not await host.database.read(lambda db: sa.inspect(db).has_table(span_groups.name)):
                place = "at KIBITZ_DATABASE_URL" if settings.database_url else f"in {settings.data_dir}"
                raise NotFoundError(f"No turn has been traced {place}.")
            await runtime.serve(TraceService(runtime))
        return await load_span_tree(runtime, turn)
