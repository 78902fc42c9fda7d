"""What a recommendation costs: time with no model, and calls and prompt tokens with one.

python -m benchmarks.speed.recommendation

The catalog is Edmonton if KIBITZ_EVAL_DATA is set, and else the demo. Time is that of a whole turn, from submitting the
message to its committed reply, in one process on SQLite. Each chat opens differently. Only turns that offer count.
The model is scripted. Tokens are counted by SmolLM2's tokenizer, over every message, JSON schema and tool.
"""

import json
import random
import statistics
import time
import uuid
from collections.abc import AsyncIterator, Callable
from itertools import product
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.speed.catalogs import catalogs, embedded_settings, kept_data_dir, spread
from kibitz.cli.embedded import embedded
from kibitz.cli.main import _run as run_like_a_command
from kibitz.gateway.turns.client import TurnClient
from kibitz.gateway.turns.result import turn_result
from kibitz.shared.agents.turns.submission import private_message
from kibitz.shared.platform.settings import Settings
from tests.support.model_server import ModelServer, Request

_TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
_TOKENS_A_MESSAGE = 5
_CUISINES = ("Italian", "Japanese", "Thai", "Mexican", "Indian", "Chinese", "Vietnamese", "seafood", "pizza", "burgers")
_PLACES = {"Edmonton": ("in Edmonton", "near Jasper Avenue", "on Whyte Avenue"), "the demo": ("in Brindlemouth",)}
_WISHES = ("", "with a patio", "somewhere quiet", "that is good for kids", "with friendly staff and big portions")
_FOLLOW_UPS = ("No, not those. Show me others.", "Anything else with good desserts?", "Something cozy instead")


def _chats(name: str, count: int) -> list[list[str]]:
    openings = [f"I want {' '.join(parts)}".strip() for parts in product(_CUISINES, _PLACES[name], _WISHES)]
    chance = random.Random(0)
    return [[opening, chance.choice(_FOLLOW_UPS)] for opening in chance.sample(openings, count)]


async def _offers(
    settings: Settings, path: Path, chats: list[list[str]], before_turn: Callable[[], None] = lambda: None
) -> AsyncIterator[tuple[float, float]]:
    """The seconds and CPU seconds of each turn that offers items."""
    async with embedded(settings, [path]) as runtime:
        turns = TurnClient(runtime)
        for chat in chats:
            user = uuid.uuid4().hex
            for text in chat:
                before_turn()
                began, cpu = time.perf_counter(), time.process_time()
                turn = await turns.take(private_message(path.stem, user, "chat", text))
                took = time.perf_counter() - began, time.process_time() - cpu
                if turn_result(turn).action == "recommend":
                    yield took


def _answer(request: Request) -> object:
    return {"commands": []} if request.wants_json else "It looks good."


async def _time(name: str, path: Path) -> None:
    first, *later = [took async for took in _offers(embedded_settings(kept_data_dir()), path, _chats(name, 50))]
    seconds, cpu = zip(*later, strict=True)
    print(f"A recommendation from {name}, no model: {spread(seconds)} (target 50 ms)")
    print(f"  CPU time: {spread(cpu)}. The first after the start took {first[0] * 1000:.0f} ms")


async def _tokens(name: str, path: Path) -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(_TOKENIZER, "tokenizer.json")).compile()

    def count(request: Request) -> int:
        schemas = [request.body[name] for name in ("response_format", "tools") if name in request.body]
        sent = request.prompt + json.dumps(schemas, separators=(",", ":"))
        return len(tokenizer.encode(sent).ids) + _TOKENS_A_MESSAGE * len(request.messages)

    with ModelServer(_answer) as model:
        offers = _offers(embedded_settings(kept_data_dir(), model.url), path, _chats(name, 20), model.requests.clear)
        costs = [list(map(count, model.requests)) async for _ in offers]
    tokens = list(map(sum, costs))
    print(
        f"With a model: at most {max(map(len, costs))} calls; median {statistics.median(tokens):.0f} prompt tokens, "
        f"at most {max(tokens)}, of {len(costs)} (targets 2 calls, 4,000 tokens)"
    )


if __name__ == "__main__":
    print(__doc__.split("\n\n")[-1])
    run_like_a_command(_time(*catalogs().popitem()))
    run_like_a_command(_tokens(*catalogs().popitem()))
