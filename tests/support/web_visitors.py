"""Calls the web page's routes as the page does."""

import itertools
import json
import uuid
from contextlib import asynccontextmanager

_addresses = (f"2001:db8:{number:x}::1" for number in itertools.count())


async def _events(response):
    async for line in response.aiter_lines():
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


class Visitor:
    def __init__(self, http, headers):
        self.http = http
        self.headers = headers

    @classmethod
    async def arriving(cls, http, key=None, address=None):
        """As a proxy on loopback would pass them on, each from an address of their own."""
        visitor = cls(http, {"Kibitz-Visitor": "none", "X-Forwarded-For": address or next(_addresses)})
        if key:
            visitor.headers["Authorization"] = f"Bearer {key}"
        visitor.headers["Kibitz-Visitor"] = (await visitor.ask("POST", "visitors")).json()["token"]
        return visitor

    @property
    def user(self):
        return "web:" + self.headers["Kibitz-Visitor"].partition(".")[0]

    def ask(self, method, path, body=None, content=None, **query):
        return self.http.request(method, f"/web/{path}", json=body, content=content, params=query, headers=self.headers)

    async def get(self, path, **query):
        response = await self.ask("GET", path, **query)
        assert response.status_code == 200, response.text
        return response.json()

    @asynccontextmanager
    async def stream(self, method, path, body=None):
        """Gives the events, as (name, data)."""
        async with self.http.stream(method, f"/web/{path}", json=body, headers=self.headers) as response:
            assert response.status_code == 200, await response.aread()
            yield _events(response)

    async def outcome(self, method, path, body=None):
        async with self.stream(method, path, body) as events:
            return [data async for _, data in events][-1]

    def say(self, text, **more):
        return self.outcome("POST", "messages", message(text, **more))

    async def history(self, agent="pal", chat="chat"):
        return (await self.get("chat", agent=agent, chat=chat))["exchanges"]


def message(text, **more):
    return {"agent": "pal", "chat": "chat", "id": uuid.uuid4().hex, "text": text, **more}
