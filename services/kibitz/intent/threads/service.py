"""Serves the requests that assign a channel's new messages to conversations."""

import asyncio
import hashlib
from functools import partial

import numpy as np
from cachetools import LRUCache

from kibitz.contracts.v1.threads_pb2 import Placements, UnsortedMessages
from kibitz.contracts.v1.threads_rpc import ThreadServicer
from kibitz.intent.threads.lines import READ_CHARACTERS, read_lines, with_vectors
from kibitz.intent.threads.sorter import ThreadSorter, catalog_subjects
from kibitz.intent.threads.tiebreak import ask_model
from kibitz.shared.agents.agent import Agent
from kibitz.shared.agents.runtime import Runtime
from kibitz.shared.language.text import language
from kibitz.shared.models.chat.client import ModelClient
from kibitz.shared.models.encoders.encoder import Vectors, encode_in_steps
from kibitz.shared.models.encoders.loader import encoder_for
from kibitz.shared.platform.workers.pools import BATCHES

_VECTORS_KEPT = 20_000
# So few take less time than the trip to a worker.
_LIVE_MESSAGES = 8


class ThreadService(ThreadServicer):
    def __init__(self, runtime: Runtime, model: ModelClient) -> None:
        self._runtime = runtime
        self._model = model
        # Each batch brings the last hundred messages again.
        self._vectors = LRUCache[bytes, Vectors](_VECTORS_KEPT)

    async def assign(self, request: UnsortedMessages) -> Placements:
        agent = await self._runtime.agents.get(request.agent)
        messages = [*request.context, *request.fresh]
        # The rest of a long message is never read, and would only be copied to a worker.
        for each in messages:
            each.message.text = each.message.text[:READ_CHARACTERS]
        lines = await asyncio.to_thread(read_lines, [each.message for each in messages], language(agent.language))
        lines = with_vectors(lines, await self._encode(agent, [line.text for line in lines]))
        sorter = ThreadSorter(messages, lines, await self._encode(agent, catalog_subjects(agent)))
        placed, can_ask = Placements(), self._model.available(agent, "understand")
        while (start := len(request.context) + len(placed.placements)) < len(messages):
            job = partial(sorter.place_while_sure, start, can_ask=can_ask)
            is_live = len(messages) - start <= _LIVE_MESSAGES
            placements, unsure = job() if is_live else await self._runtime.workers.short_jobs.run(BATCHES, job)
            # A worker has placed only its own copies.
            for stored, placement in zip(messages[start:], placements, strict=False):
                stored.conversation_id = placement.conversation_id
            placed.placements.extend(placements)
            if unsure:
                position = start + len(placements)
                conversation = await ask_model(unsure, sorter, position, agent, self._model)
                placed.placements.append(sorter.place(position, conversation))
        return placed

    async def _encode(self, agent: Agent, texts: list[str]) -> Vectors:
        encoder = await asyncio.to_thread(encoder_for, agent, self._runtime.settings)
        keys = {text: hashlib.sha256(f"{encoder.name}\n{text}".encode()).digest() for text in texts}
        found = {text: self._vectors[key] for text, key in keys.items() if key in self._vectors}
        if missing := [text for text in keys if text not in found]:
            threads = self._runtime.workers.threads
            made = await encode_in_steps(encoder, [text or "." for text in missing], threads, BATCHES)
            found |= zip(missing, made, strict=True)
        self._vectors.update((keys[text], found[text]) for text in missing)
        return np.array([found[text] for text in texts])
