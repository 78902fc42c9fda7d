"""`kibitz trace`."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from kibitz.gateway.traces.tree import Tree
    from kibitz.shared.platform.settings import Settings

_TURN_HELP = "A turn's id, a trace's, or the start of either. The newest turn, if left out."


def trace(
    turn: Annotated[str, typer.Argument(metavar="[TURN]", help=_TURN_HELP, show_default=False)] = "",
    details: Annotated[bool, typer.Option("--details", help="Show each span's attributes, and any prompts.")] = False,
) -> None:
    """Show why a turn went as it did. The server may be running or not."""
    import asyncio

    from kibitz.cli.environment import log_to_file, read_settings
    from kibitz.gateway.terminal.waterfall import show

    settings = read_settings()
    log_to_file(settings)
    show(asyncio.run(_tree(settings, turn)), details)


async def _tree(settings: "Settings", turn: str) -> "Tree":
    import sqlalchemy as sa

    from kibitz.gateway.traces.tree import tree_of
    from kibitz.shared.agents.runtime import Runtime
    from kibitz.shared.platform.errors import NotFoundError
    from kibitz.shared.platform.runtime import Host
    from kibitz.state.traces.service import TraceService
    from kibitz.state.traces.tables import span_groups

    # The database answers even when every service has stopped.
    asks_state = bool(settings.nats_url and not settings.database_url)
    own = settings if asks_state else settings.model_copy(update={"nats_url": None})
    async with Host.open(own) as host, Runtime("terminal", host) as runtime:
        if not asks_state:
            if not await host.database.read(lambda db: sa.inspect(db).has_table(span_groups.name)):
                place = "at KIBITZ_DATABASE_URL" if settings.database_url else f"in {settings.data_dir}"
                raise NotFoundError(f"No turn has been traced {place}.")
            await runtime.serve(TraceService(runtime))
        return await tree_of(runtime, turn)
