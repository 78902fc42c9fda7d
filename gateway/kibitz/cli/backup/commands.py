"""The two commands. They import what they need when they run, so that `--help` is quick."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer


def export(file: Annotated[Path, typer.Argument(help="Where to write it, or - for stdout.")]) -> None:
    """Write the whole database to one file. A server may be running."""
    import asyncio

    from kibitz.cli.backup.transfers import export_file
    from kibitz.cli.environment import read_settings

    _report("Exported", asyncio.run(export_file(read_settings(), file)))


def import_(file: Annotated[Path, typer.Argument(help="What `kibitz export` wrote, or - for stdin.")]) -> None:
    """Fill an empty database, of either kind, from a backup."""
    import asyncio

    from kibitz.cli.backup.transfers import import_file
    from kibitz.cli.environment import read_settings

    _report("Imported", asyncio.run(import_file(read_settings(), file)))


def _report(done: str, rows: Counter[str]) -> None:
    parts = ", ".join(f"{table} {rows[table]:,}" for table in ("agents", "rooms", "messages", "files"))
    typer.echo(f"{done} {rows.total():,} rows: {parts}.", err=True)
