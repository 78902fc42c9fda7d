"""How long it takes to learn one more thread, to search, to start, and to erase, among many solved threads.

python -m benchmarks.speed.lessons [THREADS ...]    The default is 100 and 3000.

Each made-up thread has a title, a question and two answers, of about 600 characters in all. One process runs every
service, on SQLite. Searches come from the MCP SDK's client, over loopback HTTP.
"""

import random
import sys
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path

from mcp import Client

from benchmarks.speed.catalogs import embedded_settings, spread
from kibitz.cli.embedded import embedded
from kibitz.cli.main import _run as run_like_a_command
from kibitz.contracts.stored.v1.lesson_pb2 import LessonPart
from kibitz.contracts.v1.lessons_pb2 import Lesson
from kibitz.contracts.v1.privacy_pb2 import UserRef
from kibitz.contracts.v1.privacy_rpc import PrivacyClient
from kibitz.contracts.v1.state_pb2 import SubmitRequest
from kibitz.gateway.commands.learn import LEARN
from kibitz.gateway.commands.registry import run_command
from kibitz.gateway.http.server import http_server
from kibitz.gateway.lessons import teach
from kibitz.gateway.publisher import Publisher
from kibitz.shared.agents.lessons import TAG
from kibitz.shared.agents.turns.submission import channel_room, private_message

_WORDS = """server client playback library folder subtitle transcode driver container port proxy certificate plugin scan
cache restart update permission network remote audio video stream log error setting backup account theme search"""
_KINDS = {LessonPart.KIND_TITLE: 5, LessonPart.KIND_QUESTION: 20, LessonPart.KIND_ANSWER: 25}
_STAFF = 10


def _text(chance: random.Random, words: int) -> str:
    return " ".join([*chance.choices(_WORDS.split(), k=words), f"v{chance.randrange(10_000)}."])


def _thread(chance: random.Random, number: int) -> Lesson:
    lesson = Lesson(id=str(number), agent="desk", room=channel_room("desk", str(number)), origin=TAG)
    users = [f"asker {number}"] * 2 + [f"member {number}", f"staff {number % _STAFF}"]
    for at, kind in enumerate([*_KINDS, LessonPart.KIND_ANSWER]):
        lesson.parts.add(kind=kind, user=users[at], message_id=f"{number}-{at}", text=_text(chance, _KINDS[kind]))
    return lesson


async def _seconds(work: Awaitable[object]) -> float:
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


async def _measure(folder: Path, size: int) -> None:
    (manifest := folder / "desk.yaml").write_text("title: Desk")
    chance, settings = random.Random(0), embedded_settings(folder)
    async with embedded(settings, [manifest]) as runtime:
        print(f"  store one: {spread([await _seconds(teach(runtime, _thread(chance, at))) for at in range(size)])}")
        await Publisher(runtime).prepare(await runtime.agents.current("desk"))
    began = time.perf_counter()
    async with embedded(settings, [manifest]) as runtime:
        print(f"  start again: {time.perf_counter() - began:.2f} s")
        async with http_server(runtime, [], 0) as address, Client(f"{address}/v1/agents/desk/mcp") as client:
            asked = [{"query": _text(chance, 6)} for _ in range(100)]
            print(f"  search: {spread([await _seconds(client.call_tool('search_knowledge', it)) for it in asked])}")

        def typed(text: str) -> SubmitRequest:
            return private_message("desk", "owner", "chat", f"/learn {text}")

        commands = [run_command(LEARN, runtime, typed(_text(chance, 25)), creator=True) for _ in range(5)]
        print(f"  /learn, until it is indexed: {spread([await _seconds(each) for each in commands])}")
        erasing = runtime.client(PrivacyClient).erase_user(UserRef(user="staff 0"))
        print(f"  erase someone who answered a tenth of them: {await _seconds(erasing):.2f} s", flush=True)


if __name__ == "__main__":
    print(__doc__.split("\n\n")[-1], flush=True)
    for size in [int(size) for size in sys.argv[1:]] or [100, 3000]:
        print(f"{size:,} threads")
        with tempfile.TemporaryDirectory() as temporary:
            run_like_a_command(_measure(Path(temporary), size))
