"""Kibitz as its users run it: real processes, reached over HTTP."""

import json
import os
import signal
import sys
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import httpx2

from kibitz.cli.services import SERVICES
from scripts.servers import free_port, running

KIBITZ = Path(sys.executable).with_name("kibitz")


def eventually(check, seconds=90):
    """Gives the first true result of `check`."""
    give_up_at = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < give_up_at, "it never happened"
        time.sleep(0.05)
    return result


class Deployment:
    """One `kibitz serve` or, when the environment has KIBITZ_NATS_URL, one `kibitz run` for each service.

    `replicas` gives the services to run, and how many of each. Processes are named `state`, `state-2` and so on.
    """

    def __init__(self, folder, paths, environment=None, replicas=None):
        self.folder = folder
        self.processes = {}
        self.environment = {**os.environ, "KIBITZ_DATA_DIR": str(folder / "data"), **(environment or {})}
        self.ports = []
        self.replicas = {}
        self._paths = paths
        self._commands = {}
        self._stack = ExitStack()
        services = [*SERVICES, "http"] if "KIBITZ_NATS_URL" in self.environment else ["serve"]
        for service, count in (replicas or dict.fromkeys(services, 1)).items():
            for _ in range(count):
                self.add(service)
        self.url = f"http://127.0.0.1:{self.ports[0]}"
        self.http = httpx2.Client(base_url=self.url, timeout=120, trust_env=False)

    def __enter__(self):
        try:
            for name in self._commands:
                self.start(name)
            self.wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.http.close()
        for process in self.processes.values():
            process.send_signal(signal.SIGCONT)
            process.terminate()
        for process in self.processes.values():
            process.wait(60)
        self._stack.close()

    def add(self, service):
        """Gives the name of one more replica, which is not yet started."""
        names = self.replicas.setdefault(service, [])
        names.append(name := f"{service}-{len(names) + 1}" if names else service)
        self._commands[name] = ["serve"] if service == "serve" else ["run", service]
        if service in ("serve", "http"):
            self.ports.append(free_port())
            self._commands[name] += [*map(str, self._paths), "--port", str(self.ports[-1])]
        return name

    def start(self, name, program=(KIBITZ,)):
        log = self.folder / f"{name}.log"
        if log.exists():
            log.rename(self.folder / f"{name}.until-{time.time():.3f}.log")
        command = [*program, *self._commands[name]]
        self.processes[name] = self._stack.enter_context(running(command, log, environment=self.environment))

    def stop(self, name):
        """Gives its exit status, once it has drained."""
        self.processes[name].terminate()
        return self.processes[name].wait(60)

    def kill(self, name):
        self.processes[name].send_signal(signal.SIGKILL)
        self.processes[name].wait()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def wait_until_ready(self):
        def is_ready():
            for name, process in self.processes.items():
                assert process.poll() is None, self.log(name)
            return all('"Ready: ' in self.log(name) for name in self.processes)

        eventually(is_ready, 240)
        eventually(lambda: self.http.get("/readyz").status_code == 200)

    def chat(self, agent, user=None, conversation="chat"):
        return Conversation(self.http, agent, user or f"user-{uuid.uuid4().hex}", conversation)


class Conversation:
    def __init__(self, http, agent, user, conversation):
        self._http = http
        self.identity = {"agent": agent, "user": user, "conversation": conversation}

    def post(self, text, **more):
        return self._http.post("/v1/turns", json={**self.identity, "text": text, **more})

    def say(self, text, **more):
        response = self.post(text, **more)
        assert response.status_code == 200, response.text
        return response.json()

    def stream(self, text, **more):
        """The server-sent events, as (name, data)."""
        body = self.post(text, stream=True, **more).text
        events = [event.split("\n") for event in body.strip().split("\n\n")]
        return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in events]
