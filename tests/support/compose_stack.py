"""docker-compose.yml on a private engine, with stand-ins for the images that it would pull."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from scripts import servers
from scripts.fetch_image_parts import BASE
from tests.support import model_server

ROOT = Path(__file__).parents[2]
BASE_IMAGE = "stand-in-base"
_STAND_INS = {"nats": "nats", "postgres": "postgres", "otel-collector": "listener", "jaeger": "listener"}


@dataclass
class Stack:
    folder: Path
    host: str

    def run(self, *command, check=True, **variables):
        """Gives all that it printed."""
        # The engine's own builder, for the other needs a plugin.
        environment = {"PATH": os.environ["PATH"], "DOCKER_HOST": self.host, "DOCKER_BUILDKIT": "0"}
        environment |= {"HOME": str(self.folder), **variables}
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert not (check and done.returncode), done.stdout[-6000:]
        return done.stdout

    def docker(self, *arguments, **options):
        return self.run(servers.INSTALLED / "docker/usr/bin/docker", *arguments, **options)

    def compose(self, *arguments, **options):
        return self.run(servers.program("docker-compose"), *arguments, **options)

    def build(self, mirror):
        """Both real Dockerfiles, as the manual says, and the stand-ins under the real images' names."""
        services = yaml.safe_load((self.folder / "docker-compose.yml").read_text())["services"]
        postgres = servers.postgres_programs().parent
        self.docker("import", "--change", "ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin", BASE, "debian-with-python")
        with tempfile.TemporaryDirectory(dir="/dev/shm") as context:
            shutil.copytree(ROOT / "tests/deploy/stand_ins", context, dirs_exist_ok=True)
            shutil.copy(model_server.__file__, context)

            def stand_in(stage, name):
                arguments = [f"--build-arg=MIRROR={mirror}", f"--build-arg=POSTGRES={postgres}"]
                self.docker("build", *arguments, f"--target={stage}", f"--tag={name}", context)

            stand_in("base", BASE_IMAGE)
            self.compose("build", BASE=BASE_IMAGE)
            sandbox = ["--tag=kibitz-sandbox", "--file=deploy/sandbox.Dockerfile", "deploy"]
            self.docker("build", f"--build-arg=BASE={BASE_IMAGE}", *sandbox)

            shutil.copy(servers.program("nats-server"), context)
            # Other programs may be installed beside it.
            large = shutil.ignore_patterns("ollama*", "kube*", "include")
            shutil.copytree(postgres, f"{context}/postgres", symlinks=True, ignore=large)
            for service, stage in {**_STAND_INS, "ollama": "ollama"}.items():
                stand_in(stage, services[service]["image"])


def export(revision, folder):
    archive = subprocess.run(["git", "archive", revision], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
