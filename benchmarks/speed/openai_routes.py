"""What a turn costs through each way of holding a conversation with the OpenAI-compatible API."""

import asyncio
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import uvloop

from benchmarks.speed import load, servers
from benchmarks.speed.servers import Chat, Target
from benchmarks.speed.turns import median_ms

_EARLIER_MESSAGES = (0, 4000)
_CHATS = 15


def _responses(completions: Target, *, by_id: bool) -> Target:
    """For one chat."""
    previous_id = None

    def request(chat: Chat) -> dict[str, Any]:
        given = chat.messages[-1:] if previous_id else chat.messages
        body = {"model": "pal", "user": chat.user, "input": given, "previous_response_id": previous_id}
        return {"json": body | {"stream": True}}

    def text_of(event: Any) -> str:
        nonlocal previous_id
        if by_id and event["type"] == "response.completed":
            previous_id = event["response"]["id"]
        return str(event.get("delta", ""))

    url = completions.url.replace("chat/completions", "responses")
    return replace(completions, url=url, request=request, text_of=text_of)


async def _compare(completions: Target, earlier: int) -> None:
    """The ways take turns, so that a busy moment costs them all the same."""
    timings = defaultdict(list)
    async with load.client() as http:
        for _ in range(_CHATS):
            ways = {
                "completions": completions,
                "responses, resent": _responses(completions, by_id=False),
                "responses, by id": _responses(completions, by_id=True),
            }
            chats = {way: load.new_chat() for way in ways}
            for way, chat in chats.items():
                chat.messages = [
                    {"role": ("user", "assistant")[n % 2], "content": f"Message {n}. " * 15} for n in range(earlier)
                ]
                await load.take_turn(http, ways[way], chat)
            for _ in range(load.TURNS_IN_A_CHAT - 1):
                for way, chat in chats.items():
                    # What follows a turn would be charged to the next way.
                    await asyncio.sleep(0.05)
                    timings[way].append(await load.take_turn(http, ways[way], chat))
    for way, taken in timings.items():
        first, whole = median_ms(each.first_token for each in taken), median_ms(each.whole for each in taken)
        print(f"| {way} | {earlier:,} | {first:.1f} ms | {whole:.1f} ms |")


def main() -> None:
    print("| route | earlier messages | first token | whole reply |")
    with (
        tempfile.TemporaryDirectory() as scratch,
        servers.model_stub(Path(scratch)) as stub,
        servers.kibitz(Path(scratch, "kibitz"), f"{stub}/v1") as target,
    ):
        for earlier in _EARLIER_MESSAGES:
            uvloop.run(_compare(target, earlier))


if __name__ == "__main__":
    main()
