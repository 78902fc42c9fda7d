"""`kibitz doctor`."""

import typer

_COLOURS = {"ok": "green", "off": "yellow", "error": "red"}


def doctor() -> None:
    """Check the settings against the real things. It says how to mend each, and exits with 1 on an error."""
    import asyncio

    if not asyncio.run(_report()):
        raise typer.Exit(1)


async def _report() -> bool:
    from kibitz.cli.doctor.checks import CHECKS
    from kibitz.cli.doctor.findings import examine
    from kibitz.cli.environment import read_settings

    settings = read_settings()
    healthy = True
    for name, check in CHECKS.items():
        finding = await examine(check, settings)
        typer.echo(f"{typer.style(f'{finding.level:<6}', fg=_COLOURS[finding.level])}{name:<10}{finding.text}")
        healthy &= finding.level != "error"
    return healthy
