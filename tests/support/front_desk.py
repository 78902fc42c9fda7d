"""One agent behind every service in this process, set up from the environment alone, with a depot for its tools."""

import sqlite3
import uuid
from base64 import b64decode
from contextlib import asynccontextmanager, closing

import yaml

from kibitz.cli.embedded import embedded
from kibitz.contracts.v1.state_pb2 import PutFileRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.gateway.turns.client import TurnClient
from kibitz.gateway.turns.result import turn_result
from kibitz.shared.agents.turns.file_parts import put_in_parts
from kibitz.shared.agents.turns.submission import private_message
from kibitz.shared.platform.settings import Settings
from tests.support.web_server import WebServer

TEAL_PNG = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAFUlEQVR42mNkaGhgwAaYGHCAwSkBAMyIARAUbW44AAAAAElFTkSuQmCC"
)
RESTAURANTS = [
    {"id": "heron", "name": "Blue Heron", "cuisine": "Japanese", "price": "$30"},
    {"id": "verde", "name": "Casa Verde", "cuisine": "Italian", "price": "$16"},
]


def house_rules(count):
    """An owner's prompt, of some 80 characters a rule. No two lines are alike, so a cut anywhere shows."""
    rules = (
        f"Rule {n}: a parcel for shelf {n * 7} is signed for at the desk before it is moved." for n in range(count)
    )
    return "\n".join(rules)


def price_list(rows, first=0):
    """As pasted from a spreadsheet. Figures take far more tokens than prose of their length."""
    return "\n".join(
        f"{50100000000 + n * 7919},{n * 37 % 900}.{n % 90 + 10},{n % 48}" for n in range(first, first + rows)
    )


class FrontDesk(WebServer):
    """The server is the depot, which the tool `find_parcel` asks."""

    def __init__(self, folder):
        super().__init__()
        self.pages["*"] = lambda visit: f"Parcel {visit.query['number']} is on shelf {visit.query['number']}0."
        self._manifest = folder / "desk.yaml"
        fields = {"number": {"type": "string"}, "depot": {"type": "string", "description": "Only if they name one."}}
        parameters = {"type": "object", "properties": fields, "required": ["number"]}
        self.tools = {
            "functions": [{"name": "find_parcel", "description": "Tells where a parcel is.", "parameters": parameters}],
            "actions": {"find_parcel": {"url": f"{self.url}/parcels?number={{number}}"}},
        }

    @property
    def parcels_sought(self):
        return sorted(visit.query["number"] for visit in self.visits)

    def let_leases_run_out(self):
        """Between two deployments, in place of a wait."""
        with closing(sqlite3.connect(Settings().data_dir / "kibitz.db")) as database, database:
            database.execute("UPDATE turns SET leased_until = 0, announce_at = 0 WHERE announce_at IS NOT NULL")

    @asynccontextmanager
    async def open(self, **manifest):
        """A new deployment, on the data of any earlier one. Gives a person's conversation with the agent."""
        self._manifest.write_text(yaml.safe_dump({"prompt": "You staff a front desk."} | manifest))
        async with embedded(Settings(), [self._manifest]) as runtime:
            yield Visitor(runtime)


class Visitor:
    def __init__(self, runtime):
        self._runtime = runtime

    async def say(self, text, message_id=None, picture=None):
        request = private_message("desk", "ann", "chat", text, message_id or uuid.uuid4().hex)
        if picture:
            file = PutFileRequest(room=request.room, user="ann", name="label.png", media_type="image/png")
            request.options.attachments.append(await put_in_parts(self._runtime.client(StateClient), file, picture))
        return turn_result(await TurnClient(self._runtime).take(request))
