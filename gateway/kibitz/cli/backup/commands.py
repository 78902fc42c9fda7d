"""The two commands. They import what they need when they run, so that `--help` is quick."""

import signal
from collections import Counter
from collections.abc import Coroutine
from pathlib import Path
from typing import Annotated, Any

import typer


def export(file: Annotated[Path, typer.Argument(help="Where to write it, or - for stdout.")]) -> None:
    """Write the whole database to one file. A server may be running."""
    from kibitz.cli.backup.transfers import export_file
    from kibitz.cli.environment import read_settings

    _run("Exported", export_file(read_settings(), file))


def import_(file: Annotated[Path, typer.Argument(help="What `kibitz export` wrote, or - for stdin.")]) -> None:
    """Fill an empty database, of either kind, from a backup."""
    from kibitz.cli.backup.transfers import import_file
    from kibitz.cli.environment import read_settings

    _run("Imported", import_file(read_settings(), file))


def _run(done: str, transfer: Coroutine[Any, Any, Counter[str]]) -> None:
    import asyncio

    # Like Ctrl-C, so that a job which is stopped leaves no half-written file.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    rows = asyncio.run(transfer)
    parts = ", ".join(f"{table} {rows[table]:,}" for table in ("agents", "rooms", "messages", "files"))
    typer.echo(f"{done} {rows.total():,} rows: {parts}.", err=True)
