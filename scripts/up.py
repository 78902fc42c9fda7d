"""`make up`: NATS, PostgreSQL and one process for each service, until Ctrl-C."""

import argparse
import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from kibitz.cli.environment import DEMO
from kibitz.cli.services import SERVICES
from scripts.servers import INSTALLED, NotInstalledError, nats_server, postgres_server, running

KIBITZ = Path(sys.executable).with_name("kibitz")


def up(paths: list[str], port: int, folder: Path) -> None:
    with ExitStack() as stack:
        addresses = {
            "KIBITZ_NATS_URL": stack.enter_context(nats_server(folder / "nats")),
            "KIBITZ_DATABASE_URL": stack.enter_context(postgres_server(folder / "postgres")),
        }
        arguments = {**{name: [] for name in SERVICES}, "http": [*paths, "--port", str(port)]}
        logs = {name: folder / f"{name}.log" for name in arguments}
        for log in logs.values():
            log.write_text("")
        processes = {
            name: stack.enter_context(
                running([KIBITZ, "run", name, *more], logs[name], environment={**os.environ, **addresses})
            )
            for name, more in arguments.items()
        }
        print(*(f"{name}={value}" for name, value in addresses.items()), f"Logs are in {folder}.", sep="\n", flush=True)
        announced = False
        while not (stopped := [name for name, process in processes.items() if process.poll() is not None]):
            if not announced and (announced := "Ready" in logs["http"].read_text()):
                print(f"Ready on http://127.0.0.1:{port}. Ctrl-C stops everything.", flush=True)
            time.sleep(0.3)
        sys.exit(f"{stopped[0]} stopped:\n{logs[stopped[0]].read_text()[-2000:]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=[str(DEMO)])
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--folder", type=Path, default=INSTALLED / "up", help="for data and logs")
    arguments = parser.parse_args()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            up(arguments.paths, arguments.port, arguments.folder)
    except NotInstalledError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
