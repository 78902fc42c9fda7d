"""`make servers`: installs, into .servers and with no root, the real programs that are not on this machine yet."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from scripts.servers import INSTALLED, NotInstalledError, postgres_programs, program


def _succeeds(*command: str | Path, folder: str | None = None) -> bool:
    return shutil.which(command[0]) is not None and subprocess.run(command, cwd=folder).returncode == 0


def from_debian(package: str) -> bool:
    """Unpacks the package's one program, and installs nothing."""
    with tempfile.TemporaryDirectory() as folder:
        if not _succeeds("apt-get", "download", "-qq", package, folder=folder):
            return False
        subprocess.run(["dpkg", "-x", next(Path(folder).glob("*.deb")), folder], check=True)
        (INSTALLED / "bin").mkdir(parents=True, exist_ok=True)
        shutil.copy(next(Path(folder).glob(f"usr/*bin/{package}")), INSTALLED / "bin")
    return True


def from_conda_forge(environment: str, *packages: str) -> bool:
    prefix = INSTALLED / environment
    verb = "install" if (prefix / "conda-meta").exists() else "create"
    options = ["-y", "-q", "-p", str(prefix), "--override-channels", "-c", "conda-forge"]
    return any(_succeeds(tool, verb, *options, *packages) for tool in ("micromamba", "mamba", "conda"))


def from_homebrew(*formulae: str) -> bool:
    return _succeeds("brew", "install", *formulae)


_NEEDED: list[tuple[Callable[[], object], Callable[[], bool]]] = [
    (
        lambda: program("nats-server"),
        lambda: from_debian("nats-server") or from_conda_forge("tools", "nats-server") or from_homebrew("nats-server"),
    ),
    (postgres_programs, lambda: from_conda_forge("postgres", "postgresql", "pgvector")),
    (lambda: program("buf"), lambda: from_conda_forge("tools", "buf") or from_homebrew("buf")),
    (lambda: program("ollama"), lambda: from_conda_forge("tools", "ollama=*=cpu*") or from_homebrew("ollama")),
    (
        lambda: [program(name) for name in ("kubectl", "kube-apiserver", "etcd")],
        lambda: from_conda_forge("tools", "kubernetes-client", "kubernetes-server", "etcd"),
    ),
]


def main() -> None:
    missing = []
    for find, install in _NEEDED:
        try:
            find()
        except NotInstalledError as error:
            if not install():
                missing.append(error.what)
    if missing:
        sys.exit(f"Could not install: {', '.join(missing)}. Put them on PATH, or install micromamba and try again.")
    print("NATS, PostgreSQL with pgvector, buf, Ollama and a Kubernetes API server are there.")


if __name__ == "__main__":
    main()
