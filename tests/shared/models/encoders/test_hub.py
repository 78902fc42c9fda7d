"""The hub's client reads its address once, so each load is a process of its own."""

import hashlib
import os
import subprocess
import sys

import pytest

LOAD = """
import sys
from kibitz.shared.models.encoders.files import find_model
from kibitz.shared.platform.errors import KibitzError
try:
    print(find_model(sys.argv[1]).identity)
except KibitzError as error:
    print(error.code, error)
"""
COMMIT = "c" * 40


class Hub:
    def __init__(self, folder):
        self.files = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
        self.files["pytorch_model.bin"] = b"never needed"
        self.requests = []

    def __call__(self, request):
        self.requests.append(request.path)
        if "/acme/tiny/" not in request.path:
            return 404, {}, {"X-Error-Code": "RepoNotFound"}
        if request.path.startswith("/api/"):
            return 200, [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in self.files], {}
        content = self.files[request.path.rpartition("/")[2]]
        return 200, content, {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(content).hexdigest()}


@pytest.fixture
def hub(tiny_model):
    return Hub(tiny_model)


@pytest.fixture
def find(hub, serve, tmp_path):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment = inherited | {"HF_ENDPOINT": serve(hub), "HF_HOME": str(tmp_path / "cache")}

    def run(name, **variables):
        command = [sys.executable, "-c", LOAD, name]
        return subprocess.run(command, env=environment | variables, capture_output=True, text=True, check=True)

    return run


def test_a_model_is_downloaded_once_with_one_line(hub, find):
    first = find("acme/tiny")
    assert first.stderr.splitlines() == ["Downloading the encoder acme/tiny. This happens once."]
    assert first.stdout.startswith("acme/tiny/model.safetensors@ccc")
    assert not any("pytorch" in path for path in hub.requests)

    hub.requests.clear()
    second = find("acme/tiny")
    assert (second.stdout, second.stderr, hub.requests) == (first.stdout, "", [])


def test_an_unknown_model_is_the_owner_s_to_mend(find):
    assert find("acme/tinny").stdout.startswith("invalid_input The encoder acme/tinny is not a folder, and the hub")


def test_with_no_network_the_cure_is_named(find):
    message = find("acme/tiny", HF_HUB_OFFLINE="1").stdout
    assert message.startswith("unavailable")
    assert "KIBITZ_ENCODER" in message
