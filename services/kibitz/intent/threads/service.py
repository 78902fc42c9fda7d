import asyncio
import hashlib
import threading
from collections import OrderedDict

import numpy as np

from kibitz.contracts.v1.threads_pb2 import Placements, UnsortedMessages
from kibitz.contracts.v1.threads_rpc import ThreadServicer
from kibitz.intent.threads.doubt import settle
from kibitz.intent.threads.lines import Vectors, read_lines
from kibitz.intent.threads.nameless import catalog_subjects
from kibitz.intent.threads.sorting import Sorting
from kibitz.shared.agents.agent import Agent
from kibitz.shared.encoders.load import encoder_for
from kibitz.shared.language import language
from kibitz.shared.model.client import ModelClient
from kibitz.shared.runtime import Runtime

_VECTORS_KEPT = 20_000


class ThreadService(ThreadServicer):
    def __init__(self, runtime: Runtime, model: ModelClient) -> None:
        self._runtime = runtime
        self._model = model
        # Each batch brings the last hundred messages again.
        self._vectors: OrderedDict[bytes, Vectors] = OrderedDict()
        self._vectors_lock = threading.Lock()

    async def assign(self, request: UnsortedMessages) -> Placements:
        agent = await self._runtime.agents.get(request.agent)
        messages = [*request.context, *request.fresh]
        lines = await asyncio.to_thread(
            read_lines,
            [each.message for each in messages],
            language(agent.language),
            lambda texts: self._encode(agent, texts),
        )
        subjects = await asyncio.to_thread(self._encode, agent, catalog_subjects(agent))
        sorting, placed = Sorting(messages, lines, subjects), Placements()
        for position in range(len(request.context), len(messages)):
            guess = sorting.guess(position)
            asks = guess.is_doubtful and messages[position].addressed and self._model.available(agent, "understand")
            conversation = await settle(guess, sorting, position, agent, self._model) if asks else guess.best
            placed.placements.append(sorting.place(position, conversation))
            await asyncio.sleep(0)
        return placed

    def _encode(self, agent: Agent, texts: list[str]) -> Vectors:
        encoder = encoder_for(agent, self._runtime.settings)
        keys = {text: hashlib.sha256(f"{encoder.name}\n{text}".encode()).digest() for text in texts}
        with self._vectors_lock:
            found = {text: self._vectors[key] for text, key in keys.items() if key in self._vectors}
        if missing := [text for text in keys if text not in found]:
            found |= zip(missing, encoder.encode([text or "." for text in missing]), strict=True)
        with self._vectors_lock:
            self._vectors.update((keys[text], found[text]) for text in missing)
            while len(self._vectors) > _VECTORS_KEPT:
                self._vectors.popitem(last=False)
        return np.array([found[text] for text in texts])
