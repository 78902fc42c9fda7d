"""Keeps what this release stores, for every later one to open: `make release`.

It uses a real server on each database, through HTTP, as a person would. The story and the agents only ever grow,
because test_fixtures.py expects them of every fixture.
"""

import argparse
import asyncio
import gzip
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import chdir, closing
from pathlib import Path

from kibitz.cli.backup.transfers import export_file
from kibitz.shared.platform.settings import Settings
from scripts import servers
from tests.support.deployment import KIBITZ, Deployment, eventually
from tests.support.memory import Mind, claim
from tests.support.model_server import ModelServer

AGENTS = Path(__file__).parent / "agents"
FIXTURES = Path(__file__).parent / "fixtures"
TICKET = "My seat is 14C, på vei til Tromsø.".encode()
ONLY_IN_RECENT_POSTGRES = rb"(?m)^(\\(un)?restrict |SET transaction_timeout ).*\n"


def tell_the_story(server):
    def succeeds(method, path, **more):
        return server.http.request(method, path, **more).raise_for_status().json()

    uploaded = (AGENTS / "teas.csv").read_text() + "4,Late Snow,white,$12\n"
    succeeds("PUT", "/v1/agents/shop/catalog", files={"items": ("teas.csv", uploaded)})
    server.chat("shop", "ann").say("I would like a green tea", id="first")

    ann = server.chat("pal", "ann")
    ann.say("I live in Oslo")
    ticket = succeeds("POST", "/v1/files", data=ann.identity, files={"file": ("ticket.txt", TICKET)})
    ann.say("Here is my ticket", id="ticket", files=[ticket["id"]])
    ann.say("/tools off wave")
    ann.say("/memory everywhere")

    said = [{"id": "m1", "user": "bob", "name": "Bob", "text": "The picnic is on Saturday by the lake"}]
    succeeds("POST", "/v1/channels/lobby/messages", json={"agent": "pal", "messages": said})
    succeeds("POST", "/v1/turns", json={"agent": "pal", "user": "ann", "channel": "lobby", "text": "Hello, all"})

    # Last, so that the highest ids have been given out and are in no row.
    server.chat("pal", "cy").say("I keep bees")
    subprocess.run([KIBITZ, "sleep", "pal"], env=server.environment, cwd=server.folder, check=True)
    question = {"agent": "pal", "user": "ann", "query": "Where do I live?", "kinds": ["memory"]}
    eventually(lambda: succeeds("POST", "/v1/recall", json=question)["results"])
    succeeds("DELETE", "/v1/users/cy")


def store(folder, environment):
    mind = Mind()
    mind.claims = {"Oslo": [claim("Lives in Oslo")], "bees": [claim("Keeps bees")]}
    folder.mkdir()
    with ModelServer(mind) as model, Deployment(folder, [AGENTS], model.environment | environment) as server:
        tell_the_story(server)


def keep(path, content):
    for own in (Path.home(), Path(__file__).parents[2], tempfile.gettempdir()):
        assert f"{own}/".encode() not in content, f"{path.name} names {own}"
    path.write_bytes(gzip.compress(content, mtime=0))


def make(scratch, environment):
    store(scratch / "sqlite", environment)
    with closing(sqlite3.connect(scratch / "sqlite/data/kibitz.db")) as database:
        (revision,) = database.execute("SELECT version_num FROM alembic_version").fetchone()
        database.execute("VACUUM INTO ?", [str(scratch / "small.db")])
    fixture = scratch / revision
    fixture.mkdir()
    if (FIXTURES / revision).exists():
        raise SystemExit(f"Schema {revision} has its fixture, and a fixture never changes.")
    keep(fixture / "sqlite.db.gz", (scratch / "small.db").read_bytes())

    with servers.postgres_server(scratch / "server", "-F") as url:
        store(scratch / "postgres", environment | {"KIBITZ_DATABASE_URL": url})
        dump = [servers.postgres_programs() / "pg_dump", "--no-owner", "--no-privileges", "--no-comments", url]
        keep(fixture / "postgres.sql.gz", re.sub(ONLY_IN_RECENT_POSTGRES, b"", subprocess.check_output(dump)))
        asyncio.run(export_file(Settings(database_url=url), fixture / "export.kibitz"))
    return fixture


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkout", type=Path, help="Run the server from another checkout, such as a release's.")
    checkout = parser.parse_args().checkout
    for name in [name for name in os.environ if name.startswith(("KIBITZ_", "OPENAI_", "OTEL_", "DISCORD_"))]:
        del os.environ[name]
    environment = {"KIBITZ_SANDBOX": "off"}
    if checkout:
        parts = [checkout.resolve() / part for part in ("gateway", "protos", "services", "shared")]
        environment["PYTHONPATH"] = os.pathsep.join(map(str, parts))
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):  # Away from any .env.
        fixture = make(Path(scratch), environment)
        print("Commit", shutil.copytree(fixture, FIXTURES / fixture.name))


if __name__ == "__main__":
    main()
