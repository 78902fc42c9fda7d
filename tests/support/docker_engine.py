"""A real Docker engine of the tests' own, with no network, and a sandbox image that needs no registry.

with private_engine() as host:        # For DOCKER_HOST.
    build_sandbox_image(host)
"""

import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from contextlib import closing, contextmanager
from importlib import metadata
from pathlib import Path

import docker
from packaging.requirements import Requirement

from scripts.servers import INSTALLED, running

BASE_IMAGE = "kibitz-test-base"
BRIDGE_ADDRESS = "172.17.0.1"
_DOCKERFILE = Path(__file__).parents[2] / "deploy" / "sandbox.Dockerfile"
_SEARCH_PATH = f"{INSTALLED}/docker/usr/sbin:{INSTALLED}/docker/usr/bin:{os.environ['PATH']}:/usr/sbin:/sbin"
_PROGRAMS = ("sh", "bash", "cat", "env", "head", "id", "ls", "rm", "sleep", "wc", "yes")
_PYTHON = Path(sys._base_executable).resolve()
_LIBRARY = Path(sysconfig.get_path("stdlib"))
_UNUSED_FOLDERS = re.compile(r"(^|/)(tests?|site-packages|dist-packages|idlelib|config-[^/]+)/|\.opt-\d\.pyc$")


def why_no_engine():
    if os.geteuid() != 0:
        return "a private Docker engine needs root"
    if not shutil.which("dockerd", path=_SEARCH_PATH):
        return "dockerd is not installed; scripts/install_docker.sh unpacks it"
    return None


@contextmanager
def private_engine(networks=False):
    """With `networks`, it makes bridges and firewall rules in this process's network, which must be an empty one."""
    if networks and subprocess.check_output(["ip", "-brief", "link", "show", "up"]).strip():
        raise RuntimeError("This would change the machine's network. Run it under `unshare --net`.")
    if networks:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # Not pytest's folder, whose path is too long for a socket.
    with tempfile.TemporaryDirectory(prefix="engine-") as name:
        folder = Path(name)
        (folder / "daemon.json").write_text(f'{{"deprecated-key-path": "{folder}/key.json"}}')
        # Its own network; its own /run, lest it find the machine's containerd; its own /opt, where that one writes.
        own = ["/run"] if INSTALLED.is_relative_to("/opt") else ["/run", "/opt"]
        mounts = "".join(f"mount -t tmpfs tmpfs {path} && " for path in own)
        isolated = ["unshare", *([] if networks else ["--net"]), "--mount", "sh", "-c", f'{mounts}exec "$@"', "-"]
        engine = [
            *("dockerd", f"--host=unix://{folder}/docker.sock"),
            *([f"--bip={BRIDGE_ADDRESS}/16"] if networks else ["--iptables=false", "--bridge=none"]),
            *(f"--config-file={folder}/daemon.json", f"--pidfile={folder}/pid"),
            # In that /run, images unpack quickly, and vanish with the engine.
            *("--data-root=/run/data", "--exec-root=/run/exec"),
        ]
        log = folder / "log"
        with running([*isolated, *engine], log, lambda: "API listen on" in log.read_text(), {"PATH": _SEARCH_PATH}):
            yield f"unix://{folder}/docker.sock"


def build_sandbox_image(host):
    """From the real Dockerfile. Its `pip install` finds the packages already in the base."""
    with closing(docker.DockerClient(host, timeout=280)) as client:
        client.api.import_image_from_file(str(_base_tarball()), repository=BASE_IMAGE)
        client.images.build(
            fileobj=io.BytesIO(_DOCKERFILE.read_bytes()),
            tag="kibitz-sandbox",
            buildargs={"BASE": BASE_IMAGE},
            network_mode="none",
            use_config_proxy=False,
            rm=True,
        )


def _base_tarball():
    packages = _with_requirements(["pip", "numpy", "pandas", "matplotlib"])
    recipe = [Path(__file__).read_text(), sys.version, sorted((name, p.version) for name, p in packages.items())]
    tarball = INSTALLED / f"sandbox-base-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}.tar"
    if not tarball.exists():
        INSTALLED.mkdir(exist_ok=True)
        for stale in INSTALLED.glob("sandbox-base-*.tar"):
            stale.unlink()
        unfinished = tarball.with_suffix(f".{os.getpid()}")
        _write_base(unfinished, packages.values())
        unfinished.rename(tarball)
    return tarball


def _with_requirements(names):
    found = {}
    while names:
        package = metadata.distribution(names.pop())
        if package.name not in found:
            found[package.name] = package
            required = map(Requirement, package.requires or [])
            names += [each.name for each in required if not each.marker or each.marker.evaluate({"extra": ""})]
    return found


def _write_base(path, packages):
    """This machine's Python, a few programs, and the libraries that they load."""
    where = subprocess.check_output([_PYTHON, "-I", "-c", "import site; print(site.getsitepackages()[0])"], text=True)
    files = {_PYTHON: _PYTHON} | {Path("/bin", name): Path(shutil.which(name)) for name in _PROGRAMS}
    files |= {file: file for file in _LIBRARY.rglob("*") if _is_used(file.relative_to(_LIBRARY)) and file.is_file()}
    for package in packages:
        files |= {Path(where.strip(), file): file.locate() for file in package.files if _is_used(file)}
    binaries = [_PYTHON, *map(shutil.which, _PROGRAMS), *(file for file in files.values() if file.suffix == ".so")]
    loaded = subprocess.run(["ldd", *binaries], capture_output=True, text=True).stdout
    libraries = {Path(os.path.normpath(file)) for file in re.findall(r"(/\S+) \(0x", loaded)}
    files |= {file: file for file in libraries if not file.is_relative_to(sysconfig.get_path("platlib"))}
    with tarfile.open(path, "w", dereference=True) as archive:
        for target, source in files.items():
            archive.add(source, str(target).lstrip("/"), recursive=False)
        link, temporary = tarfile.TarInfo("usr/local/bin/python"), tarfile.TarInfo("tmp")
        link.type, link.linkname = tarfile.SYMTYPE, str(_PYTHON)
        temporary.type, temporary.mode = tarfile.DIRTYPE, 0o1777
        archive.addfile(link)
        archive.addfile(temporary)


def _is_used(file):
    return ".." not in file.parts and not _UNUSED_FOLDERS.search(str(file))
