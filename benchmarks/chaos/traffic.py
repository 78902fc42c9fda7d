"""People who write to Kibitz over HTTP, each in a thread, and remember what they were told."""

import itertools
import json
import random
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Self

from benchmarks.chaos.evidence import Ending, Exchange

# Of 25 people, 10 have a tool called for every message, 7 talk to a catalog, 7 just chat, and one has code run.
MIXED = ("clerk", "eateries", "plain", "coder", *("clerk", "eateries", "plain") * 6, "clerk", "clerk", "clerk")
_WISHES = ("Italian in Oakford", "Japanese in Oakford", "Sushi in Oakford, under $25", "Pizza in Oakford, with parking")
_SILENCE_SECONDS = 180


@dataclass(frozen=True)
class Habits:
    agents: Sequence[str] = MIXED
    bursts: Sequence[int] = (1, 1, 2, 3)
    """How many messages a person may send before reading a reply."""
    leaving: float = 0.1
    repeating: float = 0.1
    """The share of messages that are sent again after their reply has come."""
    conversation_turns: int | None = None
    """After so many, someone new takes the person's place."""


class Traffic:
    """Sends as many messages as it has been allowed. It retries as a client should: under the same id."""

    def __init__(self, ports: Sequence[int], people: int, seed: int, habits: Habits) -> None:
        self.exchanges: list[Exchange] = []
        self.waiting: set[str] = set()
        """The acknowledged messages whose senders are waiting for the reply."""
        self.allowed = 0
        self.broken_streams = 0
        self._ports = ports
        self._habits = habits
        self._tickets = threading.Semaphore(0)
        self._over = threading.Event()
        self._finished: set[str] = set()
        self._people = [
            threading.Thread(target=self._talk, args=(agent, random.Random(f"{seed}/{number}")), daemon=True)
            for number, agent in zip(range(people), itertools.cycle(habits.agents))
        ]

    def __enter__(self) -> Self:
        for person in self._people:
            person.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._tickets.release(len(self._people))

    def allow(self, messages: int) -> None:
        if messages > 0:
            self.allowed += messages
            self._tickets.release(messages)

    @property
    def finished(self) -> int:
        return len(self._finished)

    @property
    def outstanding(self) -> int:
        return self.allowed - self.finished

    @property
    def is_idle(self) -> bool:
        return not self.outstanding

    def _talk(self, agent: str, chance: random.Random) -> None:
        messages = self._messages(agent, chance)
        while self._tickets.acquire() and not self._over.is_set():
            size = 1 + sum(self._tickets.acquire(blocking=False) for _ in range(chance.choice(self._habits.bursts) - 1))
            sent = []
            for exchange in itertools.islice(messages, size):
                self.exchanges.append(exchange)
                sent.append((exchange, self._send(exchange)))
            for exchange, response in sent:
                self._await_ending(exchange, response)
                if not exchange.leaves and chance.random() < self._habits.repeating:
                    self._await_ending(exchange, self._send(exchange))
                self._finished.add(exchange.message)

    def _messages(self, agent: str, chance: random.Random) -> Iterator[Exchange]:
        while True:
            user = uuid.uuid4().hex[:10]
            for number in itertools.islice(itertools.count(), self._habits.conversation_turns):
                message = f"{user}_{number}"
                text = chance.choice(_WISHES) if agent == "eateries" else f"Note {message}."
                yield Exchange(message, user, agent, text, leaves=chance.random() < self._habits.leaving)

    def _send(self, exchange: Exchange) -> HTTPResponse | None:
        """Returns once the message is acknowledged, or the run is over."""
        room = {"agent": exchange.agent, "user": exchange.user, "conversation": "chat"}
        body = json.dumps(room | {"id": exchange.message, "text": exchange.text, "stream": True})
        headers = {"Content-Type": "application/json", "Connection": "close"}
        while not self._over.is_set():
            with suppress(OSError, HTTPException):
                connection = HTTPConnection("127.0.0.1", random.choice(self._ports), _SILENCE_SECONDS)
                connection.request("POST", "/v1/turns", body, headers)
                response = connection.getresponse()
                if response.status == 200:
                    exchange.acknowledged_at = exchange.acknowledged_at or time.time()
                    if not exchange.leaves:
                        self.waiting.add(exchange.message)
                    return response
                with response:
                    if response.status not in (429, 503):
                        raise RuntimeError(
                            f"{exchange.message} was refused with {response.status}: {response.read()!r}"
                        )
            time.sleep(0.3)
        return None

    def _await_ending(self, exchange: Exchange, response: HTTPResponse | None) -> None:
        while response:
            with response:
                if exchange.leaves:
                    return
                if ending := _ending_of(response):
                    exchange.endings.append(ending)
                    self.waiting.discard(exchange.message)
                    return
            self.broken_streams += 1
            response = self._send(exchange)


def _ending_of(response: HTTPResponse) -> Ending | None:
    """None if the stream breaks off before it."""
    streamed = event = ""
    with suppress(OSError, HTTPException, ValueError):
        for line in response:
            name, _, value = line.decode().strip().partition(": ")
            if name == "event":
                event = value
            elif name == "data" and event == "delta":
                piece = json.loads(value)
                streamed = ("" if piece["restart"] else streamed) + piece["delta"]
            elif name == "data" and event in ("result", "error"):
                return Ending(json.loads(value).get("text"), streamed)
    return None
