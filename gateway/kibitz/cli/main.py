"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import functools
import gc
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Annotated, Any

import typer

from kibitz.cli.backup.commands import export, import_
from kibitz.cli.check import check
from kibitz.cli.dataset import dataset
from kibitz.cli.doctor.command import doctor
from kibitz.cli.evaluate import evaluate
from kibitz.cli.init import init
from kibitz.cli.sleep import sleep
from kibitz.cli.trace import trace

# Help is plain, since drawing it in boxes takes longer than all the rest.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_PATH_HELP = "One manifest, or a folder with manifests or an llm-convrec domain."
_SERVICE_HELP = (
    "dialogue, intent, state, retrieval, response, tag-interpreter, code-exec, plugin-host, memory-sleep, "
    "http or discord."
)
Paths = Annotated[list[Path] | None, typer.Argument(help=_PATH_HELP, metavar="[PATH]...", show_default=False)]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The HTTP port.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kibitz {version('kibitz')}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """A chat assistant for your shop or community. `kibitz chat` opens a demo."""
    from dotenv import load_dotenv

    # Into the environment, where OpenTelemetry and a manifest's secrets look too.
    try:
        load_dotenv(".env", encoding="utf-8-sig")
    except (UnicodeDecodeError, OSError) as error:
        sys.exit(f"error: .env must be a readable UTF-8 file. {error}")


def _run(work: Coroutine[Any, Any, None]) -> None:
    import uvloop

    # At the default of 700, a fifth of the start goes on looking for cycles.
    gc.set_threshold(50_000, 10, 10)
    uvloop.run(work)


def chat(
    path: Annotated[Path | None, typer.Argument(help=f"{_PATH_HELP} The demo, if left out.")] = None,
    agent: Annotated[str | None, typer.Option(help="Which of a folder's agents to begin with.")] = None,
    user: Annotated[str | None, typer.Option(help="Whom to speak as.")] = None,
    conversation: Annotated[str | None, typer.Option(help="A name by which to resume the conversation.")] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Serve the web page too, on this port or, if it is busy, another."),
    ] = None,
) -> None:
    """Chat in the terminal. Piped input is one message a line."""
    from kibitz.cli import interactive

    _run(interactive.chat(path, agent, user, conversation, port))


def serve(paths: Paths = None, port: Port = 8000) -> None:
    """Run every service and gateway in one process."""
    from kibitz.cli import server

    _run(server.serve(paths or [], port))


def run(
    service: Annotated[str, typer.Argument(help=_SERVICE_HELP)],
    paths: Paths = None,
    port: Port = 8000,
) -> None:
    """Run one service on NATS, and publish the agents named."""
    from kibitz.cli import server

    _run(server.run(service, paths or [], port))


def index(
    paths: Annotated[list[Path], typer.Argument(help=_PATH_HELP, metavar="PATH...")],
    force: Annotated[bool, typer.Option("--force", help="Accept a catalog that looks cut short.")] = False,
    take_over: Annotated[
        bool, typer.Option("--take-over", help="Move here the agent of this name, with its conversations.")
    ] = False,
) -> None:
    """Publish agents and embed their catalogs ahead of time. A server may be running."""
    from kibitz.cli import interactive

    _run(interactive.index(paths, force=force, take_over=take_over))


def migrate() -> None:
    """Bring the database's schema up to date. `state` does the same when it starts."""
    from kibitz.cli import server

    _run(server.migrate())


def _with_plain_errors(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def guarded(**arguments: object) -> None:
        from kibitz.shared.platform.errors import KibitzError

        try:
            command(**arguments)
        except KibitzError as error:
            print(f"error: {error}", file=sys.stderr)
            raise typer.Exit(1) from None

    return guarded


_COMMANDS: dict[str, Callable[..., None]] = {
    "chat": chat,
    "serve": serve,
    "run": run,
    "init": init,
    "check": check,
    "index": index,
    "eval": evaluate,
    "sleep": sleep,
    "trace": trace,
    "doctor": doctor,
    "migrate": migrate,
    "export": export,
    "import": import_,
    "dataset": dataset,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(_with_plain_errors(_command))
