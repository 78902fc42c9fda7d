"""Real NATS and PostgreSQL servers on loopback, for `make up` and the tests."""

import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

INSTALLED = Path(__file__).resolve().parent.parent / ".servers"
_SEARCH_PATH = os.pathsep.join(
    [f"{INSTALLED}/bin", f"{INSTALLED}/postgres/bin", f"{INSTALLED}/tools/bin", os.environ["PATH"], "/usr/sbin"]
)


class NotInstalledError(Exception):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is not installed; `make servers` installs it")
        self.what = what


def program(name: str) -> Path:
    if found := shutil.which(name, path=_SEARCH_PATH):
        return Path(found)
    raise NotInstalledError(name)


def postgres_programs() -> Path:
    """The folder of a PostgreSQL that has pgvector."""
    answer = subprocess.run([program("pg_config"), "--bindir", "--sharedir"], capture_output=True, text=True)
    folders = [Path(line) for line in answer.stdout.splitlines()]
    if len(folders) != 2 or not (folders[1] / "extension" / "vector.control").exists():
        raise NotInstalledError("PostgreSQL with pgvector")
    return folders[0]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(
    command: Sequence[str | Path],
    log: Path,
    is_ready: Callable[[], bool] = lambda: True,
    environment: Mapping[str, str] | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """In a session of its own, so that Ctrl-C reaches only us and we stop things in order."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=environment, start_new_session=True
        )
    try:
        give_up_at = time.monotonic() + 180
        while not is_ready():
            if process.poll() is not None or time.monotonic() > give_up_at:
                raise RuntimeError(f"{' '.join(map(str, command))} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.05)
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(40)
        except subprocess.TimeoutExpired:
            process.kill()


@contextmanager
def nats_server(folder: Path, port: int | None = None) -> Iterator[str]:
    """Gives its URL."""
    port = port or free_port()
    command = [str(program("nats-server")), "-js", "-a", "127.0.0.1", "-p", str(port), "-sd", str(folder)]
    with running(command, folder / "nats.log", lambda: is_listening(port)):
        yield f"nats://127.0.0.1:{port}"


@contextmanager
def postgres_server(folder: Path, *options: str) -> Iterator[str]:
    """Gives the URL of its `postgres` database."""
    programs, data, port = postgres_programs(), folder / "data", str(free_port())
    # PostgreSQL refuses to run as root. In a user namespace it is someone else, and can still reach our files.
    as_user = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    if not data.exists():
        folder.mkdir(parents=True, exist_ok=True)
        initdb = [str(programs / "initdb"), "-D", str(data), "-U", "kibitz", "-A", "trust", "-E", "UTF8", "--no-locale"]
        subprocess.run([*as_user, *initdb, "--no-sync"], check=True, stdout=subprocess.DEVNULL)

    def is_ready() -> bool:
        return not subprocess.run(
            [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", port, "-U", "kibitz"]
        ).returncode

    server = [str(programs / "postgres"), "-D", str(data), "-h", "127.0.0.1", "-p", port, "-k", "", "-N", "300"]
    with running([*as_user, *server, *options], folder / "postgres.log", is_ready):
        yield f"postgresql://kibitz@127.0.0.1:{port}/postgres"
