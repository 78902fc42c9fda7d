"""The processor time and the requests to Discord that a message in a help channel costs, with no model.

python -m benchmarks.speed.help_channel [BYTES ...]    The sizes of the answer's block of code: 200 and 20000.

Every service runs in this process, with the real discord.py client and simcord, whose own time is included.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

from kibitz.shared.platform.settings import Settings
from tests.support.simulated_discord import World

MESSAGES = {
    "answered": "How do I change the port?",
    "not known": "How do I bake bread?",
    "thanks": "that worked, thanks",
}
REPEATS = 15


async def measure(folder: Path, size: int) -> None:
    code = "port: 8096\n" * (size // 11)
    (folder / "manual.md").write_text(f"# Network\n\n## Changing the port\n\nSet the port:\n\n```yaml\n{code}```\n")
    (folder / "help.yaml").write_text("knowledge: manual.md\n")
    settings = Settings(data_dir=folder / "data", openai_base_url=None, openai_api_key=None)
    async with World.open(settings, [folder / "help.yaml"], None) as world:
        server = world.server()
        channel = server.channel()
        await world.start(help_channels={channel.id})
        for kind, text in MESSAGES.items():
            seconds, threads, requests = [], len(channel.threads), len(world.env.http_requests)
            for number in range(REPEATS):
                asker, began = server.member(f"{kind} {number}"), time.process_time()
                await asker.send(channel, text)
                seconds.append(time.process_time() - began)
            each = (len(world.env.http_requests) - requests) / REPEATS
            median, opened = statistics.median(seconds) * 1000, len(channel.threads) - threads
            print(f"| {size} | {kind} | {median:.0f} ms | {each:.0f} requests | {opened} threads |")


if __name__ == "__main__":
    for given in sys.argv[1:] or (200, 20_000):
        with tempfile.TemporaryDirectory() as made:
            asyncio.run(measure(Path(made), int(given)))
