"""Kustomize, and a real Kubernetes API server on loopback. It has no node, so it judges objects and runs none."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import yaml

from scripts.servers import free_port, is_listening, program, running

ROOT = Path(__file__).parents[2]
_TOKEN = "test"


def rendered(overlay, folder):
    """An overlay's objects, with the secrets made as the manual says."""
    for name in ("k8s", "deploy"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("secrets"))
    subprocess.run([folder / "deploy/secrets.sh", overlay], check=True, stdout=subprocess.DEVNULL)
    path = folder / "k8s/overlays" / overlay
    if overlay == "production":
        urls = "KIBITZ_NATS_URL=tls://nats.example.com\nKIBITZ_DATABASE_URL=postgresql://db.example.com/kibitz\n"
        (path / "secrets/servers.env").write_text(urls)
    return list(yaml.safe_load_all(subprocess.check_output([program("kubectl"), "kustomize", path])))


@contextmanager
def api_server(folder):
    """Gives a function that runs kubectl against it, with some objects as its input."""
    etcd, port = f"http://127.0.0.1:{free_port()}", free_port()
    key, tokens = folder / "accounts.key", folder / "tokens.csv"
    subprocess.run(["openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", key], check=True)
    tokens.write_text(f"{_TOKEN},admin,admin,system:masters\n")
    store = [
        *(program("etcd"), f"--data-dir={folder}/etcd", f"--listen-peer-urls=http://127.0.0.1:{free_port()}"),
        *(f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"),
    ]
    server = [
        *(program("kube-apiserver"), f"--etcd-servers={etcd}", f"--cert-dir={folder}", f"--token-auth-file={tokens}"),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}"),
        *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
        *("--service-account-issuer=https://localhost", "--service-cluster-ip-range=10.0.0.0/24"),
        # A controller would make the accounts that this plugin looks for.
        *("--endpoint-reconciler-type=none", "--disable-admission-plugins=ServiceAccount"),
    ]
    client = [
        *(program("kubectl"), f"--server=https://127.0.0.1:{port}", f"--token={_TOKEN}", "--kubeconfig=/dev/null"),
        *(f"--certificate-authority={folder}/apiserver.crt", f"--cache-dir={folder}/cache"),
    ]

    def kubectl(*arguments, objects=()):
        return subprocess.run([*client, *arguments], input=yaml.safe_dump_all(objects), capture_output=True, text=True)

    def is_ready():
        return is_listening(port) and kubectl("get", "--raw=/readyz").returncode == 0

    with running(store, folder / "etcd.log"), running(server, folder / "server.log", is_ready) as process:
        yield kubectl
        process.kill()
