"""A thousand people at once, with a model that takes ten seconds over each reply."""

import asyncio
import resource
import statistics
import tempfile
from collections import Counter
from pathlib import Path

import uvloop

from benchmarks.speed import load, servers
from benchmarks.speed.servers import Target
from benchmarks.speed.stub import SLOW_REPLY_SECONDS

STREAMS = 1000
_ARRIVAL_SECONDS = 8


async def _open_streams(name: str, target: Target) -> None:
    async with load.client() as http:

        async def arrive(number: int) -> load.Timing:
            await asyncio.sleep(_ARRIVAL_SECONDS * number / STREAMS)
            return await load.take_turn(http, target, load.new_chat())

        await arrive(0)
        results = await asyncio.gather(*map(arrive, range(STREAMS)), return_exceptions=True)
    timings = [each for each in results if isinstance(each, load.Timing)]
    spans = [(each.began + each.first_token, each.began + each.whole) for each in timings]
    most_open = max(sum(start <= moment < end for start, end in spans) for moment, _ in spans)
    first = statistics.quantiles((1000 * each.first_token for each in timings), n=20)
    whole = statistics.quantiles((each.whole for each in timings), n=20)
    print(
        f"| {name} | {len(timings):,} | {most_open:,} | {first[9]:,.0f} / {first[18]:,.0f} ms | "
        f"{whole[9]:.1f} / {whole[18]:.1f} s | {target.megabytes():,.0f} MB |",
        flush=True,
    )
    for cause, count in Counter(str(each)[:200] for each in results if isinstance(each, BaseException)).items():
        print(f"  {count} failed: {cause}")


def main() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (4 * STREAMS, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    print(f"They arrive over {_ARRIVAL_SECONDS} s, and the model takes {SLOW_REPLY_SECONDS} s. Times are median / p95.")
    print("| deployment | whole replies | streaming at once | first token | whole reply | memory |")
    with tempfile.TemporaryDirectory() as scratch, servers.model_stub(Path(scratch)) as stub:
        Path(scratch).chmod(0o755)
        for name in ("one process", "distributed"):
            with servers.kibitz(
                Path(scratch, name[:3]), f"{stub}/slow/v1", distributed=name == "distributed"
            ) as target:
                uvloop.run(_open_streams(name, target))


if __name__ == "__main__":
    main()
